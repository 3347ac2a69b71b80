//! Marking a large heap a step at a time, so that no pause grows with it.
//!
//! Each step follows a young collection, in the same pause. All that is reachable is then old, so nothing that a step has seen
//! is freed before the marking ends. Between steps the program moves references about. But each goes into a root, a class or
//! a dirty card, and every step looks at those again. So the first step that runs out of work has marked all that is alive.

use clinit_heap::Marks;
use clinit_heap::limits::MARKED_PER_STEP;

use super::mark::{Marker, SoftReferences};
use crate::Thread;
use crate::tables::{Found, GradualMarking};

/// The size of an object that has one or two fields. A step counts objects, since a large one may take no longer.
const SMALL_OBJECT: usize = 16;
/// Under stress, a step is this part of the heap, so that there are a few however small that is.
const STRESSED_STEP_DIVISOR: usize = 8;

impl Thread {
    /// Takes a step, before the cards are cleaned. If it is the last, gives the marks and what a whole collection finds.
    pub(super) fn mark_gradually(&mut self, promoted: usize) -> Option<(Marks, Found)> {
        let GradualMarking { mut marks, tasks, found } = self.collector.gradual.take()?;
        let bytes = match self.stress_interval {
            Some(_) => self.heap.used() / STRESSED_STEP_DIVISOR,
            None => MARKED_PER_STEP + promoted,
        };
        self.heap.extend_marks(&mut marks);
        let mut marker = Marker { tasks, found, ..Marker::new(self, &marks, SoftReferences::Keep) };
        marker.see_changes();
        marker.see_roots(&self.roots);
        marker.drain_up_to(bytes / SMALL_OBJECT);
        if !marker.tasks.is_empty() {
            let Marker { tasks, found, .. } = marker;
            self.collector.gradual = Some(GradualMarking { marks, tasks, found });
            return None;
        }
        // A reference is found again whenever its card has been dirtied.
        marker.found.references.sort_unstable_by_key(|&(reference, _)| reference);
        marker.found.references.dedup();
        let found = marker.finish();
        debug_assert!(self.stress_interval.is_none() || self.reachable().objects().all(|alive| marks.contains(alive)));
        Some((marks, found))
    }
}
