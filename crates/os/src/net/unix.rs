//! Unix-domain sockets.

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::net::{self, AddressFamily, SocketAddrAny, SocketAddrUnix, SocketFlags, SocketType};

use super::socket;
use crate::descriptor::Fd;
use crate::error::{OrThrow, SOCKET_EXCEPTION};

pub fn domain_sockets(class: &mut ClassNatives) {
    class
        .constant("init", true)
        .add("socket0", |t: &mut Thread| {
            net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None)
                .map(Fd::from)
                .or_socket(t)
        })
        .add("bind0", |t: &mut Thread, socket: Obj, path: Obj| {
            net::bind(Fd::of(t, socket)?, &address(t, path)?).or_socket(t)
        })
        .add("connect0", |t: &mut Thread, socket: Obj, path: Obj| {
            let (fd, address) = (Fd::of(t, socket)?, address(t, path)?);
            socket::connect(t, fd, address.into())
        })
        .add("accept0", |t: &mut Thread, server: Obj, new: Obj, peer: Obj| {
            socket::accept(t, (server, new, peer), |t, address| t.byte_array_from(&unix_path(address)))
        })
        .add("localAddress0", |t: &mut Thread, socket: Obj| {
            let address = net::getsockname(Fd::of(t, socket)?).or_socket(t)?;
            t.byte_array_from(&unix_path(Some(address)))
        });
}

fn address(t: &mut Thread, path: Obj) -> Result<SocketAddrUnix> {
    SocketAddrUnix::new(t.heap.elements::<u8>(path)).map_err(|_| t.throw(SOCKET_EXCEPTION, "Unix domain path too long"))
}

/// Empty for a socket that has no name.
pub fn unix_path(address: Option<SocketAddrAny>) -> Vec<u8> {
    let address = address.and_then(|address| SocketAddrUnix::try_from(address).ok());
    address.and_then(|address| Some(address.path_bytes()?.to_vec())).unwrap_or_default()
}
