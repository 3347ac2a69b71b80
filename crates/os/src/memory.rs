//! Memory that Java code passes by its address.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use clinit_vm::{ARRAY_BASE, JavaType, Kind, Obj, Parameter, Result, Thread, copy_bytes};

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
///
/// Other threads may be using them, so they are copied in and out. Objects never move, so that needs no VM lock.
#[derive(Clone, Copy)]
pub struct Buffer {
    start: Address,
    length: usize,
}

impl Buffer {
    /// Throws `IndexOutOfBoundsException` unless the part is within the array, which must be rooted while it is used.
    pub fn in_array(t: &mut Thread, array: Obj, offset: i32, length: i32) -> Result<Buffer> {
        match (usize::try_from(offset), usize::try_from(length)) {
            (Ok(offset), Ok(length)) if offset + length <= t.heap.array_length(array) => {
                let start = t.heap.address(array, ARRAY_BASE as usize + offset, length);
                Ok(Buffer { start: Address(start.expose_provenance()), length })
            }
            _ => Err(t.throw_with("java/lang/IndexOutOfBoundsException", None, None)),
        }
    }

    /// A length that is negative counts as zero.
    ///
    /// # Safety
    /// While the buffer is used, its bytes must be valid.
    pub unsafe fn at(start: Address, length: i32) -> Buffer {
        Buffer { start, length: length.try_into().unwrap_or(0) }
    }

    pub fn length(self) -> usize {
        self.length
    }

    /// For a C library.
    pub fn as_ptr(self) -> *mut u8 {
        self.start.as_ptr()
    }

    /// What is left after the first `count` bytes.
    pub fn skip(self, count: usize) -> Buffer {
        let length = self.length.checked_sub(count).expect("the buffer has so many bytes");
        Buffer { start: Address(self.start.0 + count), length }
    }

    /// Copies as much of the buffer's start as fits in `room`, and gives that part of it.
    pub fn read(self, room: &mut [MaybeUninit<u8>]) -> &[u8] {
        let (start, length) = (room.as_mut_ptr().cast(), self.length.min(room.len()));
        // SAFETY: both have so many bytes, and those of `room` have then been written.
        unsafe {
            copy_bytes(self.as_ptr(), start, length);
            slice::from_raw_parts(start, length)
        }
    }

    /// Writes `bytes` to the start of the buffer.
    pub fn write(self, bytes: &[u8]) {
        assert!(bytes.len() <= self.length, "the buffer has room for them");
        // SAFETY: that has just been checked.
        unsafe { copy_bytes(bytes.as_ptr(), self.as_ptr(), bytes.len()) };
    }

    /// A copy of all of it.
    pub fn copy_out(self, t: &mut Thread) -> Result<Vec<u8>> {
        let mut copy = self.room_for_copy(t)?;
        let length = self.read(copy.spare_capacity_mut()).len();
        // SAFETY: so many bytes have been written.
        unsafe { copy.set_len(length) };
        Ok(copy)
    }

    /// An empty vector with the buffer's capacity, for a system call to fill.
    pub(crate) fn room_for_copy(self, t: &mut Thread) -> Result<Vec<u8>> {
        let mut room = Vec::new();
        room.try_reserve_exact(self.length).map_err(|_| t.throw_with("java/lang/OutOfMemoryError", None, None))?;
        Ok(room)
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
    use super::*;

    #[test]
    fn buffers_that_overlap_can_be_read_and_written() {
        let mut memory = *b"01234567";
        // SAFETY: it is all of `memory`.
        let buffer = unsafe { Buffer::at(Address(memory.as_mut_ptr().expose_provenance()), 8) };
        buffer.skip(2).write(buffer.read(&mut [MaybeUninit::uninit(); 4]));
        assert_eq!(buffer.skip(1).read(&mut [MaybeUninit::uninit(); 100]), b"1012367");
    }
}
