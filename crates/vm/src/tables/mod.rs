//! The tables that the VM keeps. They are plain data: none can reach a thread or run Java code.

mod collector;
mod hash_index;
mod hierarchy;
mod id_table;
mod layout;
mod loaders;
mod members;
mod monitors;
mod signature;
mod subtypes;
mod thread_id;
mod trace;
mod well_known;

pub use self::collector::GlobalRef;
pub(crate) use self::collector::{Collector, Found, GlobalEntry, Globals, GradualMarking, Task};
pub(crate) use self::hash_index::HashIndex;
pub(crate) use self::hierarchy::{Hierarchy, digest_of_hidden};
pub(crate) use self::id_table::IdTable;
pub use self::layout::InjectedField;
pub(crate) use self::layout::{Layout, STATICS_BASE, Slot, Strength, Tracing};
pub(crate) use self::loaders::{Derivation, Loaders};
pub(crate) use self::members::{MemberCache, Place};
pub(crate) use self::monitors::{
    LockWord, Monitor, Monitors, entered_once, is_briefly_held, owner, try_enter, try_exit,
};
pub use self::signature::Signature;
pub(crate) use self::subtypes::SubtypeCache;
pub use self::thread_id::ThreadId;
pub use self::trace::{Phase, Span, Trace};
pub use self::well_known::WellKnown;
pub(crate) use self::well_known::{ID_FIELD, Offsets, StringLayout};
