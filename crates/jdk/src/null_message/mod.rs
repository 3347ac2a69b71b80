//! What a `NullPointerException` says when an instruction throws it. HotSpot words it on demand, and ART at once.

mod art;
mod hotspot;
mod origins;

pub(crate) use self::art::describe as in_arts_words;
pub(crate) use self::hotspot::describe as in_hotspots_words;
