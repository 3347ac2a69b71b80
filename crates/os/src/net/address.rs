//! Between Java's addresses and the system's.

use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};

use clinit_vm::{Obj, Result, Thread};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrAny, sockopt};

use crate::descriptor::Fd;
use crate::error::SysResult;
use crate::text::system_property;

/// Whether sockets are to speak both protocols.
pub fn has_ipv6(t: &mut Thread) -> Result<bool> {
    let preference = system_property(t, "java.net.preferIPv4Stack")?;
    let is_declined = preference.is_some_and(|value| t.string(value).eq_ignore_ascii_case("true"));
    Ok(!is_declined && fs::read("/proc/net/if_inet6").is_ok_and(|addresses| !addresses.is_empty()))
}

pub fn is_ipv6(socket: Fd) -> bool {
    sockopt::socket_domain(socket) == Ok(AddressFamily::INET6)
}

/// The address in a `byte[]` of 4 or 16.
pub fn ip_in(t: &mut Thread, bytes: Obj) -> Result<IpAddr> {
    let bytes = &t.heap.elements::<u8>(bytes)[..];
    let parsed =
        <[u8; 4]>::try_from(bytes).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from));
    parsed.map_err(|_| t.throw("java/lang/IllegalArgumentException", "addr is of illegal length"))
}

pub fn ip_of(t: &mut Thread, inet_address: Obj) -> Result<IpAddr> {
    let bytes = t.call_virtual(inet_address, "getAddress", "()[B", ())?;
    ip_in(t, bytes)
}

/// An `InetAddress` and a port, in the family of `socket`.
pub fn address_for(t: &mut Thread, socket: Fd, inet_address: Obj, port: i32) -> Result<SocketAddr> {
    let port = port as u16;
    Ok(match (ip_of(t, inet_address)?, is_ipv6(socket)) {
        (IpAddr::V4(ip), false) => (ip, port).into(),
        (IpAddr::V4(Ipv4Addr::UNSPECIFIED), true) => (Ipv6Addr::UNSPECIFIED, port).into(),
        (IpAddr::V4(ip), true) => (ip.to_ipv6_mapped(), port).into(),
        (IpAddr::V6(ip), true) => {
            let scope: i32 = t.call_virtual(inet_address, "getScopeId", "()I", ())?;
            SocketAddrV6::new(ip, port, 0, scope as u32).into()
        }
        (IpAddr::V6(_), false) => return Err(t.throw("java/net/SocketException", "Protocol family unavailable")),
    })
}

/// The address that the system gave for an internet socket.
pub fn internet(address: impl Into<Option<SocketAddrAny>>) -> SysResult<SocketAddr> {
    address.into().ok_or(Errno::NOTCONN)?.try_into()
}

/// An `InetAddress`. The port plays no part.
pub fn new_inet_address(t: &mut Thread, host: Option<Obj>, address: SocketAddr) -> Result<Obj> {
    let bytes = match address.ip() {
        IpAddr::V4(ip) => t.byte_array_from(&ip.octets())?,
        IpAddr::V6(ip) => t.byte_array_from(&ip.octets())?,
    };
    match address {
        SocketAddr::V6(address) if address.scope_id() != 0 => {
            t.construct("java/net/Inet6Address", "(Ljava/lang/String;[BI)V", (host, bytes, address.scope_id() as i32))
        }
        _ => {
            let descriptor = "(Ljava/lang/String;[B)Ljava/net/InetAddress;";
            t.call_static("java/net/InetAddress", "getByAddress", descriptor, (host, bytes))
        }
    }
}

pub fn new_socket_address(t: &mut Thread, address: SocketAddr) -> Result<Obj> {
    let host = new_inet_address(t, None, address)?;
    t.construct("java/net/InetSocketAddress", "(Ljava/net/InetAddress;I)V", (host, i32::from(address.port())))
}
