//! Reading and writing runs of elements that other threads may be using too.

use std::borrow::Cow;
use std::ops::Range;
use std::ptr;

use clinit_heap::{ARRAY_BASE, copy_atomically};

use super::Mutator;
use crate::{Element, Kind, Obj};

/// How many bytes are read, and how many elements are filled, through the stack at a time.
const PIECE: usize = 4096;
const FILLED_AT_ONCE: usize = 128;

/// Some elements of an array.
pub type Part = (Obj, Range<usize>);

impl Mutator {
    #[inline]
    pub fn array_length(&self, array: Obj) -> usize {
        self.shared().heap.array_length(array)
    }

    /// Some of an array's contents, counted in values of `T`. They are a copy if another thread could change them.
    #[inline]
    pub fn elements<T: Element>(&self, (array, range): Part) -> Cow<'_, [T]> {
        let elements = self.shared().heap.raw_elements::<T>(array, range);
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
            let piece = self.shared().heap.raw_elements::<u8>(array, start..range.end.min(start + PIECE));
            // SAFETY: the range is checked, and fits in the buffer.
            unsafe { self.move_values(piece.cast(), buffer.as_mut_ptr(), piece.len(), 1) };
            look(&buffer[..piece.len()]);
        }
    }

    /// `value` is no object.
    #[inline]
    pub fn fill<T: Element>(&mut self, (array, range): Part, value: T) {
        let target = self.shared().heap.raw_elements::<T>(array, range);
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
        let (heap, input) = (&self.shared().heap, read.map_or(Cow::Borrowed(&[][..]), |part| self.elements(part)));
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
        let (heap, size) = (&self.shared().heap, element.size() as usize);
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
        to.0.filter(may_hold_references)
            .inspect(|&object| self.shared().heap.dirty(object, to.1 as u32 as usize, length));
        let [from, to] = [from, to].map(|(object, offset)| match object {
            Some(object) => self.shared().heap.address(object, offset as u32 as usize, length),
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
    pub(super) unsafe fn move_values(&self, from: *mut u8, to: *mut u8, length: usize, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { if self.is_alone() { ptr::copy(from, to, length) } else { copy_atomically(from, to, length, size) } }
    }
}
