//! What a thread may do while others run: read classes, allocate, and access objects atomically.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{self, Relaxed, Release};

use clinit_heap::{ARRAY_BASE, ARRAY_LENGTH, GRANULE, HEADER_SIZE, RawHeap, Scalar, array_size};
use clinit_linker as linker;

use super::{Code, Method, Thread, Vm};
use crate::tables::Tracing;
use crate::{ClassId, Element, JavaType, Kind, LoaderId, MethodId, Obj, WellKnown};

/// A thread in any turn, shared or not. Nothing that it gives is rooted, and nothing that it does can collect.
#[repr(transparent)]
pub struct Mutator(Thread);

/// How many bytes are read, and how many elements are filled, through the stack at a time.
const PIECE: usize = 4096;
const FILLED_AT_ONCE: usize = 128;

/// Some elements of an array.
pub type Part = (Obj, Range<usize>);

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
        // SAFETY: every method in this file only reads it.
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

/// Allocation. Each method gives `None` where [`Thread`]'s would have more to do.
impl Mutator {
    #[inline(always)]
    pub(crate) fn raw_heap(&self) -> RawHeap {
        self.vm().heap.raw()
    }

    /// Zeroed room, with no header yet.
    #[inline(always)]
    pub(crate) fn bump(&mut self, size: u32) -> Option<u32> {
        self.0.buffer.bump(size / GRANULE).or_else(|| self.refill(size))
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, size: u32) -> Option<u32> {
        // SAFETY: the allocator has a lock of its own.
        let (vm, buffer) = unsafe { self.0.vm_and_buffer() };
        let needs_slow_path = size == u32::MAX || vm.collector.stress_interval.is_some();
        if needs_slow_path { None } else { vm.heap.refill(buffer, size / GRANULE) }
    }

    #[inline]
    pub(crate) fn allocate(&mut self, class: ClassId, size: usize) -> Option<Obj> {
        // SAFETY: as in `refill`.
        let (vm, buffer) = unsafe { self.0.vm_and_buffer() };
        vm.heap.allocate(buffer, class, size.try_into().ok()?)
    }

    /// `class` is initialised and has no finalizer.
    #[inline]
    pub fn new_instance(&mut self, class: ClassId) -> Option<Obj> {
        self.allocate(class, self.vm().class(class).layout.instance_size as usize)
    }

    #[inline]
    pub fn new_array(&mut self, class: ClassId, element: Kind, length: u32) -> Option<Obj> {
        let size = Some(array_size(element, length)).filter(|&size| size <= i32::MAX as usize)?;
        let array = self.allocate(class, size)?;
        self.write(array, ARRAY_LENGTH, length as i32);
        Some(array)
    }

    /// `multianewarray`. If there is no room for a row, the earlier ones are left as garbage.
    pub(crate) fn new_multi_array(&mut self, class: ClassId, lengths: &[u32]) -> Option<Obj> {
        if lengths.iter().any(|length| length.cast_signed() < 0) {
            return None;
        }
        let array = self.new_array(class, self.element_kind(class)?, lengths[0])?;
        if lengths.len() > 1 {
            let component = self.linked(class).component()?.id;
            for index in 0..lengths[0] {
                let row = self.new_multi_array(component, &lengths[1..])?;
                self.write(array, ARRAY_BASE + index * Kind::Reference.size(), row);
            }
        }
        Some(array)
    }

    pub(crate) fn byte_array_from(&mut self, bytes: &[u8]) -> Option<Obj> {
        let array = self.new_array(self.well_known().array_of(Kind::Byte), Kind::Byte, bytes.len().try_into().ok()?)?;
        let elements = self.vm().heap.raw_elements::<u8>(array, 0..bytes.len());
        // SAFETY: the range is checked, and no other thread knows of the array.
        unsafe { &mut *elements }.copy_from_slice(bytes);
        Some(array)
    }

    /// A string that takes over a `byte[]`.
    #[inline]
    pub fn new_latin1_string(&mut self, bytes: Obj) -> Option<Obj> {
        let layout = Some(self.well_known().offsets.string).filter(|layout| layout.coder.is_some())?;
        let string = self.new_instance(self.well_known().string)?;
        self.write(string, layout.value, bytes);
        Some(string)
    }

    /// `Object.clone`, without the test for `Cloneable`.
    pub fn clone_object(&mut self, original: Obj) -> Option<Obj> {
        let (class, size) = (self.class_of(original), self.vm().size_of(original));
        let layout = &self.vm().class(class).layout;
        let is_ordinary = matches!(layout.tracing, Tracing::Plain | Tracing::Array(_)) && !layout.has_finalizer;
        let copy = is_ordinary.then(|| self.allocate(class, size as usize))??;
        let (heap, length) = (&self.vm().heap, (size - HEADER_SIZE) as usize);
        let [from, to] = [original, copy].map(|object| heap.address(object, HEADER_SIZE as usize, length));
        // SAFETY: both are in the heap, and objects are aligned to words.
        unsafe { self.move_values(from, to, length, size_of::<u64>()) };
        Some(copy)
    }
}

/// Fields and elements.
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

    #[inline]
    pub fn array_length(&self, array: Obj) -> usize {
        self.vm().heap.array_length(array)
    }

    /// Some of an array's contents, counted in values of `T`. They are a copy if another thread could change them.
    #[inline]
    pub fn elements<T: Element>(&self, (array, range): Part) -> Cow<'_, [T]> {
        let elements = self.vm().heap.raw_elements::<T>(array, range);
        if self.is_alone() {
            // SAFETY: no other thread runs, and this one writes only through `&mut self`.
            return Cow::Borrowed(unsafe { &*elements });
        }
        let mut copy = Vec::<T>::with_capacity(elements.len());
        // SAFETY: the copy has room, and is then filled. Any bits make an `Element`.
        unsafe {
            self.move_values(
                elements.cast(),
                copy.as_mut_ptr().cast(),
                elements.len() * size_of::<T>(),
                size_of::<T>(),
            );
            copy.set_len(elements.len());
        }
        Cow::Owned(copy)
    }

    /// Shows `look` some of an array's bytes, in order. Unlike [`elements`](Self::elements), it needs no memory for that.
    pub fn for_each_piece(&self, (array, range): Part, mut look: impl FnMut(&[u8])) {
        if self.is_alone() {
            return look(&self.elements((array, range)));
        }
        let mut buffer = [0; PIECE];
        for start in range.clone().step_by(PIECE) {
            let piece = self.vm().heap.raw_elements::<u8>(array, start..range.end.min(start + PIECE));
            // SAFETY: the range is checked, and fits in the buffer.
            unsafe { self.move_values(piece.cast(), buffer.as_mut_ptr(), piece.len(), 1) };
            look(&buffer[..piece.len()]);
        }
    }

    /// `value` is no object.
    #[inline]
    pub fn fill<T: Element>(&mut self, (array, range): Part, value: T) {
        let target = self.vm().heap.raw_elements::<T>(array, range);
        if self.is_alone() {
            // SAFETY: no other thread runs, and this one has no other slice.
            return unsafe { &mut *target }.fill(value);
        }
        let mut pattern = [value; FILLED_AT_ONCE];
        for start in (0..target.len()).step_by(FILLED_AT_ONCE) {
            let length = (target.len() - start).min(FILLED_AT_ONCE) * size_of::<T>();
            // SAFETY: the range is checked, and both are aligned for `T`.
            unsafe {
                self.move_values(
                    pattern.as_mut_ptr().cast(),
                    target.cast::<T>().add(start).cast(),
                    length,
                    size_of::<T>(),
                )
            };
        }
    }

    /// Has `change` write some of an array's contents, from some of another's. `None` if the two are the same.
    #[inline]
    pub fn update<A: Element, B: Element, R>(
        &mut self,
        read: Option<Part>,
        written: Part,
        change: impl FnOnce(&[A], &mut [B]) -> R,
    ) -> Option<R> {
        if read.as_ref().is_some_and(|(array, _)| *array == written.0) {
            return None;
        }
        let (heap, input) = (&self.vm().heap, read.map_or(Cow::Borrowed(&[][..]), |part| self.elements(part)));
        let (target, size) = (heap.raw_elements::<B>(written.0, written.1.clone()), size_of::<B>());
        if B::IS_REFERENCE {
            heap.dirty(written.0, ARRAY_BASE as usize + written.1.start * size, target.len() * size);
        }
        if self.is_alone() {
            // SAFETY: no other thread runs, and the only other slice is of another array.
            return Some(change(&input, unsafe { &mut *target }));
        }
        let mut output = self.elements::<B>(written).into_owned();
        let result = change(&input, &mut output);
        // SAFETY: the two have one length.
        unsafe { self.move_values(output.as_mut_ptr().cast(), target.cast(), target.len() * size, size) };
        Some(result)
    }

    /// Copies elements between two arrays of one kind, within bounds and with no check of their classes.
    #[inline]
    pub fn copy_elements(&mut self, element: Kind, from: (Obj, usize), to: (Obj, usize), count: usize) {
        let (heap, size) = (&self.vm().heap, element.size() as usize);
        let offset = |index| ARRAY_BASE as usize + index * size;
        if element == Kind::Reference {
            heap.dirty(to.0, offset(to.1), count * size);
        }
        let [from, to] = [from, to].map(|(array, index)| heap.address(array, offset(index), count * size));
        // SAFETY: both are in the heap and aligned, and this thread has no slice of it.
        unsafe { self.move_values(from, to, count * size, size) };
    }

    /// `Unsafe.copyMemory`, between places that are each an offset in an object, or else an address.
    ///
    /// # Safety
    /// An address must be that of `length` bytes.
    pub unsafe fn copy_memory(&mut self, from: (Option<Obj>, i64), to: (Option<Obj>, i64), length: usize) {
        let may_hold_references =
            |&object: &Obj| self.element_kind(self.class_of(object)).is_none_or(|kind| kind == Kind::Reference);
        to.0.filter(may_hold_references).inspect(|&object| self.vm().heap.dirty(object, to.1 as u32 as usize, length));
        let [from, to] = [from, to].map(|(object, offset)| match object {
            Some(object) => self.vm().heap.address(object, offset as u32 as usize, length),
            None => ptr::with_exposed_provenance_mut(offset as usize),
        });
        // SAFETY: the caller vouches for an address, and a place in an object has been held against the heap's bounds.
        unsafe { self.move_values(from, to, length, 1) };
    }

    /// Copies `length` bytes, which may overlap, and tears no value of `size` bytes.
    ///
    /// # Safety
    /// Both runs must be valid, and aligned to `size`.
    #[inline(always)]
    unsafe fn move_values(&self, from: *mut u8, to: *mut u8, length: usize, size: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match size {
                _ if self.is_alone() => ptr::copy(from, to, length),
                1 => move_bytes(from, to, length),
                2 => move_atomically::<u16>(from, to, length),
                4 => move_atomically::<u32>(from, to, length),
                _ => move_atomically::<u64>(from, to, length),
            }
        }
    }
}

/// A byte cannot tear, so the C library may do it. The compiler must not see that, or it would assume there is no race.
unsafe fn move_bytes(from: *mut u8, to: *mut u8, length: usize) {
    unsafe extern "C" {
        fn memmove(to: *mut u8, from: *const u8, length: usize) -> *mut u8;
    }
    // SAFETY: as for `move_values`.
    unsafe {
        std::hint::black_box(memmove as unsafe extern "C" fn(*mut u8, *const u8, usize) -> *mut u8)(to, from, length)
    };
}

unsafe fn move_atomically<T: Scalar>(from: *mut u8, to: *mut u8, length: usize) {
    // SAFETY: as for `move_values`.
    let copy = |offset| unsafe { T::load(from.add(offset), Relaxed).store(to.add(offset), Release) };
    let offsets = (0..length).step_by(size_of::<T>());
    if to.addr() <= from.addr() { offsets.for_each(copy) } else { offsets.rev().for_each(copy) }
}
