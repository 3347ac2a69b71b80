//! A cache that makes a repeated subtype test a single load.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clinit_compiler::subtype_cache::{self, ENTRIES};

use crate::ClassId;

/// Compiled code reads it too. [`subtype_cache`] has its form.
pub(crate) struct SubtypeCache([AtomicU64; ENTRIES]);

impl Default for SubtypeCache {
    fn default() -> SubtypeCache {
        SubtypeCache([const { AtomicU64::new(0) }; ENTRIES])
    }
}

impl SubtypeCache {
    #[inline(always)]
    pub(crate) fn answer(&self, value: ClassId, target: u32, ask: impl FnOnce() -> bool) -> bool {
        let (question, entry) =
            (subtype_cache::question(value.0, target), &self.0[subtype_cache::index(value.0, target)]);
        match entry.load(Relaxed) ^ question {
            answer @ 0..=1 => answer == 1,
            _ => learn(entry, question, ask),
        }
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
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
