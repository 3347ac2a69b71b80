//! Turning a fork of the server into the client's process.
#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::panic::{self, AssertUnwindSafe};
use std::{env, fs, io};

use nix::sys::signal::SigSet;
use rustix::fs::{Mode, OFlags, SeekFrom};
use rustix::process::{self, Pid, PidfdFlags, Signal};
use rustix::stdio;

use crate::client::PASSED_ON;
use crate::protocol::{self, Reply, Request};
use crate::server::tell;
use crate::{ErrorKind, Result};

/// What Rust exits with after a panic.
const PANICKED: u8 = 101;

/// What a child gets from the server and must see to.
pub struct Heritage {
    server: Pid,
    /// Forks share a file's position, so each opens these again for itself.
    files: Vec<RawFd>,
}

impl Heritage {
    pub fn survey() -> io::Result<Heritage> {
        let open = fs::read_dir("/proc/self/fd")?.flatten().filter(|entry| entry.path().is_file());
        let files = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(|&fd| fd > 2).collect();
        Ok(Heritage { server: process::getpid(), files })
    }

    /// The whole life of a child. The thread that `run` could have returned to was left behind in the server.
    pub fn live(self, client: UnixStream, run: impl FnOnce(Vec<OsString>) -> u8) -> ! {
        let arguments = self.take_over(&client).inspect_err(|error| tell(&client, &Reply::Refused(error.to_string())));
        drop(client);
        let run = |arguments| panic::catch_unwind(AssertUnwindSafe(|| run(arguments))).unwrap_or(PANICKED);
        std::process::exit(arguments.map_or(2, run).into())
    }

    fn take_over(self, client: &UnixStream) -> Result<Vec<OsString>> {
        // Without the server, nobody would notice that the client has gone.
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if process::getppid() != Some(self.server) {
            return Err(ErrorKind::Gone);
        }
        // Away from the server's terminal, the child can use the client's, and gets signals only from the client.
        process::setsid()?;
        self.files.into_iter().try_for_each(reopen)?;

        let (request, descriptors): (Request, _) = protocol::receive(client)?;
        let [input, output, errors, folder] = <[OwnedFd; 4]>::try_from(descriptors).or(Err(ErrorKind::OtherVersion))?;
        stdio::dup2_stdin(input)?;
        stdio::dup2_stdout(output)?;
        stdio::dup2_stderr(errors)?;
        process::fchdir(folder)?;
        process::umask(Mode::from_raw_mode(request.umask));
        // SAFETY: a fork has one thread, and these dispositions run no code.
        unsafe {
            libc::clearenv();
            let is_valid = |name: &OsString| !name.is_empty() && !name.as_encoded_bytes().contains(&b'=');
            request
                .environment
                .iter()
                .filter(|(name, _)| is_valid(name))
                .for_each(|(name, value)| env::set_var(name, value));
            for signal in PASSED_ON.map(|signal| signal as i32) {
                libc::signal(
                    signal,
                    if request.ignored_signals.contains(&signal) { libc::SIG_IGN } else { libc::SIG_DFL },
                );
            }
        }
        SigSet::empty().thread_set_mask()?;
        let handle = process::pidfd_open(process::getpid(), PidfdFlags::empty())?;
        protocol::send(client, &Reply::Started, &[handle.as_fd()])?;
        Ok(request.arguments)
    }
}

fn reopen(fd: RawFd) -> io::Result<()> {
    // SAFETY: it was open when the server began to serve, and nothing has run since that could close it.
    let shared = unsafe { BorrowedFd::borrow_raw(fd) };
    let flags = rustix::fs::fcntl_getfl(shared)? - OFlags::NOFOLLOW;
    let own = rustix::fs::open(format!("/proc/self/fd/{fd}"), flags | OFlags::CLOEXEC, Mode::empty())?;
    rustix::fs::seek(&own, SeekFrom::Start(rustix::fs::tell(shared)?))?;
    // SAFETY: the number goes on meaning the same file to its owner.
    nix::Error::result(unsafe { libc::dup3(own.as_raw_fd(), fd, libc::O_CLOEXEC) })?;
    Ok(())
}
