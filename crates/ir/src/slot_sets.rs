//! Sets of a frame's slots, as the analyses of a body keep them.

use crate::body::Body;

/// A set of slots for each instruction. All lie in one allocation, where a `FixedBitSet` would take one for each.
#[derive(Clone, Debug)]
pub(crate) struct Sets {
    /// Words in a set.
    pub width: usize,
    words: Box<[u64]>,
}

impl Sets {
    pub fn new(body: &Body) -> Sets {
        let width = usize::from(body.frame_size).div_ceil(64);
        Sets { width, words: vec![0; width * body.insns.len()].into() }
    }

    pub fn get(&self, at: usize) -> &[u64] {
        &self.words[at * self.width..][..self.width]
    }

    pub fn unite(&mut self, at: usize, other: &[u64]) -> bool {
        self.combine(at, other, |a, b| a | b)
    }

    pub fn intersect(&mut self, at: usize, other: &[u64]) -> bool {
        self.combine(at, other, |a, b| a & b)
    }

    /// Says whether the set changed.
    fn combine(&mut self, at: usize, other: &[u64], op: impl Fn(u64, u64) -> u64) -> bool {
        let mut changed = false;
        for (word, &other) in self.words[at * self.width..].iter_mut().zip(other) {
            let combined = op(*word, other);
            changed |= std::mem::replace(word, combined) != combined;
        }
        changed
    }
}

pub(crate) fn contains(set: &[u64], slot: usize) -> bool {
    set[slot / 64] >> (slot % 64) & 1 == 1
}

pub(crate) fn assign(set: &mut [u64], slot: usize, member: bool) {
    set[slot / 64] = set[slot / 64] & !(1 << (slot % 64)) | u64::from(member) << (slot % 64);
}
