//! When to collect, and how much of the heap. All sizes are in bytes.

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What has been allocated since the last collection.
    Young,
    Whole,
}

/// What the next collection is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    Now(Scope),
    /// The whole heap is due, but is too large to mark in one short pause.
    Gradually,
}

pub(crate) struct Schedule {
    /// What survived the last collection, or was allocated since.
    pub used: usize,
    pub limit: usize,
    next_collection: usize,
    /// What survived the last collection.
    old: usize,
    /// What survived the last whole one. `None` if there has been none, so that nothing is marked.
    live: Option<usize>,
    /// Memory outside the heap that objects have taken since the last collection.
    outside: usize,
    /// Allocated since the last whole collection.
    turnover: usize,
    /// Allocated up to the last collection, and how much is to be before the next.
    allocated: usize,
    young: usize,
}

impl Schedule {
    /// For a heap with so much in it, none of which is marked.
    pub fn new(used: usize, limit: usize) -> Schedule {
        let mut schedule = Schedule {
            used,
            limit,
            next_collection: 0,
            old: used,
            live: None,
            outside: 0,
            turnover: 0,
            allocated: 0,
            young: limits::MIN_YOUNG,
        };
        schedule.plan();
        schedule
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        self.plan();
    }

    fn plan(&mut self) {
        self.next_collection = (self.used + self.young).min(self.limit);
    }

    /// Whether the objects take much more room than they need, if they reach so far.
    pub fn is_spread_out(&self, extent: usize) -> bool {
        extent > (2 * (self.old + self.young)).min(self.limit)
    }

    pub fn has_room_for(&self, size: usize) -> bool {
        self.used + self.outside + size <= self.next_collection
    }

    pub fn add_outside(&mut self, size: usize) {
        self.outside += size;
    }

    /// Letting the old objects double keeps the cost of marking them proportional to what is allocated.
    pub fn due(&self) -> Due {
        let Some(live) = self.live else { return Due::Now(Scope::Whole) };
        let growth = live.max(limits::MIN_OLD_GROWTH);
        let most_of_the_rest = self.limit.saturating_sub(live) / 4 * 3;
        let is_due = self.old > live + growth.min(most_of_the_rest) || self.turnover > growth * limits::MAX_TURNOVER;
        match is_due {
            false => Due::Now(Scope::Young),
            true if self.old <= 2 * limits::MARKED_PER_STEP => Due::Now(Scope::Whole),
            true => Due::Gradually,
        }
    }

    /// How much to mark in one step of a gradual marking that has `marked` so much, after a young collection that has
    /// `promoted` so much. It gains on the program, and ends before the heap is full.
    pub fn step_size(&self, marked: usize, promoted: usize) -> usize {
        let old = self.old + promoted;
        let steps_left = self.limit.saturating_sub(old + limits::MIN_YOUNG) / promoted.max(1) + 1;
        (limits::MARKED_PER_STEP + promoted).max(old.saturating_sub(marked) / steps_left + promoted)
    }

    /// Has the next collection come soon, since a gradual marking goes on only then.
    pub fn hasten(&mut self) {
        self.next_collection = self.next_collection.min(self.used + limits::MIN_YOUNG);
    }

    /// `marked` is what the collection has newly marked.
    pub fn note_collection(&mut self, scope: Scope, marked: usize) {
        let (fresh, surviving) =
            (self.used - self.old, if scope == Scope::Young { marked } else { marked.saturating_sub(self.old) });
        self.allocated += fresh;
        let for_short_pause = (fresh / surviving.max(1)).max(1).saturating_mul(limits::MAX_SURVIVING);
        let wanted = (self.old / 2).max(self.allocated / limits::ALLOCATED_PER_YOUNG);
        self.young = wanted.min(for_short_pause).clamp(limits::MIN_YOUNG, limits::MAX_YOUNG);
        match scope {
            Scope::Young => {
                self.turnover += self.used - self.old + self.outside;
                self.old += marked;
            }
            Scope::Whole => (self.old, self.live, self.turnover) = (marked, Some(marked), 0),
        }
        (self.used, self.outside) = (self.old, 0);
        self.plan();
    }

    /// Puts off the next collection until `size` more is allocated, if the limit and `overdraft` allow.
    pub fn admit(&mut self, size: usize, overdraft: usize) -> bool {
        let needed = self.used + size;
        // A heap that is all but full would be collected without end.
        let ceiling = if overdraft == 0 { self.limit - self.limit / 64 } else { self.limit + overdraft };
        if needed <= ceiling {
            self.next_collection = self.next_collection.max(needed + self.outside);
        }
        needed <= ceiling
    }

    /// What may be in use before the next collection.
    pub fn capacity(&self) -> usize {
        self.next_collection.max(self.used)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    fn with_old(live: usize, old: usize, limit: usize) -> Schedule {
        let mut schedule = Schedule::new(live, limit);
        schedule.note_collection(Scope::Whole, live);
        schedule.used = old;
        schedule.note_collection(Scope::Young, old - live);
        schedule
    }

    #[test]
    fn a_step_does_not_grow_with_the_heap_until_that_is_nearly_full() {
        let step = |old, limit| {
            let schedule = with_old(old / 3, old, limit);
            assert_eq!(schedule.due(), Due::Gradually);
            schedule.step_size(0, MIB)
        };
        assert_eq!(step(300 * MIB, 1000 * MIB), step(9000 * MIB, 30_000 * MIB));
        assert!(step(300 * MIB, 305 * MIB) >= 300 * MIB);
    }
}
