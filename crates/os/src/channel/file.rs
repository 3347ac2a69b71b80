//! A channel's file: its position, size and locks, and closing it.
#![allow(unsafe_code)]

use std::os::unix::net::UnixStream;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::fs::{self, FileType, OFlags, SeekFrom};
use rustix::io::Errno;

use super::status::{io_exception, status_or};
use crate::descriptor::Fd;
use crate::error::{OrThrow, SysResult, from_c};
use crate::io::{available, file_size};

pub fn dispatcher(class: &mut ClassNatives) {
    class
        .nothing_to_do("init")
        .nothing_to_do("init0")
        .constant("canTransferToFromOverlappedMap0", true)
        .add("available0", |t: &mut Thread, file: Obj| available(Fd::of(t, file)?).or_io(t))
        .add("close0", |t: &mut Thread, file: Obj| close(Fd::of(t, file)?).or_io(t))
        .add("closeIntFD", |t: &mut Thread, fd: Fd| close(fd).or_io(t))
        .add("dup0", |t: &mut Thread, from: Obj, to: Obj| Fd::of(t, to)?.replace_with(Fd::of(t, from)?).or_io(t))
        .add("force0", force)
        .add("isOther0", is_other)
        .add("lock0", lock)
        .add("preClose0", pre_close)
        .add("release0", |t: &mut Thread, file: Obj, start: i64, size: i64| {
            set_lock(Fd::of(t, file)?, libc::F_SETLK, libc::F_UNLCK, start, size).or_io(t)
        })
        .add("seek0", seek)
        .add("setDirect0", |t: &mut Thread, file: Obj| set_direct(Fd::of(t, file)?).or_io(t))
        .add("size0", |t: &mut Thread, file: Obj| file_size(Fd::of(t, file)?).or_io(t))
        .add("truncate0", |t: &mut Thread, file: Obj, size: i64| {
            fs::ftruncate(Fd::of(t, file)?, size as u64).map(|()| 0).or_io(t)
        });
}

pub fn key(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        // Until JDK 25 this is a method of the key, and from then on a static one that fills an array.
        .add("init", |t: &mut Thread, first: Obj, second: Obj| {
            let fills_array = t.class_of(second).element_kind().is_some();
            let stat = fs::fstat(Fd::of(t, if fills_array { first } else { second })?).or_io(t)?;
            let (device, inode) = (stat.st_dev as i64, stat.st_ino as i64);
            if fills_array {
                t.heap.set_elements(second, 0, &[device, inode]);
                return Ok(());
            }
            t.set(first, Field::new("sun/nio/ch/FileKey", "st_dev"), device)?;
            t.set(first, Field::new("sun/nio/ch/FileKey", "st_ino"), inode)
        });
}

fn close(fd: Fd) -> SysResult<()> {
    if fd == Fd::CLOSED { Ok(()) } else { fd.close() }
}

/// Closes the file but keeps its number taken, by a socket that is at its end, until the threads that use it have left.
fn pre_close(t: &mut Thread, file: Obj) -> Result<()> {
    let (ended, _) = UnixStream::pair().or_io(t)?;
    Fd::of(t, file)?.replace_with(ended).or_io(t)
}

fn force(t: &mut Thread, file: Obj, with_metadata: bool) -> Result<i32> {
    let fd = Fd::of(t, file)?;
    let result = t.blocking(|| if with_metadata { fs::fsync(fd) } else { fs::fdatasync(fd) });
    status_or(t, result.map(|()| 0), io_exception)
}

fn is_other(t: &mut Thread, file: Obj) -> Result<bool> {
    let kind = FileType::from_raw_mode(fs::fstat(Fd::of(t, file)?).or_io(t)?.st_mode);
    Ok(!matches!(kind, FileType::RegularFile | FileType::Directory | FileType::Symlink))
}

/// A negative position only asks.
fn seek(t: &mut Thread, file: Obj, position: i64) -> Result<i64> {
    let to = u64::try_from(position).map_or(SeekFrom::Current(0), SeekFrom::Start);
    Ok(fs::seek(Fd::of(t, file)?, to).or_io(t)? as i64)
}

/// Gives the size that transfers must be multiples of.
fn set_direct(fd: Fd) -> SysResult<i32> {
    fs::fcntl_setfl(fd, fs::fcntl_getfl(fd)? | OFlags::DIRECT)?;
    Ok(fs::fstatvfs(fd)?.f_frsize as i32)
}

fn lock(t: &mut Thread, file: Obj, waits: bool, start: i64, size: i64, is_shared: bool) -> Result<i32> {
    const NO_LOCK: i32 = -1;
    const LOCKED: i32 = 0;
    const INTERRUPTED: i32 = 2;
    let fd = Fd::of(t, file)?;
    let command = if waits { libc::F_SETLKW } else { libc::F_SETLK };
    let kind = if is_shared { libc::F_RDLCK } else { libc::F_WRLCK };
    match t.blocking(|| set_lock(fd, command, kind, start, size)) {
        Err(Errno::AGAIN | Errno::ACCESS) if !waits => Ok(NO_LOCK),
        Err(Errno::INTR) => Ok(INTERRUPTED),
        other => other.map(|()| LOCKED).or_io(t),
    }
}

fn set_lock(fd: Fd, command: i32, kind: i32, start: i64, size: i64) -> SysResult<()> {
    let l_len = if size == i64::MAX { 0 } else { size };
    let region = libc::flock { l_type: kind as i16, l_whence: libc::SEEK_SET as i16, l_start: start, l_len, l_pid: 0 };
    // SAFETY: both commands read one `flock`.
    from_c(unsafe { libc::fcntl(fd.0, command, &region) }).map(drop)
}
