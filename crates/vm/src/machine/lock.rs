//! The VM lock. It is a baton: whoever holds the lock holds the [`Vm`] itself.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Vm;

/// How long the next in line waits before it asks for the lock.
const TIME_SLICE: Duration = Duration::from_millis(1);

struct Baton(Box<Vm>);

// SAFETY: the VM's `Rc`s, cells and pointers are used only by the thread that holds it. While a thread is without the
// lock it runs nothing but a `Send` closure, which can capture none of them.
#[allow(unsafe_code)]
unsafe impl Send for Baton {}

#[derive(Default)]
struct Line {
    free: Option<Baton>,
    waiting: VecDeque<thread::Thread>,
}

/// Threads get the lock in the order in which they asked.
#[derive(Default)]
pub(crate) struct VmLock {
    line: Mutex<Line>,
    /// Asks the holder to stop at its next branch.
    pub attention: AtomicBool,
    exit_status: OnceLock<i32>,
}

impl VmLock {
    fn line(&self) -> MutexGuard<'_, Line> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn acquire(&self) -> Box<Vm> {
        let mut line = self.line();
        if line.waiting.is_empty()
            && let Some(Baton(vm)) = line.free.take()
        {
            return vm;
        }
        let me = thread::current();
        line.waiting.push_back(me.clone());
        let mut first_since = None;
        loop {
            let is_first = line.waiting.front().is_some_and(|first| first.id() == me.id());
            if is_first && let Some(Baton(vm)) = line.free.take() {
                line.waiting.pop_front();
                self.attention.store(self.exit_status().is_some(), Relaxed);
                // The new first in line starts its clock.
                line.waiting.front().inspect(|next| next.unpark());
                return vm;
            }
            let patience =
                is_first.then(|| TIME_SLICE.checked_sub(first_since.get_or_insert_with(Instant::now).elapsed()));
            if patience == Some(None) {
                self.attention.store(true, Relaxed);
            }
            drop(line);
            match patience.flatten() {
                Some(left) => thread::park_timeout(left),
                None => thread::park(),
            }
            line = self.line();
        }
    }

    pub fn release(&self, vm: Box<Vm>) {
        let mut line = self.line();
        line.free = Some(Baton(vm));
        let next = line.waiting.front().cloned();
        drop(line);
        next.inspect(|next| next.unpark());
    }

    /// The first status given stands.
    pub fn halt(&self, status: i32) {
        let _line = self.line();
        self.exit_status.get_or_init(|| status);
        self.attention.store(true, Relaxed);
    }

    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status.get().copied()
    }
}
