//! `FileInputStream`, `FileOutputStream`, `RandomAccessFile` and their descriptors.

use std::fs::File;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::buffer::spare_capacity;
use rustix::fs::{self, FileType, Mode, OFlags, SeekFrom};
use rustix::io::{self, Errno};

use crate::descriptor::{FD, Fd};
use crate::error::{IO_EXCEPTION, OrThrow, SysResult, describe, uninterrupted};
use crate::memory::Buffer;
use crate::text::platform_path;

const APPEND: Field<bool> = Field::new("java/io/FileDescriptor", "append");

/// A kind of stream, by the field that has its `FileDescriptor`.
#[derive(Clone, Copy)]
struct Stream(Field<Obj>);

const INPUT: Stream = Stream(Field::new("java/io/FileInputStream", "fd"));
const OUTPUT: Stream = Stream(Field::new("java/io/FileOutputStream", "fd"));
const RANDOM_ACCESS: Stream = Stream(Field::new("java/io/RandomAccessFile", "fd"));

pub fn descriptor(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        // Handles are for Windows.
        .add("getHandle", |_: &mut Thread, _: Fd| Ok(-1i64))
        .add("getAppend", |_: &mut Thread, fd: Fd| Ok(fs::fcntl_getfl(fd).is_ok_and(|f| f.contains(OFlags::APPEND))))
        .add("close0", close)
        .add_as(&["sync", "sync0"], sync);
}

pub fn cleanable(class: &mut ClassNatives) {
    class.add("cleanupClose0", |t: &mut Thread, fd: Fd, _handle: i64| match fd {
        Fd::CLOSED => Ok(()),
        _ => fd.close().or_io(t),
    });
}

pub fn input(class: &mut ClassNatives) {
    INPUT.add_shared(class);
    class
        .add("open0", |t: &mut Thread, this: Obj, path: Obj| INPUT.open(t, this, path, OFlags::RDONLY))
        .add("available0", |t: &mut Thread, this: Obj| available(INPUT.fd(t, this)?).or_io(t))
        .add("skip0", skip)
        .add("isRegularFile0", |t: &mut Thread, _: Obj, descriptor: Obj| {
            Ok(file_type(Fd::of(t, descriptor)?).is_ok_and(FileType::is_file))
        });
}

pub fn output(class: &mut ClassNatives) {
    OUTPUT.add_shared(class);
    class
        .add("open0", open_output)
        .add("write", |t: &mut Thread, this: Obj, byte: i32, _append: bool| OUTPUT.write(t, this, &[byte as u8]))
        .add("writeBytes", |t: &mut Thread, this: Obj, array: Obj, offset: i32, length: i32, _append: bool| {
            let bytes = Buffer::in_array(t, array, offset, length)?.copy_out(t)?;
            OUTPUT.write(t, this, &bytes)
        });
}

pub fn random_access(class: &mut ClassNatives) {
    RANDOM_ACCESS.add_shared(class);
    class
        .add("open0", open_random_access)
        .add("write0", |t: &mut Thread, this: Obj, byte: i32| RANDOM_ACCESS.write(t, this, &[byte as u8]))
        .add_as(&["writeBytes", "writeBytes0"], |t: &mut Thread, this: Obj, array: Obj, offset: i32, length: i32| {
            let bytes = Buffer::in_array(t, array, offset, length)?.copy_out(t)?;
            RANDOM_ACCESS.write(t, this, &bytes)
        })
        .add("seek0", |t: &mut Thread, this: Obj, position: i64| {
            fs::seek(RANDOM_ACCESS.fd(t, this)?, SeekFrom::Start(position as u64)).map(drop).or_io(t)
        })
        .add_as(&["setLength", "setLength0"], |t: &mut Thread, this: Obj, length: i64| {
            set_length(RANDOM_ACCESS.fd(t, this)?, length as u64).or_io(t)
        });
}

impl Stream {
    /// The natives that mean the same in each class that has them.
    fn add_shared(self, class: &mut ClassNatives) {
        class
            .nothing_to_do("initIDs")
            .add("read0", move |t: &mut Thread, this: Obj| {
                let (fd, mut byte) = (self.fd(t, this)?, [0u8]);
                let count = uninterrupted(t, || io::read(fd, &mut byte)).or_io(t)?;
                Ok(if count == 0 { -1 } else { i32::from(byte[0]) })
            })
            .add_as(&["readBytes", "readBytes0"], move |t: &mut Thread, this: Obj, array: Obj, at: i32, length: i32| {
                let buffer = Buffer::in_array(t, array, at, length)?;
                if length == 0 { Ok(0) } else { self.read(t, this, buffer) }
            })
            .add_as(&["length", "length0"], move |t: &mut Thread, this: Obj| file_size(self.fd(t, this)?).or_io(t))
            .add_as(&["position0", "getFilePointer"], move |t: &mut Thread, this: Obj| {
                Ok(fs::tell(self.fd(t, this)?).or_io(t)? as i64)
            })
            .add("close0", move |t: &mut Thread, this: Obj| {
                let descriptor = t.get(this, self.0)?;
                close(t, descriptor)
            });
    }

    fn fd(self, t: &mut Thread, this: Obj) -> Result<Fd> {
        let descriptor = t.get(this, self.0)?;
        match Fd::of(t, descriptor)? {
            Fd::CLOSED => Err(t.throw(IO_EXCEPTION, "Stream Closed")),
            fd => Ok(fd),
        }
    }

    fn open(self, t: &mut Thread, this: Obj, name: Obj, flags: OFlags) -> Result<()> {
        let path = platform_path(t, name)?;
        let opened = uninterrupted(t, || fs::open(&path, flags | OFlags::CLOEXEC, Mode::from_raw_mode(0o666)));
        let descriptor = t.get(this, self.0)?;
        match opened.and_then(|file| if file_type(&file)?.is_dir() { Err(Errno::ISDIR) } else { Ok(file) }) {
            Ok(file) => t.set(descriptor, FD, file.into()),
            Err(errno) => {
                let message = format!("{} ({})", t.chars(name), describe(errno));
                Err(t.throw("java/io/FileNotFoundException", message))
            }
        }
    }

    /// Gives -1 at the end.
    fn read(self, t: &mut Thread, this: Obj, buffer: Buffer) -> Result<i32> {
        let (fd, mut bytes) = (self.fd(t, this)?, buffer.room_for_copy(t)?);
        let count = uninterrupted(t, || io::read(fd, spare_capacity(&mut bytes))).or_io(t)?;
        buffer.write(&bytes);
        Ok(if count == 0 { -1 } else { count as i32 })
    }

    fn write(self, t: &mut Thread, this: Obj, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let fd = self.fd(t, this)?;
            bytes = &bytes[uninterrupted(t, || io::write(fd, bytes)).or_io(t)?..];
        }
        Ok(())
    }
}

fn open_output(t: &mut Thread, this: Obj, path: Obj, append: bool) -> Result<()> {
    let placement = if append { OFlags::APPEND } else { OFlags::TRUNC };
    OUTPUT.open(t, this, path, OFlags::WRONLY | OFlags::CREATE | placement)?;
    if append && t.has_field(APPEND)? {
        let descriptor = t.get(this, OUTPUT.0)?;
        t.set(descriptor, APPEND, true)?;
    }
    Ok(())
}

fn open_random_access(t: &mut Thread, this: Obj, path: Obj, mode: i32) -> Result<()> {
    // The class's `O_RDWR`, `O_SYNC` and `O_DSYNC`.
    let meanings = [(2, OFlags::RDWR | OFlags::CREATE), (4, OFlags::SYNC), (8, OFlags::DSYNC)];
    let flags = meanings.into_iter().filter(|(bit, _)| mode & bit != 0).map(|(_, flags)| flags).collect();
    RANDOM_ACCESS.open(t, this, path, flags)
}

fn close(t: &mut Thread, descriptor: Obj) -> Result<()> {
    let fd = Fd::of(t, descriptor)?;
    t.set(descriptor, FD, Fd::CLOSED)?;
    match fd {
        Fd::CLOSED => Ok(()),
        // Or the next file to be opened would become a standard stream.
        _ if fd.is_standard_stream() => {
            let nothing = File::options().write(true).open("/dev/null").or_io(t)?;
            fd.replace_with(nothing).or_io(t)
        }
        _ => fd.close().or_io(t),
    }
}

fn sync(t: &mut Thread, descriptor: Obj) -> Result<()> {
    let fd = Fd::of(t, descriptor)?;
    uninterrupted(t, || fs::fsync(fd)).map_err(|_| t.throw("java/io/SyncFailedException", "sync failed"))
}

fn skip(t: &mut Thread, this: Obj, count: i64) -> Result<i64> {
    let fd = INPUT.fd(t, this)?;
    fs::seek(fd, SeekFrom::Current(count)).map(|_| count).or_io(t)
}

fn set_length(fd: Fd, length: u64) -> SysResult<()> {
    let position = fs::tell(fd)?;
    fs::ftruncate(fd, length)?;
    fs::seek(fd, SeekFrom::Start(position.min(length))).map(drop)
}

fn file_type(fd: impl std::os::fd::AsFd) -> SysResult<FileType> {
    Ok(FileType::from_raw_mode(fs::fstat(fd)?.st_mode))
}

pub fn file_size(fd: Fd) -> SysResult<i64> {
    let stat = fs::fstat(fd)?;
    if !FileType::from_raw_mode(stat.st_mode).is_block_device() {
        return Ok(stat.st_size);
    }
    let (position, end) = (fs::tell(fd)?, fs::seek(fd, SeekFrom::End(0))?);
    fs::seek(fd, SeekFrom::Start(position)).map(|_| end as i64)
}

/// How many bytes can be read without waiting.
pub fn available(fd: Fd) -> SysResult<i32> {
    let is_stream = matches!(file_type(fd)?, FileType::CharacterDevice | FileType::Fifo | FileType::Socket);
    let count = match is_stream.then(|| io::ioctl_fionread(fd)) {
        Some(Ok(count)) => count,
        _ => (file_size(fd)? as u64).saturating_sub(fs::tell(fd)?),
    };
    Ok(count.try_into().unwrap_or(i32::MAX))
}
