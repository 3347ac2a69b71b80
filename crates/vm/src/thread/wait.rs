//! Sleeping, parking and interruption.

use std::mem;
use std::time::{Duration, Instant};

use super::{Awaited, ThreadId};
use crate::{Field, Result, Thread, Thrown, Vm};

const INTERRUPTED: Field<bool> = Field::new("java/lang/Thread", "interrupted");

impl Thread {
    /// Gives up the VM lock until `is_over` or the timeout. Whoever changes the answer must wake this thread.
    pub(crate) fn wait_until(
        &mut self,
        timeout: Option<Duration>,
        mut is_over: impl FnMut(&mut Thread) -> Result<bool>,
    ) -> Result<()> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        loop {
            self.check_halted()?;
            if is_over(self)? {
                return Ok(());
            }
            match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
                None if self.threads.queued.is_some() => {
                    let message = "this wait would never end: no other thread runs during boot or preloading";
                    return Err(self.throw("java/lang/IllegalStateException", message));
                }
                None => self.blocking(std::thread::park),
                Some(Duration::ZERO) => return Ok(()),
                Some(left) => self.blocking(|| std::thread::park_timeout(left)),
            }
        }
    }

    /// Waits without a timeout, and says for what, so that the thread can be found and woken.
    pub(crate) fn wait_for(&mut self, awaited: Awaited, mut is_over: impl FnMut(&mut Vm) -> bool) -> Result<()> {
        self.awaiting(Some(awaited), |t| t.wait_until(None, |t| Ok(is_over(t))))
    }

    pub(super) fn awaiting<T>(&mut self, awaited: Option<Awaited>, wait: impl FnOnce(&mut Thread) -> T) -> T {
        let id = self.id;
        self.threads[id].awaits = awaited;
        self.report_deadlock();
        let result = wait(self);
        self.threads[id].awaits = None;
        result
    }

    /// `Thread.sleep`.
    pub fn sleep(&mut self, duration: Duration) -> Result<()> {
        if duration.is_zero() {
            self.yield_now()?;
        }
        self.wait_until(Some(duration), Thread::is_interrupted)?;
        self.check_interrupted(Some("sleep interrupted"))
    }

    /// `Unsafe.park`.
    pub fn park(&mut self, timeout: Option<Duration>) -> Result<()> {
        let id = self.id;
        self.wait_until(timeout, |t| Ok(mem::take(&mut t.threads[id].has_permit) || t.is_interrupted()?))
    }

    pub(super) fn is_interrupted(&mut self) -> Result<bool> {
        self.thread_object().map_or(Ok(false), |object| self.get(object, INTERRUPTED))
    }

    /// Turns a pending interrupt into an `InterruptedException`.
    pub(super) fn check_interrupted(&mut self, message: Option<&str>) -> Result<(), Thrown> {
        match self.thread_object() {
            Some(object) if self.get(object, INTERRUPTED)? => {
                self.set(object, INTERRUPTED, false)?;
                Err(self.throw_with("java/lang/InterruptedException", message, None))
            }
            _ => Ok(()),
        }
    }
}

impl Vm {
    /// `Unsafe.unpark`. It is also all that `Thread.interrupt` needs once the `interrupted` field is set.
    pub fn unpark(&mut self, thread: ThreadId) {
        self.threads[thread].has_permit = true;
        self.threads.wake(thread);
    }
}
