//! Sockets, names and interfaces.

mod address;
mod datagram;
mod inherited;
mod interfaces;
mod jdk8_datagram;
mod jdk8_options;
mod jdk8_stream;
mod lookup;
mod multicast;
mod options;
mod socket;
mod unix;

use clinit_vm::{Natives, Thread};

use crate::descriptor::Fd;
use crate::error::OrThrow;

pub fn register(natives: &mut Natives) {
    for class in ["java/net/InetAddress", "java/net/Inet4Address", "java/net/Inet6Address", "java/net/DatagramPacket"] {
        natives.class(class, lookup::protocols);
    }
    natives
        .class("java/net/Inet4AddressImpl", lookup::ipv4_resolver)
        .class("java/net/Inet6AddressImpl", lookup::dual_resolver)
        .class("java/net/InetAddressImplFactory", lookup::protocols)
        .class("java/net/NetworkInterface", interfaces::network_interface)
        .class("java/net/PlainDatagramSocketImpl", jdk8_datagram::datagram_socket)
        .class("java/net/PlainDatagramSocketImpl", jdk8_options::datagram_socket)
        .class("java/net/PlainSocketImpl", jdk8_stream::socket)
        .class("java/net/PlainSocketImpl", jdk8_options::socket)
        .class("java/net/SocketCleanable", |class| {
            class.add("cleanupClose0", |t: &mut Thread, fd: Fd| fd.close().or_io(t));
        })
        .class("java/net/SocketInputStream", jdk8_stream::streams)
        .class("java/net/SocketOutputStream", jdk8_stream::streams)
        .class("jdk/net/LinuxSocketOptions", options::linux)
        .class("sun/net/ExtendedOptionsImpl", jdk8_options::extended)
        .class("sun/net/PortConfig", lookup::configuration)
        .class("sun/net/dns/ResolverConfigurationImpl", lookup::configuration)
        .class("sun/net/spi/DefaultProxySelector", lookup::configuration)
        .class("sun/nio/ch/DatagramChannelImpl", datagram::channel)
        .class("sun/nio/ch/InheritedChannel", inherited::inherited_channel)
        .class("sun/nio/ch/NativeSocketAddress", datagram::address_layout)
        .class("sun/nio/ch/Net", socket::net)
        .class("sun/nio/ch/Net", options::net)
        .class("sun/nio/ch/Net", multicast::net)
        .class("sun/nio/ch/ServerSocketChannelImpl", socket::other_channels)
        .class("sun/nio/ch/SocketChannelImpl", socket::other_channels)
        .class("sun/nio/ch/UnixAsynchronousServerSocketChannelImpl", socket::other_channels)
        .class("sun/nio/ch/UnixAsynchronousSocketChannelImpl", socket::other_channels)
        .class("sun/nio/ch/UnixDomainSockets", unix::domain_sockets);
}
