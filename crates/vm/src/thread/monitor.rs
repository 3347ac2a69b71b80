//! Monitors (JVMS §2.11.10): the waiting and waking around the steps of a [`Monitor`].

use std::time::Duration;

use clinit_heap::LOCK_WORD;

use crate::machine::Awaited;
use crate::tables::{Monitor, owner, try_exit};
use crate::{Obj, Result, Thread, ThreadId, Vm};

impl Vm {
    pub fn monitor_owner(&self, object: Obj) -> Option<ThreadId> {
        owner(self.lock_word(object))
    }

    /// Tells the threads in [`Thread::wait_for_load`] that a call of this loader has ended.
    pub fn announce_load(&self, loader: Obj) {
        self.threads.wake_awaiting(Awaited::Load(loader));
    }

    fn lock_word(&self, object: Obj) -> u32 {
        self.heap.read::<i32>(object, LOCK_WORD) as u32
    }

    fn monitor_step<T>(&mut self, object: Obj, step: impl FnOnce(&mut Monitor, &mut u32) -> T) -> T {
        let mut word = self.lock_word(object);
        let outcome = self.monitors.step(object, |monitor| step(monitor, &mut word));
        self.heap.write(object, LOCK_WORD, word as i32);
        outcome
    }
}

impl Thread {
    pub fn enter_monitor(&mut self, object: Obj) -> Result<()> {
        let id = self.id;
        if self.monitor_step(object, |monitor, word| monitor.enter(word, id)) {
            Ok(())
        } else {
            self.contend(object, 1)
        }
    }

    /// Takes the monitor that this thread is in line for.
    fn contend(&mut self, object: Obj, entries: u64) -> Result<()> {
        let (id, runtime) = (self.id, self.runtime());
        runtime.set_blocked(self, true);
        self.wait_for(Awaited::Monitor(object), |vm| {
            vm.monitor_step(object, |monitor, word| monitor.take(word, id, entries))
        })?;
        runtime.set_blocked(self, false);
        Ok(())
    }

    pub fn exit_monitor(&mut self, object: Obj) -> Result<()> {
        if let Some(left) = try_exit(self.lock_word(object), self.id) {
            self.heap.write(object, LOCK_WORD, left as i32);
            return Ok(());
        }
        self.require_monitor(object)?;
        self.monitor_step(object, Monitor::exit).inspect(|&next| self.threads.wake(next));
        Ok(())
    }

    /// Runs `work` as Java's `synchronized` would.
    pub fn synchronized<T>(&mut self, object: Obj, work: impl FnOnce(&mut Thread) -> T) -> Result<T> {
        self.enter_monitor(object)?;
        let result = work(self);
        self.check_halted()?;
        self.exit_monitor(object)?;
        Ok(result)
    }

    pub fn holds_lock(&self, object: Obj) -> bool {
        self.monitor_owner(object) == Some(self.id)
    }

    fn require_monitor(&mut self, object: Obj) -> Result<()> {
        if self.holds_lock(object) {
            return Ok(());
        }
        Err(self.throw_bare_on_jdk8("java/lang/IllegalMonitorStateException", "current thread is not owner"))
    }

    /// `Object.wait`.
    pub fn wait(&mut self, object: Obj, timeout: Option<Duration>) -> Result<()> {
        self.require_monitor(object)?;
        self.check_interrupted(None)?;
        let id = self.id;
        self.monitor_step(object, |monitor, _| monitor.start_waiting(id));
        let is_notified = move |t: &mut Thread| !t.monitor_step(object, |monitor, _| monitor.is_waiting(id));
        let was_notified = self.without_monitor(object, |t| {
            let awaited = timeout.is_none().then_some(Awaited::End(object));
            t.awaiting(awaited, |t| t.wait_until(timeout, |t| Ok(is_notified(t) || t.is_interrupted()?)))?;
            Ok(t.monitor_step(object, |monitor, _| monitor.stop_waiting(id)))
        })?;
        // A thread that was both notified and interrupted keeps the interrupt, so that the notification is not lost.
        if was_notified { Ok(()) } else { self.check_interrupted(None) }
    }

    /// Lets go of a loader's monitor until `is_over`, which is asked again after each [`Vm::announce_load`]. No interrupt
    /// ends this wait, and it takes no notification.
    pub fn wait_for_load(&mut self, loader: Obj, mut is_over: impl FnMut(&mut Thread) -> bool) -> Result<()> {
        let id = self.id;
        self.without_monitor(loader, |t| {
            t.awaiting(Some(Awaited::Load(loader)), |t| t.wait_until(None, |t| Ok(is_over(t))))?;
            t.monitor_step(loader, |monitor, _| monitor.get_in_line(id));
            Ok(())
        })
    }

    /// Frees the monitor for the time of `wait`, which must leave this thread in line for it.
    fn without_monitor<T>(&mut self, object: Obj, wait: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
        let (entries, next) = self.monitor_step(object, Monitor::release);
        next.inspect(|&next| self.threads.wake(next));
        let outcome = wait(self)?;
        self.contend(object, entries).map(|()| outcome)
    }

    pub fn notify(&mut self, object: Obj) -> Result<()> {
        self.notify_up_to(object, 1)
    }

    pub fn notify_all(&mut self, object: Obj) -> Result<()> {
        self.notify_up_to(object, usize::MAX)
    }

    fn notify_up_to(&mut self, object: Obj, count: usize) -> Result<()> {
        self.require_monitor(object)?;
        self.monitor_step(object, |monitor, word| monitor.notify(word, count));
        Ok(())
    }
}
