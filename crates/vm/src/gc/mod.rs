//! A precise, generational mark-and-sweep collector. It moves nothing, and runs while every other thread is stopped.

mod crew;
mod global;
mod holders;
mod mark;
mod references;
mod unload;

use std::mem;

use clinit_heap::{Marks, Scope};

pub use self::holders::{HeldLoader, Hold};
use self::mark::{Found, Marker, SoftReferences};
use crate::tables::Strength;
use crate::{Obj, Thread, Vm, limits};

/// Under stress, so many collections are young for each that is whole. Those test the write barrier.
const YOUNG_PER_WHOLE_UNDER_STRESS: u64 = 3;

impl Thread {
    /// Collects the whole heap.
    pub fn collect_garbage(&mut self) {
        self.collect(Scope::Whole, SoftReferences::Keep);
    }

    pub fn collect_garbage_and_soft_references(&mut self) {
        self.collect(Scope::Whole, SoftReferences::Clear);
    }

    /// Collects as much of the heap as is due, and says how much that was.
    pub(crate) fn collect_as_due(&mut self) -> Scope {
        let is_stressed = self.stress_interval.is_some();
        let is_whole_forced = is_stressed && self.collections().is_multiple_of(YOUNG_PER_WHOLE_UNDER_STRESS + 1);
        let scope = if is_whole_forced { Scope::Whole } else { self.heap.scope_due() };
        self.collect(scope, SoftReferences::Keep);
        scope
    }

    /// Hears that an object has taken memory outside the heap, which its cleaner will free.
    pub fn note_outside_memory(&mut self, bytes: usize) {
        if self.heap.add_outside_memory(bytes) {
            self.collect_as_due();
        }
    }

    /// From now on, collects at every `interval`th allocation, to show up references that are not rooted.
    pub fn stress_collector(&mut self, interval: u32) {
        let shared = self.stop_others();
        shared.stress_interval = Some(interval);
        shared.heap.allocate_one_at_a_time();
        self.revalidate_buffer();
    }

    /// Counts an allocation.
    #[inline]
    pub(crate) fn is_stress_due(&mut self) -> bool {
        self.stress_interval.is_some_and(|interval| {
            self.collector.allocations += 1;
            self.collector.allocations >= interval
        })
    }

    /// The reachable objects that pass a test. They are rooted.
    pub fn reachable_objects(&mut self, is_wanted: impl Fn(&Vm, Obj) -> bool) -> Vec<Obj> {
        let marks = self.stop_others().heap.blank_marks();
        self.mark(&marks, Scope::Whole, SoftReferences::Keep);
        let wanted: Vec<_> = marks.objects().filter(|&object| is_wanted(self, object)).collect();
        self.roots.locals.extend(&wanted);
        wanted
    }

    /// How many collections there have been.
    pub fn collections(&self) -> u64 {
        self.collector.collections
    }

    pub(crate) fn note_unloadable_class(&mut self) {
        self.collector.classes_since_collection += 1;
        if self.collector.classes_since_collection > self.collector.classes_at_collection.max(limits::MIN_CLASS_BUDGET)
        {
            self.collect_garbage();
        }
    }

    fn collect(&mut self, scope: Scope, soft_references: SoftReferences) {
        let marks = self.stop_others().heap.take_marks(scope);
        let found = self.mark(&marks, scope, soft_references);
        self.hand_over_references(&found.references);
        self.stop_others().strings.retain(|bits| Obj::from_bits(bits).is_some_and(|string| marks.contains(string)));
        self.collector.globals.clear_weak(|object| marks.contains(object));
        self.sweep_code((scope == Scope::Whole).then_some(&marks));
        if scope == Scope::Whole {
            self.unload_unmarked(&marks);
            self.collector.classes_since_collection = 0;
            self.collector.classes_at_collection = self.classes.iter().count();
        }
        self.stop_others().heap.sweep(scope, marks, found.bytes);
        self.revalidate_buffer();

        if self.heap.capacity() > limits::HUGE_PAGES_FROM {
            self.heap.prefer_huge_pages();
        }
        self.collector.collections += 1;
        self.collector.allocations = 0;
    }

    /// Gives the references whose referents are no longer reachable enough.
    ///
    /// It follows `java.lang.ref`'s order: weak references are cleared before finalizers revive anything, phantom ones after.
    fn mark(&self, marks: &Marks, scope: Scope, soft_references: SoftReferences) -> Found {
        let mut marker = Marker::new(self, marks, soft_references);
        if scope == Scope::Young {
            marker.see_old_objects();
        }
        marker.see_roots(&self.roots);
        marker.drain(self.lock.processors());

        let mut references = mem::take(&mut marker.found.references);
        references.retain(|&(reference, _)| marker.has_lost_referent(reference));
        for &(reference, _) in references.iter().filter(|(_, strength)| *strength == Strength::Final) {
            marker.see_field(reference, self.well_known.offsets.referent);
        }
        marker.drain(self.lock.processors());
        references
            .retain(|&(reference, strength)| strength != Strength::Phantom || marker.has_lost_referent(reference));
        references
            .extend(marker.found.references.iter().filter(|&&(reference, _)| marker.has_lost_referent(reference)));
        Found { bytes: marker.found.bytes, references }
    }
}
