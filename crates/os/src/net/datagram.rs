//! Datagram channels. From JDK 15, Java code reads and writes the system's addresses itself.
#![allow(unsafe_code)]

use std::mem::offset_of;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread, Thrown};
use libc::{sockaddr_in, sockaddr_in6};
use rustix::io::Errno;
use rustix::net::{self, RecvFlags, SendFlags, SocketAddrAny};

use super::address::{address_for, internet, new_socket_address};
use crate::channel::status_or;
use crate::descriptor::Fd;
use crate::error::{OrThrow, SysResult, socket_exception};
use crate::memory::Address;

/// No datagram is longer.
pub const MAX_PACKET: i32 = 1 << 16;

pub fn channel(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("disconnect0", |t: &mut Thread, socket: Obj, _ipv6: bool| {
            net::connect_unspec(Fd::of(t, socket)?).or_socket(t)
        })
        .add(
            "receive0",
            |t: &mut Thread, socket: Obj, buffer: Address, length: i32, sender: Address, connected: bool| {
                // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
                let buffer = unsafe { buffer.bytes_mut(length) };
                receive(t, socket, buffer, connected, |_, address| {
                    let size = address.addr_len() as usize;
                    // SAFETY: the JDK has room there for an address of either family.
                    unsafe { sender.as_ptr::<u8>().copy_from_nonoverlapping(address.as_ptr().cast(), size) };
                    Ok(())
                })
            },
        )
        .add("send0", |t: &mut Thread, socket: Obj, buffer: Address, length: i32, target: Address, size: i32| {
            // SAFETY: the JDK has written an address of that size there.
            let target = unsafe { SocketAddrAny::read(target.as_ptr(), size as u32) };
            Fd::of(t, socket).and_then(|fd| send(t, fd, buffer, length, target))
        })
        // JDK 8's forms.
        .add("receive0", |t: &mut Thread, this: Obj, socket: Obj, buffer: Address, length: i32, connected: bool| {
            // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
            let buffer = unsafe { buffer.bytes_mut(length) };
            receive(t, socket, buffer, connected, |t, address| {
                let sender = internet(address).or_socket(t).and_then(|address| new_socket_address(t, address))?;
                t.set(this, Field::new("sun/nio/ch/DatagramChannelImpl", "sender"), sender)
            })
        })
        .add("send0", |t: &mut Thread, _: Obj, _ipv6: bool, socket: Obj, buffer: Address, length: i32, host, port| {
            let fd = Fd::of(t, socket)?;
            let target = address_for(t, fd, host, port)?;
            send(t, fd, buffer, length, target.into())
        });
}

pub fn address_layout(class: &mut ClassNatives) {
    let sizes = [
        ("sizeofSockAddr4", size_of::<sockaddr_in>()),
        ("sizeofSockAddr6", size_of::<sockaddr_in6>()),
        ("sizeofFamily", size_of::<libc::sa_family_t>()),
        ("offsetFamily", offset_of!(sockaddr_in, sin_family)),
        ("offsetSin4Port", offset_of!(sockaddr_in, sin_port)),
        ("offsetSin4Addr", offset_of!(sockaddr_in, sin_addr)),
        ("offsetSin6Port", offset_of!(sockaddr_in6, sin6_port)),
        ("offsetSin6Addr", offset_of!(sockaddr_in6, sin6_addr)),
        ("offsetSin6ScopeId", offset_of!(sockaddr_in6, sin6_scope_id)),
        ("offsetSin6FlowInfo", offset_of!(sockaddr_in6, sin6_flowinfo)),
    ];
    for (name, size) in sizes {
        class.constant(name, size as i32);
    }
    class.constant("AFINET", libc::AF_INET).constant("AFINET6", libc::AF_INET6);
}

pub fn failure(t: &mut Thread, errno: Errno) -> Thrown {
    match errno {
        Errno::CONNREFUSED => t.throw_with("java/net/PortUnreachableException", None, None),
        _ => socket_exception(t, errno),
    }
}

/// A datagram's length and sender. Only a connected socket is told that an earlier datagram was refused.
pub fn receive_from(
    fd: Fd,
    buffer: &mut [u8],
    flags: RecvFlags,
    is_connected: bool,
) -> SysResult<(usize, Option<SocketAddrAny>)> {
    loop {
        match net::recvfrom(fd, &mut *buffer, flags) {
            Err(Errno::CONNREFUSED) if !is_connected => {}
            received => return received.map(|(length, _, sender)| (length, sender)),
        }
    }
}

fn receive(
    t: &mut Thread,
    socket: Obj,
    buffer: &mut [u8],
    is_connected: bool,
    note_sender: impl FnOnce(&mut Thread, SocketAddrAny) -> Result<()>,
) -> Result<i32> {
    let fd = Fd::of(t, socket)?;
    match t.blocking(|| receive_from(fd, buffer, RecvFlags::empty(), is_connected)) {
        Ok((length, Some(sender))) => note_sender(t, sender).map(|()| length as i32),
        // The channel is being closed.
        Ok((_, None)) => status_or(t, Err(Errno::INTR), failure),
        Err(errno) => status_or(t, Err(errno), failure),
    }
}

fn send(t: &mut Thread, fd: Fd, buffer: Address, length: i32, target: SocketAddrAny) -> Result<i32> {
    // SAFETY: the JDK passes what remains of a direct buffer, which it keeps alive.
    let bytes = unsafe { buffer.bytes(length.min(MAX_PACKET)) };
    let sent = t.blocking(|| net::sendto(fd, bytes, SendFlags::empty(), &target));
    status_or(t, sent.map(|length| length as i32), failure)
}
