//! The elements of arrays. Other threads may be writing to them, so runs of them are copied in and out.
#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release};

use crate::atomic::Scalar;
use crate::heap::Heap;
use crate::object::ARRAY_BASE;
use crate::value::Obj;

/// A type that array elements can be viewed as. `u8` serves `byte[]` and `boolean[]`.
///
/// # Safety
/// Every bit pattern must be a value of the type, and its size and its alignment must both be 1, 2, 4 or 8.
pub unsafe trait Element: Copy + Default + 'static {
    const IS_REFERENCE: bool = false;
}

macro_rules! elements {
    ($($rust:ty),*) => {$(
        // SAFETY: a number.
        unsafe impl Element for $rust {}
    )*};
}
elements!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

// SAFETY: a number whose zero is `None`.
unsafe impl Element for Option<Obj> {
    const IS_REFERENCE: bool = true;
}

/// In each of these, `T` has the size of the array's elements, and an index is within the array's length.
impl Heap {
    #[inline]
    pub fn element<T: Element>(&self, array: Obj, index: usize) -> T {
        let mut element = [T::default()];
        self.read_elements(array, index, &mut element);
        element[0]
    }

    #[inline]
    pub fn set_element<T: Element>(&self, array: Obj, index: usize, element: T) {
        self.set_elements(array, index, &[element]);
    }

    /// A copy of all the elements.
    pub fn elements<T: Element>(&self, array: Obj) -> Vec<T> {
        self.elements_in(array, 0..self.array_length(array))
    }

    pub fn elements_in<T: Element>(&self, array: Obj, range: Range<usize>) -> Vec<T> {
        let mut copy = vec![T::default(); range.len()];
        self.read_elements(array, range.start, &mut copy);
        copy
    }

    /// The objects in a part of an array of references.
    #[inline]
    pub fn references_in(&self, array: Obj, range: Range<usize>) -> impl Iterator<Item = Obj> {
        let elements = self.checked_elements::<u32>(array, range);
        // SAFETY: each is in the heap, and aligned.
        let load = move |index| unsafe { u32::load(elements.cast::<u32>().add(index).cast(), Relaxed) };
        (0..elements.len()).map(load).filter_map(Obj::from_bits)
    }

    #[inline]
    pub fn read_elements<T: Element>(&self, array: Obj, start: usize, into: &mut [T]) {
        let from = self.checked_elements::<T>(array, start..start + into.len());
        // SAFETY: both runs are valid and aligned, and any bits make an `Element`.
        unsafe { copy_atomically(from.cast(), into.as_mut_ptr().cast(), size_of_val(into), size_of::<T>()) };
    }

    #[inline]
    pub fn set_elements<T: Element>(&self, array: Obj, start: usize, elements: &[T]) {
        let to = self.checked_elements::<T>(array, start..start + elements.len());
        if T::IS_REFERENCE {
            self.dirty(array, ARRAY_BASE as usize + start * size_of::<T>(), size_of_val(elements));
        }
        // SAFETY: both runs are valid and aligned.
        unsafe { copy_with(elements.as_ptr().cast(), to.cast(), size_of_val(elements), size_of::<T>(), Source::Own) };
    }

    #[inline]
    fn checked_elements<T: Element>(&self, array: Obj, range: Range<usize>) -> *mut [T] {
        assert!(range.end <= self.array_length(array), "outside the array");
        self.raw_elements(array, range)
    }

    /// Some of an array's contents, counted in values of any type. They are in the mapping, and aligned.
    #[inline]
    pub fn raw_elements<T: Element>(&self, array: Obj, range: Range<usize>) -> *mut [T] {
        let offset = ARRAY_BASE as usize + range.start * size_of::<T>();
        ptr::slice_from_raw_parts_mut(self.address(array, offset, range.len() * size_of::<T>()).cast(), range.len())
    }
}

/// Whether other threads may write to what is copied. Memory that Rust has only lent may not be accessed atomically.
#[derive(Clone, Copy)]
enum Source {
    Shared,
    Own,
}

/// Copies `length` bytes that other threads may be using, and tears no value of `size` bytes. The runs may overlap.
///
/// # Safety
/// Both runs must be valid, and aligned to `size`.
#[inline]
pub unsafe fn copy_atomically(from: *mut u8, to: *mut u8, length: usize, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { copy_with(from, to, length, size, Source::Shared) }
}

#[inline]
unsafe fn copy_with(from: *const u8, to: *mut u8, length: usize, size: usize, source: Source) {
    // SAFETY: as for `copy_atomically`.
    unsafe {
        match size {
            1 => copy_bytes(from, to, length),
            2 => copy_values::<u16>(from, to, length, source),
            4 => copy_values::<u32>(from, to, length, source),
            _ => copy_values::<u64>(from, to, length, source),
        }
    }
}

/// A byte cannot tear, so the C library may do it. The compiler must not see that, or it would assume there is no race.
///
/// # Safety
/// Both runs must be valid.
pub unsafe fn copy_bytes(from: *const u8, to: *mut u8, length: usize) {
    unsafe extern "C" {
        fn memmove(to: *mut u8, from: *const u8, length: usize) -> *mut u8;
    }
    let memmove: unsafe extern "C" fn(*mut u8, *const u8, usize) -> *mut u8 = memmove;
    // SAFETY: the caller's promise. Miri has no C library.
    unsafe {
        if cfg!(miri) { ptr::copy(from, to, length) } else { _ = std::hint::black_box(memmove)(to, from, length) }
    };
}

#[inline]
unsafe fn copy_values<T: Scalar>(from: *const u8, to: *mut u8, length: usize, source: Source) {
    // SAFETY: as for `copy_atomically`.
    let copy = |offset| unsafe {
        let value = match source {
            Source::Shared => T::load(from.add(offset).cast_mut(), Relaxed),
            Source::Own => from.add(offset).cast::<T>().read(),
        };
        value.store(to.add(offset), Release);
    };
    let offsets = (0..length / size_of::<T>()).map(|index| index * size_of::<T>());
    if to.addr() <= from.addr() { offsets.for_each(copy) } else { offsets.rev().for_each(copy) }
}
