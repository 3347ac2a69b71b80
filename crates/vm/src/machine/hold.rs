//! How a thread takes the VM lock and lets go of it. Whenever it waits, it leaves its roots where the collector finds them.
#![allow(unsafe_code)]

use std::mem;

use super::{Frame, Outside, Roots, Thread};
use crate::Result;

impl Thread {
    #[inline(always)]
    pub(crate) fn holds_vm_lock(&self) -> bool {
        self.outside.is_none()
    }

    /// Whether this thread holds the lock, and no other runs.
    #[inline(always)]
    pub(crate) fn is_alone(&self) -> bool {
        self.lock.is_alone()
    }

    /// Whether it is alone, and no other thread is waiting for that to end.
    #[inline(always)]
    pub(crate) fn may_stay_alone(&self) -> bool {
        self.is_alone() && !self.lock.wants_attention()
    }

    /// Lets go of the lock while `work` runs. Other threads may collect meanwhile, but rooted objects stay where they are.
    pub fn blocking<T>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        // SAFETY: `work` is `Send`, so it holds nothing of the VM's.
        unsafe { self.release_lock() };
        let result = work();
        self.acquire_lock();
        result
    }

    /// For long `work` that waits for nothing. It lets go of the lock meanwhile, unless no other thread has a use for that.
    pub fn unlocked<T>(&mut self, work: impl FnOnce(&mut Unlocked) -> T + Send) -> T {
        if self.may_stay_alone() {
            return work(&mut Unlocked(self));
        }
        // SAFETY: `work` is `Send`, so it holds nothing of the VM's, and it cannot keep what `with_lock` lends it.
        unsafe { self.release_lock() };
        let result = work(&mut Unlocked(self));
        self.acquire_lock();
        result
    }

    /// The first half of [`blocking`](Self::blocking), for foreign code that calls back into the VM.
    ///
    /// # Safety
    /// Until [`acquire_lock`](Self::acquire_lock), this OS thread must use nothing that it got from the VM.
    pub unsafe fn release_lock(&mut self) {
        self.swap_roots();
        self.let_go(Outside::Blocked);
    }

    pub fn acquire_lock(&mut self) {
        self.acquire_from(Outside::Blocked);
    }

    /// Lets other threads have the lock and the processor.
    pub fn yield_now(&mut self) -> Result<()> {
        self.blocking(std::thread::yield_now);
        self.check_halted()
    }

    /// For a thread that has been running Java code, and is now at `top`. If it must wait, others may collect meanwhile.
    #[inline]
    pub(crate) fn lock_vm(&mut self, top: Frame) {
        if !self.try_lock_vm(top) {
            self.wait_for_lock();
        }
    }

    #[inline]
    pub(crate) fn try_lock_vm(&mut self, top: Frame) -> bool {
        self.roots.top_frame = Some(top);
        self.outside = self.outside.filter(|_| !self.lock.try_acquire());
        self.holds_vm_lock()
    }

    fn wait_for_lock(&mut self) {
        self.swap_roots();
        self.acquire_from(Outside::Running);
    }

    /// The thread has left its roots.
    fn acquire_from(&mut self, from: Outside) {
        self.lock.acquire(from);
        self.outside = None;
        self.resume();
    }

    /// For a thread that is about to run Java code. Nothing collects before its next safepoint.
    #[inline(always)]
    pub(crate) fn unlock_unless_alone(&mut self) {
        if self.holds_vm_lock() && !self.may_stay_alone() {
            self.let_go(Outside::Running);
        }
    }

    /// Answers a call for attention at a safepoint, and goes on running.
    pub(crate) fn attend(&mut self, top: Frame) {
        if self.holds_vm_lock() {
            return self.let_go(Outside::Running);
        }
        self.roots.top_frame = Some(top);
        self.swap_roots();
        self.lock.pause();
        self.resume();
    }

    fn let_go(&mut self, to: Outside) {
        self.unlink_provisional_ops();
        self.reveal_classes();
        let woken = self.threads.woken.take();
        self.outside = Some(to);
        self.lock.release(to);
        woken.iter().for_each(|alarm| alarm.ring());
    }

    fn swap_roots(&mut self) {
        self.roots.allocated_bytes = self.buffer.allocated_bytes();
        mem::swap(&mut self.roots, &mut self.left_roots.get());
    }

    /// For the end of any wait, during which another thread may have been alone.
    fn resume(&mut self) {
        // That one may have written code, and this processor may have fetched what was there before.
        #[cfg(target_arch = "aarch64")]
        // SAFETY: it only empties the pipeline.
        unsafe {
            std::arch::asm!("isb", options(nostack, preserves_flags))
        };
        self.swap_roots();
        self.revalidate_buffer();
    }

    /// For when there may have been a collection.
    pub(crate) fn revalidate_buffer(&mut self) {
        let (shared, buffer) = self.shared_and_buffer();
        shared.heap.revalidate(buffer);
    }
}

/// A thread in [`Thread::unlocked`].
pub struct Unlocked<'t>(&'t mut Thread);

impl Unlocked<'_> {
    pub fn with_lock<T: Send>(&mut self, step: impl FnOnce(&mut Thread) -> T + Send) -> T {
        if self.0.holds_vm_lock() {
            return step(self.0);
        }
        self.0.acquire_lock();
        let result = step(self.0);
        // SAFETY: as in `unlocked`.
        unsafe { self.0.release_lock() };
        result
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // The others would wait for this thread for ever.
            self.lock.halt(101);
        }
        match self.outside {
            Some(Outside::Blocked) if !std::thread::panicking() => return,
            Some(Outside::Blocked) => self.acquire_lock(),
            Some(Outside::Running) => {
                self.roots = Roots::default();
                self.wait_for_lock();
            }
            None => {}
        }
        if std::thread::panicking() {
            self.threads.wake_all();
        }
        let id = self.id;
        self.threads.allocated_by_ended += self.buffer.allocated_bytes();
        self.remove_thread(id);
        self.let_go(Outside::Blocked);
    }
}
