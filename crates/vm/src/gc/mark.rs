//! Finding what is reachable. It reads the heap and writes only marks.

use std::mem;

use clinit_heap::Marks;

use crate::machine::{Roots, frames_from};
use crate::tables::{Strength, Tracing};
use crate::{Class, ClassId, ClassState, Kind, LoaderId, Obj, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SoftReferences {
    Keep,
    Clear,
}

pub(super) struct Marker<'vm> {
    vm: &'vm Vm,
    marks: Marks,
    unscanned: Vec<Obj>,
    soft_references: SoftReferences,
    /// The reachable references whose referents were unmarked when they were scanned.
    discovered: Vec<(Obj, Strength)>,
}

pub(super) struct Reachable {
    pub marks: Marks,
    /// The references whose referents are no longer reachable enough.
    pub references: Vec<(Obj, Strength)>,
}

impl<'vm> Marker<'vm> {
    pub fn new(vm: &'vm Vm, soft_references: SoftReferences) -> Marker<'vm> {
        let marks = Marks::new(vm.heap.allocator.frontier());
        Marker { vm, marks, unscanned: Vec::new(), soft_references, discovered: Vec::new() }
    }

    /// `own` are the roots of the thread that collects. The others have left theirs with the VM.
    pub fn mark_roots(&mut self, own: &Roots) {
        let vm = self.vm;
        for roots in vm.threads.iter().map(|(_, thread)| &thread.roots).chain([own]) {
            roots.locals.iter().for_each(|&object| self.mark(object));
            for frame in frames_from(roots) {
                self.mark_class(frame.method().class);
                frame.for_each_reference(vm, |object| self.mark(object));
            }
        }
        let collector = &vm.collector;
        let threads = vm.threads.iter().filter_map(|(_, thread)| thread.object);
        let objects = threads.chain(vm.monitors.objects()).chain(collector.globals.strong());
        objects.chain(collector.pending).chain(collector.last_out_of_memory).for_each(|object| self.mark(object));
        self.mark_loader(LoaderId::BOOT);
        Kind::PRIMITIVES.into_iter().for_each(|kind| self.mark_class(vm.well_known.primitive(kind)));
    }

    /// Follows `java.lang.ref`'s order: weak references are cleared before finalizers revive anything, phantom ones after.
    pub fn finish(mut self) -> Reachable {
        self.drain();
        let mut references = mem::take(&mut self.discovered);
        references.retain(|&(reference, _)| self.has_lost_referent(reference));
        for &(reference, _) in references.iter().filter(|(_, strength)| *strength == Strength::Final) {
            self.mark_field(reference, self.vm.well_known.offsets.referent);
        }
        self.drain();
        references.retain(|&(reference, strength)| strength != Strength::Phantom || self.has_lost_referent(reference));
        references.extend(self.discovered.iter().filter(|&&(reference, _)| self.has_lost_referent(reference)));
        Reachable { marks: self.marks, references }
    }

    fn has_lost_referent(&self, reference: Obj) -> bool {
        let referent = self.vm.heap.read::<Option<Obj>>(reference, self.vm.well_known.offsets.referent);
        referent.is_some_and(|referent| !self.marks.contains(referent))
    }

    #[inline]
    fn mark(&mut self, object: Obj) {
        if self.marks.insert(object) {
            self.unscanned.push(object);
        }
    }

    #[inline]
    fn mark_field(&mut self, object: Obj, offset: u32) {
        if let Some(value) = self.vm.heap.read(object, offset) {
            self.mark(value);
        }
    }

    fn mark_class(&mut self, id: ClassId) {
        self.vm.class(id).mirror.get().inspect(|&mirror| self.mark(mirror));
    }

    fn mark_loader(&mut self, id: LoaderId) {
        let loader = self.vm.loaders.get(id);
        loader.classes().for_each(|class| self.mark_class(class));
        loader.retained.iter().for_each(|&object| self.mark(object));
    }

    fn drain(&mut self) {
        while let Some(object) = self.unscanned.pop() {
            self.scan(object);
        }
    }

    #[inline]
    fn scan(&mut self, object: Obj) {
        let vm = self.vm;
        let class = vm.class_of(object);
        self.marks.cover(object, vm.size_of(object));
        self.mark(class.mirror());
        class.layout.references.iter().for_each(|&offset| self.mark_field(object, offset));
        match class.layout.tracing {
            Tracing::Array(Kind::Reference) => {
                vm.heap.elements::<Option<Obj>>(object).iter().flatten().for_each(|&element| self.mark(element));
            }
            Tracing::Plain | Tracing::Array(_) => {}
            Tracing::Mirror => {
                vm.classes.get(vm.mirrored(object)).inspect(|mirrored| self.scan_class(mirrored));
            }
            Tracing::Loader => {
                vm.known_loader_id(object).inspect(|&loader| self.mark_loader(loader));
            }
            Tracing::Reference(strength) => self.scan_reference(object, strength),
        }
    }

    fn scan_class(&mut self, class: &Class) {
        class.layout.static_references.clone().step_by(4).for_each(|offset| self.mark_field(class.mirror(), offset));
        let linked = class.linked();
        let related = linked.superclass().into_iter().chain(linked.interfaces()).chain(linked.component());
        related.map(|related| related.id).chain(class.array.get()).for_each(|related| self.mark_class(related));
        self.vm.loader_object(class.loader()).inspect(|&loader| self.mark(loader));
        if let ClassState::Erroneous(Some(cause)) = class.state() {
            self.mark(cause);
        }
        if let Some(running) = class.running_if_used() {
            running.retained.borrow().iter().for_each(|&object| self.mark(object));
        }
    }

    fn scan_reference(&mut self, reference: Obj, strength: Strength) {
        let offsets = &self.vm.well_known.offsets;
        // A reference that has been handed over has a `next`, and holds what it still has strongly.
        let is_active = self.vm.heap.read::<Option<Obj>>(reference, offsets.next_reference).is_none();
        if !is_active || strength == Strength::Soft && self.soft_references == SoftReferences::Keep {
            self.mark_field(reference, offsets.referent);
        } else if self.has_lost_referent(reference) {
            self.discovered.push((reference, strength));
        }
    }
}
