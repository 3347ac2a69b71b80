//! The heap's memory, and the guard that follows it.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::{io, ptr, slice};

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE};

/// Zeroed bytes, and after them address space that faults when it is touched.
pub(crate) struct Mapping {
    start: *mut u8,
    length: usize,
    reserved: usize,
}

// SAFETY: it owns its bytes, as a `Box<[u8]>` does.
unsafe impl Send for Mapping {}

impl Mapping {
    /// `reserved` counts the bytes and the guard together.
    #[cfg(not(miri))]
    pub fn new(length: usize, reserved: usize) -> io::Result<Mapping> {
        assert!(length <= reserved);
        let mapping = Mapping { start: map(reserved, libc::PROT_NONE, libc::MAP_NORESERVE)?, length, reserved };
        // SAFETY: the range is the start of the new mapping.
        match unsafe { libc::mprotect(mapping.start.cast(), length, PROT_READ | PROT_WRITE) } {
            0 => Ok(mapping),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Miri knows only plain mappings, and checks each access itself.
    #[cfg(miri)]
    pub fn new(length: usize, _reserved: usize) -> io::Result<Mapping> {
        Ok(Mapping { start: map(length, PROT_READ | PROT_WRITE, 0)?, length, reserved: length })
    }

    /// Unlike a pointer that is taken from a slice, this stays valid when other slices are made.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn prefer_huge_pages(&self) {
        // SAFETY: this changes no content. It is only advice, which a kernel may not know.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(self.start.cast(), self.length, libc::MADV_HUGEPAGE)
        };
    }
}

fn map(length: usize, protection: i32, flags: i32) -> io::Result<*mut u8> {
    // SAFETY: the kernel chooses the place, so nothing is overwritten.
    match unsafe { libc::mmap(ptr::null_mut(), length, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0) } {
        MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start.cast()),
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are mapped for as long as `self` lives.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }
}

impl DerefMut for Mapping {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.start, self.length) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { libc::munmap(self.start.cast(), self.reserved) };
    }
}
