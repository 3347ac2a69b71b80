//! Mapped files. The JDK owns each mapping, and passes only page-aligned parts of it back.
#![allow(unsafe_code)]

use std::ptr;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::io::Errno;
use rustix::mm::{self, Advice, MapFlags, MsyncFlags, ProtFlags};
use rustix::param::page_size;

use crate::descriptor::Fd;
use crate::error::{OrThrow, from_c};
use crate::memory::Address;

const DESCRIPTOR: Field<Obj> = Field::new("sun/nio/ch/FileChannelImpl", "fd");

/// Before JDK 21.
pub fn channel(class: &mut ClassNatives) {
    let map_own = |t: &mut Thread, this: Obj, mode: i32, at: i64, length: i64, is_synchronous: bool| {
        let file = t.get(this, DESCRIPTOR)?;
        map(t, file, mode, at, length, is_synchronous)
    };
    class
        .constant("initIDs", page_size() as i64)
        .add("map0", map_own)
        .add("map0", move |t: &mut Thread, this: Obj, mode: i32, at: i64, length: i64| {
            map_own(t, this, mode, at, length, false)
        })
        .add("unmap0", unmap);
}

pub fn dispatcher(class: &mut ClassNatives) {
    class.constant("allocationGranularity0", page_size() as i64).add("map0", map).add("unmap0", unmap);
}

pub fn memory_utils(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .add("force0", |t: &mut Thread, _file: Obj, start: Address, length: i64| force(t, start, length))
        .add("isLoaded0", |t: &mut Thread, start: Address, length: i64, _pages: i64| is_loaded(t, start, length))
        .add("load0", |t: &mut Thread, start: Address, length: i64| advise(t, start, length, Advice::WillNeed))
        .add("unload0", |t: &mut Thread, start: Address, length: i64| advise(t, start, length, Advice::LinuxDontNeed));
}

pub fn jdk8_buffer(class: &mut ClassNatives) {
    class
        .add("force0", |t: &mut Thread, _: Obj, _file: Obj, start: Address, length: i64| force(t, start, length))
        .add("isLoaded0", |t: &mut Thread, _: Obj, start: Address, length: i64, _: i32| is_loaded(t, start, length))
        .add("load0", |t: &mut Thread, _: Obj, start: Address, length: i64| advise(t, start, length, Advice::WillNeed));
}

fn map(t: &mut Thread, file: Obj, mode: i32, at: i64, length: i64, is_synchronous: bool) -> Result<i64> {
    let shared = if is_synchronous { MapFlags::SHARED_VALIDATE | MapFlags::SYNC } else { MapFlags::SHARED };
    // `MAP_RO`, `MAP_RW` and `MAP_PV`.
    let (protection, flags) = match mode {
        0 => (ProtFlags::READ, shared),
        1 => (ProtFlags::READ | ProtFlags::WRITE, shared),
        _ => (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE),
    };
    let fd = Fd::of(t, file)?;
    // SAFETY: the kernel chooses the place, so nothing is overwritten.
    match unsafe { mm::mmap(ptr::null_mut(), length as usize, protection, flags, fd, at as u64) } {
        Err(Errno::NOMEM) => Err(t.throw("java/lang/OutOfMemoryError", "Map failed")),
        mapped => Ok(mapped.or_io(t)?.expose_provenance() as i64),
    }
}

fn unmap(t: &mut Thread, start: Address, length: i64) -> Result<i32> {
    // SAFETY: the buffer over it can no longer be reached.
    unsafe { mm::munmap(start.as_ptr(), length as usize) }.map(|()| 0).or_io(t)
}

fn force(t: &mut Thread, start: Address, length: i64) -> Result<()> {
    // SAFETY: see the module.
    t.blocking(|| unsafe { mm::msync(start.as_ptr(), length as usize, MsyncFlags::SYNC) }).or_io(t)
}

fn advise(t: &mut Thread, start: Address, length: i64, advice: Advice) -> Result<()> {
    // SAFETY: see the module.
    unsafe { mm::madvise(start.as_ptr(), length as usize, advice) }.or_io(t)
}

fn is_loaded(t: &mut Thread, start: Address, length: i64) -> Result<bool> {
    let mut pages = vec![0; (length as usize).div_ceil(page_size())];
    // SAFETY: there is a byte for each page.
    from_c(unsafe { libc::mincore(start.as_ptr(), length as usize, pages.as_mut_ptr()) }).or_io(t)?;
    Ok(pages.iter().all(|page| page & 1 != 0))
}
