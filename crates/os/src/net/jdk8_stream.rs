//! JDK 8's `Socket` and `ServerSocket`. Later JDKs build them on channels' natives.

use std::time::{Duration, Instant};

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread, Thrown};
use rustix::buffer::spare_capacity;
use rustix::event::PollFlags;
use rustix::io::{self, Errno};
use rustix::net::{self, SocketFlags};

use super::address::{address_for, has_ipv6, internet, new_inet_address};
use super::socket::{self, poll, shut_down};
use crate::descriptor::{FD, Fd};
use crate::error::{OrThrow, SOCKET_EXCEPTION, SysResult, describe, socket_exception_class, uninterrupted};
use crate::memory::Buffer;

pub const DESCRIPTOR: Field<Option<Obj>> = field("fd");
const TIMED_OUT: &str = "java/net/SocketTimeoutException";

const fn field<T>(name: &'static str) -> Field<T> {
    Field::new("java/net/PlainSocketImpl", name)
}

pub fn socket(class: &mut ClassNatives) {
    class
        .nothing_to_do("initProto")
        .add("socketCreate", create)
        .add("socketBind", |t: &mut Thread, this: Obj, host: Obj, port: i32| {
            let fd = own_fd(t, this, DESCRIPTOR)?;
            let port = bind(t, fd, host, port)?;
            t.set(this, field("address"), host)?;
            t.set(this, field("localport"), port)
        })
        .add("socketListen", |t: &mut Thread, this: Obj, queue: i32| {
            let listening = net::listen(own_fd(t, this, DESCRIPTOR)?, queue);
            attempt(t, listening, "Listen failed")
        })
        .add("socketConnect", connect)
        .add("socketAccept", accept)
        .add("socketAvailable", available(DESCRIPTOR))
        .add("socketShutdown", |t: &mut Thread, this: Obj, how: i32| {
            shut_down(own_fd(t, this, DESCRIPTOR)?, how).or_socket(t)
        })
        .add("socketSendUrgentData", |t: &mut Thread, this: Obj, byte: i32| {
            let descriptor = t.get(this, field("fd"))?;
            socket::send_urgent(t, descriptor, byte as i8).map(drop)
        })
        .add("socketClose0", |t: &mut Thread, this: Obj, is_deferred: bool| close(t, this, DESCRIPTOR, is_deferred));
}

pub fn streams(class: &mut ClassNatives) {
    class.nothing_to_do("init").add("socketRead0", read).add("socketWrite0", write);
}

pub fn closed(t: &mut Thread) -> Thrown {
    t.throw(SOCKET_EXCEPTION, "Socket closed")
}

/// JDK 8 says what failed, in brackets.
pub fn attempt<T>(t: &mut Thread, result: SysResult<T>, what: &str) -> Result<T> {
    result.map_err(|errno| match errno {
        Errno::BADF => closed(t),
        _ => t.throw(socket_exception_class(errno), format_args!("{} ({what})", describe(errno))),
    })
}

pub fn own_fd(t: &mut Thread, this: Obj, descriptor: Field<Option<Obj>>) -> Result<Fd> {
    let fd = t.get(this, descriptor)?.map(|descriptor| Fd::of(t, descriptor)).transpose()?;
    fd.filter(|&fd| fd != Fd::CLOSED).ok_or_else(|| closed(t))
}

pub fn available(descriptor: Field<Option<Obj>>) -> impl Fn(&mut Thread, Obj) -> Result<i32> {
    move |t, this| Ok(io::ioctl_fionread(own_fd(t, this, descriptor)?).or_socket(t)? as i32)
}

/// Gives the port that the socket got.
pub fn bind(t: &mut Thread, fd: Fd, host: Obj, port: i32) -> Result<i32> {
    let bound = net::bind(fd, &address_for(t, fd, host, port)?);
    attempt(t, bound.and_then(|()| local_port(fd)), "Bind failed")
}

fn local_port(fd: Fd) -> SysResult<i32> {
    Ok(internet(net::getsockname(fd)?)?.port().into())
}

/// Shutting the socket down wakes the threads that wait on it, which then find it closed.
pub fn close(t: &mut Thread, this: Obj, descriptor: Field<Option<Obj>>, is_deferred: bool) -> Result<()> {
    let Some(descriptor) = t.get(this, descriptor)? else { return Ok(()) };
    let fd = Fd::of(t, descriptor)?;
    if fd == Fd::CLOSED {
        return Ok(());
    }
    let is_abortive = net::sockopt::socket_linger(fd) == Ok(Some(Duration::ZERO));
    // A socket that lingers for no time must end with a reset, not with the end of its data.
    shut_down(fd, if is_abortive { 0 } else { 2 }).or_socket(t)?;
    if is_deferred { Ok(()) } else { t.set(descriptor, FD, Fd::CLOSED).and_then(|()| fd.close().or_socket(t)) }
}

/// Waits for input for `timeout` milliseconds. Zero leaves the waiting to the call that follows.
pub fn await_input(t: &mut Thread, fd: Fd, timeout: i32, what: &str) -> Result<()> {
    if timeout == 0 {
        return Ok(());
    }
    let deadline = Instant::now() + Duration::from_millis(timeout as u64);
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        if !poll(t, fd, PollFlags::IN, left.as_millis() as i64 + 1)?.is_empty() {
            return Ok(());
        }
    }
    Err(t.throw(TIMED_OUT, format_args!("{what} timed out")))
}

fn create(t: &mut Thread, this: Obj, is_stream: bool) -> Result<()> {
    let is_server = t.get::<Option<Obj>>(this, field("serverSocket"))?.is_some();
    let (descriptor, fd) = (t.get(this, field("fd"))?, socket::open(has_ipv6(t)?, is_stream, is_server).or_socket(t)?);
    t.set(descriptor, FD, fd)
}

fn connect(t: &mut Thread, this: Obj, host: Obj, port: i32, timeout: i32) -> Result<()> {
    let fd = own_fd(t, this, DESCRIPTOR)?;
    let address = address_for(t, fd, host, port)?;
    io::ioctl_fionbio(fd, true).or_socket(t)?;
    let mut outcome = net::connect(fd, &address);
    while outcome == Err(Errno::INPROGRESS) {
        match poll(t, fd, PollFlags::OUT, if timeout == 0 { -1 } else { timeout.into() })?.is_empty() {
            true if timeout > 0 => return Err(t.throw(TIMED_OUT, "connect timed out")),
            true => {}
            false => outcome = net::sockopt::socket_error(fd).flatten(),
        }
    }
    let what = if outcome == Err(Errno::CONNREFUSED) { "Connection refused" } else { "connect failed" };
    let local_port =
        attempt(t, outcome.and_then(|()| io::ioctl_fionbio(fd, false)).and_then(|()| local_port(fd)), what)?;
    t.set(this, field("address"), host)?;
    t.set(this, field("port"), port)?;
    t.set(this, field("localport"), local_port)
}

fn accept(t: &mut Thread, this: Obj, new: Obj) -> Result<()> {
    let (fd, timeout) = (own_fd(t, this, DESCRIPTOR)?, t.get(this, field("timeout"))?);
    await_input(t, fd, timeout, "Accept")?;
    let (socket, peer) = match uninterrupted(t, || net::acceptfrom_with(fd, SocketFlags::CLOEXEC)) {
        Err(Errno::INVAL) => return Err(closed(t)),
        accepted => attempt(t, accepted, "Accept failed")?,
    };
    // The new socket's implementation may be any `SocketImpl`.
    const fn of_new<T>(name: &'static str) -> Field<T> {
        Field::new("java/net/SocketImpl", name)
    }
    let peer = internet(peer).or_socket(t)?;
    let (host, descriptor) = (new_inet_address(t, None, peer)?, t.get(new, of_new("fd"))?);
    let local_port: i32 = t.get(this, field("localport"))?;
    t.set(descriptor, FD, socket.into())?;
    t.set(new, of_new("address"), host)?;
    t.set(new, of_new("port"), i32::from(peer.port()))?;
    t.set(new, of_new("localport"), local_port)
}

fn read(t: &mut Thread, _: Obj, socket: Option<Obj>, array: Obj, at: i32, length: i32, timeout: i32) -> Result<i32> {
    let fd = socket.ok_or_else(|| closed(t)).and_then(|socket| Fd::of(t, socket))?;
    let buffer = Buffer::in_array(t, array, at, length)?;
    await_input(t, fd, timeout, "Read")?;
    let mut bytes = buffer.room_for_copy(t)?;
    let count = uninterrupted(t, || io::read(fd, spare_capacity(&mut bytes)));
    buffer.write(&bytes);
    match count {
        Err(Errno::CONNRESET | Errno::PIPE) => Err(t.throw("sun/net/ConnectionResetException", "Connection reset")),
        count => Ok(attempt(t, count, "Read failed")? as i32),
    }
}

fn write(t: &mut Thread, _: Obj, socket: Option<Obj>, array: Obj, at: i32, length: i32) -> Result<()> {
    let fd = socket.ok_or_else(|| closed(t)).and_then(|socket| Fd::of(t, socket))?;
    let copy = Buffer::in_array(t, array, at, length)?.copy_out(t)?;
    let mut bytes = &copy[..];
    while !bytes.is_empty() {
        let count = uninterrupted(t, || io::write(fd, bytes));
        bytes = &bytes[attempt(t, count, "Write failed")?..];
    }
    Ok(())
}
