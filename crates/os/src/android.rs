//! The natives of `clinit.system.os.Kernel`, from which Android's `Os` is made. Each gives a negative `errno` on failure.
#![allow(unsafe_code)]

use clinit_vm::{ARRAY_BASE, Natives, Obj, Result, Thread};
use rustix::fs::{self, Access, Mode, OFlags, SeekFrom, Stat};
use rustix::io::Errno;

use crate::descriptor::Fd;
use crate::error::{SysResult, describe, errno_of, uninterrupted};
use crate::memory::{Address, Buffer};
use crate::text::platform_path;

pub fn register(natives: &mut Natives) {
    natives.class("clinit/system/os/Kernel", |class| {
        class
            .add("open", |t: &mut Thread, path, flags: i32, mode: i32| {
                let (path, flags) = (platform_path(t, path)?, OFlags::from_bits_retain(flags as u32) | OFlags::CLOEXEC);
                Ok(number(uninterrupted(t, || fs::open(&path, flags, mode_of(mode))).map(|file| Fd::from(file).0)))
            })
            .add("close", |_: &mut Thread, fd: Fd| Ok(status(fd.close())))
            .add("dup", |_: &mut Thread, fd: Fd| {
                Ok(number(rustix::io::fcntl_dupfd_cloexec(fd, 0).map(|copy| Fd::from(copy).0)))
            })
            .add("read", read)
            .add("write", |t: &mut Thread, fd: Fd, array, offset, length| {
                let bytes = Buffer::in_array(t, array, offset, length)?.copy_out(t)?;
                Ok(number(uninterrupted(t, || rustix::io::write(fd, &bytes)).map(|count| count as i64)))
            })
            .add("seek", |_: &mut Thread, fd: Fd, offset: i64, whence: i32| {
                let position = match whence {
                    libc::SEEK_SET => SeekFrom::Start(offset as u64),
                    libc::SEEK_CUR => SeekFrom::Current(offset),
                    _ => SeekFrom::End(offset),
                };
                Ok(number(fs::seek(fd, position).map(|position| position as i64)))
            })
            .add("sync", |t: &mut Thread, fd: Fd| Ok(status(uninterrupted(t, || fs::fsync(fd)))))
            .add("truncate", |_: &mut Thread, fd: Fd, length: i64| Ok(status(fs::ftruncate(fd, length as u64))))
            .add("stat", |t: &mut Thread, path, follows_links: bool, fields| {
                let path = platform_path(t, path)?;
                describe_file(t, if follows_links { fs::stat(path) } else { fs::lstat(path) }, fields)
            })
            .add("fstat", |t: &mut Thread, fd: Fd, fields| describe_file(t, fs::fstat(fd), fields))
            .add("statvfs", describe_file_system)
            .add("access", |t: &mut Thread, path, mode: i32| {
                Ok(status(fs::access(platform_path(t, path)?, Access::from_bits_retain(mode as _))))
            })
            .add("mkdir", |t: &mut Thread, path, mode| Ok(status(fs::mkdir(platform_path(t, path)?, mode_of(mode)))))
            .add("chmod", |t: &mut Thread, path, mode| Ok(status(fs::chmod(platform_path(t, path)?, mode_of(mode)))))
            .add("fchmod", |_: &mut Thread, fd: Fd, mode| Ok(status(fs::fchmod(fd, mode_of(mode)))))
            .add("rename", |t: &mut Thread, from, to| {
                Ok(status(fs::rename(platform_path(t, from)?, platform_path(t, to)?)))
            })
            .add("symlink", |t: &mut Thread, target, link| {
                Ok(status(fs::symlink(platform_path(t, target)?, platform_path(t, link)?)))
            })
            .add("remove", |t: &mut Thread, path| {
                let path = platform_path(t, path)?;
                let removed = if path.is_dir() { std::fs::remove_dir(path) } else { std::fs::remove_file(path) };
                Ok(status(removed.map_err(|error| errno_of(&error))))
            })
            .add("threadId", |_: &mut Thread| Ok(rustix::thread::gettid().as_raw_nonzero().get()))
            .add("threadCpuNanos", |_: &mut Thread| {
                let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
                Ok(time.tv_sec * 1_000_000_000 + time.tv_nsec)
            })
            .add("describe", |t: &mut Thread, errno: i32| {
                t.new_string(&describe(Errno::from_raw_os_error(errno.clamp(1, 4095))))
            })
            .add("constants", |t: &mut Thread| {
                t.new_string(&Vec::from_iter(CONSTANTS.iter().map(|(name, value)| format!("{name} {value}"))).join(" "))
            })
            .add("copy", copy);
    });
}

fn number(result: SysResult<impl Into<i64>>) -> i64 {
    result.map_or_else(|errno| -i64::from(errno.raw_os_error()), Into::into)
}

fn status(result: SysResult<()>) -> i64 {
    number(result.map(|()| 0))
}

fn mode_of(bits: i32) -> Mode {
    Mode::from_bits_truncate(bits as u32)
}

fn read(t: &mut Thread, fd: Fd, array: Obj, offset: i32, length: i32) -> Result<i64> {
    let buffer = Buffer::in_array(t, array, offset, length)?;
    let mut bytes = vec![0; length as usize];
    let count = uninterrupted(t, || rustix::io::read(fd, &mut bytes[..]));
    buffer.write(&bytes[..count.unwrap_or(0)]);
    Ok(number(count.map(|count| count as i64)))
}

/// Fills `fields` in the order of `StructStat`'s constructor.
#[allow(clippy::unnecessary_cast, reason = "the fields' types depend on the processor")]
fn describe_file(t: &mut Thread, stat: SysResult<Stat>, fields: Obj) -> Result<i64> {
    let values = |stat: Stat| {
        let identity = [stat.st_dev as i64, stat.st_ino as i64, stat.st_mode.into(), stat.st_nlink as i64];
        let owner = [stat.st_uid.into(), stat.st_gid.into(), stat.st_rdev as i64, stat.st_size as i64];
        let times = [stat.st_atime as i64, stat.st_mtime as i64, stat.st_ctime as i64];
        [&identity[..], &owner, &times, &[stat.st_blksize as i64, stat.st_blocks as i64]].concat()
    };
    Ok(fill(t, fields, stat.map(values)))
}

/// Fills `fields` in the order of `StructStatVfs`'s constructor.
fn describe_file_system(t: &mut Thread, path: Obj, fields: Obj) -> Result<i64> {
    let values = |stat: fs::StatVfs| {
        let blocks = [stat.f_bsize, stat.f_frsize, stat.f_blocks, stat.f_bfree, stat.f_bavail];
        let rest = [stat.f_files, stat.f_ffree, stat.f_favail, stat.f_fsid, stat.f_flag.bits(), stat.f_namemax];
        blocks.into_iter().chain(rest).map(|value| value as i64).collect()
    };
    let stat = fs::statvfs(platform_path(t, path)?);
    Ok(fill(t, fields, stat.map(values)))
}

fn fill(t: &mut Thread, fields: Obj, values: SysResult<Vec<i64>>) -> i64 {
    let room = t.heap.array_length(fields);
    status(values.map(|values| t.heap.set_elements(fields, 0, &values[..values.len().min(room)])))
}

/// Copies bytes of a primitive array to memory, or from it.
fn copy(t: &mut Thread, array: Obj, offset: i32, address: Address, length: i32, is_to_memory: bool) -> Result<()> {
    let element = t.class_of(array).element_kind().filter(|&kind| kind != clinit_vm::Kind::Reference);
    let size = element.map_or(0, |kind| kind.size() as usize * t.heap.array_length(array));
    let (Ok(offset), Ok(length)) = (usize::try_from(offset), usize::try_from(length)) else {
        return Err(t.throw_with("java/lang/ArrayIndexOutOfBoundsException", None, None));
    };
    if offset + length > size {
        return Err(t.throw_with("java/lang/ArrayIndexOutOfBoundsException", None, None));
    }
    let in_array = t.heap.address(array, ARRAY_BASE as usize + offset, length);
    let (from, to) = if is_to_memory { (in_array, address.as_ptr()) } else { (address.as_ptr(), in_array) };
    // SAFETY: the array's part has been checked. As with `Unsafe`, the caller vouches for the address.
    unsafe { clinit_vm::copy_bytes(from, to, length) };
    Ok(())
}

macro_rules! constants {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as i32)),*] };
}

/// Those of `OsConstants` that concern files and errors. Some differ between processors.
const CONSTANTS: &[(&str, i32)] = constants!(
    E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBUSY ECANCELED ECHILD ECONNABORTED
    ECONNREFUSED ECONNRESET EDEADLK EDQUOT EEXIST EFAULT EFBIG EHOSTUNREACH EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR
    ELOOP EMFILE EMLINK ENAMETOOLONG ENETDOWN ENETUNREACH ENFILE ENODATA ENODEV ENOENT ENOLCK ENOMEM ENOSPC ENOSYS
    ENOTCONN ENOTDIR ENOTEMPTY ENOTSOCK ENOTTY ENXIO EOPNOTSUPP EOVERFLOW EPERM EPIPE ERANGE EROFS ESPIPE ESRCH
    ETIMEDOUT EXDEV
    F_OK R_OK W_OK X_OK SEEK_SET SEEK_CUR SEEK_END STDIN_FILENO STDOUT_FILENO STDERR_FILENO
    O_ACCMODE O_APPEND O_CLOEXEC O_CREAT O_DSYNC O_EXCL O_NOCTTY O_NOFOLLOW O_NONBLOCK O_RDONLY O_RDWR O_SYNC O_TRUNC
    O_WRONLY
    S_IFBLK S_IFCHR S_IFDIR S_IFIFO S_IFLNK S_IFMT S_IFREG S_IFSOCK S_IRGRP S_IROTH S_IRUSR S_IRWXG S_IRWXO S_IRWXU
    S_ISGID S_ISUID S_ISVTX S_IWGRP S_IWOTH S_IWUSR S_IXGRP S_IXOTH S_IXUSR
    AF_INET AF_INET6 AF_UNIX SOCK_DGRAM SOCK_STREAM IPPROTO_TCP IPPROTO_UDP PROT_EXEC PROT_READ PROT_WRITE MAP_PRIVATE
    MAP_SHARED SIGABRT SIGINT SIGKILL SIGQUIT SIGTERM
    _SC_CLK_TCK _SC_NPROCESSORS_CONF _SC_NPROCESSORS_ONLN _SC_PAGESIZE _SC_PAGE_SIZE
);
