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
        // Should it all survive, a gradual marking still has some room.
        let half_of_the_rest = (self.limit.saturating_sub(self.used) / 2).max(limits::MIN_YOUNG);
        self.next_collection = (self.used + self.young.min(half_of_the_rest)).min(self.limit);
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

    /// Has the next collection come soon, since a gradual marking that has `marked` so much goes on only then. Its steps all
    /// fit in before the heap is full, even if nothing dies meanwhile.
    pub fn hasten(&mut self, marked: usize) {
        let steps = self.old.saturating_sub(marked) / limits::MARKED_PER_STEP + 2;
        let young =
            (self.ceiling().saturating_sub(self.used) / steps).clamp(limits::MIN_BETWEEN_STEPS, limits::MIN_YOUNG);
        self.next_collection = self.next_collection.min(self.used + young);
    }

    /// A heap that is all but full would be collected without end, so it counts as full from here.
    fn ceiling(&self) -> usize {
        self.limit - self.limit / 64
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
        let ceiling = if overdraft == 0 { self.ceiling() } else { self.limit + overdraft };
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

    #[test]
    fn a_gradual_marking_ends_before_the_heap_is_full_though_all_that_is_new_survives() {
        for (live, limit) in [(144 * MIB, 256 * MIB), (5000 * MIB, 8000 * MIB)] {
            let mut schedule = Schedule::new(live, limit);
            schedule.note_collection(Scope::Whole, live);
            let fill_and_collect = |schedule: &mut Schedule| {
                let fresh = schedule.next_collection - schedule.used;
                schedule.used += fresh;
                schedule.note_collection(Scope::Young, fresh);
                fresh
            };
            while schedule.due() != Due::Gradually {
                fill_and_collect(&mut schedule);
            }
            let mut marked = 0;
            while marked < schedule.old {
                marked += limits::MARKED_PER_STEP + fill_and_collect(&mut schedule);
                schedule.hasten(marked);
            }
            assert!(schedule.used <= schedule.ceiling(), "{} of {limit}", schedule.used);
        }
    }
}
