//! Asking a zygote for a child, and standing in for it until it ends.

use std::ffi::OsString;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{env, mem, ptr};

use nix::sys::signal::Signal::*;
use nix::sys::signal::{self, SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{self, DumpableBehavior};
use rustix::stdio;

use crate::protocol::{self, Reply, Request};
use crate::{Error, ErrorKind, Result, socket};

pub(crate) const PASSED_ON: [Signal; 10] =
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGTSTP, SIGCONT];

/// How long a zygote that does not answer can keep a signal from ending its client.
const PATIENCE: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// Has a child of the zygote run with `arguments` in this process's place, and gives its exit status. If a signal
/// kills the child, the same one kills this process.
pub fn request(socket: &Path, arguments: Vec<OsString>) -> Result<u8, Error> {
    let ask = || {
        let zygote = socket::connect(socket)?;
        let ignored: Vec<_> = PASSED_ON.into_iter().filter(|&signal| is_ignored(signal)).collect();
        // The child may be running before we hear of it, so a signal for it has to wait until we do.
        let passed_on: SigSet = PASSED_ON.into_iter().collect();
        passed_on.thread_block()?;
        send_request(&zygote, arguments, &ignored)?;
        if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&zygote, PollFlags::IN)], Some(&PATIENCE)))? == 0 {
            passed_on.thread_unblock()?;
        }
        follow(&zygote)
    };
    ask().map_err(|kind| Error { socket: socket.to_owned(), kind })
}

fn send_request(zygote: &UnixStream, arguments: Vec<OsString>, ignored: &[Signal]) -> Result<()> {
    let request = Request {
        arguments,
        environment: env::vars_os().collect(),
        // It can be read only by being set, and this process makes no file.
        umask: process::umask(Mode::empty()).as_raw_mode(),
        ignored_signals: ignored.iter().map(|&signal| signal as i32).collect(),
    };
    let folder = rustix::fs::open(".", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let descriptors = [stdio::stdin(), stdio::stdout(), stdio::stderr(), folder.as_fd()];
    protocol::send(zygote, &request, &descriptors).or(Err(ErrorKind::Gone))
}

fn follow(zygote: &UnixStream) -> Result<u8> {
    loop {
        match protocol::receive(zygote)? {
            (Reply::Started, handle) => pass_signals_on(zygote, handle.first().ok_or(ErrorKind::OtherVersion)?)?,
            (Reply::Refused(why), _) => return Err(ErrorKind::Refused(why)),
            (Reply::Exited(status), _) => return Ok(status),
            (Reply::Killed(signal), _) => return die_of(signal),
        }
    }
}

/// Until the zygote has more to say.
fn pass_signals_on(zygote: &UnixStream, child: &OwnedFd) -> Result<()> {
    let passed_on: SigSet = PASSED_ON.into_iter().collect();
    passed_on.thread_block()?;
    let signals = SignalFd::with_flags(&passed_on, SfdFlags::SFD_NONBLOCK)?;
    loop {
        let mut watched = [PollFd::new(zygote, PollFlags::IN), PollFd::new(&signals, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut watched, None))?;
        if !watched[0].revents().is_empty() {
            return Ok(());
        }
        let number = signals.read_signal()?.map(|received| received.ssi_signo as i32);
        let Some(signal) = number.and_then(process::Signal::from_named_raw) else { continue };
        // The child has no terminal of its own, so the kernel would discard a `SIGTSTP`.
        let stops = signal == process::Signal::TSTP;
        // It fails only if the child has ended, which the zygote is about to say.
        let _ = process::pidfd_send_signal(child, if stops { process::Signal::STOP } else { signal });
        if stops {
            signal::raise(SIGSTOP)?;
        }
    }
}

/// Gives a shell's status for the signal, if it turns out not to be fatal here.
fn die_of(number: i32) -> Result<u8> {
    // A core dump of this process would only hide the child's.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    if let Ok(signal) = Signal::try_from(number) {
        SigSet::from(signal).thread_unblock()?;
        signal::raise(signal)?;
    }
    Ok(128 + number as u8)
}

#[allow(unsafe_code)]
fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeros are a `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal as i32, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
