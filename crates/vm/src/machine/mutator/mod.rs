//! What a thread may do without the VM lock: read classes, allocate, and access objects atomically.
#![allow(unsafe_code)]

mod allocate;
mod elements;

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{self, Release};

use clinit_linker as linker;

pub use self::elements::Part;
use super::{Code, Method, Shared, Thread};
use crate::{ClassId, JavaType, Kind, LoaderId, MethodId, Obj, WellKnown};

/// A thread that may or may not hold the VM lock. Nothing that it gives is rooted, and nothing that it does can collect.
#[repr(transparent)]
pub struct Mutator(pub(crate) Thread);

/// Whether a loader has given a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loaded {
    Yes(ClassId),
    /// The holder of the VM lock is just finishing it. Whoever takes the lock next will find it whole.
    Nearly,
    No,
}

impl Thread {
    #[inline(always)]
    pub fn mutator(&mut self) -> &mut Mutator {
        // SAFETY: the two have one layout. No code has a `&mut Thread` while the thread is stopped or blocked.
        unsafe { &mut *ptr::from_mut(self).cast() }
    }
}

impl AsRef<Mutator> for Thread {
    fn as_ref(&self) -> &Mutator {
        // SAFETY: as above.
        unsafe { &*ptr::from_ref(self).cast() }
    }
}

impl AsRef<Mutator> for Mutator {
    fn as_ref(&self) -> &Mutator {
        self
    }
}

/// Classes.
impl Mutator {
    #[inline(always)]
    pub(crate) fn shared(&self) -> &Shared {
        self.0.shared()
    }

    /// Whether every other thread is stopped.
    #[inline(always)]
    fn is_alone(&self) -> bool {
        self.0.is_alone()
    }

    pub fn thread_object(&self) -> Option<Obj> {
        self.0.context.thread_object
    }

    pub fn holds_lock(&self, object: Obj) -> bool {
        self.0.holds_lock(object)
    }

    #[inline]
    pub fn well_known(&self) -> &WellKnown {
        &self.shared().well_known
    }

    #[inline]
    pub fn class_of(&self, object: Obj) -> ClassId {
        self.shared().heap.class_of(object)
    }

    #[inline]
    pub fn linked(&self, class: ClassId) -> &linker::Class {
        self.shared().class(class).linked()
    }

    #[inline]
    pub fn mirror(&self, class: ClassId) -> Obj {
        self.shared().mirror(class)
    }

    #[inline]
    pub fn mirrored(&self, mirror: Obj) -> ClassId {
        self.shared().mirrored(mirror)
    }

    /// The `java.lang.ClassLoader` that has defined the class.
    pub fn loader_of(&self, class: ClassId) -> Option<Obj> {
        self.read(self.mirror(class), self.well_known().offsets.mirror_loader)
    }

    /// The class that a `ClassLoader`, or for null the boot loader, has given for this internal name.
    pub fn loaded_class(&self, loader: Option<Obj>, name: &str) -> Loaded {
        let loader = loader.map_or(Some(LoaderId::BOOT), |loader| self.shared().known_loader_id(loader));
        match loader.and_then(|loader| self.shared().loaded_class(loader, name)) {
            Some(class) if self.shared().class(class).is_revealed() => Loaded::Yes(class),
            Some(_) => Loaded::Nearly,
            None => Loaded::No,
        }
    }

    pub fn is_initialized(&self, class: ClassId) -> bool {
        self.shared().class(class).is_initialized()
    }

    /// For an array class, the kind of its elements.
    #[inline]
    pub fn element_kind(&self, class: ClassId) -> Option<Kind> {
        self.shared().class(class).element_kind()
    }

    /// The class of arrays of this one, if there is one yet.
    pub fn array_class(&self, component: ClassId) -> Option<ClassId> {
        let array = self.shared().classes.get(self.shared().class(component).array()?)?;
        array.is_revealed().then(|| array.id())
    }

    #[inline(always)]
    pub fn is_subtype(&self, from: ClassId, to: ClassId) -> bool {
        self.shared().is_subtype(from, to)
    }

    #[inline(always)]
    pub fn is_storable(&self, value: ClassId, array: ClassId) -> bool {
        self.shared().is_storable(value, array)
    }

    #[inline(always)]
    pub(crate) fn has_finalizer(&self, class: ClassId) -> bool {
        self.shared().class(class).layout.has_finalizer
    }

    /// One of a method's codes, if it has been prepared.
    pub(crate) fn prepared(&self, method: MethodId, code: fn(&Method) -> Option<&Code>) -> Option<NonNull<Code>> {
        code(self.shared().class(method.class).method_if_used(method.index)?).map(NonNull::from)
    }

    /// What a virtual or interface call of `method` runs on an instance of `receiver`, if one has been made before.
    pub fn selected(&self, receiver: ClassId, method: MethodId) -> Option<MethodId> {
        let code = self.shared().class(method.class).method_if_used(method.index)?.selector.get()?.target(receiver)?;
        // SAFETY: the code is of a supertype of the receiver, which is alive.
        Some(unsafe { code.as_ref() }.method)
    }
}

/// Fields.
impl Mutator {
    #[inline(always)]
    pub fn read<T: JavaType + Default>(&self, object: Obj, offset: u32) -> T {
        self.shared().heap.read(object, offset)
    }

    #[inline(always)]
    pub fn write<T: JavaType>(&mut self, object: Obj, offset: u32, value: T) {
        self.write_ordered(object, offset, T::KIND, value.into_bits(), Release);
    }

    /// The value's bits, not yet sign-extended. The offset is aligned.
    #[inline(always)]
    pub fn read_ordered(&self, object: Obj, offset: u32, kind: Kind, order: Ordering) -> u64 {
        self.shared().heap.read_ordered(object, offset, kind, order)
    }

    #[inline(always)]
    pub fn write_ordered(&mut self, object: Obj, offset: u32, kind: Kind, bits: u64, order: Ordering) {
        self.shared().heap.write_ordered(object, offset, kind, bits, order);
    }

    /// Stores `bits` if `expected` is there, and gives what was there.
    #[inline(always)]
    pub fn exchange(&mut self, object: Obj, offset: u32, kind: Kind, expected: u64, bits: u64) -> u64 {
        self.shared().heap.exchange(object, offset, kind, expected, bits)
    }
}
