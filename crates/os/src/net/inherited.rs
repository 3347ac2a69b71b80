//! `System.inheritedChannel`: the socket that a program was started with as its input.

use std::net::SocketAddr;

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::fs::{self, Mode, OFlags};
use rustix::net::{AddressFamily, SocketType, getpeername, sockopt};

use super::address::new_inet_address;
use super::unix::unix_path;
use crate::descriptor::Fd;
use crate::error::OrThrow;
use crate::text::platform_path;

pub fn inherited_channel(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("dup", |t: &mut Thread, fd: Fd| rustix::io::fcntl_dupfd_cloexec(fd, 0).map(Fd::from).or_io(t))
        .add("dup2", |t: &mut Thread, from: Fd, to: Fd| to.replace_with(from).or_io(t))
        .add("open0", open)
        .add("close0", |t: &mut Thread, fd: Fd| fd.close().or_io(t))
        .add("soType0", |_: &mut Thread, fd: Fd| {
            Ok(position_in(&[SocketType::STREAM, SocketType::DGRAM], sockopt::socket_type(fd).ok()))
        })
        .add("addressFamily", |_: &mut Thread, fd: Fd| {
            let families = [AddressFamily::INET, AddressFamily::INET6, AddressFamily::UNIX];
            Ok(position_in(&families, sockopt::socket_domain(fd).ok()))
        })
        .add("isConnected", |_: &mut Thread, fd: Fd| Ok(getpeername(fd).is_ok()))
        .add("peerPort0", |_: &mut Thread, fd: Fd| Ok(inet_peer(fd).map_or(-1, |peer| i32::from(peer.port()))))
        .add_as(&["peerAddress0", "inetPeerAddress0"], |t: &mut Thread, fd: Fd| {
            inet_peer(fd).map(|peer| new_inet_address(t, None, peer)).transpose()
        })
        .add("unixPeerAddress0", |t: &mut Thread, fd: Fd| {
            t.byte_array_from(&unix_path(getpeername(fd).ok().flatten()))
        });
}

/// The class numbers its constants from 1, and has -1 for any other.
fn position_in<T: PartialEq>(known: &[T], value: Option<T>) -> i32 {
    known.iter().position(|candidate| Some(candidate) == value.as_ref()).map_or(-1, |index| index as i32 + 1)
}

fn inet_peer(fd: Fd) -> Option<SocketAddr> {
    getpeername(fd).ok()??.try_into().ok()
}

fn open(t: &mut Thread, path: Obj, mode: i32) -> Result<Fd> {
    let access = match mode {
        1 => OFlags::RDONLY,
        2 => OFlags::WRONLY,
        _ => OFlags::RDWR,
    };
    fs::open(platform_path(t, path)?, access | OFlags::CLOEXEC, Mode::empty()).map(Fd::from).or_io(t)
}
