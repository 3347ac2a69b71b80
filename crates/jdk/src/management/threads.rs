//! The thread bean: counts, times, and what each thread is doing.

use std::time::Duration;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread, Value};
use nix::time::ClockId;

use super::locks::{self, Held, Locks};
use crate::lang::thread;
use crate::state::state;

const THREAD: &str = "java/lang/Thread";
const INFO: &str = "java/lang/management/ThreadInfo";
const ID: Field<i64> = Field::new(THREAD, "tid");

/// Linux's two clocks of a thread, as the low bits of a clock's id.
const USER_TIME: i32 = 5;
const TOTAL_TIME: i32 = 6;
/// Any measure of a thread that is not alive.
const ENDED: i64 = -1;

pub fn count_natives(class: &mut ClassNatives) {
    class
        .add("getLiveThreadCount", |t: &mut Thread, _: Obj| Ok(t.thread_objects().len() as i32))
        .add("getPeakThreadCount", |t: &mut Thread, _: Obj| {
            Ok(t.thread_objects().len().max(state(t).thread_counts.peak) as i32)
        })
        .add("getTotalThreadCount", |t: &mut Thread, _: Obj| {
            let live = t.thread_objects().len();
            let counts = &mut state(t).thread_counts;
            Ok((counts.at_first.unwrap_or(live) + counts.started) as i64)
        })
        .add("getDaemonThreadCount", |t: &mut Thread, _: Obj| {
            t.thread_objects()
                .into_iter()
                .map(|thread| thread::is_daemon(t, thread).map(i32::from))
                .sum::<Result<i32>>()
        });
}

pub fn natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("setThreadCpuTimeEnabled0")
        .add("getThreads", thread::all)
        .add("resetPeakThreadCount0", |t: &mut Thread| {
            state(t).thread_counts.peak = 0;
            Ok(())
        })
        .add("getThreadInfo1", |t: &mut Thread, ids, depth, result| {
            let infos = infos(t, Some(ids), false, false, depth)?;
            t.heap.set_elements(result, 0, &t.heap.elements::<Option<Obj>>(infos));
            Ok(())
        })
        .add("dumpThreads0", infos)
        .add("dumpThreads0", |t: &mut Thread, ids, monitors, synchronizers| infos(t, ids, monitors, synchronizers, -1))
        .add("findMonitorDeadlockedThreads0", |t: &mut Thread| locks::deadlocked(t, Locks::Monitors))
        .add("findDeadlockedThreads0", |t: &mut Thread| locks::deadlocked(t, Locks::All));
    class
        .nothing_to_do("setThreadAllocatedMemoryEnabled0")
        .add("getTotalThreadAllocatedMemory", |t: &mut Thread| Ok(t.allocated_by_all() as i64));
    add_measure(class, ["getThreadTotalCpuTime0", "getThreadTotalCpuTime1"], processor_time::<TOTAL_TIME>);
    add_measure(class, ["getThreadUserCpuTime0", "getThreadUserCpuTime1"], processor_time::<USER_TIME>);
    add_measure(class, ["getThreadAllocatedMemory0", "getThreadAllocatedMemory1"], |t, thread| {
        Ok(t.thread_of(thread).map_or(ENDED, |thread| t.allocated_by(thread) as i64))
    });
}

/// Adds the natives that measure one thread and many, by their ids. An id of zero means the current thread.
fn add_measure(class: &mut ClassNatives, names: [&'static str; 2], measure: fn(&mut Thread, Obj) -> Result<i64>) {
    let of_one = move |t: &mut Thread, id: i64| {
        let thread = if id == 0 { t.thread_object() } else { live_thread(t, id)? };
        thread.map_or(Ok(ENDED), |thread| measure(t, thread))
    };
    class.add(names[0], of_one).add(names[1], move |t: &mut Thread, ids: Obj, measures: Obj| {
        for (index, id) in t.heap.elements(ids).into_iter().enumerate() {
            let measured = of_one(t, id)?;
            t.heap.set_element(measures, index, measured);
        }
        Ok(())
    });
}

fn live_thread(t: &mut Thread, id: i64) -> Result<Option<Obj>> {
    for thread in t.thread_objects() {
        if t.get(thread, ID)? == id {
            return Ok(Some(t.root(thread)));
        }
    }
    Ok(None)
}

fn processor_time<const CLOCK: i32>(t: &mut Thread, thread: Obj) -> Result<i64> {
    let clock = ClockId::from_raw(!thread::os_thread(t, thread)? << 3 | CLOCK);
    Ok(clock.now().map_or(0, |time| Duration::from(time).as_nanos() as i64))
}

/// A `ThreadInfo[]` for these ids, or for all threads. A negative depth is no limit.
fn infos(t: &mut Thread, ids: Option<Obj>, monitors: bool, synchronizers: bool, depth: i32) -> Result<Obj> {
    let (class, held) = (t.boot_class(INFO)?, Held::find(t, monitors, synchronizers)?);
    let threads: Vec<_> = match ids.map(|ids| t.heap.elements::<i64>(ids)) {
        Some(ids) => ids.into_iter().map(|id| live_thread(t, id)).collect::<Result<_>>()?,
        None => t.thread_objects().into_iter().map(|thread| Some(t.root(thread))).collect(),
    };
    t.object_array_from(class, threads, |t, thread| thread.map(|thread| info(t, thread, &held, depth)).transpose())
}

fn info(t: &mut Thread, thread: Obj, held: &Held, depth: i32) -> Result<Obj> {
    const CONSTRUCTOR: &str = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ\
        [Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    let status = thread::status(t, thread)?;
    let (lock, owner) = locks::awaited(t, thread, Locks::All)?;
    let frames = thread::stack_trace(t, thread)?.map(|frames| t.object_elements(frames)).unwrap_or_default();
    let element = t.boot_class("java/lang/StackTraceElement")?;
    let frames = t.object_array_from(element, frames.into_iter().take(depth as usize), |_, frame| Ok(frame))?;
    let (monitors, synchronizers) = held.by(t, thread)?;
    // Neither contention nor the frame that took each monitor is recorded.
    let (count, time, depths) = (0_i64, -1_i64, t.array_from(&vec![-1; t.heap.array_length(monitors)])?);
    let head = [thread.into(), status.into(), lock.into(), owner.into()];
    let tail = [frames, monitors, depths, synchronizers].map(Value::from);
    t.construct(INFO, CONSTRUCTOR, &[head, [count, time, count, time].map(Value::from), tail].concat()[..])
}
