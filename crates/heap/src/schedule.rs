//! When to collect, and how much of the heap. All sizes are in bytes.

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What has been allocated since the last collection.
    Young,
    Whole,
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
    pub fn scope_due(&self) -> Scope {
        let Some(live) = self.live else { return Scope::Whole };
        let growth = live.max(limits::MIN_OLD_GROWTH);
        let most_of_the_rest = self.limit.saturating_sub(live) / 8 * 7;
        let is_due = self.old > live + growth.min(most_of_the_rest) || self.turnover > growth * limits::MAX_TURNOVER;
        if is_due { Scope::Whole } else { Scope::Young }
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
