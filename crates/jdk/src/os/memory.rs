//! Memory that Java code passes by its address.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::{ptr, slice};

use clinit_vm::{JavaType, Kind, Obj, Result, Thread};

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

/// A `ByteBuffer` over memory that it does not own.
pub fn new_direct_buffer(t: &mut Thread, start: *const u8, capacity: i64) -> Result<Obj> {
    const CLASS: &str = "java/nio/DirectByteBuffer";
    let (class, start) = (t.boot_class(CLASS)?, start.expose_provenance() as i64);
    match t.find_method(class, "<init>", "(JJ)V") {
        Some(_) => t.construct(CLASS, "(JJ)V", (start, capacity)),
        None => t.construct(CLASS, "(JI)V", (start, capacity as i32)),
    }
}
