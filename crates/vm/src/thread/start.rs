//! Starting threads, and reaching a VM from outside it.

use std::{io, mem};

use crate::machine::{Awaited, Outside, QueuedStart, Stack, VmCell};
use crate::{Obj, Result, Thread, limits};

impl Thread {
    /// `Thread.start0`. Until [`run_queued_threads`](Self::run_queued_threads) the thread counts as alive but does not
    /// run, since a snapshot or a fork can hold only one.
    pub fn start_thread(&mut self, object: Obj, is_daemon: bool, stack_size: Option<usize>) -> Result<()> {
        let Some(id) = self.threads.add(Some(object), is_daemon) else {
            return Err(self.no_more_threads());
        };
        let start = QueuedStart { id, stack_size };
        match &mut self.threads.queued {
            Some(queued) => queued.push(start),
            None => self.spawn(start)?,
        }
        Ok(())
    }

    /// Runs the threads that have been started so far, and from now on every thread as it is started.
    pub fn run_queued_threads(&mut self) -> Result<()> {
        let class_name = |start: &QueuedStart| self.threads[start.id].object.map(|thread| self.class_of(thread).name());
        let serves_collector =
            |start: &QueuedStart| class_name(start).is_some_and(|name| name.starts_with("java/lang/ref/"));
        let Some(queued) = &self.threads.queued else { return Ok(()) };
        let (dormant, others): (Vec<_>, Vec<_>) = queued.iter().copied().partition(serves_collector);
        (self.threads.queued, self.threads.dormant) = (None, dormant);
        others.into_iter().try_for_each(|start| self.spawn(start))
    }

    /// Those that the system refuses are tried again next time.
    pub(crate) fn rouse_dormant_threads(&mut self) {
        let mut dormant = mem::take(&mut self.threads.dormant);
        dormant.retain(|&start| self.spawn_os_thread(start).is_err());
        self.threads.dormant = dormant;
    }

    fn spawn(&mut self, start: QueuedStart) -> Result<()> {
        self.spawn_os_thread(start).map_err(|_| {
            self.remove_thread(start.id);
            self.no_more_threads()
        })
    }

    fn spawn_os_thread(&self, start: QueuedStart) -> io::Result<()> {
        let (lock, id) = (self.lock.clone(), start.id);
        let spawned = Stack::new(start.stack_size.unwrap_or(self.threads.stack_size)).and_then(|stack| {
            std::thread::Builder::new().stack_size(limits::NATIVE_STACK).spawn(move || {
                lock.acquire(Outside::Blocked);
                let mut thread = Thread::new(lock, id, stack);
                let object = thread.thread_object().expect("a started thread has an object");
                thread.runtime().run_thread(&mut thread, object);
            })
        });
        spawned.map(drop)
    }

    fn no_more_threads(&mut self) -> crate::Thrown {
        let message = "unable to create native thread: possibly out of memory or process/resource limits reached";
        self.throw("java/lang/OutOfMemoryError", message)
    }

    /// Waits until no other thread that is not a daemon is left.
    pub fn wait_for_other_threads(&mut self) -> Result<()> {
        let me = self.id;
        self.wait_for(Awaited::LastThread, |vm| vm.threads.iter().all(|(id, record)| id == me || record.is_daemon))
    }

    /// Sets `-Xss` for this thread, which must be running no Java code, and for those that are started later.
    pub fn set_stack_size(&mut self, bytes: usize) -> io::Result<()> {
        assert!(self.roots.top_frame.is_none(), "the stack is in use");
        if self.threads.stack_size != bytes {
            self.stack = Stack::new(bytes)?;
            self.threads.stack_size = bytes;
            self.fill_in_context();
        }
        Ok(())
    }

    pub fn handle(&self) -> Handle {
        Handle(self.lock.clone())
    }
}

/// A way to a VM for an OS thread that is not one of its threads.
#[derive(Clone)]
pub struct Handle(VmCell);

impl Handle {
    /// Waits for the VM lock and makes the calling thread a daemon, with no `java.lang.Thread`, until the result is
    /// dropped. It needs [`limits::NATIVE_STACK`] bytes of stack.
    pub fn attach(&self) -> io::Result<Thread> {
        let stack = Stack::new(limits::DEFAULT_STACK)?;
        let id = self.0.visit(|vm| vm.threads.add(None, true)).ok_or(io::ErrorKind::QuotaExceeded)?;
        Ok(Thread::new(self.0.clone(), id, stack))
    }

    /// As [`Thread::halt`].
    pub fn halt(&self, status: i32) {
        self.0.halt(status);
        self.0.visit(|vm| {
            vm.threads.wake_all();
            None::<()>
        });
    }
}
