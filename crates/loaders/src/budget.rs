//! A limit on what all the classes of an input cost together. Each may keep to its own limits, and yet be one of too many.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{CopyId, limits};

/// Threads may share it.
#[derive(Debug)]
pub struct Budget {
    limit: u64,
    spent: AtomicU64,
    overrun: OnceLock<CopyId>,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Budget {
        Budget { limit, spent: AtomicU64::new(0), overrun: OnceLock::new() }
    }

    /// The steps for one pass over this many classes.
    pub fn of_steps(classes: usize) -> Budget {
        Budget::new(limits::STEPS + limits::STEPS_PER_CLASS * classes as u64)
    }

    /// Charges for the class of `copy`. Gives whether the work may go on.
    pub fn spend(&self, copy: CopyId, cost: usize) -> bool {
        let cost = cost as u64;
        if self.spent.fetch_add(cost, Relaxed) + cost > self.limit {
            self.overrun.get_or_init(|| copy);
        }
        self.overrun().is_none()
    }

    /// The class at which the budget ran out, if it has.
    pub fn overrun(&self) -> Option<CopyId> {
        self.overrun.get().copied()
    }
}
