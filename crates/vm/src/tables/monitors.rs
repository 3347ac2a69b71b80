//! An object's lock word, and the side table for what does not fit in it.
//!
//! An object's lock word holds its owner, how often that has entered, and whether the side table has more to say.
//! Threads that run beside others change the word by atomic exchange. All else is done by a thread that runs alone.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::ThreadId;
use crate::Obj;

const OWNER: u32 = 0xFFFF;
pub(crate) const ONE_ENTRY: u32 = 1 << 16;
pub(crate) const ENTRIES: u32 = 0x7FFF << 16;
/// Leaving the monitor must look at the side table.
pub(crate) const INFLATED: u32 = 1 << 31;

/// The lock word of a monitor that `thread` has entered once.
pub(crate) fn entered_once(thread: ThreadId) -> u32 {
    u32::from(thread.0.get()) | ONE_ENTRY
}

/// The lock word after `thread` has entered, if that needs no waiting and no side table.
#[inline(always)]
pub(crate) fn try_enter(word: u32, thread: ThreadId) -> Option<u32> {
    let me = u32::from(thread.0.get());
    if word == 0 {
        return Some(me | ONE_ENTRY);
    }
    (word & OWNER == me && word & ENTRIES != ENTRIES).then(|| word + ONE_ENTRY)
}

/// The lock word after `thread` has left, if it is the owner and no side table is involved.
#[inline(always)]
pub(crate) fn try_exit(word: u32, thread: ThreadId) -> Option<u32> {
    let me = u32::from(thread.0.get());
    if word == me | ONE_ENTRY {
        return Some(0);
    }
    (word & (OWNER | INFLATED) == me).then(|| word - ONE_ENTRY)
}

#[derive(Default)]
pub(crate) struct Monitor {
    pub(crate) entering: VecDeque<ThreadId>,
    pub(crate) waiting: VecDeque<ThreadId>,
    /// Entries that the lock word has no room for.
    pub(crate) excess_entries: u64,
}

/// The monitors that are contended, waited on or deeply entered.
#[derive(Default)]
pub(crate) struct Monitors(pub FxHashMap<Obj, Monitor>);

impl Monitors {
    pub(crate) fn of(&mut self, object: Obj) -> &mut Monitor {
        self.0.entry(object).or_default()
    }

    pub fn objects(&self) -> impl Iterator<Item = Obj> {
        self.0.keys().copied()
    }
}
