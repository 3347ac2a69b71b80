//! Allocating without the VM lock. Each method gives `None` where [`Thread`](crate::Thread)'s would have more to do.

use clinit_heap::{ARRAY_BASE, ARRAY_LENGTH, GRANULE, HEADER_SIZE, RawHeap, array_size};

use super::Mutator;
use crate::tables::Tracing;
use crate::{ClassId, Kind, Obj};

impl Mutator {
    #[inline(always)]
    pub(crate) fn raw_heap(&self) -> RawHeap {
        self.shared().heap.raw()
    }

    /// Zeroed room, with no header yet.
    #[inline(always)]
    pub(crate) fn bump(&mut self, size: u32) -> Option<u32> {
        self.0.buffer.bump(size / GRANULE).or_else(|| self.refill(size))
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, size: u32) -> Option<u32> {
        let (shared, buffer) = self.0.shared_and_buffer();
        let needs_slow_path = size == u32::MAX || shared.stress_interval.is_some();
        if needs_slow_path { None } else { shared.heap.refill(buffer, size / GRANULE) }
    }

    #[inline]
    pub(crate) fn allocate(&mut self, class: ClassId, size: usize) -> Option<Obj> {
        let (shared, buffer) = self.0.shared_and_buffer();
        shared.heap.allocate(buffer, class, size.try_into().ok()?)
    }

    /// `class` is initialised and has no finalizer.
    #[inline]
    pub fn new_instance(&mut self, class: ClassId) -> Option<Obj> {
        self.allocate(class, self.shared().class(class).layout.instance_size as usize)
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
        let elements = self.shared().heap.raw_elements::<u8>(array, 0..bytes.len());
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
        let (class, size) = (self.class_of(original), self.shared().size_of(original));
        let layout = &self.shared().class(class).layout;
        let is_ordinary = matches!(layout.tracing, Tracing::Plain | Tracing::Array(_)) && !layout.has_finalizer;
        let copy = is_ordinary.then(|| self.allocate(class, size as usize))??;
        self.copy_contents(original, copy, size);
        Some(copy)
    }

    /// Fills a new object from another of its class and size.
    pub(crate) fn copy_contents(&mut self, original: Obj, copy: Obj, size: u32) {
        let (heap, length) = (&self.shared().heap, (size - HEADER_SIZE) as usize);
        let [from, to] = [original, copy].map(|object| heap.address(object, HEADER_SIZE as usize, length));
        // SAFETY: both are in the heap, and objects are aligned to words.
        unsafe { self.move_values(from, to, length, size_of::<u64>()) };
    }
}
