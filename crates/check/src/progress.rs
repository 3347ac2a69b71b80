//! How far the work has come, for another thread to show.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Counts classes: first those read, and then those checked.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    pub fn done(&self) -> usize {
        self.done.load(Relaxed)
    }

    /// `None` while the inputs are being read.
    pub fn total(&self) -> Option<usize> {
        Some(self.total.load(Relaxed)).filter(|&total| total > 0)
    }

    pub(crate) fn advance(&self, classes: usize) {
        self.done.fetch_add(classes, Relaxed);
    }

    pub(crate) fn restart(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }
}
