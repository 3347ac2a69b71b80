//! What a thread may do while others run: read classes, allocate, and access objects atomically.
#![allow(unsafe_code)]

mod allocate;
mod elements;

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{self, Release};

use clinit_linker as linker;

pub use self::elements::Part;
use super::{Code, Method, Thread, Vm};
use crate::{ClassId, JavaType, Kind, LoaderId, MethodId, Obj, WellKnown};

/// A thread in any turn, shared or not. Nothing that it gives is rooted, and nothing that it does can collect.
#[repr(transparent)]
pub struct Mutator(Thread);

impl Thread {
    #[inline(always)]
    pub fn mutator(&mut self) -> &mut Mutator {
        // SAFETY: the two have one layout. Only code that runs during a turn has a `&mut Thread`.
        unsafe { &mut *ptr::from_mut(self).cast() }
    }
}

/// Classes.
impl Mutator {
    #[inline(always)]
    pub(crate) fn vm(&self) -> &Vm {
        // SAFETY: every method in this folder only reads it.
        unsafe { self.0.vm_to_read() }
    }

    /// Whether every other thread is stopped.
    #[inline(always)]
    pub fn is_alone(&self) -> bool {
        self.0.is_alone()
    }

    pub fn thread_object(&self) -> Option<Obj> {
        self.vm().threads[self.0.id].object
    }

    pub fn holds_lock(&self, object: Obj) -> bool {
        self.vm().monitor_owner(object) == Some(self.0.id)
    }

    #[inline]
    pub fn well_known(&self) -> &WellKnown {
        &self.vm().well_known
    }

    #[inline]
    pub fn class_of(&self, object: Obj) -> ClassId {
        self.vm().heap.class_of(object)
    }

    #[inline]
    pub fn linked(&self, class: ClassId) -> &linker::Class {
        self.vm().class(class).linked()
    }

    #[inline]
    pub fn mirror(&self, class: ClassId) -> Obj {
        self.vm().mirror(class)
    }

    #[inline]
    pub fn mirrored(&self, mirror: Obj) -> ClassId {
        self.vm().mirrored(mirror)
    }

    /// The class that a `ClassLoader`, or for null the boot loader, has given for this internal name.
    pub fn loaded_class(&self, loader: Option<Obj>, name: &str) -> Option<ClassId> {
        let loader = loader.map_or(Some(LoaderId::BOOT), |loader| self.vm().known_loader_id(loader))?;
        self.vm().loaded_class(loader, name)
    }

    pub fn is_initialized(&self, class: ClassId) -> bool {
        self.vm().class(class).is_initialized()
    }

    /// For an array class, the kind of its elements.
    #[inline]
    pub fn element_kind(&self, class: ClassId) -> Option<Kind> {
        self.vm().class(class).element_kind()
    }

    /// The class of arrays of this one, if there is one yet.
    pub fn array_class(&self, component: ClassId) -> Option<ClassId> {
        self.vm().class(component).array.get()
    }

    #[inline(always)]
    pub fn is_subtype(&self, from: ClassId, to: ClassId) -> bool {
        self.vm().is_subtype(from, to)
    }

    #[inline(always)]
    pub fn is_storable(&self, value: ClassId, array: ClassId) -> bool {
        self.vm().is_storable(value, array)
    }

    #[inline(always)]
    pub(crate) fn has_finalizer(&self, class: ClassId) -> bool {
        self.vm().class(class).layout.has_finalizer
    }

    /// One of a method's codes, if it has been prepared.
    pub(crate) fn prepared(&self, method: MethodId, code: fn(&Method) -> Option<&Code>) -> Option<NonNull<Code>> {
        let methods = &self.vm().class(method.class).running_if_used()?.methods;
        code(methods[method.index as usize].get()?.current()).map(NonNull::from)
    }

    /// What a virtual or interface call of `method` runs on an instance of `receiver`, if one has been made before.
    pub fn selected(&self, receiver: ClassId, method: MethodId) -> Option<MethodId> {
        let selectors = &self.vm().class(method.class).running_if_used()?.selectors;
        // SAFETY: only a thread that is alone borrows them, and this one holds them over no call.
        let code = unsafe { selectors.try_borrow_unguarded() }.ok()?.get(&method)?.target(receiver)?;
        // SAFETY: the code is of a supertype of the receiver, which is alive.
        Some(unsafe { code.as_ref() }.method)
    }
}

/// Fields.
impl Mutator {
    #[inline(always)]
    pub fn read<T: JavaType + Default>(&self, object: Obj, offset: u32) -> T {
        self.vm().heap.read(object, offset)
    }

    #[inline(always)]
    pub fn write<T: JavaType>(&mut self, object: Obj, offset: u32, value: T) {
        self.write_ordered(object, offset, T::KIND, value.into_bits(), Release);
    }

    /// The value's bits, not yet sign-extended. The offset is aligned.
    #[inline(always)]
    pub fn read_ordered(&self, object: Obj, offset: u32, kind: Kind, order: Ordering) -> u64 {
        self.vm().heap.read_ordered(object, offset, kind, order)
    }

    #[inline(always)]
    pub fn write_ordered(&mut self, object: Obj, offset: u32, kind: Kind, bits: u64, order: Ordering) {
        let heap = &self.vm().heap;
        // SAFETY: the place is checked, and this thread has no slice of the heap.
        unsafe { heap.raw().store_bits(heap.place(object, offset, kind), kind, bits, order) }
    }

    /// Stores `bits` if `expected` is there, and gives what was there.
    #[inline(always)]
    pub fn exchange(&mut self, object: Obj, offset: u32, kind: Kind, expected: u64, bits: u64) -> u64 {
        let heap = &self.vm().heap;
        // SAFETY: as in `write_ordered`.
        unsafe { heap.raw().exchange_bits(heap.place(object, offset, kind), kind, expected, bits) }
    }
}
