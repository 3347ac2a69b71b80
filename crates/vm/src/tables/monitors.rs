//! An object's lock word, and the side table for what does not fit in it.
//!
//! An object's lock word holds its owner, how often that has entered, and whether the side table has more to say.
//! The side table belongs to the holder of the VM lock. Running threads change only the word, by atomic exchange, and only
//! while it is free or their own.

use std::collections::VecDeque;
use std::mem;
use std::num::NonZeroU16;

use rustc_hash::FxHashMap;

use super::ThreadId;
use crate::Obj;

const OWNER: u32 = 0xFFFF;
const ONE_ENTRY: u32 = 1 << 16;
const ENTRIES: u32 = 0x7FFF << 16;
/// Leaving the monitor must look at the side table.
const INFLATED: u32 = 1 << 31;

pub(crate) fn owner(word: u32) -> Option<ThreadId> {
    NonZeroU16::new(word as u16).map(ThreadId)
}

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

/// Whether another thread has the monitor, and nobody sleeps until it is free. It may then be worth a short wait.
#[inline(always)]
pub(crate) fn is_briefly_held(word: u32, thread: ThreadId) -> bool {
    word & INFLATED == 0 && owner(word) != Some(thread)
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

pub(crate) trait LockWord {
    /// Puts what `change` makes of the word in its place, in one atomic step. Gives what was there.
    fn update(&self, change: impl Fn(u32) -> u32) -> u32;
}

/// What a lock word has no room for. Each method is one step of the VM lock's holder, which does the waiting and waking.
#[derive(Default)]
pub(crate) struct Monitor {
    entering: VecDeque<ThreadId>,
    waiting: VecDeque<ThreadId>,
    excess_entries: u64,
}

impl Monitor {
    /// Gives whether the thread has entered. If not, it is in line, and must [`take`](Self::take) the monitor.
    pub fn enter(&mut self, word: &impl LockWord, thread: ThreadId) -> bool {
        let before = word.update(|word| try_enter(word, thread).unwrap_or(word));
        if try_enter(before, thread).is_some() {
            return true;
        }
        let is_own = owner(before) == Some(thread);
        if is_own {
            self.excess_entries += 1;
            word.update(|word| word | INFLATED);
        } else {
            self.get_in_line(thread);
        }
        is_own
    }

    pub fn get_in_line(&mut self, thread: ThreadId) {
        self.entering.push_back(thread);
    }

    /// For a thread in line: enters so many times if the monitor is free. If not, its owner will wake the first in line.
    pub fn take(&mut self, word: &impl LockWord, thread: ThreadId, entries: u64) -> bool {
        let in_word = entries.min((ENTRIES / ONE_ENTRY).into());
        let needs_table = self.entering.len() > 1 || entries > in_word;
        let own = u32::from(thread.0.get()) | (in_word as u32 * ONE_ENTRY) | if needs_table { INFLATED } else { 0 };
        let was_free = word.update(|word| if word == 0 { own } else { word | INFLATED }) == 0;
        if was_free {
            self.excess_entries = entries - in_word;
            self.entering.retain(|&other| other != thread);
        }
        was_free
    }

    /// The owner leaves once. Gives the thread to wake.
    pub fn exit(&mut self, word: &impl LockWord) -> Option<ThreadId> {
        if self.excess_entries > 0 {
            self.excess_entries -= 1;
            return None;
        }
        let is_last = |word| word & ENTRIES == ONE_ENTRY;
        let before = word.update(|word| if is_last(word) { 0 } else { word - ONE_ENTRY });
        self.entering.front().copied().filter(|_| is_last(before))
    }

    /// The owner leaves altogether. Gives how often it had entered, and the thread to wake.
    pub fn release(&mut self, word: &impl LockWord) -> (u64, Option<ThreadId>) {
        let in_word = (word.update(|_| 0) & ENTRIES) / ONE_ENTRY;
        (u64::from(in_word) + mem::take(&mut self.excess_entries), self.entering.front().copied())
    }

    pub fn start_waiting(&mut self, thread: ThreadId) {
        self.waiting.push_back(thread);
    }

    pub fn is_waiting(&self, thread: ThreadId) -> bool {
        self.waiting.contains(&thread)
    }

    /// Leaves the thread in line. Gives whether a notification had put it there.
    pub fn stop_waiting(&mut self, thread: ThreadId) -> bool {
        let was_notified = !self.is_waiting(thread);
        if !was_notified {
            self.waiting.retain(|&other| other != thread);
            self.get_in_line(thread);
        }
        was_notified
    }

    /// Moves waiters into the line. They are woken as their turns come.
    pub fn notify(&mut self, word: &impl LockWord, count: usize) {
        if !self.waiting.is_empty() {
            self.entering.extend(self.waiting.drain(..count.min(self.waiting.len())));
            word.update(|word| word | INFLATED);
        }
    }

    fn is_unused(&self) -> bool {
        self.entering.is_empty() && self.waiting.is_empty() && self.excess_entries == 0
    }
}

/// The monitors that are contended, waited on or deeply entered.
#[derive(Default)]
pub(crate) struct Monitors(FxHashMap<Obj, Monitor>);

impl Monitors {
    pub fn take(&mut self, object: Obj) -> Monitor {
        self.0.remove(&object).unwrap_or_default()
    }

    pub fn put_back(&mut self, object: Obj, monitor: Monitor) {
        if !monitor.is_unused() {
            self.0.insert(object, monitor);
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = Obj> {
        self.0.keys().copied()
    }
}
