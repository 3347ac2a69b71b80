//! Opening, copying, linking and removing files, and listing folders.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::{env, io};

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::fs::{self, AtFlags, CWD, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;

use crate::descriptor::Fd;
use crate::error::{OrThrow, describe, uninterrupted};
use crate::handles::Handles;
use crate::memory::{Address, Name};

/// How much is copied between two looks at whether the copy was cancelled.
const COPY_STEP: u64 = 1 << 20;

pub fn files(class: &mut ClassNatives) {
    class
        .add("open0", |t: &mut Thread, path: Name, flags: i32, mode: i32| {
            open_at(t, Fd(libc::AT_FDCWD), path, flags, mode)
        })
        .add("openat0", open_at)
        .add("dup", |t: &mut Thread, fd: Fd| rustix::io::fcntl_dupfd_cloexec(fd, 0).map(Fd::from).or_unix(t))
        .add_as(&["close", "close0"], |t: &mut Thread, fd: Fd| fd.close().or_unix(t))
        .add_as(&["read", "read0"], |t: &mut Thread, fd: Fd, buffer: Address, length: i32| {
            // SAFETY: the JDK passes native memory of that length, which it holds until we return.
            let buffer = unsafe { buffer.bytes_mut(length) };
            Ok(uninterrupted(t, || rustix::io::read(fd, &mut *buffer)).or_unix(t)? as i32)
        })
        .add_as(&["write", "write0"], |t: &mut Thread, fd: Fd, buffer: Address, length: i32| {
            // SAFETY: as above.
            let bytes = unsafe { buffer.bytes(length) };
            Ok(uninterrupted(t, || rustix::io::write(fd, bytes)).or_unix(t)? as i32)
        })
        .add("link0", |t: &mut Thread, old: Name, new: Name| fs::link(old.c_str(), new.c_str()).or_unix(t))
        .add("symlink0", |t: &mut Thread, to: Name, link: Name| fs::symlink(to.c_str(), link.c_str()).or_unix(t))
        .add("readlink0", |t: &mut Thread, link: Name| {
            let target = fs::readlink(link.c_str(), Vec::new()).or_unix(t)?;
            t.byte_array_from(target.as_bytes())
        })
        .add("realpath0", |t: &mut Thread, path: Name| {
            let real = std::fs::canonicalize(std::ffi::OsStr::from_bytes(path.c_str().to_bytes())).or_unix(t)?;
            t.byte_array_from(real.as_os_str().as_bytes())
        })
        .add("unlink0", |t: &mut Thread, path: Name| fs::unlink(path.c_str()).or_unix(t))
        .add("unlinkat0", |t: &mut Thread, folder: Fd, path: Name, flags: i32| {
            fs::unlinkat(folder, path.c_str(), AtFlags::from_bits_retain(flags as _)).or_unix(t)
        })
        .add("rename0", |t: &mut Thread, old: Name, new: Name| fs::rename(old.c_str(), new.c_str()).or_unix(t))
        .add("renameat0", |t: &mut Thread, old_folder: Fd, old: Name, new_folder: Fd, new: Name| {
            fs::renameat(old_folder, old.c_str(), new_folder, new.c_str()).or_unix(t)
        })
        .add("mknod0", |t: &mut Thread, path: Name, mode: i32, device: i64| {
            let (kind, mode) = (FileType::from_raw_mode(mode as u32), Mode::from_raw_mode(mode as u32));
            fs::mknodat(CWD, path.c_str(), kind, mode, device as u64).or_unix(t)
        })
        .add("strerror", |t: &mut Thread, errno: i32| {
            t.byte_array_from(describe(Errno::from_raw_os_error(errno.clamp(1, 4095))).as_bytes())
        });
}

pub fn folders(class: &mut ClassNatives) {
    let listings = &Rc::new(Handles::<Dir>::default());
    class
        .add("getcwd", |t: &mut Thread| {
            let folder = env::current_dir().or_unix(t)?;
            t.byte_array_from(folder.as_os_str().as_bytes())
        })
        .add("mkdir0", |t: &mut Thread, path: Name, mode: i32| {
            fs::mkdir(path.c_str(), Mode::from_raw_mode(mode as u32)).or_unix(t)
        })
        .add("rmdir0", |t: &mut Thread, path: Name| fs::rmdir(path.c_str()).or_unix(t))
        .add_with("opendir0", listings, |listings: &Handles<Dir>, t: &mut Thread, path: Name| {
            let fd = open_at(t, Fd(libc::AT_FDCWD), path, libc::O_DIRECTORY, 0)?;
            start_listing(listings, t, fd)
        })
        .add_with("fdopendir", listings, start_listing)
        .add_with("readdir", listings, next_name)
        .add_with("readdir0", listings, next_name)
        .add_with("closedir", listings, Handles::<Dir>::free);
}

pub fn linux(class: &mut ClassNatives) {
    class
        .nothing_to_do("init")
        .add("directCopy0", |t: &mut Thread, to: Fd, from: Fd, cancelled: Address| {
            copy(t, to, from, cancelled).map(|()| 0)
        })
        // The JDK's one use, just before a copy, is to say that the whole file will be read in order.
        .add("posix_fadvise", |_: &mut Thread, fd: Fd, _offset: i64, _length: i64, _advice: i32| {
            Ok(fs::fadvise(fd, 0, None, fs::Advice::Sequential).err().map_or(0, Errno::raw_os_error))
        });
}

pub fn copying(class: &mut ClassNatives) {
    class.add("transfer", copy).add(
        "bufferedCopy0",
        |t: &mut Thread, to: Fd, from: Fd, _buffer: Address, _size: i32, cancelled: Address| {
            copy(t, to, from, cancelled)
        },
    );
}

/// JDK 8 asks GNOME's libraries and libmagic for a file's type if they are there. Here they never are.
pub fn type_detectors(class: &mut ClassNatives) {
    class.constant("initializeGio", false).constant("initializeGnomeVfs", false).constant("initialize0", false);
}

fn open_at(t: &mut Thread, folder: Fd, path: Name, flags: i32, mode: i32) -> Result<Fd> {
    let (flags, mode) = (OFlags::from_bits_retain(flags as _) | OFlags::CLOEXEC, Mode::from_raw_mode(mode as u32));
    uninterrupted(t, || fs::openat(folder, path.c_str(), flags, mode)).map(Fd::from).or_unix(t)
}

fn start_listing(listings: &Handles<Dir>, t: &mut Thread, folder: Fd) -> Result<i64> {
    // The JDK closes the descriptor itself if this fails.
    let is_folder = FileType::from_raw_mode(fs::fstat(folder).or_unix(t)?.st_mode).is_dir();
    let listing = if is_folder { folder.into_owned().and_then(Dir::new) } else { Err(Errno::NOTDIR) }.or_unix(t)?;
    Ok(listings.insert(listing))
}

fn next_name(listings: &Handles<Dir>, t: &mut Thread, listing: i64) -> Result<Option<Obj>> {
    let entry = listings.with(t, listing, Dir::read)?.transpose().or_unix(t)?;
    entry.map(|entry| t.byte_array_from(entry.file_name().to_bytes())).transpose()
}

fn copy(t: &mut Thread, to: Fd, from: Fd, cancelled: Address) -> Result<()> {
    // SAFETY: the JDK passes null, or an `int` that it holds until we return and that another thread may set.
    let cancelled = unsafe { cancelled.as_ptr::<AtomicI32>().as_ref() };
    let copied = t.blocking(|| -> io::Result<()> {
        let (mut to, from) =
            (File::from(to.as_fd().try_clone_to_owned()?), File::from(from.as_fd().try_clone_to_owned()?));
        while io::copy(&mut (&from).take(COPY_STEP), &mut to)? > 0 {
            if cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed) != 0) {
                return Err(Errno::CANCELED.into());
            }
        }
        Ok(())
    });
    copied.or_unix(t)
}
