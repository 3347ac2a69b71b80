//! The types of the state's fields.

use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use bytes::Bytes;
use clinit_vm::{GlobalRef, LoaderId, Obj, StackFrame, ThreadId};
use rustc_hash::FxHashMap;

/// When this run began.
pub struct StartTime {
    pub instant: Instant,
    pub time: SystemTime,
}

impl StartTime {
    pub fn now() -> StartTime {
        StartTime { instant: Instant::now(), time: SystemTime::now() }
    }
}

#[derive(Default)]
pub struct Agents {
    /// An agent's place in this list is the `nativeAgent` that its natives are given.
    pub started: Vec<StartedAgent>,
    /// The threads that are in a transformer. What a transformer loads for its own use is not transformed.
    pub transforming: Vec<ThreadId>,
    /// For each class that a transformer which can retransform has changed: the bytes that it was given.
    pub bases: FxHashMap<(LoaderId, String), Bytes>,
}

pub struct StartedAgent {
    pub instrumentation: GlobalRef,
    pub jar: PathBuf,
    pub can_retransform: bool,
}

#[derive(Default)]
pub struct ClassLog {
    /// `-verbose:class`.
    pub is_verbose: bool,
    pub unloaded: i64,
}

/// A call of `loadClass` that has not returned.
#[derive(Clone, PartialEq)]
pub struct LoadRequest {
    pub thread: ThreadId,
    pub loader: Obj,
    pub name: String,
}

#[derive(Default)]
pub struct Signals {
    /// The disposition that Java code has asked for, by the signal's number.
    pub wanted: FxHashMap<i32, i64>,
    /// `None` until the run begins.
    pub listener: Option<signal_hook::iterator::Handle>,
}

/// The walks of `StackWalker` that are under way. The JDK knows each by a number, its anchor.
#[derive(Default)]
pub struct StackWalks {
    /// The frames that each has yet to hand out, outermost first.
    pub open: FxHashMap<i64, Vec<StackFrame>>,
    pub last_anchor: i64,
}

/// What `ThreadMXBean` reports.
#[derive(Default)]
pub struct ThreadCounts {
    pub peak: usize,
    pub started: usize,
    /// The threads that were there before the first was started, such as those that a snapshot brought.
    pub at_first: Option<usize>,
}

impl ThreadCounts {
    /// `live` includes the new thread.
    pub fn note_start(&mut self, live: usize) {
        self.at_first.get_or_insert(live - 1);
        self.started += 1;
        self.peak = self.peak.max(live);
    }
}
