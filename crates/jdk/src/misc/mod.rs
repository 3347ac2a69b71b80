//! The natives of `jdk.internal.misc`, which is `sun.misc` on JDK 8.

pub mod memory;
pub mod signal;
mod unsafe_access;
mod unsafe_runtime;

use std::cell::Cell;
use std::time::Instant;

use clinit_reflect::frames;
use clinit_reflect::mirror;
use clinit_vm::{ClassNatives, Mutator, Native, Natives, Obj, Result, Thread};
use rustix::process;

use crate::lang::system::{nano_time, since_epoch};
use crate::state::{open_jdk, run_options};

pub fn register(natives: &mut Natives) {
    signal::register(natives);
    for name in ["jdk/internal/misc/Unsafe", "sun/misc/Unsafe"] {
        natives.class(name, unsafe_access::natives).class(name, unsafe_runtime::natives).class(name, memory::natives);
    }
    natives
        .class("jdk/internal/misc/VM", vm_natives)
        .class("sun/misc/VM", vm_natives)
        .class("jdk/internal/perf/Perf", counter_natives)
        .class("sun/misc/Perf", counter_natives)
        .class("sun/rmi/transport/GC", collector_natives)
        .class("sun/misc/GC", collector_natives)
        .class("jdk/internal/misc/CDS", archive_natives)
        .class("jdk/internal/misc/ScopedMemoryAccess", |class| {
            // An access to a segment is one native, so no other thread can be in the middle of one.
            class.nothing_to_do("registerNatives").add_untyped("closeScope0", Native::untyped(|_, _| Ok(true.into())));
        })
        .class("jdk/internal/vm/vector/VectorSupport", |class| {
            // As on HotSpot without its optimising compiler: no lanes, so the vector API runs its plain Java.
            class
                .nothing_to_do("registerNatives")
                .add("getMaxLaneCount", |_: &mut Thread, _element: Obj| Ok(-1))
                .add("getCPUFeatures", |t: &mut Thread| t.new_string(""));
        })
        .class("java/util/concurrent/atomic/AtomicLong", |class| {
            class.add("VMSupportsCS8", |_: &mut Thread| Ok(true));
        });
}

pub fn page_size() -> i32 {
    rustix::param::page_size() as i32
}

fn vm_natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("initialize")
        .add("latestUserDefinedLoader", frames::latest_user_defined_loader)
        .add("latestUserDefinedLoader0", frames::latest_user_defined_loader)
        .add("getRuntimeArguments", vm_arguments)
        .leaf("getNanoTimeAdjustment", nanoseconds_since)
        .add("getuid", |_: &mut Thread| Ok(i64::from(process::getuid().as_raw())))
        .add("geteuid", |_: &mut Thread| Ok(i64::from(process::geteuid().as_raw())))
        .add("getgid", |_: &mut Thread| Ok(i64::from(process::getgid().as_raw())))
        .add("getegid", |_: &mut Thread| Ok(i64::from(process::getegid().as_raw())));
}

pub fn vm_arguments(t: &mut Thread) -> Result<Obj> {
    let mut arguments = run_options(t).as_arguments();
    arguments.extend(open_jdk(t).options.as_arguments());
    mirror::strings(t, &arguments)
}

/// -1 if the second is more than 2³² seconds away.
fn nanoseconds_since(_: &mut Mutator, second: i64) -> i64 {
    let now = since_epoch();
    let seconds = (now.as_secs() as i64).saturating_sub(second);
    if seconds.unsigned_abs() >> 32 == 0 { seconds * 1_000_000_000 + i64::from(now.subsec_nanos()) } else { -1 }
}

/// No tool reads the counters from outside, so they can be in the heap, where a snapshot keeps them.
fn counter_natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .add("createLong", |t: &mut Thread, _: Obj, _name: Obj, _variability: i32, _units: i32, value: i64| {
            let bytes = t.byte_array_from(&value.to_ne_bytes())?;
            t.call_static::<Obj>("java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;", (bytes,))
        })
        .leaf("highResCounter", |t: &mut Mutator, _: Obj| nano_time(t))
        .add("highResFrequency", |_: &mut Thread, _: Obj| Ok(1_000_000_000_i64));
}

/// RMI asks how long ago the whole heap was last looked at, so as to collect at least once an hour.
fn collector_natives(class: &mut ClassNatives) {
    // The number of collections that the last call saw, and when a call first saw that number.
    let last_seen = Cell::new(None);
    class.add("maxObjectInspectionAge", move |t: &mut Thread| {
        let since = match last_seen.get() {
            Some((collections, since)) if collections == t.collections() => since,
            _ => Instant::now(),
        };
        last_seen.set(Some((t.collections(), since)));
        Ok(since.elapsed().as_millis() as i64)
    });
}

/// There is no class-data archive to read or write, so each of these is false, zero or empty.
fn archive_natives(class: &mut ClassNatives) {
    let names = [
        "getCDSConfigStatus",
        "getRandomSeedForDumping",
        "initializeFromArchive",
        "isDumpingArchive0",
        "isDumpingClassList0",
        "isSharingEnabled0",
        "needsClassInitBarrier0",
    ];
    for name in names {
        class.nothing_to_do(name);
    }
}
