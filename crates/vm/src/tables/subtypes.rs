//! A cache that makes a repeated subtype test a single load.

use std::cell::Cell;

use crate::ClassId;

const ENTRIES: usize = 1 << 11;

/// A direct-mapped table of two class ids and an answer.
pub(crate) struct SubtypeCache([Cell<u64>; ENTRIES]);

impl Default for SubtypeCache {
    fn default() -> SubtypeCache {
        SubtypeCache([const { Cell::new(0) }; ENTRIES])
    }
}

impl SubtypeCache {
    #[inline(always)]
    pub(crate) fn answer(&self, value: ClassId, target: u32, ask: impl FnOnce() -> bool) -> bool {
        let question = u64::from(value.0) << 33 | u64::from(target) << 1;
        let entry = &self.0[(value.0.wrapping_mul(41) ^ target) as usize % ENTRIES];
        match entry.get() ^ question {
            answer @ 0..=1 => answer == 1,
            _ => learn(entry, question, ask),
        }
    }

    /// For when class ids are about to be used again.
    pub fn clear(&self) {
        self.0.iter().for_each(|entry| entry.set(0));
    }
}

#[cold]
#[inline(never)]
fn learn(entry: &Cell<u64>, question: u64, ask: impl FnOnce() -> bool) -> bool {
    let answer = ask();
    entry.set(question | u64::from(answer));
    answer
}
