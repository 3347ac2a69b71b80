//! Sharing the marking out among threads. They last for one collection, so a fork or a snapshot never meets them.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use super::mark::Marker;
use crate::tables::Task;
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
    /// How many more batches may be done.
    batches: AtomicUsize,
}

#[derive(Default)]
struct Board {
    offered: Vec<Vec<Task>>,
    /// The threads that have tasks. With none, and nothing offered, the marking is over.
    busy: usize,
}

impl Marker<'_> {
    /// Marks all that can be reached from what has been seen.
    pub fn drain(&mut self) {
        self.drain_up_to(usize::MAX);
    }

    /// Does about `most` tasks, or else all.
    pub fn drain_up_to(&mut self, mut most: usize) {
        let helpers = self.vm.common.processors().min(limits::MAX_MARKING_THREADS).saturating_sub(1);
        loop {
            let count = most.min(limits::PARALLEL_MARKING_FROM);
            self.work::<false>(count);
            most -= count;
            if self.tasks.is_empty() || most == 0 {
                return;
            }
            // A list gives one task at a time, and there is no sharing it.
            if helpers > 0 && self.tasks.len() > 1 {
                return self.share_out(helpers, most.div_ceil(BATCH));
            }
        }
    }

    fn share_out(&mut self, helpers: usize, batches: usize) {
        let board = Mutex::new(Board { offered: Vec::new(), busy: 1 });
        let crew = &Crew { board, batches: batches.into(), ..Crew::default() };
        let (stopped, marks, soft_references) = (Stopped(self.vm), self.marks, self.soft_references);
        let help = move || {
            let stopped = stopped;
            let mut marker = Marker::new(stopped.0, marks, soft_references);
            crew.take_part(&mut marker, false);
            (marker.found, marker.tasks)
        };
        thread::scope(|scope| {
            // If the system gives no more threads, this one does it all.
            let started = Vec::from_iter((0..helpers).flat_map(|_| thread::Builder::new().spawn_scoped(scope, help)));
            crew.take_part(self, true);
            for helper in started {
                let (found, tasks) = helper.join().expect("marking does not panic");
                self.found.bytes += found.bytes;
                self.found.references.extend(found.references);
                self.tasks.extend(tasks);
            }
        });
        self.tasks.extend(crew.board.lock().unwrap_or_else(PoisonError::into_inner).offered.drain(..).flatten());
    }
}

impl Crew {
    fn take_part(&self, marker: &mut Marker, mut is_busy: bool) {
        loop {
            while !marker.tasks.is_empty() && self.take_batch() {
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

    fn take_batch(&self) -> bool {
        self.batches.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    fn wait_for_tasks(&self, was_busy: bool) -> Option<Vec<Task>> {
        let mut board = self.board.lock().unwrap_or_else(PoisonError::into_inner);
        board.busy -= usize::from(was_busy);
        loop {
            let is_cut_short = self.batches.load(Relaxed) == 0;
            if let Some(tasks) = board.offered.pop_if(|_| !is_cut_short) {
                board.busy += 1;
                return Some(tasks);
            }
            if board.busy == 0 || is_cut_short {
                self.changed.notify_all();
                return None;
            }
            self.is_anyone_idle.store(true, Relaxed);
            board = self.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
    }
}
