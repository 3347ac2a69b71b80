//! A precise, generational mark-and-sweep collector. It moves nothing, and runs while every other thread is stopped.

mod crew;
mod global;
mod gradual;
mod holders;
mod mark;
mod references;
mod unload;

use clinit_heap::{Due, Marks, Scope};

pub use self::holders::{HeldLoader, Hold};
use self::mark::{Marker, SoftReferences};
use crate::tables::Found;
use crate::{Obj, Thread, Vm, limits};

/// Under stress, collections come in rounds of so many. The first is whole, and halfway a gradual marking begins. The young
/// ones test the write barrier.
const STRESS_ROUND: u64 = 8;

impl Thread {
    /// Collects the whole heap.
    pub fn collect_garbage(&mut self) {
        self.collect(Scope::Whole, SoftReferences::Keep);
    }

    pub fn collect_garbage_and_soft_references(&mut self) {
        self.collect(Scope::Whole, SoftReferences::Clear);
    }

    /// Collects as much of the heap as is due. Unless that is the whole, a collection of the whole may free more.
    pub(crate) fn collect_as_due(&mut self) -> Scope {
        let due = match self.stress_interval.map(|_| self.collections() % STRESS_ROUND) {
            Some(0) => Due::Now(Scope::Whole),
            Some(step) if step == STRESS_ROUND / 2 => Due::Gradually,
            _ => self.heap.due(),
        };
        let scope = match due {
            Due::Now(scope) => scope,
            Due::Gradually => {
                self.collector.gradual.get_or_insert_default();
                Scope::Young
            }
        };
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
        self.stop_others();
        let wanted: Vec<_> = self.reachable().objects().filter(|&object| is_wanted(self, object)).collect();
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
        if scope == Scope::Whole {
            self.collector.gradual = None;
        }
        let marks = self.stop_others().heap.take_marks(scope);
        let found = self.mark(&marks, scope, soft_references);
        self.forget_unmarked(scope, &marks, &found);
        match self.mark_gradually(found.bytes) {
            Some((marks, found)) => {
                self.forget_unmarked(Scope::Whole, &marks, &found);
                self.stop_others().heap.sweep(Scope::Whole, marks, found.bytes);
            }
            None => self.stop_others().heap.sweep(scope, marks, found.bytes),
        }
        self.revalidate_buffer();

        if self.heap.capacity() > limits::HUGE_PAGES_FROM {
            self.heap.prefer_huge_pages();
        }
        if let Some(gradual) = &self.collector.gradual {
            self.heap.hasten_collection(gradual.found.bytes);
        }
        self.collector.collections += 1;
        self.collector.allocations = 0;
    }

    /// Clears all that refers to objects without keeping them alive.
    fn forget_unmarked(&mut self, scope: Scope, marks: &Marks, found: &Found) {
        self.hand_over_references(&found.references);
        self.stop_others().strings.retain(|bits| Obj::from_bits(bits).is_some_and(|string| marks.contains(string)));
        self.collector.globals.clear_weak(|object| marks.contains(object));
        self.sweep_code((scope == Scope::Whole).then_some(marks));
        if scope == Scope::Whole {
            self.unload_unmarked(marks);
            self.collector.classes_since_collection = 0;
            self.collector.classes_at_collection = self.classes.iter().count();
        }
    }

    /// Marks for a search that is no collection. The other threads are stopped.
    fn reachable(&self) -> Marks {
        let mut marks = Marks::default();
        self.heap.extend_marks(&mut marks);
        self.mark(&marks, Scope::Whole, SoftReferences::Keep);
        marks
    }

    fn mark(&self, marks: &Marks, scope: Scope, soft_references: SoftReferences) -> Found {
        let mut marker = Marker::new(self, marks, soft_references);
        if scope == Scope::Young {
            marker.see_old_objects();
        }
        marker.see_roots(&self.roots);
        marker.drain();
        marker.finish()
    }
}
