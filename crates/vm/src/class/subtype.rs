//! Subtype tests, and a cache that makes a repeated one a single load.

use std::cell::Cell;

use crate::{ClassId, Obj, Vm};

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
    fn answer(&self, value: ClassId, target: u32, ask: impl FnOnce() -> bool) -> bool {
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

impl Vm {
    /// Whether a value of class `from` may be cast to `to`.
    #[inline(always)]
    pub fn is_subtype(&self, from: ClassId, to: ClassId) -> bool {
        let ask = move || self.class(from).linked().is_subtype_of(self.class(to).linked());
        from == to || self.subtypes.answer(from, to.0, ask)
    }

    #[inline]
    pub fn is_instance(&self, object: Obj, class: ClassId) -> bool {
        self.is_subtype(self.heap.class_of(object), class)
    }

    /// Whether an array of class `array` may hold a value of class `value`.
    #[inline(always)]
    pub(crate) fn is_storable(&self, value: ClassId, array: ClassId) -> bool {
        let ask = move || self.class(array).component_id().is_some_and(|component| self.is_subtype(value, component));
        // No class id has its top bit set, so the complement tells the two questions apart.
        self.subtypes.answer(value, !array.0, ask)
    }
}
