//! Moving bytes through channels.
#![allow(unsafe_code)]

use clinit_vm::{ClassNatives, Obj, Result, Thread, Thrown};
use rustix::fs;
use rustix::io::{self, Errno};

use super::status::{EOF, UNAVAILABLE, UNSUPPORTED_CASE, io_exception, status_or};
use crate::descriptor::Fd;
use crate::error::{SysResult, from_c};
use crate::memory::Address;

/// The most that Linux moves in one call.
const MAX_TRANSFER: i32 = 0x7FFF_F000;

/// What sets one kind of channel's reads and writes apart from another's.
#[derive(Clone, Copy)]
struct Channel {
    /// The result of reading nothing.
    when_empty: i32,
    read_failure: fn(&mut Thread, Errno) -> Thrown,
    write_failure: fn(&mut Thread, Errno) -> Thrown,
}

const FILE: Channel = Channel { when_empty: EOF, read_failure: io_exception, write_failure: io_exception };
const SOCKET: Channel = Channel { read_failure: socket_read_failure, ..FILE };
const DATAGRAM: Channel =
    Channel { when_empty: UNAVAILABLE, read_failure: datagram_failure, write_failure: datagram_failure };

pub fn files(class: &mut ClassNatives) {
    FILE.add_to(class);
    class
        .add("pread0", |t: &mut Thread, file: Obj, buffer: Address, length: i32, at: i64| {
            // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
            let buffer = unsafe { buffer.bytes_mut(length) };
            Ok(FILE.read(t, file, |fd| io::pread(fd, buffer, at as u64))? as i32)
        })
        .add("pwrite0", |t: &mut Thread, file: Obj, buffer: Address, length: i32, at: i64| {
            // SAFETY: as above.
            let bytes = unsafe { buffer.bytes(length) };
            Ok(FILE.write(t, file, |fd| io::pwrite(fd, bytes, at as u64))? as i32)
        })
        .add("transferTo0", |t: &mut Thread, from: Obj, at: i64, count: i64, to: Obj, _append: bool| {
            send_file(t, from, at, count, to)
        })
        .add("transferFrom0", receive_file);
}

pub fn sockets(class: &mut ClassNatives) {
    SOCKET.add_to(class);
}

pub fn datagrams(class: &mut ClassNatives) {
    DATAGRAM.add_to(class);
}

pub fn channel(class: &mut ClassNatives) {
    class
        .constant("maxDirectTransferSize0", MAX_TRANSFER)
        .add("transferTo0", |t: &mut Thread, _: Obj, from: Obj, at: i64, count: i64, to: Obj| {
            send_file(t, from, at, count, to)
        });
}

impl Channel {
    fn add_to(self, class: &mut ClassNatives) {
        class
            .add("read0", move |t: &mut Thread, channel: Obj, buffer: Address, length: i32| {
                // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
                let buffer = unsafe { buffer.bytes_mut(length) };
                Ok(self.read(t, channel, |fd| io::read(fd, buffer))? as i32)
            })
            .add("write0", move |t: &mut Thread, channel: Obj, buffer: Address, length: i32| {
                // SAFETY: as above.
                let bytes = unsafe { buffer.bytes(length) };
                Ok(self.write(t, channel, |fd| io::write(fd, bytes))? as i32)
            })
            .add("readv0", move |t: &mut Thread, channel: Obj, vectors: Address, count: i32| {
                // SAFETY: the JDK has filled `count` vectors with its own buffers.
                self.read(t, channel, |fd| Ok(from_c(unsafe { libc::readv(fd.0, vectors.as_ptr(), count) })? as usize))
            })
            .add("writev0", move |t: &mut Thread, channel: Obj, vectors: Address, count: i32| {
                // SAFETY: as above.
                self.write(
                    t,
                    channel,
                    |fd| Ok(from_c(unsafe { libc::writev(fd.0, vectors.as_ptr(), count) })? as usize),
                )
            });
    }

    fn read(self, t: &mut Thread, channel: Obj, call: impl FnOnce(Fd) -> SysResult<usize> + Send) -> Result<i64> {
        let fd = Fd::of(t, channel)?;
        let count = t.blocking(|| call(fd)).map(|count| if count == 0 { self.when_empty.into() } else { count as i64 });
        status_or(t, count, self.read_failure)
    }

    fn write(self, t: &mut Thread, channel: Obj, call: impl FnOnce(Fd) -> SysResult<usize> + Send) -> Result<i64> {
        let fd = Fd::of(t, channel)?;
        let count = t.blocking(|| call(fd)).map(|count| count as i64);
        status_or(t, count, self.write_failure)
    }
}

fn socket_read_failure(t: &mut Thread, errno: Errno) -> Thrown {
    match errno {
        Errno::CONNRESET => t.throw("sun/net/ConnectionResetException", "Connection reset"),
        _ => io_exception(t, errno),
    }
}

fn datagram_failure(t: &mut Thread, errno: Errno) -> Thrown {
    match errno {
        Errno::CONNREFUSED => t.throw_with("java/net/PortUnreachableException", None, None),
        _ => io_exception(t, errno),
    }
}

fn send_file(t: &mut Thread, from: Obj, at: i64, count: i64, to: Obj) -> Result<i64> {
    let (from, to) = (Fd::of(t, from)?, Fd::of(t, to)?);
    match t.blocking(|| fs::sendfile(to, from, Some(&mut (at as u64)), count as usize)) {
        Err(Errno::INVAL) => Ok(UNSUPPORTED_CASE.into()),
        sent => status_or(t, sent.map(|count| count as i64), io_exception),
    }
}

fn receive_file(t: &mut Thread, from: Obj, to: Obj, at: i64, count: i64, _append: bool) -> Result<i64> {
    let (from, to) = (Fd::of(t, from)?, Fd::of(t, to)?);
    match t.blocking(|| fs::copy_file_range(from, None, to, Some(&mut (at as u64)), count as usize)) {
        Err(Errno::INVAL | Errno::XDEV | Errno::BADF | Errno::NOSYS | Errno::OPNOTSUPP) => Ok(UNSUPPORTED_CASE.into()),
        copied => status_or(t, copied.map(|count| count as i64), io_exception),
    }
}
