//! Multicast groups.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use libc::{IPPROTO_IP, IPPROTO_IPV6, in_addr, in6_addr, sockaddr_in6};
use rustix::net::sockopt;

use super::address::ip_in;
use super::options::{checked, set_option};
use crate::descriptor::Fd;
use crate::error::SysResult;

/// `group_source_req`, whose addresses each have the room of a `sockaddr_storage`.
#[repr(C)]
struct SourceRequest {
    interface: u32,
    group: StoredAddress,
    source: StoredAddress,
}

#[repr(C, align(8))]
struct StoredAddress(sockaddr_in6, [u8; size_of::<libc::sockaddr_storage>() - size_of::<sockaddr_in6>()]);

pub fn net(class: &mut ClassNatives) {
    class
        .add("joinOrDrop4", |t: &mut Thread, joins: bool, socket: Obj, group: i32, interface: i32, source: i32| {
            let fd = Fd::of(t, socket)?;
            let name = if joins { libc::IP_ADD_SOURCE_MEMBERSHIP } else { libc::IP_DROP_SOURCE_MEMBERSHIP };
            let done = match source {
                0 => set_membership(fd, joins, ipv4(group).into(), ipv4(interface), 0),
                _ => set_source4(fd, name, group, interface, source),
            };
            checked(t, done.map(|()| 0))
        })
        .add("blockOrUnblock4", |t: &mut Thread, blocks: bool, socket: Obj, group: i32, interface: i32, source: i32| {
            let (fd, name) = (Fd::of(t, socket)?, if blocks { libc::IP_BLOCK_SOURCE } else { libc::IP_UNBLOCK_SOURCE });
            checked(t, set_source4(fd, name, group, interface, source).map(|()| 0))
        })
        .add("joinOrDrop6", |t: &mut Thread, joins: bool, socket: Obj, group: Obj, index: i32, source: Option<Obj>| {
            let (fd, group) = (Fd::of(t, socket)?, ip_in(t, group)?);
            let name = if joins { libc::MCAST_JOIN_SOURCE_GROUP } else { libc::MCAST_LEAVE_SOURCE_GROUP };
            match source {
                None => checked(t, set_membership(fd, joins, group, Ipv4Addr::UNSPECIFIED, index).map(|()| 0)),
                Some(source) => set_source6(t, fd, name, group, index, source),
            }
        })
        .add("blockOrUnblock6", |t: &mut Thread, blocks: bool, socket: Obj, group: Obj, index: i32, source: Obj| {
            let (fd, group) = (Fd::of(t, socket)?, ip_in(t, group)?);
            let name = if blocks { libc::MCAST_BLOCK_SOURCE } else { libc::MCAST_UNBLOCK_SOURCE };
            set_source6(t, fd, name, group, index, source)
        })
        .add("setInterface4", |t: &mut Thread, socket: Obj, interface: i32| {
            Fd::of(t, socket).and_then(|fd| checked(t, sockopt::set_ip_multicast_if(fd, &ipv4(interface))))
        })
        .add("getInterface4", |t: &mut Thread, socket: Obj| {
            Fd::of(t, socket).and_then(|fd| checked(t, sockopt::ip_multicast_if(fd).map(|ip| ip.to_bits() as i32)))
        })
        .add("setInterface6", |t: &mut Thread, socket: Obj, index: i32| {
            Fd::of(t, socket).and_then(|fd| checked(t, sockopt::set_ipv6_multicast_if(fd, index as u32)))
        })
        .add("getInterface6", |t: &mut Thread, socket: Obj| {
            Fd::of(t, socket).and_then(|fd| checked(t, sockopt::ipv6_multicast_if(fd).map(|index| index as i32)))
        });
}

fn ipv4(bits: i32) -> Ipv4Addr {
    Ipv4Addr::from_bits(bits as u32)
}

/// Joins or leaves a group, on the interface that has `address` or `index`.
pub fn set_membership(fd: Fd, joins: bool, group: IpAddr, address: Ipv4Addr, index: i32) -> SysResult<()> {
    match (group, joins) {
        (IpAddr::V4(group), true) => sockopt::set_ip_add_membership_with_ifindex(fd, &group, &address, index as u32),
        (IpAddr::V4(group), false) => sockopt::set_ip_drop_membership_with_ifindex(fd, &group, &address, index as u32),
        (IpAddr::V6(group), true) => sockopt::set_ipv6_add_membership(fd, &group, index as u32),
        (IpAddr::V6(group), false) => sockopt::set_ipv6_drop_membership(fd, &group, index as u32),
    }
}

fn set_source4(fd: Fd, name: i32, group: i32, interface: i32, source: i32) -> SysResult<()> {
    let [imr_multiaddr, imr_interface, imr_sourceaddr] =
        [group, interface, source].map(|bits| in_addr { s_addr: (bits as u32).to_be() });
    set_option(fd, IPPROTO_IP, name, libc::ip_mreq_source { imr_multiaddr, imr_interface, imr_sourceaddr })
}

fn set_source6(t: &mut Thread, fd: Fd, name: i32, group: IpAddr, index: i32, source: Obj) -> Result<i32> {
    let [group, source] = [group, ip_in(t, source)?].map(|ip| {
        let ip: Ipv6Addr = match ip {
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) => ip,
        };
        let (sin6_family, sin6_addr) = (libc::AF_INET6 as _, in6_addr { s6_addr: ip.octets() });
        StoredAddress(sockaddr_in6 { sin6_family, sin6_addr, sin6_port: 0, sin6_flowinfo: 0, sin6_scope_id: 0 }, [0; _])
    });
    checked(t, set_option(fd, IPPROTO_IPV6, name, SourceRequest { interface: index as u32, group, source }).map(|()| 0))
}
