//! A precise mark-and-sweep collector. It moves nothing and runs under the VM lock.

mod global;
mod mark;
mod references;
mod unload;

use std::iter::successors;

use self::mark::{Marker, SoftReferences};
use crate::{Obj, Thread, Vm, limits};

impl Thread {
    pub fn collect_garbage(&mut self) {
        self.collect(SoftReferences::Keep);
    }

    pub fn collect_garbage_and_soft_references(&mut self) {
        self.collect(SoftReferences::Clear);
    }

    /// From now on, collects at every `interval`th allocation, to show up references that are not rooted.
    pub fn stress_collector(&mut self, interval: u32) {
        self.collector.stress_interval = Some(interval);
        self.heap.allocator.allocate_one_at_a_time();
    }

    /// The reachable objects that pass a test. They are rooted.
    pub fn reachable_objects(&mut self, is_wanted: impl Fn(&Vm, Obj) -> bool) -> Vec<Obj> {
        let mut marker = Marker::new(self, SoftReferences::Keep);
        marker.mark_roots(&self.roots);
        let marks = marker.finish().marks;
        let all = successors(marks.first_from(0), |&object| marks.first_from(object.bits() + self.size_of(object)));
        let wanted: Vec<_> = all.filter(|&object| is_wanted(self, object)).collect();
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

    fn collect(&mut self, soft_references: SoftReferences) {
        let mut marker = Marker::new(self, soft_references);
        marker.mark_roots(&self.roots);
        let found = marker.finish();
        self.hand_over_references(&found.references);
        let marks = found.marks;
        self.strings.retain(|string| marks.contains(string));
        self.collector.globals.clear_weak(|object| marks.contains(object));
        self.unload_unmarked(&marks);
        self.heap.allocator.sweep(&marks);

        if self.heap.capacity() > limits::HUGE_PAGES_FROM {
            self.heap.prefer_huge_pages();
        }

        let classes = self.classes.len();
        let collector = &mut self.collector;
        collector.collections += 1;
        collector.allocations = 0;
        collector.classes_since_collection = 0;
        collector.classes_at_collection = classes;
    }
}
