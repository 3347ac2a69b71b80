//! Monitors (JVMS §2.11.10).

use std::num::NonZeroU16;
use std::time::Duration;

use clinit_heap::LOCK_WORD;

use crate::machine::Awaited;
use crate::tables::{ENTRIES, INFLATED, Monitor, ONE_ENTRY, try_enter, try_exit};
use crate::{Obj, Result, Thread, ThreadId, Vm};

impl Vm {
    pub fn monitor_owner(&self, object: Obj) -> Option<ThreadId> {
        NonZeroU16::new(self.lock_word(object) as u16).map(ThreadId)
    }

    /// Tells the threads in [`Thread::wait_for_load`] that a call of this loader has ended.
    pub fn announce_load(&self, loader: Obj) {
        self.threads.wake_awaiting(Awaited::Load(loader));
    }

    fn lock_word(&self, object: Obj) -> u32 {
        self.heap.read::<i32>(object, LOCK_WORD) as u32
    }

    fn set_lock_word(&mut self, object: Obj, word: u32) {
        self.heap.write(object, LOCK_WORD, word as i32);
    }

    /// Frees the monitor however often it was entered, and wakes the next in line.
    fn release_monitor(&mut self, object: Obj) {
        self.set_lock_word(object, 0);
        let monitor = self.monitors.of(object);
        match monitor.entering.front() {
            Some(&next) => self.threads.wake(next),
            None if monitor.waiting.is_empty() => drop(self.monitors.0.remove(&object)),
            None => {}
        }
    }
}

impl Thread {
    pub fn enter_monitor(&mut self, object: Obj) -> Result<()> {
        let word = self.lock_word(object);
        if let Some(entered) = try_enter(word, self.id) {
            self.set_lock_word(object, entered);
        } else if self.holds_lock(object) {
            self.monitors.of(object).excess_entries += 1;
            self.set_lock_word(object, word | INFLATED);
        } else {
            let id = self.id;
            self.monitors.of(object).entering.push_back(id);
            self.contend(object, ONE_ENTRY)?;
        }
        Ok(())
    }

    /// Takes the monitor that this thread is in line for.
    fn contend(&mut self, object: Obj, entries: u32) -> Result<()> {
        let (id, runtime) = (self.id, self.runtime());
        runtime.set_blocked(self, true);
        self.wait_for(Awaited::Monitor(object), |vm| {
            let word = vm.lock_word(object);
            let inflated = if word == 0 { u32::from(id.0.get()) | entries } else { word } | INFLATED;
            vm.set_lock_word(object, inflated);
            word == 0
        })?;
        runtime.set_blocked(self, false);
        self.monitors.of(object).entering.retain(|&other| other != id);
        Ok(())
    }

    pub fn exit_monitor(&mut self, object: Obj) -> Result<()> {
        let word = self.lock_word(object);
        if let Some(left) = try_exit(word, self.id) {
            self.set_lock_word(object, left);
            return Ok(());
        }
        self.require_monitor(object)?;
        if let excess @ 1.. = &mut self.monitors.of(object).excess_entries {
            *excess -= 1;
        } else if word & ENTRIES == ONE_ENTRY {
            self.release_monitor(object);
        } else {
            self.set_lock_word(object, word - ONE_ENTRY);
        }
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
        self.monitors.of(object).waiting.push_back(id);
        let is_notified = move |t: &mut Thread| !t.monitors.of(object).waiting.contains(&id);
        let was_notified = self.without_monitor(object, |t| {
            let awaited = timeout.is_none().then_some(Awaited::End(object));
            t.awaiting(awaited, |t| t.wait_until(timeout, |t| Ok(is_notified(t) || t.is_interrupted()?)))?;
            let was_notified = is_notified(t);
            if !was_notified {
                let monitor = t.monitors.of(object);
                monitor.waiting.retain(|&other| other != id);
                monitor.entering.push_back(id);
            }
            Ok(was_notified)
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
            t.monitors.of(loader).entering.push_back(id);
            Ok(())
        })
    }

    /// Frees the monitor for the time of `wait`, which must leave this thread in line for it.
    fn without_monitor<T>(&mut self, object: Obj, wait: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
        let entries = self.lock_word(object) & ENTRIES;
        let excess_entries = std::mem::take(&mut self.monitors.of(object).excess_entries);
        self.release_monitor(object);
        let outcome = wait(self)?;
        self.contend(object, entries)?;
        self.monitors.of(object).excess_entries = excess_entries;
        Ok(outcome)
    }

    pub fn notify(&mut self, object: Obj) -> Result<()> {
        self.notify_up_to(object, 1)
    }

    pub fn notify_all(&mut self, object: Obj) -> Result<()> {
        self.notify_up_to(object, usize::MAX)
    }

    /// Moves waiters into the line for the monitor. They are woken as their turns come.
    fn notify_up_to(&mut self, object: Obj, count: usize) -> Result<()> {
        self.require_monitor(object)?;
        if let Some(Monitor { entering, waiting, .. }) = self.monitors.0.get_mut(&object) {
            entering.extend(waiting.drain(..count.min(waiting.len())));
            let word = self.lock_word(object);
            self.set_lock_word(object, word | INFLATED);
        }
        Ok(())
    }
}
