//! The heap's memory, the cards before it, and the guard after it.
#![allow(unsafe_code)]

use std::ops::Range;
use std::{io, ptr};

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE};

use crate::limits::HEAP_MAPPING;
use crate::object::CARD;

/// The heap starts at a multiple of this from the mapping's start, which suits any size of page.
const ALIGNMENT: usize = 2 << 20;

/// Where the heap starts if that is free. Machine code can have so low an address as part of an instruction.
const PREFERRED_START: usize = 1 << 30;

/// A multiple of every size of page.
const LARGEST_PAGE: usize = 64 << 10;

/// Leaves a heap of 32 MB.
const MOST_HALVINGS: u32 = 9;

/// Zeroed bytes, and after them address space that faults when it is touched.
///
/// Below them is a byte for each card, counting down. So the heap's start is all that a write barrier needs.
pub(crate) struct Mapping {
    start: *mut u8,
    length: usize,
    cards: usize,
    reserved: usize,
}

// SAFETY: it owns its bytes, as a `Box<[u8]>` does, and gives only a pointer to them.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// `reach` counts the bytes and the guard together.
    pub fn new(length: usize, reach: usize) -> io::Result<Mapping> {
        assert!(length <= reach);
        // Miri takes memory for every byte that is mapped.
        let length = if cfg!(miri) { length.min(8 << 20) } else { length };
        let cards = length.div_ceil(CARD).next_multiple_of(ALIGNMENT);
        // Miri knows only plain mappings, and checks each access itself.
        let (reserved, protection, flags) = if cfg!(miri) {
            (cards + length, PROT_READ | PROT_WRITE, 0)
        } else {
            (cards + reach, libc::PROT_NONE, libc::MAP_NORESERVE)
        };
        let wish = ptr::without_provenance_mut(PREFERRED_START - cards);
        // SAFETY: the kernel chooses another place if that one is taken, so nothing is overwritten.
        let lowest = unsafe { libc::mmap(wish, reserved, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0) };
        if lowest == MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapping = Mapping { start: lowest.cast::<u8>().wrapping_add(cards), length, cards, reserved };
        // SAFETY: the range is the start of the new mapping.
        if !cfg!(miri) && unsafe { libc::mprotect(lowest, cards + length, PROT_READ | PROT_WRITE) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(mapping)
    }

    /// For a process under `ulimit -v` or `-d`. The other half is for classes, stacks and code. There is no guard.
    pub fn half_of_what_is_left() -> io::Result<Mapping> {
        let mut sizes = (0..=MOST_HALVINGS).map(|halvings| HEAP_MAPPING >> halvings);
        let most = sizes.find(|&size| Mapping::new(size, size).is_ok()).ok_or(io::ErrorKind::OutOfMemory)?;
        Mapping::new(most / 2, most / 2)
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Gives the whole pages among these bytes back to the system.
    ///
    /// # Safety
    /// Nothing may need their content, which becomes arbitrary.
    pub unsafe fn discard(&self, bytes: Range<usize>) {
        let pages = bytes.start.next_multiple_of(LARGEST_PAGE)..bytes.end - bytes.end % LARGEST_PAGE;
        assert!(pages.end <= self.length);
        if !pages.is_empty() && !cfg!(miri) {
            // SAFETY: the pages are in the mapping, and stay mapped.
            unsafe { libc::madvise(self.start.add(pages.start).cast(), pages.len(), libc::MADV_DONTNEED) };
        }
    }

    pub fn prefer_huge_pages(&self) {
        // SAFETY: this changes no content. It is only advice, which a kernel may not know.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(self.start.cast(), self.length, libc::MADV_HUGEPAGE)
        };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { libc::munmap(self.start.wrapping_sub(self.cards).cast(), self.reserved) };
    }
}
