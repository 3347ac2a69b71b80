//! Mark bits, kept beside the heap so that a collection dirties no object.

use std::ops::Range;

use crate::object::GRANULE;
use crate::value::Obj;

/// One bit per granule. A live object has all its bits set, so free space is found without reading the heap.
///
/// This is not a `FixedBitSet`, because that cannot search for the next set or clear bit from a given position.
pub struct Marks(Vec<u64>);

impl Marks {
    /// Clear marks for the heap's first `size` bytes.
    pub fn new(size: u32) -> Marks {
        Marks(vec![0; (size / GRANULE) as usize / 64 + 1])
    }

    #[inline]
    pub fn contains(&self, object: Obj) -> bool {
        let bit = (object.bits() / GRANULE) as usize;
        self.0[bit / 64] & 1 << (bit % 64) != 0
    }

    /// Marks the start of an object, and says whether that is news.
    #[inline]
    pub fn insert(&mut self, object: Obj) -> bool {
        let bit = (object.bits() / GRANULE) as usize;
        let word = &mut self.0[bit / 64];
        let before = *word;
        *word |= 1 << (bit % 64);
        *word != before
    }

    /// Marks the rest of it.
    #[inline]
    pub fn cover(&mut self, object: Obj, size: u32) {
        let first = (object.bits() / GRANULE) as usize;
        let last = first + (size / GRANULE) as usize - 1;
        let (from_first, to_last) = (u64::MAX << (first % 64), u64::MAX >> (63 - last % 64));
        if first / 64 == last / 64 {
            self.0[first / 64] |= from_first & to_last;
        } else {
            self.0[first / 64] |= from_first;
            self.0[first / 64 + 1..last / 64].fill(u64::MAX);
            self.0[last / 64] |= to_last;
        }
    }

    pub fn live_bytes(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum::<usize>() * GRANULE as usize
    }

    /// The first marked object at or after an offset that is inside none.
    pub fn first_from(&self, offset: u32) -> Option<Obj> {
        Obj::from_bits(self.next(offset.div_ceil(GRANULE), |word| word)? * GRANULE)
    }

    /// The unmarked stretches of `within`, in address order.
    pub fn gaps(&self, within: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        let (mut position, end) = (within.start / GRANULE, within.end / GRANULE);
        std::iter::from_fn(move || {
            let start = self.next(position, |word| !word).filter(|&start| start < end)?;
            position = self.next(start, |word| word).map_or(end, |marked| marked.min(end));
            Some(start * GRANULE..position * GRANULE)
        })
    }

    /// The first bit at or after `from` that is set in `view` of the marks.
    fn next(&self, from: u32, view: impl Fn(u64) -> u64) -> Option<u32> {
        let mut index = from as usize / 64;
        let mut word = view(*self.0.get(index)?) & u64::MAX << (from % 64);
        while word == 0 {
            index += 1;
            word = view(*self.0.get(index)?);
        }
        Some(index as u32 * 64 + word.trailing_zeros())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_lie_between_covered_objects() {
        let mut marks = Marks::new(4096);
        for (start, size) in [(16, 8), (24, 16), (504, 1040), (4088, 8)] {
            marks.cover(Obj::from_bits(start).unwrap(), size);
        }
        assert_eq!(marks.gaps(8..4096).collect::<Vec<_>>(), [8..16, 40..504, 1544..4088]);
        assert_eq!(marks.live_bytes(), 8 + 16 + 1040 + 8);
    }
}
