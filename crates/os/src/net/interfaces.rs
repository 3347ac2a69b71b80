//! `NetworkInterface`.

use std::fs;
use std::net::{IpAddr, SocketAddr};

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use nix::ifaddrs::{InterfaceAddress, getifaddrs};
use nix::net::if_::{InterfaceFlags, if_nametoindex};
use nix::sys::socket::SockaddrStorage;
use rustix::io::Errno;

use super::address::{has_ipv6, ip_of, new_inet_address};
use crate::error::OrThrow;

const INTERFACE: &str = "java/net/NetworkInterface";
const BINDING: &str = "java/net/InterfaceAddress";

/// An interface that has addresses. Java lists no other.
struct Interface {
    name: String,
    index: i32,
    bindings: Vec<Binding>,
}

struct Binding {
    address: SocketAddr,
    prefix_length: i16,
    broadcast: Option<SocketAddr>,
}

pub fn network_interface(class: &mut ClassNatives) {
    let flag =
        |wanted| move |t: &mut Thread, name: Obj, _index: i32| Ok(entries_of(t, name)?[0].flags.contains(wanted));
    class
        .nothing_to_do("init")
        .add("getAll", |t: &mut Thread| {
            let (all, class) = (interfaces(t)?, t.boot_class(INTERFACE)?);
            (!all.is_empty()).then(|| t.object_array_from(class, &all, new_interface)).transpose()
        })
        .add("getByName0", |t: &mut Thread, name: Obj| {
            let name = t.string(name);
            find(t, |interface| interface.name == name)
        })
        .add("getByIndex0", |t: &mut Thread, index: i32| find(t, |interface| interface.index == index))
        .add("getByInetAddress0", with_address)
        .add("boundInetAddress0", |t: &mut Thread, address: Obj| Ok(with_address(t, address)?.is_some()))
        .add("isUp0", flag(InterfaceFlags::IFF_UP | InterfaceFlags::IFF_RUNNING))
        .add("isLoopback0", flag(InterfaceFlags::IFF_LOOPBACK))
        .add("isP2P0", flag(InterfaceFlags::IFF_POINTOPOINT))
        .add("supportsMulticast0", flag(InterfaceFlags::IFF_MULTICAST))
        .add("getMacAddr0", |t: &mut Thread, _address: Option<Obj>, name: Obj, _index: i32| {
            let hardware = entries_of(t, name)?.iter().find_map(|entry| entry.address?.as_link_addr()?.addr());
            hardware.filter(|bytes| *bytes != [0; 6]).map(|bytes| t.byte_array_from(&bytes)).transpose()
        })
        .add("getMTU0", |t: &mut Thread, name: Obj, _index: i32| {
            let text = fs::read_to_string(format!("/sys/class/net/{}/mtu", t.chars(name))).or_socket(t)?;
            Ok(text.trim().parse().unwrap_or(-1i32))
        });
}

fn entries(t: &mut Thread) -> Result<impl Iterator<Item = InterfaceAddress> + use<>> {
    getifaddrs().map_err(std::io::Error::from).or_socket(t)
}

/// At least one.
fn entries_of(t: &mut Thread, name: Obj) -> Result<Vec<InterfaceAddress>> {
    let name = t.string(name);
    let entries: Vec<_> = entries(t)?.filter(|entry| entry.interface_name == name).collect();
    if entries.is_empty() { Err(Errno::NODEV).or_socket(t) } else { Ok(entries) }
}

fn socket_address(stored: Option<SockaddrStorage>) -> Option<SocketAddr> {
    let stored = stored?;
    stored
        .as_sockaddr_in()
        .map(|&address| address.into())
        .or_else(|| stored.as_sockaddr_in6().map(|&address| address.into()))
}

/// In the JDK's order, which is the reverse of the system's.
fn interfaces(t: &mut Thread) -> Result<Vec<Interface>> {
    let (mut all, has_ipv6) = (Vec::<Interface>::new(), has_ipv6(t)?);
    for entry in entries(t)? {
        let Some(mut address) = socket_address(entry.address).filter(|address| address.is_ipv4() || has_ipv6) else {
            continue;
        };
        let index = if_nametoindex(entry.interface_name.as_str()).unwrap_or(0);
        if let SocketAddr::V6(address) = &mut address {
            address.set_scope_id(index);
        }
        let prefix_length = socket_address(entry.netmask).map_or(0, |mask| match mask.ip() {
            IpAddr::V4(mask) => mask.to_bits().count_ones(),
            IpAddr::V6(mask) => mask.to_bits().count_ones(),
        });
        let binding =
            Binding { address, prefix_length: prefix_length as i16, broadcast: socket_address(entry.broadcast) };
        match all.iter_mut().find(|interface| interface.name == entry.interface_name) {
            Some(interface) => interface.bindings.insert(0, binding),
            None => {
                all.insert(0, Interface { name: entry.interface_name, index: index as i32, bindings: vec![binding] })
            }
        }
    }
    Ok(all)
}

fn find(t: &mut Thread, is_wanted: impl Fn(&Interface) -> bool) -> Result<Option<Obj>> {
    interfaces(t)?.iter().find(|interface| is_wanted(interface)).map(|found| new_interface(t, found)).transpose()
}

fn with_address(t: &mut Thread, address: Obj) -> Result<Option<Obj>> {
    let ip = ip_of(t, address)?;
    find(t, |interface| interface.bindings.iter().any(|binding| binding.address.ip() == ip))
}

fn new_interface(t: &mut Thread, interface: &Interface) -> Result<Obj> {
    let (object, name) = (t.construct(INTERFACE, "()V", ())?, t.new_string(&interface.name)?);
    let classes = (t.boot_class("java/net/InetAddress")?, t.boot_class(BINDING)?, t.boot_class(INTERFACE)?);
    let bindings = t.object_array_from(classes.1, &interface.bindings, |t, binding| new_binding(t, binding, object))?;
    let each = t.object_elements(bindings).into_iter().flatten().collect::<Vec<_>>();
    let addresses =
        t.object_array_from(classes.0, each, |t, binding| t.get::<Obj>(binding, Field::new(BINDING, "address")))?;
    let children = t.new_object_array(classes.2, 0)?;
    let fields =
        [("name", name), ("displayName", name), ("addrs", addresses), ("bindings", bindings), ("childs", children)];
    fields.into_iter().try_for_each(|(field, value)| t.set(object, Field::new(INTERFACE, field), value))?;
    t.set(object, Field::new(INTERFACE, "index"), interface.index).map(|()| object)
}

fn new_binding(t: &mut Thread, binding: &Binding, interface: Obj) -> Result<Obj> {
    let (object, address) = (t.construct(BINDING, "()V", ())?, new_inet_address(t, None, binding.address)?);
    if binding.address.is_ipv6() {
        let holder = t.get(address, Field::new("java/net/Inet6Address", "holder6"))?;
        t.set(holder, Field::new("java/net/Inet6Address$Inet6AddressHolder", "scope_ifname"), interface)?;
    }
    let broadcast =
        binding.broadcast.filter(SocketAddr::is_ipv4).map(|address| new_inet_address(t, None, address)).transpose()?;
    t.set(object, Field::new(BINDING, "address"), address)?;
    t.set(object, Field::new(BINDING, "broadcast"), broadcast)?;
    t.set(object, Field::new(BINDING, "maskLength"), binding.prefix_length).map(|()| object)
}
