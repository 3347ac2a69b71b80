//! Selectors. Java code reads the kernel's structures itself, so these natives give it their layouts.
#![allow(unsafe_code)]

use std::mem::offset_of;

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use libc::epoll_event;
use rustix::event::{EventfdFlags, epoll, eventfd};
use rustix::io::{self, Errno};

use super::status::{io_exception, status_or};
use super::util::socket_pair;
use crate::descriptor::Fd;
use crate::error::{OrThrow, SysResult, from_c, uninterrupted};
use crate::memory::Address;

const EVENT_SIZE: i32 = size_of::<epoll_event>() as i32;
const DATA_OFFSET: i32 = offset_of!(epoll_event, u64) as i32;

pub fn epoll(class: &mut ClassNatives) {
    class
        .constant("eventSize", EVENT_SIZE)
        .constant("eventsOffset", offset_of!(epoll_event, events) as i32)
        .constant("dataOffset", DATA_OFFSET)
        .add_as(&["create", "epollCreate"], create)
        .add_as(&["ctl", "epollCtl"], |_: &mut Thread, epoll: Fd, operation: i32, fd: Fd, events: i32| {
            Ok(control(epoll, operation, fd, events).err().map_or(0, Errno::raw_os_error))
        })
        .add("wait", |t: &mut Thread, epoll: Fd, events: Address, count: i32, timeout: i32| {
            let ready = t.blocking(|| wait(epoll, events, count, timeout));
            status_or(t, ready, io_exception)
        })
        .add("epollWait", |t: &mut Thread, epoll: Fd, events: Address, count: i32| {
            uninterrupted(t, || wait(epoll, events, count, -1)).or_io(t)
        });
}

pub fn event_fd(class: &mut ClassNatives) {
    class.add("eventfd0", |t: &mut Thread| eventfd(0, EventfdFlags::CLOEXEC).map(Fd::from).or_io(t)).add(
        "set0",
        |t: &mut Thread, fd: Fd| {
            status_or(t, io::write(fd, &1u64.to_ne_bytes()).map(|count| count as i32), io_exception)
        },
    );
}

pub fn poll_selector(class: &mut ClassNatives) {
    class.add("poll", |t: &mut Thread, entries: Address, count: i32, timeout: i32| {
        let ready = t.blocking(|| poll(entries, count, timeout));
        status_or(t, ready, io_exception)
    });
}

pub fn jdk8_wrappers(class: &mut ClassNatives) {
    class
        .nothing_to_do("init")
        .constant("sizeofEPollEvent", EVENT_SIZE)
        .constant("offsetofData", DATA_OFFSET)
        .add("interrupt", wake)
        .add("epollCreate", |t: &mut Thread, _: Obj| create(t))
        .add("epollCtl", |t: &mut Thread, _: Obj, epoll: Fd, operation: i32, fd: Fd, events: i32| {
            match control(epoll, operation, fd, events) {
                // The channel may have been closed since its change was queued.
                Err(Errno::BADF | Errno::NOENT | Errno::PERM) => Ok(()),
                other => other.or_io(t),
            }
        })
        .add("epollWait", |t: &mut Thread, _: Obj, events: Address, count: i32, timeout: i64, epoll: Fd| {
            uninterrupted(t, || wait(epoll, events, count, millis(timeout))).or_io(t)
        })
        .add("poll0", |t: &mut Thread, _: Obj, entries: Address, count: i32, timeout: i64| {
            uninterrupted(t, || poll(entries, count, millis(timeout))).or_io(t)
        });
}

pub fn jdk8_port(class: &mut ClassNatives) {
    class
        .add("socketpair", socket_pair)
        .add("interrupt", wake)
        .add("drain1", |t: &mut Thread, fd: Fd| uninterrupted(t, || io::read(fd, &mut [0u8])).map(drop).or_io(t))
        .add("close0", |t: &mut Thread, fd: Fd| fd.close().or_io(t));
}

fn millis(timeout: i64) -> i32 {
    timeout.clamp(-1, i32::MAX.into()) as i32
}

fn create(t: &mut Thread) -> Result<Fd> {
    epoll::create(epoll::CreateFlags::CLOEXEC).map(Fd::from).or_io(t)
}

fn wake(t: &mut Thread, fd: Fd) -> Result<()> {
    io::write(fd, &[1]).map(drop).or_io(t)
}

fn control(epoll: Fd, operation: i32, fd: Fd, events: i32) -> SysResult<()> {
    let (data, events) = (epoll::EventData::new_u64(fd.0 as u64), epoll::EventFlags::from_bits_retain(events as u32));
    match operation {
        libc::EPOLL_CTL_ADD => epoll::add(epoll, fd, data, events),
        libc::EPOLL_CTL_MOD => epoll::modify(epoll, fd, data, events),
        _ => epoll::delete(epoll, fd),
    }
}

fn wait(epoll: Fd, events: Address, count: i32, timeout: i32) -> SysResult<i32> {
    // SAFETY: the JDK has room for `count` events there.
    from_c(unsafe { libc::epoll_wait(epoll.0, events.as_ptr(), count, timeout) })
}

fn poll(entries: Address, count: i32, timeout: i32) -> SysResult<i32> {
    // SAFETY: the JDK has `count` entries there.
    from_c(unsafe { libc::poll(entries.as_ptr(), count as libc::nfds_t, timeout) })
}
