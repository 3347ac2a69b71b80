//! JDK 8's socket options, which go by the numbers in `java.net.SocketOptions` and come as objects.

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use libc::{IPPROTO_IP, IPPROTO_TCP, SOL_SOCKET};

use super::address::{internet, new_inet_address};
use super::jdk8_stream::own_fd;
use super::options::{checked, int_option, set_int_option};
use super::{jdk8_datagram, jdk8_stream};
use crate::descriptor::Fd;
use crate::error::SOCKET_EXCEPTION;

const SO_BINDADDR: i32 = 0x0F;
/// Java code keeps this one itself.
const SO_TIMEOUT: i32 = 0x1006;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Number,
    Switch,
    /// Java asks whether the feature is off.
    InvertedSwitch,
}

/// Java's number, the system's level and name, and the form of the value.
const OPTIONS: [(i32, i32, i32, Form); 10] = [
    (0x0001, IPPROTO_TCP, libc::TCP_NODELAY, Form::Switch),
    (0x0003, IPPROTO_IP, libc::IP_TOS, Form::Number),
    (0x0004, SOL_SOCKET, libc::SO_REUSEADDR, Form::Switch),
    (0x0008, SOL_SOCKET, libc::SO_KEEPALIVE, Form::Switch),
    (0x0012, IPPROTO_IP, libc::IP_MULTICAST_LOOP, Form::InvertedSwitch),
    (0x0020, SOL_SOCKET, libc::SO_BROADCAST, Form::Switch),
    (0x0080, SOL_SOCKET, libc::SO_LINGER, Form::Number),
    (0x1001, SOL_SOCKET, libc::SO_SNDBUF, Form::Number),
    (0x1002, SOL_SOCKET, libc::SO_RCVBUF, Form::Number),
    (0x1003, SOL_SOCKET, libc::SO_OOBINLINE, Form::Switch),
];

pub fn socket(class: &mut ClassNatives) {
    class
        .add("socketSetOption0", |t: &mut Thread, this: Obj, option: i32, is_on: bool, value: Option<Obj>| {
            let fd = own_fd(t, this, jdk8_stream::DESCRIPTOR)?;
            set(t, fd, option, is_on, value)
        })
        .add("socketGetOption", |t: &mut Thread, this: Obj, option: i32, container: Option<Obj>| {
            let fd = own_fd(t, this, jdk8_stream::DESCRIPTOR)?;
            if let (SO_BINDADDR, Some(container)) = (option, container) {
                let address = local_address(t, fd)?;
                return t.set(container, Field::new("java/net/InetAddressContainer", "addr"), address).map(|()| 0);
            }
            get(t, fd, option).map(|(value, form)| if form == Form::Switch && value == 0 { -1 } else { value })
        });
}

pub fn datagram_socket(class: &mut ClassNatives) {
    class
        .add("socketSetOption0", |t: &mut Thread, this: Obj, option: i32, value: Obj| {
            let fd = own_fd(t, this, jdk8_datagram::DESCRIPTOR)?;
            let is_switch = t.class_of(value).name() == "java/lang/Boolean";
            let is_on = !is_switch || t.get(value, Field::new("java/lang/Boolean", "value"))?;
            set(t, fd, option, is_on, Some(value))
        })
        .add("socketGetOption", |t: &mut Thread, this: Obj, option: i32| {
            let fd = own_fd(t, this, jdk8_datagram::DESCRIPTOR)?;
            if option == SO_BINDADDR {
                return local_address(t, fd);
            }
            match get(t, fd, option)? {
                (value, Form::Number) => t.construct("java/lang/Integer", "(I)V", (value,)),
                (value, form) => t.construct("java/lang/Boolean", "(Z)V", ((value != 0) == (form == Form::Switch),)),
            }
        });
}

pub fn extended(class: &mut ClassNatives) {
    let numbers = [
        ("getTcpKeepAliveProbes", "setTcpKeepAliveProbes", libc::TCP_KEEPCNT),
        ("getTcpKeepAliveTime", "setTcpKeepAliveTime", libc::TCP_KEEPIDLE),
        ("getTcpKeepAliveIntvl", "setTcpKeepAliveIntvl", libc::TCP_KEEPINTVL),
    ];
    for (getter, setter, name) in numbers {
        class
            .add(getter, move |t: &mut Thread, socket: Obj| {
                Fd::of(t, socket).and_then(|fd| checked(t, int_option(fd, IPPROTO_TCP, name)))
            })
            .add(setter, move |t: &mut Thread, socket: Obj, value: i32| {
                Fd::of(t, socket).and_then(|fd| checked(t, set_int_option(fd, IPPROTO_TCP, name, value)))
            });
    }
    class.nothing_to_do("init").constant("flowSupported", false).constant("keepAliveOptionsSupported", true);
}

fn look_up(t: &mut Thread, option: i32) -> Result<(i32, i32, Form)> {
    let known = OPTIONS.into_iter().find(|row| row.0 == option).map(|(_, level, name, form)| (level, name, form));
    known.ok_or_else(|| t.throw(SOCKET_EXCEPTION, format_args!("clinit has no socket option {option:#x} on JDK 8")))
}

fn get(t: &mut Thread, fd: Fd, option: i32) -> Result<(i32, Form)> {
    let (level, name, form) = look_up(t, option)?;
    Ok((checked(t, int_option(fd, level, name))?, form))
}

fn set(t: &mut Thread, fd: Fd, option: i32, is_on: bool, value: Option<Obj>) -> Result<()> {
    if option == SO_TIMEOUT {
        return Ok(());
    }
    let (level, name, form) = look_up(t, option)?;
    let value = match (form, value.filter(|&value| t.class_of(value).name() == "java/lang/Integer")) {
        (Form::Number, Some(number)) => t.get(number, Field::new("java/lang/Integer", "value"))?,
        // Lingering is turned off with `false`.
        (Form::Number, None) => -1,
        _ => (is_on == (form == Form::Switch)).into(),
    };
    checked(t, set_int_option(fd, level, name, value))
}

fn local_address(t: &mut Thread, fd: Fd) -> Result<Obj> {
    let address = checked(t, rustix::net::getsockname(fd).and_then(internet))?;
    new_inet_address(t, None, address)
}
