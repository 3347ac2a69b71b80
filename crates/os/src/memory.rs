//! Memory that Java code passes by its address.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::{ptr, slice};

use clinit_vm::{ARRAY_BASE, Heap, JavaType, Kind, Obj, Result, Thread};

/// An address that the JDK vouches for until the native returns. One can be had only as a native's argument, or from
/// a rooted array; making up another takes `Unsafe`, which can write anywhere as it is.
#[derive(Clone, Copy, Debug)]
pub struct Address(usize);

impl Address {
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn as_ptr<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }

    pub fn bytes<'a>(self, length: i32) -> &'a mut [u8] {
        self.slice(length)
    }

    /// An array of a C type for which any bits are a value.
    pub fn slice<'a, T>(self, length: i32) -> &'a mut [T] {
        match usize::try_from(length) {
            // SAFETY: see the type.
            Ok(length @ 1..) => unsafe { slice::from_raw_parts_mut(self.as_ptr(), length) },
            _ => &mut [],
        }
    }

    pub fn c_str<'a>(self) -> &'a CStr {
        // SAFETY: see the type. The JDK ends every path and name with a zero.
        unsafe { CStr::from_ptr(self.as_ptr()) }
    }

    /// An `int` that another thread may be writing.
    pub fn read_volatile(self) -> i32 {
        // SAFETY: see the type.
        unsafe { self.as_ptr::<i32>().read_volatile() }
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

/// Part of a rooted `byte[]`. Objects never move, so it stays good while the VM lock is released.
pub fn array_range<'a>(t: &mut Thread, array: Obj, offset: i32, length: i32) -> Result<&'a mut [u8]> {
    let range = usize::try_from(offset).ok().zip(usize::try_from(length).ok());
    let elements = t.heap.elements_mut::<u8>(array);
    match range.and_then(|(offset, length)| elements.get_mut(offset..offset + length)) {
        Some(range) => Ok(Address(range.as_mut_ptr().expose_provenance()).bytes(length)),
        None => Err(t.throw_with("java/lang/IndexOutOfBoundsException", None, None)),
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
