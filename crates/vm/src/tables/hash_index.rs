//! A hash table of 32-bit ids, which threads search while one of them adds to it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

const FIRST_CAPACITY: usize = 64;

/// It has no keys: whoever searches it can tell from an id whether that is the one. No id is zero.
pub(crate) struct HashIndex {
    /// Open addressing, a power of two in size and at most half full. Each is a hash and an id, or zero.
    slots: Box<[AtomicU64]>,
    count: AtomicUsize,
}

impl Default for HashIndex {
    fn default() -> HashIndex {
        HashIndex::with_entries(Vec::new())
    }
}

impl HashIndex {
    /// A table with these hashes and ids, and room for one more at least.
    pub fn with_entries(entries: Vec<(u32, u32)>) -> HashIndex {
        let capacity = (2 * (entries.len() + 1)).next_power_of_two().max(FIRST_CAPACITY);
        let index = HashIndex { slots: (0..capacity).map(|_| AtomicU64::new(0)).collect(), count: 0.into() };
        entries.into_iter().for_each(|(hash, id)| index.insert(hash, id));
        index
    }

    /// Every slot, from the one that is the hash's first choice.
    #[inline]
    fn probe(&self, hash: u32) -> impl Iterator<Item = &AtomicU64> {
        let (before, from) = self.slots.split_at(hash as usize & (self.slots.len() - 1));
        from.iter().chain(before)
    }

    #[inline]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let mut entries = self.probe(hash).map_while(entry_in);
        entries.find(|&(other, id)| other == hash && is_wanted(id)).map(|(_, id)| id)
    }

    pub fn is_full(&self) -> bool {
        2 * self.count.load(Relaxed) >= self.slots.len()
    }

    /// The table must not be full, and only one thread may add to it at a time.
    pub fn insert(&self, hash: u32, id: u32) {
        let free = self.probe(hash).find(|slot| slot.load(Relaxed) == 0).expect("half of the slots are free");
        free.store(u64::from(hash) << 32 | u64::from(id), Release);
        self.count.store(self.count.load(Relaxed) + 1, Relaxed);
    }

    pub fn grow(&mut self) {
        *self = HashIndex::with_entries(self.entries().collect());
    }

    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        if !self.entries().all(|(_, id)| keep(id)) {
            *self = HashIndex::with_entries(self.entries().filter(|&(_, id)| keep(id)).collect());
        }
    }

    /// The hashes and the ids.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32)> {
        self.slots.iter().filter_map(entry_in)
    }
}

#[inline]
fn entry_in(slot: &AtomicU64) -> Option<(u32, u32)> {
    let bits = slot.load(Acquire);
    (bits != 0).then_some(((bits >> 32) as u32, bits as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_with_one_hash_are_found_after_the_table_has_grown_and_lost_others() {
        let (mut index, last_slot) = (HashIndex::default(), u32::MAX);
        for id in 1..=100 {
            if index.is_full() {
                index.grow();
            }
            index.insert(last_slot, id);
        }
        index.retain(|id| id % 2 == 0);
        let found = (1..=100).filter(|&wanted| index.find(last_slot, |id| id == wanted).is_some());
        assert!(found.eq((2..=100).step_by(2)));
    }
}
