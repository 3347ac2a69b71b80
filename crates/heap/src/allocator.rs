//! Bump allocation through the gaps that collections have left, then through untouched memory. Places and sizes are in
//! granules.

use std::mem;
use std::ops::Range;

use crate::marks::Marks;
use crate::object::{ARRAY_BASE, CARD, GRANULE};
use crate::schedule::{Schedule, Scope};

/// Offset zero is null, and reads as an array with no class and no elements.
const FIRST_OBJECT: u32 = ARRAY_BASE / GRANULE;
/// A thread takes and zeroes this much at a time, so that it is still in the cache when it is used.
const CHUNK: u32 = (16 << 10) / GRANULE;
/// A gap is made of whole cards, so that writing to a new object never has the collector look at an old one beside it.
pub(crate) const CARD_GRANULES: u32 = CARD as u32 / GRANULE;
/// Any object up to this size fits in any gap.
const MIN_GAP: u32 = CARD_GRANULES;
/// A smaller gap is slow to fill, and is used only once the heap has spread out.
const GOOD_GAP: u32 = 1024 / GRANULE;
/// An object of this size that fits in no gap has the gaps' pages given back, if the heap has spread out.
const LARGE_OBJECT: u32 = (1 << 20) / GRANULE;
/// How much of the next gap is fetched while one is filled.
const PREFETCHED: u32 = 1024 / GRANULE;

/// Zeroed memory from which one thread cuts small objects, with no lock.
#[derive(Default)]
pub struct Buffer {
    pub(crate) run: Range<u32>,
    /// Small gaps that are the thread's too, and are not yet zeroed. The last is used first.
    pub(crate) spare: Vec<Range<u32>>,
    /// The heap's count of collections when it gave the run. The next one takes it back.
    pub(crate) epoch: u64,
    /// The granules that the thread has been given, and has not had to give back.
    pub(crate) taken: u64,
}

impl Buffer {
    /// Where compiled code finds the next free granule, and the end of those that are free.
    pub const OFFSETS: [usize; 2] = [mem::offset_of!(Buffer, run.start), mem::offset_of!(Buffer, run.end)];

    /// The size of all the objects that the thread has made.
    pub fn allocated_bytes(&self) -> u64 {
        (self.taken - self.run.len() as u64) * u64::from(GRANULE)
    }

    pub(crate) fn give_back_run(&mut self) {
        self.taken -= mem::take(&mut self.run).len() as u64;
    }

    /// Whether so little is left of the run that the rest can go unused.
    fn is_spent(&self) -> bool {
        self.run.len() as u32 <= 2 * MIN_GAP
    }

    /// The next run, if the thread has one at hand that an object of this size fits in.
    pub(crate) fn take_spare(&mut self, size: u32) -> Option<Stretch> {
        let is_spent = self.is_spent();
        let range = self.spare.pop_if(|gap| is_spent && gap.len() >= size as usize)?;
        Some(Stretch { range, is_zeroed: false, is_run: true, idle: Vec::new() })
    }

    /// What is likely to be filled after the run.
    pub(crate) fn upcoming(&self) -> Range<u32> {
        self.spare.last().map_or(0..0, |gap| gap.start..gap.end.min(gap.start + PREFETCHED))
    }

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
    /// Free memory whose pages are to go back to the system, before any of it is taken.
    pub idle: Vec<Range<u32>>,
}

pub(crate) struct Allocator {
    pub schedule: Schedule,
    /// Free stretches smaller than a chunk, by [`rank`]. The last of a list is used first.
    small_gaps: [Vec<Range<u32>>; rank(CHUNK)],
    /// In order, the lowest last.
    large_gaps: Vec<Range<u32>>,
    /// What has been handed out since the last collection.
    young: Vec<Range<u32>>,
    /// Memory from here on has never been used, and so is zero.
    pub frontier: u32,
    end: u32,
    /// Whether the large gaps have been named as [idle](Stretch::idle) since the last collection.
    has_named_idle: bool,
    /// Hands out no runs, so that every allocation takes the slow path.
    pub one_at_a_time: bool,
}

impl Allocator {
    pub fn new(end: u32, limit: usize) -> Allocator {
        let (small_gaps, large_gaps, young) = Default::default();
        let schedule = Schedule::new(0, limit);
        Allocator {
            schedule,
            small_gaps,
            large_gaps,
            young,
            frontier: FIRST_OBJECT,
            end,
            has_named_idle: false,
            one_at_a_time: false,
        }
    }

    /// Room for an object of this size, and for more after it unless the buffer has much left. `None` if it is time to collect.
    pub fn take(&mut self, size: u32, buffer: &mut Buffer) -> Option<Stretch> {
        if !self.schedule.has_room_for(bytes(size as usize)) {
            return None;
        }
        let is_spread_out = self.schedule.is_spread_out(bytes(self.frontier as usize));
        let least = if is_spread_out { MIN_GAP } else { GOOD_GAP };
        let fitting = rank(size.clamp(least, CHUNK).next_power_of_two());
        let small = self.small_gaps[fitting..].iter_mut().find(|gaps| !gaps.is_empty());
        let gap = small.and_then(Vec::pop);
        // Past the limit, a new run would only be left with more small gaps. The objects after this one are to fill those.
        let spares_room = gap.is_none()
            && bytes(self.frontier as usize) > self.schedule.limit
            && self.small_gaps.iter().any(|gaps| !gaps.is_empty());
        let is_run = size <= CHUNK / 4 && buffer.is_spent() && !self.one_at_a_time && !spares_room;
        let most = if is_run { CHUNK } else { size };
        let recycled = match gap {
            Some(gap) => {
                let piece = gap.start..gap.end.min(gap.start + most);
                self.add_small_gap(piece.end..gap.end);
                Some(piece)
            }
            None => self.cut_large_gap(size, most),
        };
        let is_zeroed = recycled.is_none();
        let range = recycled.or_else(|| {
            let fresh = self.frontier..self.frontier.checked_add(most).filter(|&end| end <= self.end)?;
            self.frontier = fresh.end;
            Some(fresh)
        })?;
        self.hand_out(range.clone());
        if is_run && buffer.spare.is_empty() {
            self.add_spares(&mut buffer.spare, rank(least), CHUNK - range.len() as u32);
        }
        // Objects never move, so an array that keeps growing leaves behind it gaps that are all too small.
        let outgrew_gaps = is_zeroed && size >= LARGE_OBJECT && is_spread_out && !self.has_named_idle;
        self.has_named_idle |= outgrew_gaps;
        let idle = if outgrew_gaps { self.large_gaps.clone() } else { Vec::new() };
        Some(Stretch { range, is_zeroed, is_run, idle })
    }

    fn hand_out(&mut self, range: Range<u32>) {
        self.schedule.used += bytes(range.len());
        match self.young.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.young.push(range),
        }
    }

    /// Hands out small gaps from this rank up, to about the `wanted` size in all. To come back for each would be slow.
    fn add_spares(&mut self, spare: &mut Vec<Range<u32>>, first_rank: usize, mut wanted: u32) {
        while wanted > 0
            && self.schedule.has_room_for(bytes(CHUNK as usize))
            && let Some(gap) = self.small_gaps[first_rank..].iter_mut().find_map(Vec::pop)
        {
            wanted = wanted.saturating_sub(gap.len() as u32);
            self.hand_out(gap.clone());
            spare.push(gap);
        }
        spare.reverse();
    }

    /// Cuts a piece from the last large gap that has the `least` size.
    fn cut_large_gap(&mut self, least: u32, most: u32) -> Option<Range<u32>> {
        let (index, gap) = self.large_gaps.iter_mut().enumerate().rev().find(|(_, gap)| gap.len() >= least as usize)?;
        let piece = gap.start..gap.end.min(gap.start.saturating_add(most));
        gap.start = piece.end;
        if gap.len() < CHUNK as usize {
            let rest = self.large_gaps.remove(index);
            self.add_small_gap(rest);
        }
        Some(piece)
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
        for gap in stretches.into_iter().flat_map(|stretch| marks.gaps(stretch)) {
            let cards = gap.start.next_multiple_of(CARD_GRANULES)..gap.end - gap.end % CARD_GRANULES;
            if cards.len() >= CHUNK as usize { self.large_gaps.push(cards) } else { self.add_small_gap(cards) }
        }
        self.large_gaps.reverse();
        self.has_named_idle = false;
    }

    fn add_small_gap(&mut self, gap: Range<u32>) {
        if gap.len() >= MIN_GAP as usize {
            self.small_gaps[rank(gap.len() as u32)].push(gap);
        }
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

/// How often the smallest gap can be doubled, and still be no larger than this.
const fn rank(granules: u32) -> usize {
    (granules / MIN_GAP).ilog2() as usize
}
