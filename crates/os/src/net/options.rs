//! Socket options. Java code knows their numbers on this system.
#![allow(unsafe_code)]

use std::mem;

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use libc::{IPPROTO_IP, IPPROTO_IPV6, IPPROTO_TCP, SO_LINGER, SO_RCVBUF, SO_SNDBUF, SOL_SOCKET, linger, socklen_t};
use rustix::net::sockopt;

use crate::descriptor::Fd;
use crate::error::{SOCKET_EXCEPTION, SysResult, describe, from_c};

/// The JDK asks for no smaller a receive buffer than this.
const MIN_RECEIVE_BUFFER: i32 = 1024;

pub fn net(class: &mut ClassNatives) {
    class
        .add("getIntOption0", |t: &mut Thread, socket: Obj, _converts: bool, level: i32, name: i32| {
            let fd = Fd::of(t, socket)?;
            checked(t, int_option(fd, level, name))
        })
        .add(
            "setIntOption0",
            |t: &mut Thread, socket: Obj, _: bool, level: i32, name: i32, value: i32, _ipv6: bool| {
                let fd = Fd::of(t, socket)?;
                checked(t, set_int_option(fd, level, name, value))
            },
        );
}

pub fn linux(class: &mut ClassNatives) {
    let numbers = [
        ("getTcpKeepAliveProbes0", "setTcpKeepAliveProbes0", libc::TCP_KEEPCNT),
        // As JDK 11 spells them.
        ("getTcpkeepAliveProbes0", "setTcpkeepAliveProbes0", libc::TCP_KEEPCNT),
        ("getTcpKeepAliveTime0", "setTcpKeepAliveTime0", libc::TCP_KEEPIDLE),
        ("getTcpKeepAliveIntvl0", "setTcpKeepAliveIntvl0", libc::TCP_KEEPINTVL),
    ];
    for (getter, setter, name) in numbers {
        class
            .add(getter, move |t: &mut Thread, fd: Fd| checked(t, int_option(fd, IPPROTO_TCP, name)))
            .add(setter, move |t: &mut Thread, fd: Fd, value: i32| {
                checked(t, set_option(fd, IPPROTO_TCP, name, value))
            });
    }
    let discovery =
        |is_ipv6| if is_ipv6 { (IPPROTO_IPV6, libc::IPV6_MTU_DISCOVER) } else { (IPPROTO_IP, libc::IP_MTU_DISCOVER) };
    class
        .constant("keepAliveOptionsSupported0", true)
        .constant("quickAckSupported0", true)
        .constant("incomingNapiIdSupported0", true)
        .add("getQuickAck0", |t: &mut Thread, fd: Fd| checked(t, sockopt::tcp_quickack(fd)))
        .add("setQuickAck0", |t: &mut Thread, fd: Fd, is_on: bool| checked(t, sockopt::set_tcp_quickack(fd, is_on)))
        .add("getIncomingNapiId0", |t: &mut Thread, fd: Fd| {
            checked(t, int_option(fd, SOL_SOCKET, libc::SO_INCOMING_NAPI_ID))
        })
        .add("getSoPeerCred0", |t: &mut Thread, fd: Fd| {
            let peer = checked(t, sockopt::socket_peercred(fd))?;
            Ok(i64::from(peer.uid.as_raw()) << 32 | i64::from(peer.gid.as_raw()))
        })
        .add("getIpDontFragment0", move |t: &mut Thread, fd: Fd, is_ipv6: bool| {
            let (level, name) = discovery(is_ipv6);
            Ok(checked(t, int_option(fd, level, name))? == libc::IP_PMTUDISC_DO)
        })
        .add("setIpDontFragment0", move |t: &mut Thread, fd: Fd, is_on: bool, is_ipv6: bool| {
            let (level, name) = discovery(is_ipv6);
            checked(t, set_option(fd, level, name, if is_on { libc::IP_PMTUDISC_DO } else { libc::IP_PMTUDISC_DONT }))
        });
}

pub fn checked<T>(t: &mut Thread, result: SysResult<T>) -> Result<T> {
    result.map_err(|errno| t.throw(SOCKET_EXCEPTION, describe(errno)))
}

/// As Java sees it: no lingering is -1, and a buffer is half of what Linux reports, which counts its bookkeeping.
pub fn int_option(fd: Fd, level: i32, name: i32) -> SysResult<i32> {
    match (level, name) {
        (SOL_SOCKET, SO_LINGER) => Ok(sockopt::socket_linger(fd)?.map_or(-1, |time| time.as_secs() as i32)),
        (SOL_SOCKET, SO_SNDBUF | SO_RCVBUF) => Ok(raw_int_option(fd, level, name)? / 2),
        _ => raw_int_option(fd, level, name),
    }
}

pub fn set_int_option(fd: Fd, level: i32, name: i32, value: i32) -> SysResult<()> {
    match (level, name) {
        (SOL_SOCKET, SO_LINGER) => {
            set_option(fd, level, name, linger { l_onoff: (value >= 0).into(), l_linger: value.max(0) })
        }
        (SOL_SOCKET, SO_RCVBUF) => set_option(fd, level, name, value.max(MIN_RECEIVE_BUFFER)),
        _ => set_option(fd, level, name, value),
    }
}

fn raw_int_option(fd: Fd, level: i32, name: i32) -> SysResult<i32> {
    let (mut value, mut size) = (0i32, size_of::<i32>() as socklen_t);
    // SAFETY: the kernel writes at most `size` bytes.
    from_c(unsafe { libc::getsockopt(fd.0, level, name, (&raw mut value).cast(), &mut size) }).map(|_| value)
}

pub fn set_option<T>(fd: Fd, level: i32, name: i32, value: T) -> SysResult<()> {
    let size = mem::size_of_val(&value) as socklen_t;
    // SAFETY: the kernel reads at most `size` bytes.
    from_c(unsafe { libc::setsockopt(fd.0, level, name, (&raw const value).cast(), size) }).map(drop)
}
