//! `System` and `Runtime`: properties, streams, clocks, memory and exit.

use std::time::{Duration, SystemTime};

use clinit_model::Constant;
use clinit_reflect::mirror;
use clinit_vm::{ClassNatives, Field, Mutator, Natives, Obj, Result, Thread};
use rustix::time::{ClockId, clock_gettime};

use super::array_copy::array_copy;
use crate::properties;
use crate::state::{halt, open_jdk, run_options};

const SYSTEM: &str = "java/lang/System";
const RAW_PROPERTIES: &str = "jdk/internal/util/SystemProps$Raw";

pub fn register(natives: &mut Natives) {
    natives
        .class(SYSTEM, system_natives)
        .class("java/lang/Runtime", runtime_natives)
        .class("java/lang/Shutdown", |class| {
            class
                .nothing_to_do("beforeHalt")
                .add("halt0", |t: &mut Thread, status| Err::<(), _>(halt(t, status)))
                .add("runAllFinalizers", |t: &mut Thread| {
                    t.call_static::<()>("java/lang/ref/Finalizer", "runAllFinalizers", "()V", ())
                });
        })
        .class(RAW_PROPERTIES, |class| {
            class.add("platformProperties", platform_properties).add("vmProperties", |t: &mut Thread| {
                let texts: Vec<_> = properties::all(t).into_iter().flat_map(<[String; 2]>::from).collect();
                mirror::strings(t, &texts)
            });
        });
}

fn system_natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .add("arraycopy", array_copy)
        .leaf("identityHashCode", |_: &mut Mutator, object: Option<Obj>| object.map_or(0, Obj::identity_hash))
        .leaf("currentTimeMillis", |_: &mut Mutator| nanoseconds(ClockId::Realtime) / 1_000_000)
        .leaf("nanoTime", nano_time);
    for (setter, field) in [("setIn0", "in"), ("setOut0", "out"), ("setErr0", "err")] {
        class.add(setter, move |t: &mut Thread, stream: Option<Obj>| t.set_static(Field::new(SYSTEM, field), stream));
    }
}

fn runtime_natives(class: &mut ClassNatives) {
    class
        .add("availableProcessors", |t: &mut Thread, _: Obj| Ok(processors(t)))
        .add("freeMemory", |t: &mut Thread, _: Obj| Ok(t.heap.capacity().saturating_sub(t.heap.used()) as i64))
        .add("totalMemory", |t: &mut Thread, _: Obj| Ok(t.heap.capacity() as i64))
        .add("maxMemory", |t: &mut Thread, _: Obj| Ok(t.heap.limit() as i64))
        .add("gc", |t: &mut Thread, _: Obj| {
            if !run_options(t).ignores_explicit_gc {
                t.collect_garbage();
            }
            t.yield_now()
        });
}

pub fn processors(t: &mut Thread) -> i32 {
    let allowed = || rustix::thread::sched_getaffinity(None).map_or(1, |processors| processors.count() as i32);
    run_options(t).processors.unwrap_or_else(allowed)
}

pub fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn nano_time(_: &mut Mutator) -> i64 {
    nanoseconds(ClockId::Monotonic)
}

pub fn nanoseconds(clock: ClockId) -> i64 {
    let now = clock_gettime(clock);
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

/// The encodings, which the JDK takes only from this array. It names each one's place by a constant.
fn platform_properties(t: &mut Thread) -> Result<Obj> {
    let class = t.boot_class(RAW_PROPERTIES)?;
    let linked = t.class(class).linked().clone();
    let constant = |name| match linked.def()?.find_field(name, "I")?.constant()? {
        Constant::Int(value) => Some(value),
        _ => None,
    };
    let array = t.new_object_array(t.well_known.string, constant("FIXED_LENGTH").unwrap_or_default())?;
    let opened = open_jdk(t);
    let encoding = t.new_string(&opened.options.encoding)?;
    let places =
        ["_file_encoding_NDX", "_native_encoding_NDX", "_sun_jnu_encoding_NDX"].into_iter().filter_map(constant);
    places.into_iter().try_for_each(|index| t.set_element(array, index, Some(encoding))).map(|()| array)
}
