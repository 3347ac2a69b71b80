//! Finding what is reachable. It writes nothing to the heap.

use std::collections::VecDeque;
use std::ops::Range;

use clinit_heap::{ARRAY_BASE, Marks, Place};

use crate::machine::{Frame, Roots};
use crate::tables::{Found, Strength, Task, Tracing};
use crate::{Class, ClassId, ClassState, Kind, LoaderId, Obj, Shared, Vm};

/// A longer array is scanned a part at a time, so that threads can share it.
const ELEMENTS_AT_ONCE: usize = 512;
/// How many objects are on their way from memory while one is scanned.
const PREFETCHED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SoftReferences {
    Keep,
    Clear,
}

/// One thread's part in marking.
pub(super) struct Marker<'vm> {
    pub vm: &'vm Vm,
    /// The VM's, one load nearer.
    pub shared: &'vm Shared,
    pub marks: &'vm Marks,
    pub soft_references: SoftReferences,
    pub tasks: Vec<Task>,
    pub found: Found,
}

impl<'vm> Marker<'vm> {
    pub fn new(vm: &'vm Vm, marks: &'vm Marks, soft_references: SoftReferences) -> Marker<'vm> {
        Marker { vm, shared: vm, marks, soft_references, tasks: Vec::new(), found: Found::default() }
    }

    /// `own` are the roots of the thread that collects. The others have left theirs with the VM.
    pub fn see_roots(&mut self, own: &Roots) {
        let vm = self.vm;
        vm.threads.iter().for_each(|(_, thread)| self.see_thread(&thread.roots.get()));
        self.see_thread(own);
        let collector = &vm.collector;
        let threads = vm.threads.iter().filter_map(|(_, thread)| thread.object);
        let objects = threads.chain(vm.monitors.objects()).chain(collector.globals.strong());
        objects.chain(collector.pending).chain(collector.last_out_of_memory).for_each(|object| self.see(object));
        self.see_loader(LoaderId::BOOT);
        Kind::PRIMITIVES.into_iter().for_each(|kind| self.see_class(vm.well_known.primitive(kind)));
    }

    fn see_thread(&mut self, roots: &Roots) {
        roots.locals.iter().for_each(|&object| self.see(object));
        for frame in Frame::all_from(roots.top_frame) {
            frame.clear_passed_arguments(self.vm);
            frame.objects_for_rust().for_each(|object| self.see(object));
        }
        for frame in self.vm.activations(roots.top_frame) {
            self.see_class(frame.method().class);
            frame.for_each_reference(self.vm, |object| self.see(object));
        }
    }

    /// The further roots of a young collection: what old objects may have been given since the last.
    pub fn see_old_objects(&mut self) {
        let vm = self.vm;
        // No barrier covers what classes and loaders hold outside the heap. So only a whole collection unloads any.
        for class in vm.classes.iter() {
            self.see_class(class.id());
            self.see_what_class_retains(class);
        }
        for (_, loader) in vm.loaders.iter() {
            loader.object.iter().chain(&loader.retained).for_each(|&object| self.see(object));
        }
        vm.compiler.iter().flat_map(|compiler| &compiler.young_objects).for_each(|&object| self.see(object));
        self.see_written_objects();
    }

    /// What the objects that a gradual marking has scanned may have been given since.
    pub fn see_changes(&mut self) {
        let (vm, marks) = (self.vm, self.marks);
        let is_marked = |object: Option<Obj>| object.is_some_and(|object| marks.contains(object));
        vm.classes.iter().filter(|class| is_marked(class.mirror.get())).for_each(|class| self.scan_class(class));
        vm.loaders.iter().filter(|(_, loader)| is_marked(loader.object)).for_each(|(id, _)| self.see_loader(id));
        self.see_written_objects();
    }

    fn see_written_objects(&mut self) {
        let (vm, mut previous) = (self.vm, None);
        // The objects lie far apart, so each is on its way from memory while the earlier ones are scanned.
        let mut coming = VecDeque::with_capacity(PREFETCHED + 1);
        vm.heap.for_each_written(self.marks, |object, bytes| {
            [object.offset(), bytes.start, bytes.end - 1]
                .into_iter()
                .for_each(|at| vm.heap.raw().prefetch(Place::new(0, at)));
            coming.push_back((object, bytes));
            if coming.len() > PREFETCHED {
                coming
                    .pop_front()
                    .into_iter()
                    .for_each(|(object, bytes)| self.see_written(object, bytes, &mut previous));
            }
        });
        coming.into_iter().for_each(|(object, bytes)| self.see_written(object, bytes, &mut previous));
    }

    /// `previous` is the object that was last scanned whole.
    fn see_written(&mut self, object: Obj, bytes: Range<usize>, previous: &mut Option<Obj>) {
        let class = self.shared.class_of(object);
        if class.layout.tracing == Tracing::Array(Kind::Reference) {
            let index = |at: usize| at.saturating_sub(object.offset() + ARRAY_BASE as usize) / size_of::<Obj>();
            self.see_elements(object, index(bytes.start)..index(bytes.end));
        } else if previous.replace(object) != Some(object) {
            self.scan(object, class);
        }
    }

    /// Once all that is strongly reachable is marked: gives the references whose referents are no longer reachable enough.
    ///
    /// It follows `java.lang.ref`'s order: weak references are cleared before finalizers revive anything, phantom ones after.
    pub fn finish(mut self) -> Found {
        let mut references = std::mem::take(&mut self.found.references);
        references.retain(|&(reference, _)| self.has_lost_referent(reference));
        for &(reference, _) in references.iter().filter(|(_, strength)| *strength == Strength::Final) {
            self.see_field(reference, self.vm.well_known.offsets.referent);
        }
        self.drain();
        references.retain(|&(reference, strength)| strength != Strength::Phantom || self.has_lost_referent(reference));
        references.extend(self.found.references.iter().filter(|&&(reference, _)| self.has_lost_referent(reference)));
        Found { bytes: self.found.bytes, references }
    }

    fn has_lost_referent(&self, reference: Obj) -> bool {
        let referent = self.shared.heap.read::<Option<Obj>>(reference, self.vm.well_known.offsets.referent);
        referent.is_some_and(|referent| !self.marks.contains(referent))
    }

    #[inline(always)]
    fn see(&mut self, object: Obj) {
        if !self.marks.contains(object) {
            self.tasks.push(Task { object, next_element: 0 });
        }
    }

    #[inline(always)]
    fn see_field(&mut self, object: Obj, offset: u32) {
        if let Some(value) = self.shared.heap.read(object, offset) {
            self.see(value);
        }
    }

    fn see_elements(&mut self, array: Obj, range: Range<usize>) {
        let (heap, length) = (&self.shared.heap, self.shared.heap.array_length(array));
        heap.references_in(array, range.start.min(length)..range.end.min(length)).for_each(|element| self.see(element));
    }

    fn see_class(&mut self, id: ClassId) {
        self.vm.class(id).mirror.get().inspect(|&mirror| self.see(mirror));
    }

    fn see_loader(&mut self, id: LoaderId) {
        self.vm.classes_of(id).for_each(|class| self.see_class(class));
        self.vm.loaders.get(id).retained.iter().for_each(|&object| self.see(object));
    }

    /// Does tasks until there are none, or it has done about `most`. `IS_CONTENDED` if other threads mark too.
    pub fn work<const IS_CONTENDED: bool>(&mut self, most: usize) {
        let (heap, mut coming) = (self.shared.heap.raw(), [None; PREFETCHED]);
        let mut waiting = 0;
        for step in 0.. {
            let next = if step < most { self.tasks.pop() } else { None };
            if let Some(task) = next {
                heap.prefetch(Place::new(task.object.bits(), 0));
                waiting += 1;
            } else if waiting == 0 {
                return;
            }
            if let Some(task) = std::mem::replace(&mut coming[step % PREFETCHED], next) {
                waiting -= 1;
                self.mark::<IS_CONTENDED>(task);
            }
        }
    }

    #[inline(always)]
    fn mark<const IS_CONTENDED: bool>(&mut self, Task { object, next_element }: Task) {
        if next_element != 0 {
            return self.scan_array(object, next_element as usize);
        }
        let class = self.shared.class_of(object);
        let size = if class.layout.tracing == Tracing::Plain {
            class.layout.instance_size
        } else {
            self.shared.size_of(object)
        };
        if self.marks.insert(object, size, IS_CONTENDED) {
            self.found.bytes += size as usize;
            self.see(class.mirror());
            self.scan(object, class);
        }
    }

    #[inline(always)]
    fn scan(&mut self, object: Obj, class: &Class) {
        let vm = self.vm;
        class.layout.references.iter().for_each(|&offset| self.see_field(object, offset));
        match class.layout.tracing {
            Tracing::Array(Kind::Reference) => self.scan_array(object, 0),
            Tracing::Plain | Tracing::Array(_) => {}
            Tracing::Mirror => {
                vm.classes.get(vm.mirrored(object)).inspect(|mirrored| self.scan_class(mirrored));
            }
            Tracing::Loader => {
                vm.known_loader_id(object).inspect(|&loader| self.see_loader(loader));
            }
            Tracing::Reference(strength) => self.scan_reference(object, strength),
        }
    }

    fn scan_array(&mut self, array: Obj, start: usize) {
        let end = start + ELEMENTS_AT_ONCE;
        if end < self.shared.heap.array_length(array) {
            self.tasks.push(Task { object: array, next_element: end as u32 });
        }
        self.see_elements(array, start..end);
    }

    fn scan_class(&mut self, class: &Class) {
        class.layout.static_references.clone().step_by(4).for_each(|offset| self.see_field(class.mirror(), offset));
        let linked = class.linked();
        let related = linked.superclass().into_iter().chain(linked.interfaces()).chain(linked.component());
        related.map(|related| related.id).chain(class.array()).for_each(|related| self.see_class(related));
        self.vm.loader_object(class.loader()).inspect(|&loader| self.see(loader));
        self.see_what_class_retains(class);
    }

    fn see_what_class_retains(&mut self, class: &Class) {
        if let ClassState::Erroneous(Some(cause)) = class.state() {
            self.see(cause);
        }
        if let Some(running) = class.running_if_used() {
            running.retained.borrow().iter().for_each(|&object| self.see(object));
        }
    }

    fn scan_reference(&mut self, reference: Obj, strength: Strength) {
        let offsets = &self.vm.well_known.offsets;
        // A reference that has been handed over has a `next`, and holds what it still has strongly.
        let is_active = self.shared.heap.read::<Option<Obj>>(reference, offsets.next_reference).is_none();
        if !is_active || strength == Strength::Soft && self.soft_references == SoftReferences::Keep {
            self.see_field(reference, offsets.referent);
        } else if self.has_lost_referent(reference) {
            self.found.references.push((reference, strength));
        }
    }
}
