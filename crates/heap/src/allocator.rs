//! Bump allocation through the gaps that the last collection left, then through untouched memory.

use std::ops::Range;

use crate::limits;
use crate::marks::Marks;
use crate::object::ARRAY_BASE;

/// Offset zero is null, and reads as an array with no class and no elements.
const FIRST_OBJECT: u32 = ARRAY_BASE;
/// Memory is zeroed this much at a time, so that it is still in the cache when it is used.
const CHUNK: u32 = 8 << 10;
/// Smaller gaps are not worth a visit. Any object up to this size fits in any gap.
const MIN_GAP: u32 = 128;

pub struct Allocator {
    /// Zeroed memory that small objects are cut from.
    run: Range<u32>,
    /// Free stretches smaller than a chunk, the lowest last.
    small_gaps: Vec<Range<u32>>,
    large_gaps: Vec<Range<u32>>,
    /// Memory from here on has never been used, and so is zero.
    frontier: u32,
    end: u32,
    /// Includes all of `run`.
    used: usize,
    next_collection: usize,
    limit: usize,
    /// Hands out no runs, so that every allocation takes the slow path.
    one_at_a_time: bool,
}

impl Allocator {
    pub fn new(end: u32, limit: usize) -> Allocator {
        let mut allocator = Allocator {
            run: 0..0,
            small_gaps: Vec::new(),
            large_gaps: Vec::new(),
            frontier: FIRST_OBJECT,
            end,
            used: 0,
            next_collection: 0,
            limit: 0,
            one_at_a_time: false,
        };
        allocator.set_limit(limit);
        allocator
    }

    /// The fast path: room from the current run. `size` is a multiple of the granule.
    #[inline(always)]
    pub fn bump(&mut self, size: u32) -> Option<u32> {
        let start = self.run.start;
        (size <= self.run.end - start).then(|| {
            self.run.start += size;
            start
        })
    }

    #[inline]
    pub fn allocate(&mut self, size: u32, memory: &mut [u8]) -> Option<u32> {
        self.bump(size).or_else(|| self.allocate_outside_run(size, memory))
    }

    fn allocate_outside_run(&mut self, size: u32, memory: &mut [u8]) -> Option<u32> {
        if self.used + size as usize > self.next_collection {
            return None;
        }
        if size > MIN_GAP || self.one_at_a_time {
            return Some(self.take(size, size, memory)?.start);
        }
        self.used -= self.run.len();
        self.run = 0..0;
        self.run = self.take(size, CHUNK, memory)?;
        self.bump(size)
    }

    /// Zeroed memory of at least `least` bytes and at most `most`.
    fn take(&mut self, least: u32, most: u32, memory: &mut [u8]) -> Option<Range<u32>> {
        let recycled = cut(&mut self.small_gaps, 4, least, most)
            .or_else(|| cut(&mut self.large_gaps, usize::MAX, least, most))
            .inspect(|taken| memory[taken.start as usize..taken.end as usize].fill(0));
        let taken = recycled.or_else(|| {
            let fresh = self.frontier..self.frontier.checked_add(most).filter(|&end| end <= self.end)?;
            self.frontier = fresh.end;
            Some(fresh)
        })?;
        self.used += taken.len();
        Some(taken)
    }

    /// Frees all that is not marked.
    pub fn sweep(&mut self, marks: &Marks) {
        self.run = 0..0;
        let gaps = marks.gaps(FIRST_OBJECT..self.frontier).filter(|gap| gap.len() >= MIN_GAP as usize);
        (self.small_gaps, self.large_gaps) = gaps.partition(|gap| gap.len() < CHUNK as usize);
        self.small_gaps.reverse();
        self.large_gaps.reverse();
        self.used = marks.live_bytes();
        self.plan_next_collection();
    }

    /// Takes the first `length` bytes as all in use.
    pub fn adopt(&mut self, length: u32) {
        self.run = 0..0;
        self.small_gaps.clear();
        self.large_gaps.clear();
        self.frontier = length;
        self.used = length as usize;
        self.plan_next_collection();
    }

    /// Letting the heap double keeps the cost of marking proportional to what is allocated.
    fn plan_next_collection(&mut self) {
        self.next_collection = (self.used + self.used.max(limits::MIN_ALLOCATION_BUDGET)).min(self.limit);
    }

    /// Puts off the next collection until `size` more bytes are allocated, if the limit and `overdraft` allow.
    pub fn admit(&mut self, size: usize, overdraft: usize) -> bool {
        let needed = self.used + size;
        // A heap that is all but full would be collected without end.
        let ceiling = if overdraft == 0 { self.limit - self.limit / 64 } else { self.limit + overdraft };
        if needed <= ceiling {
            self.next_collection = self.next_collection.max(needed);
        }
        needed <= ceiling
    }

    pub fn allocate_one_at_a_time(&mut self) {
        self.one_at_a_time = true;
        self.run = 0..0;
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit.min(limits::MAX_HEAP).min(self.end as usize);
        self.plan_next_collection();
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.used - self.run.len()
    }

    pub fn capacity(&self) -> usize {
        self.next_collection.max(self.used)
    }

    pub fn frontier(&self) -> u32 {
        self.frontier
    }
}

/// Cuts a piece from the first of the lowest `tries` gaps that is large enough.
fn cut(gaps: &mut Vec<Range<u32>>, tries: usize, least: u32, most: u32) -> Option<Range<u32>> {
    let (index, gap) = gaps.iter_mut().enumerate().rev().take(tries).find(|(_, gap)| gap.len() >= least as usize)?;
    let piece = gap.start..gap.end.min(gap.start.saturating_add(most));
    gap.start = piece.end;
    if gap.len() < MIN_GAP as usize {
        gaps.remove(index);
    }
    Some(piece)
}
