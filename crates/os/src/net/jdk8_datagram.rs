//! JDK 8's `DatagramSocket` and `MulticastSocket`.

use std::net::Ipv4Addr;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::io::Errno;
use rustix::net::{self, RecvFlags, SendFlags, sockopt};

use super::address::{address_for, has_ipv6, internet, ip_of, is_ipv6, new_inet_address};
use super::datagram::{MAX_PACKET, failure, receive_from};
use super::jdk8_stream::{attempt, available, await_input, bind, close, closed, own_fd};
use super::multicast::set_membership;
use super::socket;
use crate::descriptor::{FD, Fd};
use crate::error::{OrThrow, uninterrupted};
use crate::memory::Buffer;

pub const DESCRIPTOR: Field<Option<Obj>> = field("fd");

const fn field<T>(name: &'static str) -> Field<T> {
    Field::new("java/net/PlainDatagramSocketImpl", name)
}

const fn of_packet<T>(name: &'static str) -> Field<T> {
    Field::new("java/net/DatagramPacket", name)
}

pub fn datagram_socket(class: &mut ClassNatives) {
    class
        .nothing_to_do("init")
        .add("datagramSocketCreate", create)
        .add("datagramSocketClose", |t: &mut Thread, this: Obj| close(t, this, DESCRIPTOR, false))
        .add("bind0", |t: &mut Thread, this: Obj, port: i32, host: Obj| {
            let port = own_fd(t, this, DESCRIPTOR).and_then(|fd| bind(t, fd, host, port))?;
            t.set(this, field("localPort"), port)
        })
        .add("connect0", |t: &mut Thread, this: Obj, host: Obj, port: i32| {
            let fd = own_fd(t, this, DESCRIPTOR)?;
            let connected = net::connect(fd, &address_for(t, fd, host, port)?);
            attempt(t, connected, "Connect failed")
        })
        .add("disconnect0", disconnect)
        .add("dataAvailable", available(DESCRIPTOR))
        .add_as(&["send", "send0"], send)
        .add("receive0", |t: &mut Thread, this: Obj, packet: Obj| {
            receive(t, this, packet, RecvFlags::empty()).map(drop)
        })
        .add("peekData", |t: &mut Thread, this: Obj, packet: Obj| receive(t, this, packet, RecvFlags::PEEK))
        .add("setTimeToLive", set_hops)
        .add("setTTL", |t: &mut Thread, this: Obj, hops: i8| set_hops(t, this, (hops as u8).into()))
        .add("getTimeToLive", hops)
        .add("getTTL", |t: &mut Thread, this: Obj| Ok(hops(t, this)? as i8))
        .add("join", |t: &mut Thread, this: Obj, group: Obj, on: Option<Obj>| join(t, this, true, group, on))
        .add("leave", |t: &mut Thread, this: Obj, group: Obj, on: Option<Obj>| join(t, this, false, group, on));
}

fn create(t: &mut Thread, this: Obj) -> Result<()> {
    let (descriptor, fd) = (t.get(this, field("fd"))?, socket::open(has_ipv6(t)?, false, false).or_socket(t)?);
    t.set(descriptor, FD, fd)?;
    sockopt::set_socket_broadcast(fd, true).or_socket(t)
}

/// Linux takes back a port that it chose, so the socket is bound to it again.
fn disconnect(t: &mut Thread, this: Obj, _family: i32) -> Result<()> {
    let (fd, port) = (own_fd(t, this, DESCRIPTOR)?, t.get::<i32>(this, field("localPort"))?);
    let mut local = net::connect_unspec(fd).and_then(|()| internet(net::getsockname(fd)?)).or_socket(t)?;
    if local.port() == 0 {
        local.set_port(port as u16);
        net::bind(fd, &local).or_socket(t)?;
    }
    Ok(())
}

fn contents(t: &mut Thread, packet: Obj, length: &'static str) -> Result<Buffer> {
    let (array, offset) = (t.get(packet, of_packet("buf"))?, t.get(packet, of_packet("offset"))?);
    let length = t.get(packet, of_packet(length))?;
    Buffer::in_array(t, array, offset, length)
}

fn send(t: &mut Thread, this: Obj, packet: Obj) -> Result<()> {
    let (fd, bytes) = (own_fd(t, this, DESCRIPTOR)?, contents(t, packet, "length")?.copy_out(t)?);
    let (host, port) = (t.get(packet, of_packet("address"))?, t.get(packet, of_packet("port"))?);
    let target = address_for(t, fd, host, port)?;
    uninterrupted(t, || net::sendto(fd, &bytes, SendFlags::empty(), &target))
        .map(drop)
        .map_err(|errno| failure(t, errno))
}

/// Gives the sender's port.
fn receive(t: &mut Thread, this: Obj, packet: Obj, flags: RecvFlags) -> Result<i32> {
    let (fd, buffer) = (own_fd(t, this, DESCRIPTOR)?, contents(t, packet, "bufLength")?);
    let timeout = t.get(this, field("timeout"))?;
    await_input(t, fd, timeout, "Receive")?;
    let mut bytes = vec![0; buffer.length().min(MAX_PACKET as usize)];
    let (length, sender) = match uninterrupted(t, || receive_from(fd, &mut bytes, flags, true)) {
        Ok((length, Some(sender))) => (length as i32, internet(sender).or_socket(t)?),
        Ok((_, None)) | Err(Errno::BADF) => return Err(closed(t)),
        Err(errno) => return Err(failure(t, errno)),
    };
    buffer.write(&bytes[..length as usize]);
    let (host, port) = (new_inet_address(t, None, sender)?, sender.port().into());
    t.set(packet, of_packet("address"), host)?;
    t.set(packet, of_packet("length"), length)?;
    t.set(packet, of_packet("port"), port).map(|()| port)
}

fn hops(t: &mut Thread, this: Obj) -> Result<i32> {
    Ok(sockopt::ip_multicast_ttl(own_fd(t, this, DESCRIPTOR)?).or_socket(t)? as i32)
}

fn set_hops(t: &mut Thread, this: Obj, hops: i32) -> Result<()> {
    let fd: Fd = own_fd(t, this, DESCRIPTOR)?;
    sockopt::set_ip_multicast_ttl(fd, hops as u32).or_socket(t)?;
    if is_ipv6(fd) { sockopt::set_ipv6_multicast_hops(fd, hops as u32).or_socket(t) } else { Ok(()) }
}

fn join(t: &mut Thread, this: Obj, joins: bool, group: Obj, interface: Option<Obj>) -> Result<()> {
    let (fd, group) = (own_fd(t, this, DESCRIPTOR)?, ip_of(t, group)?);
    let index =
        interface.map_or(Ok(0), |interface| t.get(interface, Field::new("java/net/NetworkInterface", "index")))?;
    set_membership(fd, joins, group, Ipv4Addr::UNSPECIFIED, index).or_socket(t)
}
