//! The thread bean: counts, what each thread is doing, and deadlocks.

use std::iter;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::time::ClockId;

use crate::lang::system::nanoseconds;
use crate::lang::thread;

const THREAD: &str = "java/lang/Thread";
const INFO: &str = "java/lang/management/ThreadInfo";
const ID: Field<i64> = Field::new(THREAD, "tid");
const PARK_BLOCKER: Field<Option<Obj>> = Field::new(THREAD, "parkBlocker");

#[derive(Default)]
struct Counts {
    peak: usize,

    started: usize,
    /// The threads that a snapshot brought with it.
    at_first: Option<usize>,
}

pub fn thread_started(t: &mut Thread) {
    let live = t.thread_objects().len();
    let counts = t.state::<Counts>();
    counts.at_first.get_or_insert(live - 1);
    counts.started += 1;
    counts.peak = counts.peak.max(live);
}

pub fn count_natives(class: &mut ClassNatives) {
    class
        .add("getLiveThreadCount", |t: &mut Thread, _: Obj| Ok(t.thread_objects().len() as i32))
        .add("getPeakThreadCount", |t: &mut Thread, _: Obj| {
            Ok(t.thread_objects().len().max(t.state::<Counts>().peak) as i32)
        })
        .add("getTotalThreadCount", |t: &mut Thread, _: Obj| {
            let live = t.thread_objects().len();
            let counts = t.state::<Counts>();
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
            t.state::<Counts>().peak = 0;
            Ok(())
        })
        // Only the current thread's time is said to be supported, so no other is asked for.
        .add("getThreadTotalCpuTime0", |_: &mut Thread, _id: i64| Ok(nanoseconds(ClockId::ThreadCPUTime)))
        .add("getThreadUserCpuTime0", |_: &mut Thread, _id: i64| Ok(nanoseconds(ClockId::ThreadCPUTime)))
        .add("getThreadInfo1", |t: &mut Thread, ids, depth, result| {
            let infos = infos(t, Some(ids), depth)?;
            t.copy_elements(clinit_vm::Kind::Reference, (infos, 0), (result, 0), t.heap.array_length(infos));
            Ok(())
        })
        .add("dumpThreads0", |t: &mut Thread, ids, _: bool, _: bool, depth| infos(t, ids, depth))
        .add("dumpThreads0", |t: &mut Thread, ids, _: bool, _: bool| infos(t, ids, -1))
        .add("findMonitorDeadlockedThreads0", deadlocked);
}

/// A `ThreadInfo[]` for these ids, or for all threads. A negative depth is no limit.
fn infos(t: &mut Thread, ids: Option<Obj>, depth: i32) -> Result<Obj> {
    let live: Vec<_> = t.thread_objects().into_iter().map(|thread| t.root(thread)).collect();
    let live_ids: Vec<_> = live.iter().map(|&thread| t.get(thread, ID)).collect::<Result<_>>()?;
    let ids = ids.map_or_else(|| live_ids.clone(), |ids| t.heap.elements::<i64>(ids).to_vec());
    let class = t.boot_class(INFO)?;
    t.object_array_from(class, ids, |t, id| {
        live_ids.iter().position(|&live| live == id).map(|index| info(t, live[index], depth)).transpose()
    })
}

fn info(t: &mut Thread, thread: Obj, depth: i32) -> Result<Obj> {
    const CONSTRUCTOR: &str =
        "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V";
    let status = thread::status(t, thread)?;
    let monitor = t.thread_of(thread).and_then(|id| t.awaited_monitor(id)).map(|monitor| t.root(monitor));
    let (lock, owner) = (monitor.or(t.get(thread, PARK_BLOCKER)?), blocker_of(t, thread).map(|owner| t.root(owner)));
    let frames = thread::stack_trace(t, thread)?.map(|frames| t.object_elements(frames)).unwrap_or_default();
    let element = t.boot_class("java/lang/StackTraceElement")?;
    let frames = t.object_array_from(element, frames.into_iter().take(depth as usize), |_, frame| Ok(frame))?;
    t.construct(INFO, CONSTRUCTOR, (thread, status, lock, owner, 0_i64, -1_i64, 0_i64, -1_i64, frames))
}

/// The thread that holds the monitor that this one waits to enter.
fn blocker_of(t: &Thread, thread: Obj) -> Option<Obj> {
    let owner = t.monitor_owner(t.awaited_monitor(t.thread_of(thread)?)?);
    t.thread_objects().into_iter().find(|&other| t.thread_of(other) == owner)
}

fn deadlocked(t: &mut Thread) -> Result<Option<Obj>> {
    let all = t.thread_objects();
    let is_in_cycle = |&thread: &Obj| {
        iter::successors(blocker_of(t, thread), |&it| blocker_of(t, it)).take(all.len()).any(|it| it == thread)
    };
    let stuck: Vec<_> = all.iter().copied().filter(is_in_cycle).collect();
    let class = t.boot_class(THREAD)?;
    (!stuck.is_empty()).then(|| t.object_array_from(class, stuck, |_, thread| Ok(thread))).transpose()
}
