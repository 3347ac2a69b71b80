//! Changing a file's mode or dates for the worker, if the file is in a folder that it may write to.
//!
//! The worker's other threads can rewrite a path or move a file at any moment. So the path is copied and opened once,
//! and it is the opened file that is both checked and changed.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, CWD, FileType, Mode, OFlags, ResolveFlags, Timespec, Timestamps};
use rustix::io::{Errno, Result};

use super::listener::{Listener, SystemCall};

/// A file as a call names it.
struct Target {
    /// The worker's descriptor that the path starts from, or `AT_FDCWD`.
    start: i32,
    /// The address of the path. With none, the file is `start` itself.
    path: Option<u64>,
    follows_link: bool,
}

enum Change {
    Mode(Mode),
    Dates(Timestamps),
}

pub fn change(call: &SystemCall, listener: &Listener, writable: &[PathBuf]) -> Result<()> {
    let memory = File::open(format!("/proc/{}/mem", call.thread)).or(Err(Errno::PERM))?;
    let (target, change) = decode(call, &memory)?;
    let file = open(&target, call.thread, &memory)?;
    // A descriptor that was opened only for its path can be acted on only through this link.
    let link = format!("/proc/self/fd/{}", file.as_raw_fd());
    let path = fs::readlink(&link, Vec::new())?;
    let path = Path::new(OsStr::from_bytes(path.as_bytes()));
    if !listener.is_waiting(call) || !writable.iter().any(|folder| path.starts_with(folder)) {
        return Err(Errno::PERM);
    }
    match (change, FileType::from_raw_mode(fs::fstat(&file)?.st_mode)) {
        // Whoever ran such a program later would run it as our user.
        (Change::Mode(mode), FileType::RegularFile) if mode.intersects(Mode::SUID | Mode::SGID) => Err(Errno::PERM),
        (Change::Mode(mode), FileType::RegularFile | FileType::Directory) => fs::chmod(&link, mode),
        (Change::Dates(dates), FileType::RegularFile | FileType::Directory) => {
            fs::utimensat(CWD, &link, &dates, AtFlags::empty())
        }
        _ => Err(Errno::PERM),
    }
}

fn decode(call: &SystemCall, memory: &File) -> Result<(Target, Change)> {
    let [first, second, third, fourth, ..] = call.arguments;
    let target = |start, path| Target { start, path, follows_link: true };
    let mode = |bits: u64| Change::Mode(Mode::from_raw_mode(bits as u32));
    Ok(match call.number {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (target(libc::AT_FDCWD, Some(first)), mode(second)),
        libc::SYS_fchmod => (target(first as i32, None), mode(second)),
        libc::SYS_fchmodat => (target(first as i32, Some(second)), mode(third)),
        libc::SYS_utimensat => {
            let follows_link = fourth as i32 & libc::AT_SYMLINK_NOFOLLOW == 0;
            let target = Target { start: first as i32, path: (second != 0).then_some(second), follows_link };
            (target, Change::Dates(read_dates(memory, third)?))
        }
        _ => return Err(Errno::PERM),
    })
}

/// Opens the file as the worker's thread would, but only to name it.
fn open(target: &Target, thread: u32, memory: &File) -> Result<OwnedFd> {
    let mut flags = OFlags::PATH | OFlags::CLOEXEC;
    let start = match target.start {
        libc::AT_FDCWD => format!("/proc/{thread}/cwd"),
        descriptor => format!("/proc/{thread}/fd/{descriptor}"),
    };
    let start = fs::open(start, flags, Mode::empty()).or(Err(Errno::BADF))?;
    let Some(address) = target.path else { return Ok(start) };

    // The read stops short where the worker's memory ends.
    let mut buffer = [0; libc::PATH_MAX as usize];
    let length = memory.read_at(&mut buffer, address).or(Err(Errno::FAULT))?;
    let path = CStr::from_bytes_until_nul(&buffer[..length]).or(Err(Errno::NAMETOOLONG))?;
    flags.set(OFlags::NOFOLLOW, !target.follows_link);
    // The links under `/proc/self` would lead to our files, not the worker's.
    fs::openat2(start, path, flags, Mode::empty(), ResolveFlags::NO_MAGICLINKS)
}

/// Reads two `struct timespec`. A null address stands for now.
fn read_dates(memory: &File, address: u64) -> Result<Timestamps> {
    let mut words = [0, fs::UTIME_NOW, 0, fs::UTIME_NOW].map(i64::to_ne_bytes);
    if address != 0 {
        memory.read_exact_at(words.as_flattened_mut(), address).or(Err(Errno::FAULT))?;
    }
    let [read_seconds, read_nanos, written_seconds, written_nanos] = words.map(i64::from_ne_bytes);
    Ok(Timestamps {
        last_access: Timespec { tv_sec: read_seconds, tv_nsec: read_nanos },
        last_modification: Timespec { tv_sec: written_seconds, tv_nsec: written_nanos },
    })
}
