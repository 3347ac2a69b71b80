//! Memory that Java code passes by its address.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::{ptr, slice};

use clinit_vm::{ARRAY_BASE, Heap, JavaType, Kind, Obj, Parameter, Result, Thread};

/// A number that Java code gives as an address. Each native that follows one says why it may.
#[derive(Clone, Copy, Debug)]
pub struct Address(usize);

impl Address {
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn as_ptr<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }

    /// A length that is negative counts as zero.
    ///
    /// # Safety
    /// While the slice lives, its bytes must be readable, and nothing may write them.
    pub(crate) unsafe fn bytes<'a>(self, length: i32) -> &'a [u8] {
        match usize::try_from(length) {
            // SAFETY: the caller's promise.
            Ok(length @ 1..) => unsafe { slice::from_raw_parts(self.as_ptr(), length) },
            _ => &[],
        }
    }

    /// # Safety
    /// While the slice lives, its bytes must be writable, and nothing else may use them.
    pub(crate) unsafe fn bytes_mut<'a>(self, length: i32) -> &'a mut [u8] {
        match usize::try_from(length) {
            // SAFETY: the caller's promise.
            Ok(length @ 1..) => unsafe { slice::from_raw_parts_mut(self.as_ptr(), length) },
            _ => &mut [],
        }
    }
}

impl JavaType for Address {
    const KIND: Kind = Kind::Long;

    fn from_bits(bits: u64) -> Option<Address> {
        Some(Address(bits as usize))
    }

    fn into_bits(self) -> u64 {
        self.0 as u64
    }
}

/// A copy of a path or a name that the JDK passes as the address of a C string. Only a native's argument can become one.
pub(crate) struct Name(CString);

impl Name {
    pub fn c_str(&self) -> &CStr {
        &self.0
    }
}

impl Parameter for Name {
    const PASSED_AS: Kind = Kind::Long;

    unsafe fn from_argument(bits: u64) -> Option<Name> {
        let address = Address(bits as usize);
        // SAFETY: for such a parameter the JDK passes a `NativeBuffer` of its own, which it has ended with a zero.
        (!address.is_null()).then(|| Name(unsafe { CStr::from_ptr(address.as_ptr()) }.to_owned()))
    }
}

/// Bytes that Java code has passed to a native: a part of a `byte[]`, or memory outside the heap.
pub struct Buffer {
    start: Start,
    length: usize,
}

enum Start {
    InArray { array: Obj, offset: usize },
    At(Address),
}

impl Buffer {
    /// Throws `IndexOutOfBoundsException` unless the part is within the array.
    pub fn in_array(t: &mut Thread, array: Obj, offset: i32, length: i32) -> Result<Buffer> {
        match (usize::try_from(offset), usize::try_from(length)) {
            (Ok(offset), Ok(length)) if offset + length <= t.heap.array_length(array) => {
                Ok(Buffer { start: Start::InArray { array, offset }, length })
            }
            _ => Err(t.throw_with("java/lang/IndexOutOfBoundsException", None, None)),
        }
    }

    /// A length that is negative counts as zero.
    ///
    /// # Safety
    /// While the buffer lives, its bytes must be valid, and no other thread may use them.
    pub unsafe fn at(address: Address, length: i32) -> Buffer {
        Buffer { start: Start::At(address), length: length.try_into().unwrap_or(0) }
    }

    pub fn bytes<'a>(&'a self, heap: &'a Heap) -> &'a [u8] {
        match self.start {
            Start::InArray { array, offset } => &heap.elements(array)[offset..][..self.length],
            Start::At(_) if self.length == 0 => &[],
            // SAFETY: the promise made to `at`.
            Start::At(address) => unsafe { slice::from_raw_parts(address.as_ptr(), self.length) },
        }
    }

    pub fn bytes_mut<'a>(&'a mut self, heap: &'a mut Heap) -> &'a mut [u8] {
        match self.start {
            Start::InArray { array, offset } => &mut heap.elements_mut(array)[offset..][..self.length],
            Start::At(_) if self.length == 0 => &mut [],
            // SAFETY: the promise made to `at`. The heap's borrow keeps any other buffer from being read meanwhile.
            Start::At(address) => unsafe { slice::from_raw_parts_mut(address.as_ptr(), self.length) },
        }
    }

    pub(crate) fn length(&self) -> usize {
        self.length
    }

    /// A copy, for a system call that may wait. Other threads own the heap meanwhile, so nothing can borrow from it.
    pub(crate) fn copy_out(&self, t: &mut Thread) -> Result<Vec<u8>> {
        let mut copy = self.room_for_copy(t)?;
        copy.extend_from_slice(self.bytes(&t.heap));
        Ok(copy)
    }

    /// An empty vector with the buffer's capacity, for such a call to fill.
    pub(crate) fn room_for_copy(&self, t: &mut Thread) -> Result<Vec<u8>> {
        let mut room = Vec::new();
        room.try_reserve_exact(self.length).map_err(|_| t.throw_with("java/lang/OutOfMemoryError", None, None))?;
        Ok(room)
    }

    /// Writes `bytes` to the start of the buffer.
    pub(crate) fn copy_in(&mut self, heap: &mut Heap, bytes: &[u8]) {
        self.bytes_mut(heap)[..bytes.len()].copy_from_slice(bytes);
    }

    /// Lends `work` these bytes to read and those of `output` to write. Java code may pass two buffers that overlap,
    /// which Rust's slices must not, so in that case `work` reads a copy.
    pub fn transform<R>(&self, output: &mut Buffer, heap: &mut Heap, work: impl FnOnce(&[u8], &mut [u8]) -> R) -> R {
        let (read, written) = (self.raw(heap), output.raw(heap));
        if read.addr() < written.addr() + written.len() && written.addr() < read.addr() + read.len() {
            let copy = self.bytes(heap).to_vec();
            return work(&copy, output.bytes_mut(heap));
        }
        // SAFETY: both are valid and they do not overlap. The borrow of the heap keeps all others away from it.
        unsafe { work(&*read, &mut *written) }
    }

    /// The bytes as a pointer that does not borrow the heap.
    fn raw(&self, heap: &mut Heap) -> *mut [u8] {
        let start = match self.start {
            _ if self.length == 0 => ptr::dangling_mut(),
            Start::InArray { array, offset } => heap.pointer(array, ARRAY_BASE as usize + offset, self.length),
            Start::At(address) => address.as_ptr(),
        };
        ptr::slice_from_raw_parts_mut(start, self.length)
    }
}

/// A `ByteBuffer` over memory that it does not own.
pub fn new_direct_buffer(t: &mut Thread, start: *const u8, capacity: i64) -> Result<Obj> {
    const CLASS: &str = "java/nio/DirectByteBuffer";
    let (class, start) = (t.boot_class(CLASS)?, start.expose_provenance() as i64);
    match t.find_method(class, "<init>", "(JJ)V") {
        Some(_) => t.construct(CLASS, "(JJ)V", (start, capacity)),
        None => t.construct(CLASS, "(JI)V", (start, capacity as i32)),
    }
}

#[cfg(test)]
mod tests {
    use clinit_heap::ARRAY_LENGTH;
    use clinit_vm::ClassId;

    use super::*;

    fn digits(heap: &mut Heap) -> Obj {
        let array = heap.allocate(&mut Default::default(), ClassId(1), ARRAY_BASE + 8).unwrap();
        heap.write(array, ARRAY_LENGTH, 8);
        heap.elements_mut(array).copy_from_slice(b"01234567");
        array
    }

    fn copy_forwards(from: &[u8], to: &mut [u8]) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    }

    #[test]
    fn parts_of_one_array_can_be_transformed_whether_or_not_they_overlap() {
        let mut heap = Heap::new(1 << 20).unwrap();
        for (target, expected) in [(0, b"01234567"), (2, b"01012367"), (4, b"01230123")] {
            let array = digits(&mut heap);
            let part = |offset| Buffer { start: Start::InArray { array, offset }, length: 4 };
            part(0).transform(&mut part(target), &mut heap, copy_forwards);
            assert_eq!(heap.elements::<u8>(array), expected);
        }
    }

    #[test]
    fn direct_buffers_that_overlap_can_be_transformed() {
        let (mut heap, mut memory) = (Heap::new(1 << 20).unwrap(), *b"01234567");
        let start = memory.as_mut_ptr().expose_provenance();
        // SAFETY: both parts are within `memory`.
        let (input, mut output) = unsafe { (Buffer::at(Address(start), 4), Buffer::at(Address(start + 2), 4)) };
        input.transform(&mut output, &mut heap, copy_forwards);
        assert_eq!(&memory, b"01012367");
    }
}
