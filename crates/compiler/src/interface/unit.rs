//! Machine code, with what the VM needs to load it and to read its frames. It holds no address, so it can be stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Bet, Link, Symbol, Type};

/// One compiled method, with those that were inlined into it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unit {
    /// It is entered at its start. It is stored apart, where it need not be decoded.
    #[serde(skip)]
    pub code: Vec<u8>,
    /// The offsets of the 64-bit words to fill in.
    pub links: Vec<(u32, Link)>,
    pub sites: Vec<Site>,
    /// Where each call that has a site returns to, with the site's index. They are in order.
    pub returns: Vec<(u32, u32)>,
    /// A frame that is made to return here, and not to one of those, leaves for the interpreter.
    pub landing: Option<u32>,
    /// How far below the frame pointer the frame's *homes* start: the words in which it keeps values for the VM to find.
    /// The first is the VM's own.
    pub homes: u32,
    pub frames: Vec<FrameLayout>,
    pub locations: Vec<Location>,
    pub constants: Vec<i64>,
    pub bets: Vec<Bet>,
    /// See [`Options::is_ahead_of_time`](super::Options::is_ahead_of_time).
    pub is_ahead_of_time: bool,
}

/// A point at which the VM can see a compiled frame as the interpreter's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    /// The innermost of its frames.
    pub frame: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SiteKind {
    /// The instruction is running. The interpreter would go on after it, with its result.
    Call,
    /// The instruction is about to run, once the thread has left its safepoint.
    Poll,
    /// The instruction is about to run, in the interpreter.
    Exit(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cause {
    /// A check has failed, here or a little further on. Nothing was changed in between, so the interpreter does that part again.
    Check,
    /// A check has failed that was made ahead of its loop.
    HoistedCheck,
    /// Compiled code never does what comes next, such as throwing.
    Expected,
}

/// One of the interpreter's frames.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FrameLayout {
    /// The frame that this one was inlined into.
    pub caller: Option<u32>,
    pub method: Symbol,
    pub position: u32,
    /// In [`Unit::locations`]. A register that has none is not needed.
    pub locations: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    pub register: u16,
    pub ty: Type,
    pub place: Place,
}

impl Location {
    /// Stands for no register: only the compiled code has a use for the object.
    pub const KEPT_ALIVE: u16 = u16::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    Home(u16),
    /// In [`Unit::constants`].
    Constant(u16),
    /// The object that has this [`Symbol`].
    Object(u16),
}

impl Unit {
    /// The frames at a site, innermost first.
    pub fn frames_at(&self, site: Site) -> impl Iterator<Item = &FrameLayout> {
        let frame = |index: u32| &self.frames[index as usize];
        std::iter::successors(Some(frame(site.frame)), move |inner| inner.caller.map(frame))
    }

    pub fn locations_in(&self, frame: &FrameLayout) -> &[Location] {
        &self.locations[frame.locations.start as usize..frame.locations.end as usize]
    }

    /// The index of the site of the call that returns to this offset.
    pub fn site_returning_to(&self, offset: u32) -> Option<u32> {
        let found = self.returns.binary_search_by_key(&offset, |&(offset, _)| offset);
        found.ok().map(|position| self.returns[position].1)
    }
}
