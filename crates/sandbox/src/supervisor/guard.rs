//! The thread that keeps the clock and the caps, and decides the system calls that seccomp hands over.
//!
//! It is apart from the supervisor's own thread, which may be held up for long by whoever reads its output.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::panic;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

use super::listener::{Answer, Listener};
use super::process::kill_group;
use super::usage::Usage;
use super::{Ending, attributes};
use crate::limits::{DESCRIPTORS, WATCH_INTERVAL};
use crate::{Caps, Files, Footprint, Policy};

pub struct Guard {
    state: Arc<Mutex<State>>,
    /// A byte written here stops the thread.
    stop: PipeWriter,
    thread: Option<JoinHandle<Option<Ending>>>,
}

struct State {
    /// When the clock was started, and its limit.
    clock: Option<(Instant, Duration)>,
    /// `None` if there is no sandbox.
    budget: Option<Budget>,
}

/// What a contained worker may use, and has used.
struct Budget {
    worker: Pid,
    has_children: bool,
    caps: Caps,
    footprint: Footprint,
    /// Where it may change modes and dates. The paths are canonical.
    writable: Vec<PathBuf>,
    /// The number of threads whose stacks the kernel's limit on its memory has room for.
    stacks: u64,
    /// What it had written to files when it was confined. `None` while it sets up.
    written_at_start: Option<u64>,
    was_over_memory: bool,
}

impl Guard {
    /// `contained` is the worker's policy and its seccomp listener, if it has a sandbox.
    pub fn start(
        worker: Pid,
        contained: Option<(&Policy, OwnedFd)>,
        setup_files: &Files,
        footprint: Footprint,
    ) -> io::Result<Guard> {
        let (policy, listener) = contained.unzip();
        let budget = policy.map(|policy| Budget::new(worker, policy, setup_files, footprint)).transpose()?;
        let state = Arc::new(Mutex::new(State { clock: None, budget }));
        let ((stopped, stop), shared) = (io::pipe()?, state.clone());
        let thread = thread::Builder::new().name("clinit-guard".into()).spawn(move || {
            // Even a guard that has panicked leaves no worker unwatched.
            let verdict = panic::catch_unwind(|| watch(&shared, listener.map(Listener::from), &stopped));
            kill_group(worker);
            verdict.ok()?
        })?;
        Ok(Guard { state, stop, thread: Some(thread) })
    }

    /// For a worker that has finished setting up. It cannot gain a folder by naming it.
    pub fn narrow_to(&self, writable: &[PathBuf]) -> io::Result<()> {
        let Some(budget) = &mut lock(&self.state).budget else { return Ok(()) };
        let mut narrowed = canonical(writable);
        narrowed.retain(|folder| budget.writable.iter().any(|earlier| folder.starts_with(earlier)));
        budget.writable = narrowed;
        budget.written_at_start = Some(budget.usage().written);
        set_limit(budget.worker, Resource::Fsize, budget.caps.disk)
    }

    pub fn start_clock(&self, limit: Duration) {
        lock(&self.state).clock.get_or_insert((Instant::now(), limit));
    }

    pub fn stop_clock(&self) {
        lock(&self.state).clock = None;
    }

    /// Gives why the guard killed the worker, if it had a reason of its own.
    pub fn stop(&mut self) -> Option<Ending> {
        let thread = self.thread.take()?;
        // The write fails only if the thread has ended.
        let _ = self.stop.write_all(&[0]);
        thread.join().ok()?
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.stop();
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns when the worker must be killed, or the guard is stopped.
fn watch(state: &Mutex<State>, mut listener: Option<Listener>, stopped: &PipeReader) -> Option<Ending> {
    let mut next_look = Instant::now() + WATCH_INTERVAL;
    loop {
        let mut watched = vec![PollFd::new(stopped, PollFlags::IN)];
        watched.extend(listener.as_ref().map(|listener| PollFd::new(listener, PollFlags::IN)));
        let pause = Timespec::try_from(next_look.saturating_duration_since(Instant::now())).ok()?;
        if !matches!(poll(&mut watched, Some(&pause)), Ok(_) | Err(Errno::INTR)) || !watched[0].revents().is_empty() {
            return None;
        }
        let heard = watched.get(1).map_or(PollFlags::empty(), PollFd::revents);
        let mut state = lock(state);
        match (&listener, &mut state.budget) {
            (Some(listener), Some(budget)) if heard.contains(PollFlags::IN) => budget.decide(listener),
            // No process is left that could call.
            _ if !heard.is_empty() => listener = None,
            _ => {}
        }
        if Instant::now() >= next_look {
            if let Some(ending) = state.excess() {
                return Some(ending);
            }
            next_look = Instant::now() + WATCH_INTERVAL;
        }
    }
}

impl State {
    fn excess(&mut self) -> Option<Ending> {
        match self.clock {
            Some((start, limit)) if start.elapsed() >= limit => Some(Ending::TimedOut(limit)),
            _ => self.budget.as_mut()?.excess(),
        }
    }
}

impl Budget {
    fn new(worker: Pid, policy: &Policy, setup_files: &Files, footprint: Footprint) -> io::Result<Budget> {
        let mut budget = Budget {
            worker,
            has_children: policy.processes,
            caps: policy.caps,
            footprint,
            writable: canonical(&policy.files.and(setup_files).write),
            stacks: 0,
            written_at_start: None,
            was_over_memory: false,
        };
        // A core dump would be a file that the worker had no right to make.
        set_limit(worker, Resource::Core, 0)?;
        set_limit(worker, Resource::Nofile, DESCRIPTORS + footprint.descriptors)?;
        budget.make_room_for_stacks(1)?;
        Ok(budget)
    }

    fn usage(&self) -> Usage {
        if self.has_children { Usage::of_group(self.worker) } else { Usage::of_process(self.worker) }
    }

    /// The kernel's limit makes an allocation fail as Java expects, but it counts what is reserved, used or not. So it
    /// grows with the threads, and [`excess`](Self::excess) catches code that fills what was only reserved.
    fn make_room_for_stacks(&mut self, threads: u64) -> io::Result<()> {
        self.stacks = self.stacks.max(threads);
        let stacks = self.footprint.stacks.saturating_mul(self.stacks);
        let total = self.caps.memory.saturating_add(self.footprint.reserved).saturating_add(stacks);
        set_limit(self.worker, Resource::Data, total)
    }

    fn decide(&mut self, listener: &Listener) {
        // A call that a signal has interrupted is gone.
        let Ok(call) = listener.receive() else { return };
        let answer = if call.number == libc::SYS_clone {
            let threads = self.usage().threads + 1;
            let may_start = threads <= self.caps.threads && self.make_room_for_stacks(threads).is_ok();
            if may_start { Answer::Proceed } else { Answer::Done(Err(Errno::AGAIN)) }
        } else {
            Answer::Done(attributes::change(&call, listener, &self.writable))
        };
        listener.answer(&call, answer);
    }

    fn excess(&mut self) -> Option<Ending> {
        let (usage, caps) = (self.usage(), self.caps);
        // A child shares its parent's memory until it has started its program, and for that moment both count it.
        let is_over_memory = usage.memory > caps.memory.saturating_add(self.footprint.heap);
        if std::mem::replace(&mut self.was_over_memory, is_over_memory) && is_over_memory {
            Some(Ending::Memory(caps.memory))
        } else if usage.threads > caps.threads {
            Some(Ending::Threads(caps.threads))
        } else if self.written_at_start.is_some_and(|start| usage.written.saturating_sub(start) > caps.disk) {
            Some(Ending::Disk(caps.disk))
        } else {
            None
        }
    }
}

/// Sets the worker's soft limit, which its filter keeps it from raising. A lower limit of our own still holds.
fn set_limit(worker: Pid, resource: Resource, limit: u64) -> io::Result<()> {
    let own = getrlimit(resource);
    let current = Some(own.current.map_or(limit, |own| own.min(limit)));
    prlimit(Some(worker), resource, Rlimit { current, ..own })?;
    Ok(())
}

fn canonical(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}
