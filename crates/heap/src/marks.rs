//! Mark bits, kept beside the heap so that a collection dirties no object.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::object::GRANULE;
use crate::value::Obj;

const GRANULES_PER_WORD: u32 = 32;

/// One word for so many granules. Its low half has a bit for each granule at which a marked object starts, and its high half
/// one for each that a marked object covers. So objects and free space are both found without reading the heap.
#[derive(Default)]
pub struct Marks(Vec<AtomicU64>);

impl Marks {
    /// Makes room for the marks of the heap's first `granules`.
    pub(crate) fn reach(&mut self, granules: u32) {
        let length = (granules / GRANULES_PER_WORD) as usize + 1;
        if self.0.capacity() == 0 {
            // The system zeroes these pages as they are used, and so no one step of a gradual marking pays for them all.
            self.0 = vec![0; length].into_iter().map(AtomicU64::new).collect();
        }
        self.0.resize_with(length, AtomicU64::default);
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn contains(&self, object: Obj) -> bool {
        self.starts((object.bits() / GRANULES_PER_WORD) as usize) & 1 << (object.bits() % GRANULES_PER_WORD) != 0
    }

    /// Marks an object of `size` bytes, and says whether that is news. Unless `is_contended`, no other thread may mark.
    #[inline(always)]
    pub fn insert(&self, object: Obj, size: u32, is_contended: bool) -> bool {
        let add = |index: usize, bits: u64| {
            if is_contended {
                return self.0[index].fetch_or(bits, Relaxed);
            }
            let before = self.0[index].load(Relaxed);
            self.0[index].store(before | bits, Relaxed);
            before
        };
        let covering = |granules: u32| (1u64 << granules.min(GRANULES_PER_WORD)) - 1;
        let (mut index, first) = ((object.bits() / GRANULES_PER_WORD) as usize, object.bits() % GRANULES_PER_WORD);
        // What does not fit in the word is shifted out of it.
        if add(index, (covering(size / GRANULE) << GRANULES_PER_WORD | 1) << first) & 1 << first != 0 {
            return false;
        }
        let mut left = (size / GRANULE).saturating_sub(GRANULES_PER_WORD - first);
        while left > 0 {
            index += 1;
            add(index, covering(left) << GRANULES_PER_WORD);
            left = left.saturating_sub(GRANULES_PER_WORD);
        }
        true
    }

    /// Every marked object, in address order.
    pub fn objects(&self) -> impl Iterator<Item = Obj> {
        (0..self.0.len() as u32).flat_map(|word| self.starting_in(word * GRANULES_PER_WORD, GRANULES_PER_WORD))
    }

    /// The marked objects that start in `count` granules from `first`, which all have their marks in one word.
    #[inline]
    pub(crate) fn starting_in(&self, first: u32, count: u32) -> impl Iterator<Item = Obj> + use<> {
        let from_first = self.starts((first / GRANULES_PER_WORD) as usize) >> (first % GRANULES_PER_WORD);
        let mut starts = from_first & u32::MAX >> (GRANULES_PER_WORD - count);
        std::iter::from_fn(move || {
            let next = (starts != 0).then(|| starts.trailing_zeros())?;
            starts &= starts - 1;
            Obj::from_bits(first + next)
        })
    }

    /// Whether a marked object starts before the granule and covers it.
    #[inline]
    pub(crate) fn is_entered(&self, granule: u32) -> bool {
        let word = (granule / GRANULES_PER_WORD) as usize;
        (self.covered(word) & !self.starts(word)) >> (granule % GRANULES_PER_WORD) & 1 != 0
    }

    /// The last marked object that starts before the range's end. It is sought no further back than the range's start.
    pub(crate) fn last_in(&self, granules: Range<u32>) -> Option<Obj> {
        let (last_word, before_end) = (granules.end / GRANULES_PER_WORD, (1 << (granules.end % GRANULES_PER_WORD)) - 1);
        (granules.start / GRANULES_PER_WORD..=last_word).rev().find_map(|word| {
            let starts = self.starts(word as usize) & if word == last_word { before_end } else { u32::MAX };
            Obj::from_bits(word * GRANULES_PER_WORD + starts.checked_ilog2()?)
        })
    }

    /// The unmarked stretches of `within`, in address order. They are in granules.
    pub(crate) fn gaps(&self, within: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        let Range { start: mut position, end } = within;
        std::iter::from_fn(move || {
            let start = self.next(position..end, |covered| !covered)?;
            position = self.next(start..end, |covered| covered).unwrap_or(end);
            Some(start..position)
        })
    }

    /// The first granule of `within` whose bit is set in `view` of what is covered.
    fn next(&self, within: Range<u32>, view: impl Fn(u32) -> u32) -> Option<u32> {
        let mut word = within.start / GRANULES_PER_WORD;
        let mut bits = view(self.covered(word as usize)) & u32::MAX << (within.start % GRANULES_PER_WORD);
        while bits == 0 && word < within.end / GRANULES_PER_WORD {
            word += 1;
            bits = view(self.covered(word as usize));
        }
        Some(word * GRANULES_PER_WORD + bits.trailing_zeros()).filter(|&granule| granule < within.end)
    }

    #[inline(always)]
    fn starts(&self, word: usize) -> u32 {
        self.0[word].load(Relaxed) as u32
    }

    #[inline(always)]
    fn covered(&self, word: usize) -> u32 {
        (self.0[word].load(Relaxed) >> GRANULES_PER_WORD) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_lie_between_marked_objects() {
        let mut marks = Marks::default();
        marks.reach(512);
        let objects =
            [(2, 8), (3, 16), (63, 1040), (511, 8)].map(|(start, size)| (Obj::from_bits(start).unwrap(), size));
        for (object, size) in objects {
            assert!(marks.insert(object, size, false) && !marks.insert(object, size, true));
        }
        assert_eq!(marks.gaps(1..512).collect::<Vec<_>>(), [1..2, 5..63, 193..511]);
        assert!(marks.objects().eq(objects.map(|(object, _)| object)));
        assert!(marks.is_entered(192) && !marks.is_entered(193) && !marks.is_entered(63));
        assert_eq!([192, 63].map(|end| marks.last_in(0..end)), [63, 3].map(Obj::from_bits));
    }
}
