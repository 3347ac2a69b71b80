//! Sharing the marking out among threads. They last for one collection, so a fork or a snapshot never meets them.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use super::mark::{Marker, Task};
use crate::{Vm, limits};

/// How many tasks a thread does before it sees whether another has none.
const BATCH: usize = 2048;

/// The VM while its threads are stopped.
#[derive(Clone, Copy)]
struct Stopped<'vm>(&'vm Vm);

// SAFETY: marking only reads the VM, and clones no `Rc`. The one `RefCell` that it borrows belongs to a class, and only
// the thread that marks the class's mirror does so.
unsafe impl Send for Stopped<'_> {}

#[derive(Default)]
struct Crew {
    board: Mutex<Board>,
    changed: Condvar,
    is_anyone_idle: AtomicBool,
}

#[derive(Default)]
struct Board {
    offered: Vec<Vec<Task>>,
    /// The threads that have tasks. With none, and nothing offered, the marking is over.
    busy: usize,
}

impl Marker<'_> {
    /// Marks all that can be reached from what has been seen.
    pub fn drain(&mut self, processors: usize) {
        let helpers = processors.min(limits::MAX_MARKING_THREADS).saturating_sub(1);
        self.work::<false>(limits::PARALLEL_MARKING_FROM);
        // A list gives one task at a time, and there is no sharing it.
        while !self.tasks.is_empty() && (helpers == 0 || self.tasks.len() == 1) {
            self.work::<false>(limits::PARALLEL_MARKING_FROM);
        }
        if self.tasks.is_empty() {
            return;
        }
        let crew = &Crew { board: Mutex::new(Board { offered: Vec::new(), busy: 1 }), ..Crew::default() };
        let (stopped, marks, soft_references) = (Stopped(self.vm), self.marks, self.soft_references);
        let help = move || {
            let stopped = stopped;
            let mut marker = Marker::new(stopped.0, marks, soft_references);
            crew.take_part(&mut marker, false);
            marker.found
        };
        thread::scope(|scope| {
            // If the system gives no more threads, this one does it all.
            let started = Vec::from_iter((0..helpers).flat_map(|_| thread::Builder::new().spawn_scoped(scope, help)));
            crew.take_part(self, true);
            for helper in started {
                let found = helper.join().expect("marking does not panic");
                self.found.bytes += found.bytes;
                self.found.references.extend(found.references);
            }
        });
    }
}

impl Crew {
    fn take_part(&self, marker: &mut Marker, mut is_busy: bool) {
        loop {
            while !marker.tasks.is_empty() {
                marker.work::<true>(BATCH);
                if marker.tasks.len() > 1 && self.is_anyone_idle.swap(false, Relaxed) {
                    // The oldest tasks are nearest the roots, and so lead to the most.
                    let half = marker.tasks.drain(..marker.tasks.len() / 2).collect();
                    self.board.lock().unwrap_or_else(PoisonError::into_inner).offered.push(half);
                    self.changed.notify_all();
                }
            }
            let Some(tasks) = self.wait_for_tasks(is_busy) else { return };
            (marker.tasks, is_busy) = (tasks, true);
        }
    }

    fn wait_for_tasks(&self, was_busy: bool) -> Option<Vec<Task>> {
        let mut board = self.board.lock().unwrap_or_else(PoisonError::into_inner);
        board.busy -= usize::from(was_busy);
        loop {
            if let Some(tasks) = board.offered.pop() {
                board.busy += 1;
                return Some(tasks);
            }
            if board.busy == 0 {
                self.changed.notify_all();
                return None;
            }
            self.is_anyone_idle.store(true, Relaxed);
            board = self.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
    }
}
