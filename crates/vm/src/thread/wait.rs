//! Sleeping, parking and interruption.

use std::mem;
use std::time::{Duration, Instant};

use crate::machine::{Activity, Awaited};
use crate::{Field, Result, Thread, ThreadId, Thrown, Vm};

const INTERRUPTED: Field<bool> = Field::new("java/lang/Thread", "interrupted");

impl Thread {
    /// Gives up the VM lock until `is_over` or the timeout. Whoever changes the answer must wake this thread.
    pub(crate) fn wait_until(
        &mut self,
        timeout: Option<Duration>,
        is_over: impl FnMut(&mut Thread) -> Result<bool>,
    ) -> Result<()> {
        self.pause(timeout, Activity::Idle, is_over)
    }

    /// `activity` says, from the deadline, what the thread counts as meanwhile.
    fn pause(
        &mut self,
        timeout: Option<Duration>,
        activity: fn(Option<Instant>) -> Activity,
        mut is_over: impl FnMut(&mut Thread) -> Result<bool>,
    ) -> Result<()> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let park = |t: &mut Thread, left: Option<Duration>| {
            t.threads[t.id].activity.set(activity(deadline));
            let alarm = t.threads[t.id].alarm.clone().expect("a thread that runs has one");
            let may_spin = t.lock.has_spare_processor();
            t.blocking(|| alarm.sleep(left, may_spin));
            t.threads[t.id].activity.set(Activity::Busy);
        };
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
                Some(Duration::ZERO) => return Ok(()),
                left => park(self, left),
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
        self.pause(Some(duration), |_| Activity::Busy, Thread::is_interrupted)?;
        self.check_interrupted(Some("sleep interrupted"))
    }

    /// `Unsafe.park`.
    pub fn park(&mut self, timeout: Option<Duration>) -> Result<()> {
        let id = self.id;
        self.wait_until(timeout, |t| Ok(mem::take(&mut t.threads[id].has_permit) || t.is_interrupted()?))
    }

    /// Whether every other thread that is not a daemon waits to be woken, with no timeout due in this `period`.
    pub fn others_are_idle(&self, period: Duration) -> bool {
        let is_idle = |activity| match activity {
            Activity::Idle(deadline) => deadline.is_none_or(|deadline| deadline > Instant::now() + period),
            Activity::Busy => false,
        };
        self.threads.iter().all(|(id, record)| id == self.id || record.is_daemon || is_idle(record.activity.get()))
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
        self.wake(thread);
    }
}
