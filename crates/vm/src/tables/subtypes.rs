//! A cache that makes a repeated subtype test a single load.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::ClassId;

const ENTRIES: usize = 1 << 11;

/// A direct-mapped table of two class ids and an answer.
pub(crate) struct SubtypeCache([AtomicU64; ENTRIES]);

impl Default for SubtypeCache {
    fn default() -> SubtypeCache {
        SubtypeCache([const { AtomicU64::new(0) }; ENTRIES])
    }
}

impl SubtypeCache {
    #[inline(always)]
    pub(crate) fn answer(&self, value: ClassId, target: u32, ask: impl FnOnce() -> bool) -> bool {
        let question = u64::from(value.0) << 33 | u64::from(target) << 1;
        let entry = &self.0[(value.0.wrapping_mul(41) ^ target) as usize % ENTRIES];
        match entry.load(Relaxed) ^ question {
            answer @ 0..=1 => answer == 1,
            _ => learn(entry, question, ask),
        }
    }

    /// For when class ids are about to be used again.
    pub fn clear(&self) {
        self.0.iter().for_each(|entry| entry.store(0, Relaxed));
    }
}

#[cold]
#[inline(never)]
fn learn(entry: &AtomicU64, question: u64, ask: impl FnOnce() -> bool) -> bool {
    let answer = ask();
    entry.store(question | u64::from(answer), Relaxed);
    answer
}
