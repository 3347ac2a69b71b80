//! Reading and changing what is known about a file.
#![allow(unsafe_code)]

use std::ffi::CStr;

use clinit_vm::{ClassNatives, Field, JavaType, Obj, Result, Thread};
use rustix::fs::{self, Access, AtFlags, CWD, Gid, Mode, Statx, StatxFlags, Timespec, Timestamps, Uid, XattrFlags};
use rustix::io::Errno;

use crate::descriptor::Fd;
use crate::error::{OrThrow, SysResult};
use crate::memory::{Address, Name};

const HERE: Fd = Fd(libc::AT_FDCWD);
const FOLLOW: i32 = 0;
const NO_FOLLOW: i32 = libc::AT_SYMLINK_NOFOLLOW;
const MICROSECONDS: i64 = 1_000_000;
const NANOSECONDS: i64 = 1_000_000_000;

const BIRTH_NANOS: Field<i64> = attribute("st_birthtime_nsec");

const fn attribute<T>(name: &'static str) -> Field<T> {
    Field::new("sun/nio/fs/UnixFileAttributes", name)
}

pub fn attributes(class: &mut ClassNatives) {
    class.add("init", capabilities);
    reading(class);
    changing(class);
}

fn reading(class: &mut ClassNatives) {
    class
        .add("fstatat0", stat_at)
        .add("stat0", |t: &mut Thread, path: Name, into: Obj| stat_at(t, HERE, path, FOLLOW, into))
        .add("lstat0", |t: &mut Thread, path: Name, into: Obj| stat_at(t, HERE, path, NO_FOLLOW, into))
        .add_as(&["fstat", "fstat0"], |t: &mut Thread, fd: Fd, into: Obj| {
            let stat = stat(fd, c"", libc::AT_EMPTY_PATH).or_unix(t)?;
            store(t, &stat, into)
        })
        .add("stat1", |_: &mut Thread, path: Name| Ok(fs::stat(path.c_str()).map_or(0, |stat| stat.st_mode as i32)))
        .add("exists0", |_: &mut Thread, path: Name| Ok(access(path, libc::F_OK).is_ok()))
        .add("access0", |t: &mut Thread, path: Name, mode: i32| access(path, mode).or_unix(t))
        .add("statvfs0", stat_store)
        // From JDK 21, these two give `errno` instead of throwing.
        .add("stat0", |t: &mut Thread, path: Name, into: Obj| match stat(HERE, path.c_str(), FOLLOW) {
            Ok(stat) => store(t, &stat, into).map(|()| 0),
            Err(errno) => Ok(errno.raw_os_error()),
        })
        .add("access0", |_: &mut Thread, path: Name, mode: i32| {
            Ok(access(path, mode).err().map_or(0, Errno::raw_os_error))
        });
}

fn changing(class: &mut ClassNatives) {
    let mode = |bits: i32| Mode::from_raw_mode(bits as u32);
    let set_times = |folder: Fd, path: Name, times: Timestamps, flags: i32| {
        fs::utimensat(folder, path.c_str(), &times, at_flags(flags))
    };
    class
        .add("chmod0", move |t: &mut Thread, path: Name, bits: i32| fs::chmod(path.c_str(), mode(bits)).or_unix(t))
        .add_as(&["fchmod", "fchmod0"], move |t: &mut Thread, fd: Fd, bits: i32| fs::fchmod(fd, mode(bits)).or_unix(t))
        .add("fchmodat0", move |t: &mut Thread, folder: Fd, path: Name, bits: i32, flags: i32| {
            fs::chmodat(folder, path.c_str(), mode(bits), at_flags(flags)).or_unix(t)
        })
        .constant("fchmodatNoFollowSupported0", false)
        .add("chown0", |t: &mut Thread, path: Name, user: i32, group: i32| {
            change_owner(HERE, path.c_str(), user, group, FOLLOW).or_unix(t)
        })
        .add("lchown0", |t: &mut Thread, path: Name, user: i32, group: i32| {
            change_owner(HERE, path.c_str(), user, group, NO_FOLLOW).or_unix(t)
        })
        .add_as(&["fchown", "fchown0"], |t: &mut Thread, fd: Fd, user: i32, group: i32| {
            change_owner(fd, c"", user, group, libc::AT_EMPTY_PATH).or_unix(t)
        })
        .add("utimes0", move |t: &mut Thread, path: Name, read: i64, written: i64| {
            set_times(HERE, path, times(read, written, MICROSECONDS), FOLLOW).or_unix(t)
        })
        .add("lutimes0", move |t: &mut Thread, path: Name, read: i64, written: i64| {
            set_times(HERE, path, times(read, written, MICROSECONDS), NO_FOLLOW).or_unix(t)
        })
        .add("utimensat0", move |t: &mut Thread, folder: Fd, path: Name, read: i64, written: i64, flags: i32| {
            set_times(folder, path, times(read, written, NANOSECONDS), flags).or_unix(t)
        })
        .add_as(&["futimes", "futimes0"], |t: &mut Thread, fd: Fd, read: i64, written: i64| {
            fs::futimens(fd, &times(read, written, MICROSECONDS)).or_unix(t)
        })
        .add_as(&["futimens", "futimens0"], |t: &mut Thread, fd: Fd, read: i64, written: i64| {
            fs::futimens(fd, &times(read, written, NANOSECONDS)).or_unix(t)
        });
}

pub fn extended(class: &mut ClassNatives) {
    class
        .add("fgetxattr0", |t: &mut Thread, fd: Fd, name: Name, value: Address, length: i32| {
            let size = match length {
                0 => fs::fgetxattr_query(fd, name.c_str()),
                // SAFETY: the JDK passes native memory of that length, which it holds until we return.
                _ => fs::fgetxattr(fd, name.c_str(), unsafe { value.bytes_mut(length) }),
            };
            Ok(size.or_unix(t)? as i32)
        })
        .add("fsetxattr0", |t: &mut Thread, fd: Fd, name: Name, value: Address, length: i32| {
            // SAFETY: as above.
            fs::fsetxattr(fd, name.c_str(), unsafe { value.bytes(length) }, XattrFlags::empty()).or_unix(t)
        })
        .add("fremovexattr0", |t: &mut Thread, fd: Fd, name: Name| fs::fremovexattr(fd, name.c_str()).or_unix(t))
        .add("flistxattr", |t: &mut Thread, fd: Fd, names: Address, length: i32| {
            // SAFETY: as above.
            Ok(fs::flistxattr(fd, unsafe { names.bytes_mut(length) }).or_unix(t)? as i32)
        });
}

/// The dispatcher's `SUPPORTS_*` bits. Whichever system calls a JDK asks about in the low ones, Linux has them.
fn capabilities(t: &mut Thread) -> Result<i32> {
    const SYSTEM_CALLS: i32 = 0b11_1110;
    const BIRTH_TIME: i32 = 1 << 16;
    Ok(if t.has_field(BIRTH_NANOS)? { SYSTEM_CALLS | BIRTH_TIME } else { SYSTEM_CALLS })
}

fn at_flags(flags: i32) -> AtFlags {
    AtFlags::from_bits_retain(flags as _)
}

fn access(path: Name, mode: i32) -> SysResult<()> {
    fs::accessat(CWD, path.c_str(), Access::from_bits_retain(mode as _), AtFlags::empty())
}

fn stat(folder: Fd, path: &CStr, flags: i32) -> SysResult<Statx> {
    fs::statx(folder, path, at_flags(flags), StatxFlags::BASIC_STATS | StatxFlags::BTIME)
}

fn stat_at(t: &mut Thread, folder: Fd, path: Name, flags: i32, into: Obj) -> Result<()> {
    let stat = stat(folder, path.c_str(), flags).or_unix(t)?;
    store(t, &stat, into)
}

fn store(t: &mut Thread, stat: &Statx, into: Obj) -> Result<()> {
    let ints = [
        ("st_mode", stat.stx_mode.into()),
        ("st_nlink", stat.stx_nlink),
        ("st_uid", stat.stx_uid),
        ("st_gid", stat.stx_gid),
    ];
    ints.into_iter().try_for_each(|(name, value)| t.set(into, attribute(name), value as i32))?;
    let has_birth = StatxFlags::from_bits_retain(stat.stx_mask).contains(StatxFlags::BTIME);
    let birth = if has_birth { stat.stx_btime } else { stat.stx_mtime };
    let longs = [
        ("st_ino", stat.stx_ino as i64),
        ("st_dev", fs::makedev(stat.stx_dev_major, stat.stx_dev_minor) as i64),
        ("st_rdev", fs::makedev(stat.stx_rdev_major, stat.stx_rdev_minor) as i64),
        ("st_size", stat.stx_size as i64),
        ("st_atime_sec", stat.stx_atime.tv_sec),
        ("st_atime_nsec", stat.stx_atime.tv_nsec.into()),
        ("st_mtime_sec", stat.stx_mtime.tv_sec),
        ("st_mtime_nsec", stat.stx_mtime.tv_nsec.into()),
        ("st_ctime_sec", stat.stx_ctime.tv_sec),
        ("st_ctime_nsec", stat.stx_ctime.tv_nsec.into()),
        ("st_birthtime_sec", birth.tv_sec),
    ];
    longs.into_iter().try_for_each(|(name, value)| t.set(into, attribute(name), value))?;
    set_if_present(t, into, BIRTH_NANOS, birth.tv_nsec.into())?;
    set_if_present(t, into, attribute("birthtime_available"), has_birth)
}

fn set_if_present<T: JavaType>(t: &mut Thread, object: Obj, field: Field<T>, value: T) -> Result<()> {
    if t.has_field(field)? { t.set(object, field, value) } else { Ok(()) }
}

fn stat_store(t: &mut Thread, path: Name, into: Obj) -> Result<()> {
    let store = fs::statvfs(path.c_str()).or_unix(t)?;
    [
        ("f_frsize", store.f_frsize),
        ("f_blocks", store.f_blocks),
        ("f_bfree", store.f_bfree),
        ("f_bavail", store.f_bavail),
    ]
    .into_iter()
    .try_for_each(|(name, value)| t.set(into, Field::new("sun/nio/fs/UnixFileStoreAttributes", name), value as i64))
}

/// -1 leaves the user or the group as it is.
fn change_owner(folder: Fd, path: &CStr, user: i32, group: i32, flags: i32) -> SysResult<()> {
    let given = |id: i32| (id != -1).then_some(id as u32);
    fs::chownat(folder, path, given(user).map(Uid::from_raw), given(group).map(Gid::from_raw), at_flags(flags))
}

fn times(read: i64, written: i64, per_second: i64) -> Timestamps {
    let at = |time: i64| Timespec {
        tv_sec: time.div_euclid(per_second),
        tv_nsec: time.rem_euclid(per_second) * (NANOSECONDS / per_second),
    };
    Timestamps { last_access: at(read), last_modification: at(written) }
}
