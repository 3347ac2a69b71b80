//! Memory for machine code.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ops::Range;
use std::{io, mem, ptr};

use crate::limits::CODE_SPACE;

/// The space is opened for use by this much at a time, since `ulimit -d` counts all that is writable.
const STEP: usize = 1 << 20;

/// One mapping that is writable and executable, as HotSpot's is. The sandbox forbids it, unless it allows native code.
pub struct CodeSpace {
    start: usize,
    /// From here on it has never been used.
    frontier: usize,
    /// From here on it cannot be touched.
    open_end: usize,
    /// Sizes and addresses.
    gaps: BTreeSet<(usize, usize)>,
}

impl CodeSpace {
    /// Of the start and the end of each piece of code: a cache line.
    pub const ALIGNMENT: usize = 64;

    pub fn reserve() -> io::Result<CodeSpace> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the kernel chooses the place, so nothing is overwritten.
        let start = unsafe { libc::mmap(ptr::null_mut(), CODE_SPACE, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let start = start.expose_provenance();
        let mut space = CodeSpace { start, frontier: start, open_end: start, gaps: BTreeSet::new() };
        space.open_up_to(start + STEP).map(|()| space)
    }

    fn open_up_to(&mut self, end: usize) -> io::Result<()> {
        let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        while self.open_end < end {
            let next = ptr::with_exposed_provenance_mut(self.open_end);
            // SAFETY: callers keep `end` in the mapping, whose size is a multiple of the step.
            if unsafe { libc::mprotect(next, STEP, protection) } != 0 {
                return Err(io::Error::last_os_error());
            }
            self.open_end += STEP;
        }
        Ok(())
    }

    pub fn start(&self) -> usize {
        self.start
    }

    /// Copies code in, and gives its addresses. `None` if there is no room.
    pub fn add(&mut self, code: &[u8]) -> Option<Range<usize>> {
        let size = code.len().next_multiple_of(CodeSpace::ALIGNMENT);
        let start = if let Some(&(length, start)) = self.gaps.range((size, 0)..).next() {
            self.gaps.remove(&(length, start));
            self.gaps.extend((length > size).then_some((length - size, start + size)));
            start
        } else {
            let end = Some(self.frontier + size).filter(|&end| end <= self.start + CODE_SPACE)?;
            self.open_up_to(end).ok()?;
            mem::replace(&mut self.frontier, end)
        };
        // SAFETY: no code is there.
        unsafe { self.write(start, code) };
        Some(start..start + size)
    }

    /// # Safety
    /// No thread may be running the code that this changes, and the change must leave that code sound.
    pub unsafe fn write(&mut self, address: usize, bytes: &[u8]) {
        assert!(self.start <= address && address + bytes.len() <= self.open_end);
        let to = ptr::with_exposed_provenance_mut::<u8>(address);
        // SAFETY: the range is in the mapping, to which Rust holds no reference.
        unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: *mut u8, end: *mut u8);
            }
            // SAFETY: as above.
            unsafe { __clear_cache(to, to.add(bytes.len())) };
        }
    }

    /// Gives back what [`add`](Self::add) gave.
    pub fn free(&mut self, addresses: Range<usize>) {
        self.gaps.insert((addresses.len(), addresses.start));
    }
}

impl Drop for CodeSpace {
    fn drop(&mut self) {
        // SAFETY: the VM that ran the code is gone.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.start), CODE_SPACE) };
    }
}

#[cfg(all(test, target_os = "linux", not(miri)))]
mod tests {
    use super::*;

    #[test]
    fn freed_room_is_used_again() {
        let mut space = CodeSpace::reserve().unwrap();
        let [first, second] = [200, 10].map(|length| space.add(&vec![0; length]).unwrap());
        space.free(first.clone());
        let parts = [100, 128, 1].map(|length| space.add(&vec![0; length]).unwrap().start);
        assert_eq!(parts, [first.start, first.start + 128, second.end]);
    }
}
