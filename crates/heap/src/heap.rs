//! The one mapping that holds every object.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use clinit_linker::ClassId;

use crate::allocator::Allocator;
use crate::limits;
use crate::mapping::Mapping;
use crate::object::{ARRAY_BASE, ARRAY_LENGTH};
use crate::value::{JavaType, Kind, Obj};

/// A type that array elements can be viewed as.
///
/// # Safety
/// Every bit pattern must be a value of the type, and its alignment at most 8.
pub unsafe trait Element: Copy + 'static {}

macro_rules! elements {
    ($($rust:ty),*) => {$(
        // SAFETY: a number, or a number whose zero is `None`.
        unsafe impl Element for $rust {}
    )*};
}
elements!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, Option<Obj>);

/// Untyped access to objects. It is bounds-checked against the mapping, and roots nothing.
pub struct Heap {
    memory: Mapping,
    pub allocator: Allocator,
}

impl Heap {
    pub fn new(limit: usize) -> io::Result<Heap> {
        let guarded = Mapping::new(limits::HEAP_MAPPING, limits::REACH);
        // Under a cap on address space, a heap without a guard, or a smaller one, is better than none.
        let sizes = (0..=6).map(|halvings| limits::HEAP_MAPPING >> halvings);
        let memory = sizes.fold(guarded, |got, size| got.or_else(|_| Mapping::new(size, size)))?;
        let allocator = Allocator::new(memory.len() as u32, limit);
        Ok(Heap { memory, allocator })
    }

    /// Zeroed room for an object, or `None` if it is time to collect.
    #[inline]
    pub fn allocate(&mut self, class: ClassId, size: u32) -> Option<Obj> {
        let object = Obj::from_bits(self.allocator.allocate(size, &mut self.memory)?)?;
        self.write(object, 0, class.0 as i32);
        Some(object)
    }

    /// For a run that has turned out long. Until then, zeroing huge pages would cost more than they save.
    pub fn prefer_huge_pages(&self) {
        self.memory.prefer_huge_pages();
    }

    /// Sets the most that live objects may take.
    pub fn set_limit(&mut self, bytes: usize) {
        self.allocator.set_limit(bytes);
    }

    pub fn limit(&self) -> usize {
        self.allocator.limit()
    }

    /// The bytes that survived the last collection or were allocated since.
    pub fn used(&self) -> usize {
        self.allocator.used()
    }

    /// What may be in use before the next collection: `Runtime.totalMemory`.
    pub fn capacity(&self) -> usize {
        self.allocator.capacity()
    }

    /// The address of offset zero, for the interpreter, `Unsafe` and JNI. It never changes.
    #[inline]
    pub fn base(&mut self) -> *mut u8 {
        self.memory.start()
    }

    #[inline]
    pub fn class_of(&self, object: Obj) -> ClassId {
        ClassId(self.load::<4>(object, 0) as u32)
    }

    #[inline]
    pub fn array_length(&self, array: Obj) -> usize {
        self.load::<4>(array, ARRAY_LENGTH) as usize
    }

    /// The field or element at `offset`, not yet sign-extended.
    #[inline]
    pub fn read_bits(&self, object: Obj, offset: u32, kind: Kind) -> u64 {
        match kind.size() {
            1 => self.load::<1>(object, offset),
            2 => self.load::<2>(object, offset),
            4 => self.load::<4>(object, offset),
            _ => self.load::<8>(object, offset),
        }
    }

    #[inline]
    pub fn write_bits(&mut self, object: Obj, offset: u32, kind: Kind, bits: u64) {
        match kind.size() {
            1 => self.store::<1>(object, offset, bits),
            2 => self.store::<2>(object, offset, bits),
            4 => self.store::<4>(object, offset, bits),
            _ => self.store::<8>(object, offset, bits),
        }
    }

    #[inline]
    pub fn read<T: JavaType + Default>(&self, object: Obj, offset: u32) -> T {
        T::from_bits(self.read_bits(object, offset, T::KIND)).unwrap_or_default()
    }

    #[inline]
    pub fn write<T: JavaType>(&mut self, object: Obj, offset: u32, value: T) {
        self.write_bits(object, offset, T::KIND, value.into_bits());
    }

    #[inline]
    pub fn bytes(&self, object: Obj, offset: u32, length: usize) -> &[u8] {
        &self.memory[object.bits() as usize + offset as usize..][..length]
    }

    #[inline]
    pub fn bytes_mut(&mut self, object: Obj, offset: u32, length: usize) -> &mut [u8] {
        &mut self.memory[object.bits() as usize + offset as usize..][..length]
    }

    /// The address of `length` bytes of an object. Unlike one taken from a slice, it stays valid when another is taken.
    #[inline]
    pub fn pointer(&mut self, object: Obj, offset: usize, length: usize) -> *mut u8 {
        let start = object.bits() as usize + offset;
        assert!(start <= self.memory.len() && length <= self.memory.len() - start, "outside the heap");
        self.base().wrapping_add(start)
    }

    /// Copies between two places, which may overlap.
    #[inline]
    pub fn copy(&mut self, from: (Obj, u32), to: (Obj, u32), length: usize) {
        let address = |(object, offset): (Obj, u32)| object.bits() as usize + offset as usize;
        self.memory.copy_within(address(from)..address(from) + length, address(to));
    }

    /// An array's elements. `T` must have their size; `u8` serves `byte[]` and `boolean[]`.
    #[inline]
    pub fn elements<T: Element>(&self, array: Obj) -> &[T] {
        self.view(array, self.array_length(array))
    }

    /// The start of an array's contents, as `length` values of any type.
    #[inline]
    pub fn view<T: Element>(&self, array: Obj, length: usize) -> &[T] {
        let start = self.bytes(array, ARRAY_BASE, length * size_of::<T>()).as_ptr().cast::<T>();
        assert!(start.is_aligned());
        // SAFETY: the range is in the mapping and aligned, and any bits make an `Element`.
        unsafe { std::slice::from_raw_parts(start, length) }
    }

    #[inline]
    pub fn elements_mut<T: Element>(&mut self, array: Obj) -> &mut [T] {
        // SAFETY: as in `view`, and the borrow of the heap is exclusive.
        unsafe { &mut *self.raw_elements(array) }
    }

    /// The elements of one array to read, and those of another to write. `None` if the two are the same.
    #[inline]
    pub fn elements_of_two<A: Element, B: Element>(&mut self, read: Obj, written: Obj) -> Option<(&[A], &mut [B])> {
        let (source, target) = (self.raw_elements::<A>(read), self.raw_elements::<B>(written));
        let overlaps = source.addr() < target.addr() + target.len() * size_of::<B>()
            && target.addr() < source.addr() + source.len() * size_of::<A>();
        // SAFETY: as in `elements_mut`, and the two ranges are apart.
        (!overlaps).then(|| unsafe { (&*source, &mut *target) })
    }

    /// In the mapping, and aligned.
    #[inline]
    fn raw_elements<T: Element>(&mut self, array: Obj) -> *mut [T] {
        let length = self.array_length(array);
        let start = self.pointer(array, ARRAY_BASE as usize, length * size_of::<T>()).cast::<T>();
        assert!(start.is_aligned());
        std::ptr::slice_from_raw_parts_mut(start, length)
    }

    #[inline]
    fn load<const SIZE: usize>(&self, object: Obj, offset: u32) -> u64 {
        let mut bits = [0; 8];
        bits[..SIZE].copy_from_slice(self.bytes(object, offset, SIZE));
        u64::from_le_bytes(bits)
    }

    #[inline]
    fn store<const SIZE: usize>(&mut self, object: Obj, offset: u32, bits: u64) {
        self.bytes_mut(object, offset, SIZE).copy_from_slice(&bits.to_le_bytes()[..SIZE]);
    }

    /// Everything that has been allocated, for a snapshot.
    pub fn image(&self) -> &[u8] {
        &self.memory[..self.allocator.frontier() as usize]
    }

    /// Puts an [`image`](Self::image), found at a page-aligned `offset` of `file`, copy-on-write into an empty heap.
    pub fn map_image(&mut self, file: &File, offset: u64, length: u32) -> io::Result<()> {
        if length as usize > self.memory.len() || offset + u64::from(length) > file.metadata()?.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_FIXED);
        // SAFETY: this replaces the start of a mapping that we own and that nothing borrows. Snapshot files are
        // replaced by renaming, never changed in place.
        let mapped = unsafe {
            libc::mmap(self.base().cast(), length as usize, protection, flags, file.as_raw_fd(), offset as libc::off_t)
        };
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        self.allocator.adopt(length);
        Ok(())
    }

    /// Leaves the gaps between today's objects unused until the next collection, so that a fork keeps them shared.
    pub fn seal(&mut self) {
        self.allocator.adopt(self.allocator.frontier());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array_size;

    fn ints(heap: &mut Heap, values: &[i32]) -> Obj {
        let array = heap.allocate(ClassId(1), array_size(Kind::Int, values.len() as u32) as u32).unwrap();
        heap.write(array, ARRAY_LENGTH, values.len() as i32);
        heap.elements_mut(array).copy_from_slice(values);
        array
    }

    #[test]
    fn two_arrays_can_be_borrowed_at_once_but_one_cannot_be_twice() {
        let mut heap = Heap::new(1 << 20).unwrap();
        let (first, second) = (ints(&mut heap, &[1, 2]), ints(&mut heap, &[0, 0]));
        let (from, to) = heap.elements_of_two::<i32, i32>(first, second).unwrap();
        to.copy_from_slice(from);
        assert_eq!(heap.elements::<i32>(second), [1, 2]);
        assert!(heap.elements_of_two::<i32, i32>(first, first).is_none());
    }

    #[test]
    fn a_pointer_outlasts_other_borrows() {
        let mut heap = Heap::new(1 << 20).unwrap();
        let array = ints(&mut heap, &[1]);
        let element = heap.pointer(array, ARRAY_BASE as usize, 4).cast::<i32>();
        heap.elements_mut::<i32>(array)[0] += 1;
        // SAFETY: the heap lives, and nothing borrows it.
        assert_eq!(unsafe { element.read() }, 2);
    }

    #[test]
    #[should_panic = "out of range"]
    fn a_made_up_reference_cannot_read_outside_the_heap() {
        Heap::new(1 << 20).unwrap().class_of(Obj::from_bits(u32::MAX).unwrap());
    }

    #[test]
    #[cfg(all(target_os = "linux", not(miri)))]
    fn the_guard_covers_the_last_element_that_any_reference_could_name() {
        let mut heap = Heap::new(1 << 20).unwrap();
        let end = heap.base().addr() + limits::HEAP_MAPPING;
        let farthest = heap.base().addr() + u32::MAX as usize + array_size(Kind::Long, u32::MAX);

        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let guard = maps.lines().find_map(|line| line.strip_prefix(&format!("{end:x}-"))).unwrap();
        let (guards_end, rights) = guard.split_once(' ').unwrap();
        assert!(rights.starts_with("---") && usize::from_str_radix(guards_end, 16).unwrap() >= farthest, "{guard}");
    }
}
