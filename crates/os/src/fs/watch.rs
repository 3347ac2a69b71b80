//! `WatchService`, over inotify.

use std::mem::offset_of;

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use libc::inotify_event;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use crate::channel::socket_pair;
use crate::descriptor::Fd;
use crate::error::{OrThrow, uninterrupted};
use crate::memory::Name;

pub fn watch_service(class: &mut ClassNatives) {
    class
        .constant("eventSize", size_of::<inotify_event>() as i32)
        .add("eventOffsets", event_offsets)
        .add("inotifyInit", |t: &mut Thread| inotify::init(CreateFlags::CLOEXEC).map(Fd::from).or_unix(t))
        .add("inotifyAddWatch", |t: &mut Thread, fd: Fd, path: Name, mask: i32| {
            inotify::add_watch(fd, path.c_str(), WatchFlags::from_bits_retain(mask as u32)).or_unix(t)
        })
        .add("inotifyRmWatch", |t: &mut Thread, fd: Fd, watch: i32| inotify::remove_watch(fd, watch).or_unix(t))
        .add("configureBlocking", |t: &mut Thread, fd: Fd, blocks: bool| {
            rustix::io::ioctl_fionbio(fd, !blocks).or_unix(t)
        })
        .add("socketpair", socket_pair)
        .add("poll", wait_for_either);
}

fn event_offsets(t: &mut Thread) -> Result<Obj> {
    let offsets = [
        offset_of!(inotify_event, wd),
        offset_of!(inotify_event, mask),
        offset_of!(inotify_event, cookie),
        offset_of!(inotify_event, len),
        // The name follows the structure.
        size_of::<inotify_event>(),
    ];
    t.array_from(&offsets.map(|offset| offset as i32))
}

fn wait_for_either(t: &mut Thread, first: Fd, second: Fd) -> Result<i32> {
    let wait = || poll(&mut [&first, &second].map(|fd| PollFd::new(fd, PollFlags::IN)), None);
    Ok(uninterrupted(t, wait).or_unix(t)? as i32)
}
