//! Hearing and answering the system calls that the worker's filter hands over. See `seccomp_unotify(2)`.
#![allow(unsafe_code)]

use std::ffi::c_long;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::{io, mem};

use rustix::io::Errno;

pub struct Listener(OwnedFd);

/// A system call whose thread waits for our answer.
pub struct SystemCall {
    id: u64,
    pub thread: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

pub enum Answer {
    /// The kernel makes the call. This is safe only if no memory of the worker's had a part in the decision.
    Proceed,
    /// The call returns this without being made.
    Done(Result<(), Errno>),
}

impl Listener {
    pub fn receive(&self) -> io::Result<SystemCall> {
        // SAFETY: all zeros are a `seccomp_notif`, which is what this request fills.
        let libc::seccomp_notif { id, pid, data, .. } = unsafe {
            let mut notice = mem::zeroed();
            self.request(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice)?;
            notice
        };
        Ok(SystemCall { id, thread: pid, number: data.nr.into(), arguments: data.args })
    }

    /// Whether the thread is still in the call, so that its id has not passed to another.
    pub fn is_waiting(&self, call: &SystemCall) -> bool {
        // SAFETY: this request reads a `u64`.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { call.id }) }.is_ok()
    }

    pub fn answer(&self, call: &SystemCall, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done(outcome) => (outcome.map_or_else(|errno| -errno.raw_os_error(), |()| 0), 0),
        };
        let mut response = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: this request reads a `seccomp_notif_resp`. It fails only if the thread no longer waits.
        let _ = unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    /// # Safety
    ///
    /// `T` must be the type that `request` takes.
    unsafe fn request<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<()> {
        // SAFETY: the caller vouches for the type.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}

impl From<OwnedFd> for Listener {
    fn from(listener: OwnedFd) -> Listener {
        Listener(listener)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
