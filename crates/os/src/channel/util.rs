//! Pipes, and waking a thread out of a system call.
#![allow(unsafe_code)]

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::{mem, ptr};

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::io::{self, Errno};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{Resource, getrlimit};

use super::status::{io_exception, status_or};
use crate::descriptor::{FD, Fd};
use crate::error::{OrThrow, from_c};

pub fn io_util(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .constant("iovMax", libc::UIO_MAXIOV)
        .constant("writevMax", i64::from(i32::MAX))
        .add("fdLimit", |_: &mut Thread| {
            Ok(getrlimit(Resource::Nofile).maximum.and_then(|most| most.try_into().ok()).unwrap_or(i32::MAX))
        })
        .add("fdVal", Fd::of)
        .add("setfdVal", |t: &mut Thread, descriptor: Obj, fd: Fd| t.set(descriptor, FD, fd))
        .add("configureBlocking", |t: &mut Thread, descriptor: Obj, blocks: bool| {
            io::ioctl_fionbio(Fd::of(t, descriptor)?, !blocks).or_io(t)
        })
        .add("makePipe", make_pipe)
        .add("drain", drain)
        .add("drain1", |t: &mut Thread, fd: Fd| match t.blocking(|| io::read(fd, &mut [0u8])) {
            Err(Errno::AGAIN) => Ok(0),
            read => status_or(t, read.map(|count| count as i32), io_exception),
        })
        .add("write1", |t: &mut Thread, fd: Fd, byte: i8| {
            let written = t.blocking(|| io::write(fd, &[byte as u8]));
            status_or(t, written.map(|count| count as i32), io_exception)
        });
}

pub fn native_thread(class: &mut ClassNatives) {
    class
        .nothing_to_do("init")
        .constant("supportPendingSignals0", true)
        // SAFETY: it only reads the thread's own pointer.
        .add_as(&["current", "current0"], |_: &mut Thread| Ok(unsafe { libc::pthread_self() } as i64))
        .add_as(&["signal", "signal0"], interrupt_system_call);
}

/// Gives the end to read in the high half, and the end to write in the low.
fn make_pipe(t: &mut Thread, blocks: bool) -> Result<i64> {
    let flags = if blocks { PipeFlags::CLOEXEC } else { PipeFlags::CLOEXEC | PipeFlags::NONBLOCK };
    let (source, sink) = pipe_with(flags).or_io(t)?;
    Ok(i64::from(Fd::from(source).0) << 32 | i64::from(Fd::from(sink).0))
}

pub fn socket_pair(t: &mut Thread, into: Obj) -> Result<()> {
    let ends: [UnixStream; 2] = UnixStream::pair().or_io(t)?.into();
    t.heap.set_elements(into, 0, &ends.map(|end| Fd::from(OwnedFd::from(end)).0));
    Ok(())
}

/// Empties a descriptor that doesn't block, and says whether it had anything.
fn drain(t: &mut Thread, fd: Fd) -> Result<bool> {
    let mut had_any = false;
    loop {
        match io::read(fd, &mut [0u8; 128]) {
            Ok(0) | Err(Errno::AGAIN) => return Ok(had_any),
            read => had_any = read.or_io(t)? > 0,
        }
    }
}

/// Sends a signal whose handler does nothing, so that the thread's call fails with `EINTR`. The handler is installed
/// here and not in `init`, which a run that starts from a snapshot never calls.
fn interrupt_system_call(t: &mut Thread, thread: i64) -> Result<()> {
    extern "C" fn ignore(_: i32) {}
    let signal = libc::SIGRTMAX() - 2;
    // SAFETY: all zeros are an action with no flags, `SA_RESTART` among them. The JDK signals only a thread that is
    // inside one of its channel operations, so that thread is alive.
    let error = unsafe {
        let action = libc::sigaction { sa_sigaction: ignore as extern "C" fn(i32) as usize, ..mem::zeroed() };
        from_c(libc::sigaction(signal, &action, ptr::null_mut())).or_io(t)?;
        libc::pthread_kill(thread as libc::pthread_t, signal)
    };
    if error == 0 { Ok(()) } else { Err(io_exception(t, Errno::from_raw_os_error(error))) }
}
