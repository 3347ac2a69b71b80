//! File descriptors, which Java code owns and passes as numbers.
#![allow(unsafe_code)]

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};

use clinit_vm::{Field, JavaType, Kind, Obj, Result, Thread};
use rustix::io::DupFlags;

use super::error::{SysResult, from_c};

/// The number in a `java.io.FileDescriptor`.
pub const FD: Field<Fd> = Field::new("java/io/FileDescriptor", "fd");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fd(pub i32);

impl Fd {
    pub const CLOSED: Fd = Fd(-1);

    pub fn of(t: &mut Thread, descriptor: Obj) -> Result<Fd> {
        t.get(descriptor, FD)
    }

    pub fn is_standard_stream(self) -> bool {
        (0..=2).contains(&self.0)
    }

    pub fn close(self) -> SysResult<()> {
        // SAFETY: Java code owns the descriptor, and is giving it up.
        from_c(unsafe { libc::close(self.0) }).map(drop)
    }

    /// Takes over a descriptor that Java code has just opened.
    pub fn into_owned(self) -> SysResult<OwnedFd> {
        rustix::io::fcntl_getfd(self)?;
        // SAFETY: it is open, and Java code is giving it up.
        Ok(unsafe { OwnedFd::from_raw_fd(self.0) })
    }

    /// Makes this number stand for `source`'s file, with no moment at which another thread could be given it.
    pub fn replace_with(self, source: impl AsFd) -> SysResult<()> {
        let flags = if self.is_standard_stream() { DupFlags::empty() } else { DupFlags::CLOEXEC };
        // SAFETY: Java code owns the descriptor that this closes.
        from_c(unsafe { libc::dup3(source.as_fd().as_raw_fd(), self.0, flags.bits() as i32) }).map(drop)
    }
}

impl From<OwnedFd> for Fd {
    fn from(owned: OwnedFd) -> Fd {
        Fd(owned.into_raw_fd())
    }
}

impl AsFd for Fd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self.0 {
            libc::AT_FDCWD => rustix::fs::CWD,
            // Every call on this one fails with `EBADF`.
            ..0 => rustix::fs::ABS,
            // SAFETY: the JDK keeps a descriptor open while its natives use it.
            open => unsafe { BorrowedFd::borrow_raw(open) },
        }
    }
}

impl JavaType for Fd {
    const KIND: Kind = Kind::Int;

    fn from_bits(bits: u64) -> Option<Fd> {
        Some(Fd(bits as i32))
    }

    fn into_bits(self) -> u64 {
        self.0.into_bits()
    }
}
