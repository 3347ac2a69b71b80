//! Bump allocation through the gaps that collections have left, then through untouched memory. Places and sizes are in
//! granules.

use std::mem;
use std::ops::Range;

use crate::marks::Marks;
use crate::object::{ARRAY_BASE, GRANULE};
use crate::schedule::{Schedule, Scope};

/// Offset zero is null, and reads as an array with no class and no elements.
const FIRST_OBJECT: u32 = ARRAY_BASE / GRANULE;
/// A thread takes and zeroes this much at a time, so that it is still in the cache when it is used.
const CHUNK: u32 = (16 << 10) / GRANULE;
/// Smaller gaps are not worth a visit. Any object up to this size fits in any gap.
const MIN_GAP: u32 = 128 / GRANULE;

/// Zeroed memory from which one thread cuts small objects, with no lock.
#[derive(Default)]
pub struct Buffer {
    pub(crate) run: Range<u32>,
    /// The heap's count of collections when it gave the run. The next one takes it back.
    pub(crate) epoch: u64,
}

impl Buffer {
    /// Where compiled code finds the next free granule, and the end of those that are free.
    pub const OFFSETS: [usize; 2] = [mem::offset_of!(Buffer, run.start), mem::offset_of!(Buffer, run.end)];

    #[inline(always)]
    pub fn bump(&mut self, granules: u32) -> Option<u32> {
        let start = self.run.start;
        (granules <= self.run.end - start).then(|| {
            self.run.start += granules;
            start
        })
    }
}

pub(crate) struct Stretch {
    pub range: Range<u32>,
    pub is_zeroed: bool,
    /// Whether it is to be a thread's buffer, and not one object.
    pub is_run: bool,
}

pub(crate) struct Allocator {
    pub schedule: Schedule,
    /// Free stretches smaller than a chunk. The last is used first.
    small_gaps: Vec<Range<u32>>,
    /// In order, the lowest last.
    large_gaps: Vec<Range<u32>>,
    /// What has been handed out since the last collection.
    young: Vec<Range<u32>>,
    /// Memory from here on has never been used, and so is zero.
    pub frontier: u32,
    end: u32,
    /// Hands out no runs, so that every allocation takes the slow path.
    pub one_at_a_time: bool,
}

impl Allocator {
    pub fn new(end: u32, limit: usize) -> Allocator {
        let (small_gaps, large_gaps, young) = Default::default();
        let schedule = Schedule::new(0, limit);
        Allocator { schedule, small_gaps, large_gaps, young, frontier: FIRST_OBJECT, end, one_at_a_time: false }
    }

    /// Room for an object of this size, and if it is small, for more after it. `None` if it is time to collect.
    pub fn take(&mut self, size: u32) -> Option<Stretch> {
        if !self.schedule.has_room_for(bytes(size as usize)) {
            return None;
        }
        let is_run = size <= MIN_GAP && !self.one_at_a_time;
        let most = if is_run { CHUNK } else { size };
        let recycled =
            cut(&mut self.small_gaps, 4, size, most).or_else(|| cut(&mut self.large_gaps, usize::MAX, size, most));
        let is_zeroed = recycled.is_none();
        let range = recycled.or_else(|| {
            let fresh = self.frontier..self.frontier.checked_add(most).filter(|&end| end <= self.end)?;
            self.frontier = fresh.end;
            Some(fresh)
        })?;
        self.schedule.used += bytes(range.len());
        match self.young.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.young.push(range.clone()),
        }
        Some(Stretch { range, is_zeroed, is_run })
    }

    /// Frees all that is in the scope and is not marked.
    pub fn sweep(&mut self, scope: Scope, marks: &Marks) {
        let mut stretches = mem::take(&mut self.young);
        match scope {
            // The large gaps are swept with them, so that they join up.
            Scope::Young => stretches.append(&mut self.large_gaps),
            Scope::Whole => {
                (self.small_gaps, self.large_gaps) = Default::default();
                stretches.splice(.., std::iter::once(FIRST_OBJECT..self.frontier));
            }
        }
        stretches.sort_unstable_by_key(|stretch| stretch.start);
        stretches.dedup_by(|next, previous| {
            let are_adjacent = previous.end == next.start;
            previous.end = if are_adjacent { next.end } else { previous.end };
            are_adjacent
        });
        let first_new = self.small_gaps.len();
        for gap in stretches.into_iter().flat_map(|stretch| marks.gaps(stretch)) {
            match gap.len() as u32 {
                CHUNK.. => self.large_gaps.push(gap),
                MIN_GAP.. => self.small_gaps.push(gap),
                _ => {}
            }
        }
        self.small_gaps[first_new..].reverse();
        self.large_gaps.reverse();
    }

    /// Takes all below `frontier` as in use, and nothing as marked.
    pub fn adopt(&mut self, frontier: u32) {
        (self.small_gaps, self.large_gaps, self.young) = Default::default();
        self.frontier = frontier;
        self.schedule = Schedule::new(bytes(frontier as usize), self.schedule.limit);
    }
}

pub(crate) fn bytes(granules: usize) -> usize {
    granules * GRANULE as usize
}

/// Cuts a piece from the first of the last `tries` gaps that is large enough.
fn cut(gaps: &mut Vec<Range<u32>>, tries: usize, least: u32, most: u32) -> Option<Range<u32>> {
    let (index, gap) = gaps.iter_mut().enumerate().rev().take(tries).find(|(_, gap)| gap.len() >= least as usize)?;
    let piece = gap.start..gap.end.min(gap.start.saturating_add(most));
    gap.start = piece.end;
    if gap.len() < MIN_GAP as usize {
        gaps.remove(index);
    }
    Some(piece)
}
