//! `sun.nio.ch`, but for what only sockets have.

mod file;
mod mapping;
mod select;
mod status;
mod transfer;
mod util;

use clinit_vm::Natives;

pub use self::status::{INTERRUPTED, UNAVAILABLE, io_exception, status_or};
pub use self::util::socket_pair;

pub fn register(natives: &mut Natives) {
    // JDK 21 spread the first one's natives over all three.
    for class in ["sun/nio/ch/FileDispatcherImpl", "sun/nio/ch/UnixFileDispatcherImpl", "sun/nio/ch/UnixDispatcher"] {
        natives.class(class, file::dispatcher).class(class, transfer::files).class(class, mapping::dispatcher);
    }
    natives
        .class("java/nio/MappedByteBuffer", mapping::jdk8_buffer)
        .class("java/nio/MappedMemoryUtils", mapping::memory_utils)
        .class("sun/nio/ch/DatagramDispatcher", file::dispatcher)
        .class("sun/nio/ch/DatagramDispatcher", transfer::datagrams)
        .class("sun/nio/ch/EPoll", select::epoll)
        .class("sun/nio/ch/EPollArrayWrapper", select::jdk8_wrappers)
        .class("sun/nio/ch/EPollPort", select::jdk8_port)
        .class("sun/nio/ch/EventFD", select::event_fd)
        .class("sun/nio/ch/FileChannelImpl", mapping::channel)
        .class("sun/nio/ch/FileChannelImpl", transfer::channel)
        .class("sun/nio/ch/FileKey", file::key)
        .class("sun/nio/ch/IOUtil", util::io_util)
        .class("sun/nio/ch/NativeThread", util::native_thread)
        .class("sun/nio/ch/PollArrayWrapper", select::jdk8_wrappers)
        .class("sun/nio/ch/PollSelectorImpl", select::poll_selector)
        .class("sun/nio/ch/SocketDispatcher", transfer::sockets);
}
