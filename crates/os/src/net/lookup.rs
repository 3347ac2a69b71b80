//! Host names, and how the network is set up.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;
use std::{fs, io, ptr};

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::net::SocketAddrAny;

use super::address::{has_ipv6, ip_in, new_inet_address};
use crate::text::system_property;

const UNKNOWN_HOST: &str = "java/net/UnknownHostException";
const ECHO_PORT: u16 = 7;

/// The bits of `InetAddressResolver.LookupPolicy`.
const IPV4: i32 = 1;
const IPV6: i32 = 2;
const IPV4_FIRST: i32 = 4;
const IPV6_FIRST: i32 = 8;

pub fn protocols(class: &mut ClassNatives) {
    class.nothing_to_do("init").constant("isIPv4Available", true).add("isIPv6Supported", has_ipv6);
}

pub fn ipv4_resolver(class: &mut ClassNatives) {
    resolver(class)
        .add("lookupAllHostAddr", |t: &mut Thread, _: Obj, host: Obj| addresses_of(t, host, IPV4))
        .add("isReachable0", |t: &mut Thread, _: Obj, ip: Obj, timeout: i32, _from: Option<Obj>, _ttl: i32| {
            is_reachable(t, ip, timeout)
        });
}

pub fn dual_resolver(class: &mut ClassNatives) {
    resolver(class)
        .add("lookupAllHostAddr", |t: &mut Thread, _: Obj, host: Obj, policy: i32| addresses_of(t, host, policy))
        .add("lookupAllHostAddr", |t: &mut Thread, _: Obj, host: Obj| {
            let preference = system_property(t, "java.net.preferIPv6Addresses")?.map(|value| t.string(value));
            let order = match preference.unwrap_or_default().to_ascii_lowercase().as_str() {
                "true" => IPV6_FIRST,
                "system" => 0,
                _ => IPV4_FIRST,
            };
            addresses_of(t, host, IPV4 | IPV6 | order)
        })
        .add(
            "isReachable0",
            |t: &mut Thread, _: Obj, ip: Obj, _: i32, timeout: i32, _: Option<Obj>, _: i32, _: i32| {
                is_reachable(t, ip, timeout)
            },
        );
}

fn resolver(class: &mut ClassNatives) -> &mut ClassNatives {
    class.add("getLocalHostName", |t: &mut Thread, _: Obj| t.new_string(&own_name())).add("getHostByAddr", name_of)
}

pub fn configuration(class: &mut ClassNatives) {
    class
        // Whether the desktop's proxy settings can be read.
        .constant("init", false)
        .add("getLower0", |_: &mut Thread| Ok(port_range_end(0).unwrap_or(-1)))
        .add("getUpper0", |_: &mut Thread| Ok(port_range_end(1).unwrap_or(-1)))
        // Only Solaris has one.
        .constant("localDomain0", None::<Obj>)
        .add("fallbackDomain0", |t: &mut Thread| {
            own_name().split_once('.').map(|(_, domain)| t.new_string(domain)).transpose()
        });
}

fn own_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

fn port_range_end(which: usize) -> Option<i32> {
    fs::read_to_string("/proc/sys/net/ipv4/ip_local_port_range").ok()?.split_whitespace().nth(which)?.parse().ok()
}

fn addresses_of(t: &mut Thread, host: Obj, policy: i32) -> Result<Obj> {
    let name = t.string(host);
    let unknown = |t: &mut Thread, why: &str| t.throw(UNKNOWN_HOST, format_args!("{name}: {why}"));
    let found = t
        .blocking(|| (name.as_str(), 0).to_socket_addrs())
        .map_err(|error| unknown(t, error.to_string().trim_start_matches("failed to lookup address information: ")))?;
    let mut wanted: Vec<SocketAddr> = Vec::new();
    for address in found.filter(|address| policy & if address.is_ipv4() { IPV4 } else { IPV6 } != 0) {
        if !wanted.contains(&address) {
            wanted.push(address);
        }
    }
    if wanted.is_empty() {
        return Err(unknown(t, "No address associated with hostname"));
    }
    wanted.sort_by_key(|address| policy & if address.is_ipv4() { IPV4_FIRST } else { IPV6_FIRST } == 0);
    let class = t.boot_class("java/net/InetAddress")?;
    t.object_array_from(class, wanted, |t, address| new_inet_address(t, Some(host), address))
}

fn name_of(t: &mut Thread, _: Obj, ip: Obj) -> Result<Obj> {
    let ip = ip_in(t, ip)?;
    match t.blocking(|| reverse_lookup(ip)) {
        Some(name) => t.new_string(&name),
        None => Err(t.throw_with(UNKNOWN_HOST, None, None)),
    }
}

fn reverse_lookup(ip: IpAddr) -> Option<String> {
    let (address, mut name) = (SocketAddrAny::from(SocketAddr::new(ip, 0)), [0u8; libc::NI_MAXHOST as usize]);
    // SAFETY: each pointer comes with its size, and no service is asked for.
    let error = unsafe {
        let (into, room) = (name.as_mut_ptr().cast(), libc::NI_MAXHOST);
        libc::getnameinfo(
            address.as_ptr().cast(),
            address.addr_len(),
            into,
            room,
            ptr::null_mut(),
            0,
            libc::NI_NAMEREQD,
        )
    };
    Some(CStr::from_bytes_until_nul(&name).ok().filter(|_| error == 0)?.to_string_lossy().into_owned())
}

/// As the JDK does without the right to send ICMP: a host that answers on the echo port, even to refuse, is there.
fn is_reachable(t: &mut Thread, ip: Obj, timeout: i32) -> Result<bool> {
    let address = SocketAddr::new(ip_in(t, ip)?, ECHO_PORT);
    let connected = t.blocking(|| match timeout {
        0 => TcpStream::connect(address),
        millis => TcpStream::connect_timeout(&address, Duration::from_millis(millis as u64)),
    });
    Ok(connected.err().is_none_or(|error| error.kind() == io::ErrorKind::ConnectionRefused))
}
