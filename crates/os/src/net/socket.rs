//! Making, binding and connecting internet sockets.

use std::net::SocketAddr;
use std::time::Duration;

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::event::{self, PollFd, PollFlags, Timespec};
use rustix::io::{self, Errno};
use rustix::net::{
    self, AddressFamily, RecvFlags, SendFlags, Shutdown, SocketAddrAny, SocketFlags, SocketType, sockopt,
};

use super::address::{address_for, has_ipv6, internet, new_inet_address, new_socket_address};
use super::options::set_option;
use crate::channel::{INTERRUPTED, UNAVAILABLE, io_exception, status_or};
use crate::descriptor::{FD, Fd};
use crate::error::{OrThrow, SysResult, socket_exception};

pub fn net(class: &mut ClassNatives) {
    facts_of_linux(class);
    class
        .nothing_to_do("initIDs")
        .add("isIPv6Available0", has_ipv6)
        .add("socket0", |t: &mut Thread, wants_ipv6: bool, is_stream: bool, reuses: bool, _fast_loopback: bool| {
            let is_ipv6 = wants_ipv6 && has_ipv6(t)?;
            open(is_ipv6, is_stream, reuses).or_socket(t)
        })
        .add("bind0", |t: &mut Thread, socket: Obj, _ipv6: bool, _exclusive: bool, host: Obj, port: i32| {
            let fd = Fd::of(t, socket)?;
            net::bind(fd, &address_for(t, fd, host, port)?).or_socket(t)
        })
        .add("listen", |t: &mut Thread, socket: Obj, queue: i32| net::listen(Fd::of(t, socket)?, queue).or_socket(t))
        .add("connect0", |t: &mut Thread, _ipv6: bool, socket: Obj, host: Obj, port: i32| {
            let fd = Fd::of(t, socket)?;
            let address = address_for(t, fd, host, port)?;
            connect(t, fd, address.into())
        })
        .add("accept", accept_internet)
        .add("shutdown", |t: &mut Thread, socket: Obj, how: i32| shut_down(Fd::of(t, socket)?, how).or_socket(t))
        .add("localPort", |t: &mut Thread, socket: Obj| Ok(i32::from(local(t, socket)?.port())))
        .add("remotePort", |t: &mut Thread, socket: Obj| Ok(i32::from(remote(t, socket)?.port())))
        .add("localInetAddress", |t: &mut Thread, socket: Obj| {
            local(t, socket).and_then(|address| new_inet_address(t, None, address))
        })
        .add("remoteInetAddress", |t: &mut Thread, socket: Obj| {
            remote(t, socket).and_then(|address| new_inet_address(t, None, address))
        })
        .add("poll", |t: &mut Thread, socket: Obj, events: i32, timeout: i64| {
            let fd = Fd::of(t, socket)?;
            Ok(i32::from(poll(t, fd, PollFlags::from_bits_retain(events as _), timeout)?.bits()))
        })
        .add("pollConnect", |t: &mut Thread, socket: Obj, timeout: i64| {
            Fd::of(t, socket).and_then(|fd| finish_connecting(t, fd, timeout))
        })
        .add("available", |t: &mut Thread, socket: Obj| Ok(io::ioctl_fionread(Fd::of(t, socket)?).or_socket(t)? as i32))
        .add("sendOOB", send_urgent)
        .add("discardOOB", |t: &mut Thread, socket: Obj| {
            Ok(net::recv(Fd::of(t, socket)?, &mut [0u8], RecvFlags::OOB | RecvFlags::DONTWAIT).is_ok())
        });
}

fn facts_of_linux(class: &mut ClassNatives) {
    class
        .constant("isReusePortAvailable0", true)
        .constant("isExclusiveBindAvailable", -1)
        .constant("shouldSetBothIPv4AndIPv6Options0", true)
        .constant("shouldShutdownWriteBeforeClose0", false)
        .constant("canIPv6SocketJoinIPv4Group0", true)
        .constant("canJoin6WithIPv4Group0", false)
        .constant("canUseIPv6OptionsWithIPv4LocalAddress0", true)
        .constant("pollinValue", libc::POLLIN)
        .constant("polloutValue", libc::POLLOUT)
        .constant("pollconnValue", libc::POLLOUT)
        .constant("pollerrValue", libc::POLLERR)
        .constant("pollhupValue", libc::POLLHUP)
        .constant("pollnvalValue", libc::POLLNVAL);
}

/// What the asynchronous channels, and all of JDK 8's, keep outside `Net`.
pub fn other_channels(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("accept0", |t: &mut Thread, _: Obj, server: Obj, new: Obj, peer: Obj| {
            accept_internet(t, server, new, peer)
        })
        .add("checkConnect", |t: &mut Thread, fd: Fd| sockopt::socket_error(fd).flatten().or_socket(t))
        .add("checkConnect", check_connection)
        .add("checkConnect", |t: &mut Thread, socket: Obj, waits: bool, _ready: bool| {
            check_connection(t, socket, waits)
        })
        .add("sendOutOfBandData", send_urgent);
}

pub fn open(is_ipv6: bool, is_stream: bool, reuses_address: bool) -> SysResult<Fd> {
    let family = if is_ipv6 { AddressFamily::INET6 } else { AddressFamily::INET };
    let kind = if is_stream { SocketType::STREAM } else { SocketType::DGRAM };
    let socket = net::socket_with(family, kind, SocketFlags::CLOEXEC, None)?;
    if is_ipv6 {
        sockopt::set_ipv6_v6only(&socket, false)?;
    }
    if reuses_address {
        sockopt::set_socket_reuseaddr(&socket, true)?;
    }
    let fd = Fd::from(socket);
    if !is_stream {
        // Java's socket hears only the groups that it has joined itself. Not every kernel can do this for IPv6.
        let _ = set_option(fd, libc::IPPROTO_IP, libc::IP_MULTICAST_ALL, 0);
        let _ = set_option(fd, libc::IPPROTO_IPV6, libc::IPV6_MULTICAST_ALL, 0);
    }
    Ok(fd)
}

fn local(t: &mut Thread, socket: Obj) -> Result<SocketAddr> {
    net::getsockname(Fd::of(t, socket)?).and_then(internet).or_socket(t)
}

fn remote(t: &mut Thread, socket: Obj) -> Result<SocketAddr> {
    net::getpeername(Fd::of(t, socket)?).and_then(internet).or_socket(t)
}

/// Gives 1 or a status.
pub fn connect(t: &mut Thread, fd: Fd, address: SocketAddrAny) -> Result<i32> {
    match t.blocking(|| net::connect(fd, &address)) {
        Err(Errno::INPROGRESS) => Ok(UNAVAILABLE),
        other => status_or(t, other.map(|()| 1), socket_exception),
    }
}

/// Whether the connection is made within `timeout`.
pub fn finish_connecting(t: &mut Thread, fd: Fd, timeout: i64) -> Result<bool> {
    let events = poll(t, fd, PollFlags::OUT, timeout)?;
    if !events.is_empty() {
        let hung_up = if events.contains(PollFlags::HUP) { Err(Errno::NOTCONN) } else { Ok(()) };
        sockopt::socket_error(fd).flatten().and(hung_up).or_socket(t)?;
    }
    Ok(!events.is_empty())
}

/// The events that came within `timeout` milliseconds, which is for ever if negative. A signal ends the wait with none.
pub fn poll(t: &mut Thread, fd: Fd, events: PollFlags, timeout: i64) -> Result<PollFlags> {
    let timeout = u64::try_from(timeout).ok().and_then(|millis| Timespec::try_from(Duration::from_millis(millis)).ok());
    let mut entry = [PollFd::new(&fd, events)];
    match t.blocking(|| event::poll(&mut entry, timeout.as_ref())) {
        Err(Errno::INTR) => Ok(PollFlags::empty()),
        other => other.map(|_| entry[0].revents()).or_socket(t),
    }
}

/// Puts the connection in `new`, and what `describe` makes of its peer in the array `peer`. Gives 1 or a status.
pub fn accept(
    t: &mut Thread,
    (server, new, peer): (Obj, Obj, Obj),
    describe: fn(&mut Thread, Option<SocketAddrAny>) -> Result<Obj>,
) -> Result<i32> {
    let fd = Fd::of(t, server)?;
    let (socket, address) = loop {
        match t.blocking(|| net::acceptfrom_with(fd, SocketFlags::CLOEXEC)) {
            Ok(accepted) => break accepted,
            Err(Errno::CONNABORTED) => {}
            Err(errno) => return status_or(t, Err(errno), io_exception),
        }
    };
    let address = describe(t, address)?;
    t.set_element(peer, 0, Some(address))?;
    t.set(new, FD, socket.into()).map(|()| 1)
}

fn accept_internet(t: &mut Thread, server: Obj, new: Obj, peer: Obj) -> Result<i32> {
    accept(t, (server, new, peer), |t, address| {
        internet(address).or_socket(t).and_then(|address| new_socket_address(t, address))
    })
}

/// `how` is 0 for reading, 1 for writing and 2 for both.
pub fn shut_down(fd: Fd, how: i32) -> SysResult<()> {
    match net::shutdown(fd, [Shutdown::Read, Shutdown::Write].get(how as usize).copied().unwrap_or(Shutdown::Both)) {
        Err(Errno::NOTCONN) => Ok(()),
        other => other,
    }
}

pub fn send_urgent(t: &mut Thread, socket: Obj, byte: i8) -> Result<i32> {
    let fd = Fd::of(t, socket)?;
    let sent = t.blocking(|| net::send(fd, &[byte as u8], SendFlags::OOB));
    status_or(t, sent.map(|count| count as i32), io_exception)
}

fn check_connection(t: &mut Thread, socket: Obj, waits: bool) -> Result<i32> {
    let fd = Fd::of(t, socket)?;
    let not_yet = if waits { INTERRUPTED } else { UNAVAILABLE };
    Ok(if finish_connecting(t, fd, if waits { -1 } else { 0 })? { 1 } else { not_yet })
}
