//! Monitors (JVMS §2.11.10): the waiting and waking around the steps of a [`Monitor`].

use std::sync::atomic::Ordering::Acquire;
use std::time::Duration;

use clinit_heap::LOCK_WORD;

use crate::machine::Awaited;
use crate::tables::{LockWord, Monitor, owner};
use crate::{Heap, Kind, Obj, Result, Shared, Thread, ThreadId, Vm};

struct WordOf<'h>(&'h Heap, Obj);

impl WordOf<'_> {
    fn get(&self) -> u32 {
        self.0.read_ordered(self.1, LOCK_WORD, Kind::Int, Acquire) as u32
    }
}

impl LockWord for WordOf<'_> {
    fn update(&self, change: impl Fn(u32) -> u32) -> u32 {
        loop {
            let word = self.get();
            if self.0.exchange(self.1, LOCK_WORD, Kind::Int, word.into(), change(word).into()) == word.into() {
                return word;
            }
        }
    }
}

impl Shared {
    pub fn monitor_owner(&self, object: Obj) -> Option<ThreadId> {
        owner(WordOf(&self.heap, object).get())
    }
}

impl Vm {
    /// Tells the threads in [`Thread::wait_for_load`] that a call of this loader has ended.
    pub fn announce_load(&self, loader: Obj) {
        self.wake_awaiting(Awaited::Load(loader));
    }

    fn monitor_step<T>(&mut self, object: Obj, step: impl FnOnce(&mut Monitor, &WordOf) -> T) -> T {
        let mut monitor = self.monitors.take(object);
        let outcome = step(&mut monitor, &WordOf(&self.heap, object));
        self.monitors.put_back(object, monitor);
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
        self.require_monitor(object)?;
        self.monitor_step(object, |monitor, word| monitor.exit(word)).inspect(|&next| self.wake(next));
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
        self.shared().monitor_owner(object) == Some(self.id)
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
        let (entries, next) = self.monitor_step(object, |monitor, word| monitor.release(word));
        next.inspect(|&next| self.wake(next));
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
