//! The running thread: its hold on the VM, and the objects that it keeps alive.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::{io, mem};

use super::{Audit, Frame, Provisional, Stack, Vm, VmLock};
use crate::{JavaType, Kind, Obj, Result, ThreadId, Thrown, limits};

/// What the collector needs of a thread. A thread leaves it with the VM when it gives up the lock.
#[derive(Default)]
pub(crate) struct Roots {
    pub top_frame: Option<Frame>,
    /// The objects that Rust code on this thread has been handed.
    pub locals: Vec<Obj>,
}

/// The current thread, which holds the VM lock and so dereferences to the [`Vm`].
pub struct Thread {
    /// `None` only inside [`Thread::blocking`].
    vm: Option<Box<Vm>>,
    pub(crate) lock: Arc<VmLock>,
    pub(crate) id: ThreadId,
    pub(crate) roots: Roots,
    pub(crate) stack: Stack,
    /// Re-entering the interpreter below this address of the Rust stack is a `StackOverflowError`.
    pub(crate) native_stack_limit: usize,
    pub(crate) provisional: Provisional,
    /// Set while an `OutOfMemoryError` is made, which may use the heap's reserve.
    pub(crate) is_out_of_memory: bool,
    /// How many exceptions the VM is in the middle of making.
    pub(crate) nested_throws: u32,
    pub(crate) audit: Option<Box<Audit>>,
}

impl Deref for Thread {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        self.vm.as_deref().expect("a running thread holds the VM")
    }
}

impl DerefMut for Thread {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vm {
        self.vm.as_deref_mut().expect("a running thread holds the VM")
    }
}

impl Thread {
    pub(crate) fn first(mut vm: Vm) -> io::Result<Thread> {
        let stack = Stack::new(vm.threads.stack_size)?;
        let id = vm.threads.add(None, false).expect("there is room for one thread");
        Ok(Thread::new(Box::new(vm), Arc::default(), id, stack))
    }

    pub(crate) fn new(mut vm: Box<Vm>, lock: Arc<VmLock>, id: ThreadId, stack: Stack) -> Thread {
        vm.threads[id].os_thread = Some(std::thread::current());
        Thread {
            vm: Some(vm),
            lock,
            id,
            roots: Roots::default(),
            stack,
            native_stack_limit: native_stack_position()
                .saturating_sub(limits::NATIVE_STACK - limits::NATIVE_STACK_RESERVE),
            provisional: Provisional::default(),
            is_out_of_memory: false,
            nested_throws: 0,
            audit: None,
        }
    }

    pub fn id(&self) -> ThreadId {
        self.id
    }

    /// This thread's `java.lang.Thread`, once it has one.
    pub fn thread_object(&self) -> Option<Obj> {
        self.threads[self.id].object
    }

    pub fn set_thread_object(&mut self, object: Obj) {
        let id = self.id;
        self.threads[id].object = Some(object);
    }

    /// Keeps `object` alive until the enclosing native returns or [`scope`](Self::scope) ends.
    #[inline]
    pub fn root(&mut self, object: Obj) -> Obj {
        self.roots.locals.push(object);
        object
    }

    /// A mark among this thread's roots, for code whose scopes are not Rust's.
    pub fn root_count(&self) -> usize {
        self.roots.locals.len()
    }

    /// Lets go of all that was rooted since `mark`.
    pub fn release_roots(&mut self, mark: usize) {
        self.roots.locals.truncate(mark);
    }

    /// Undoes one rooting of `object` since `mark`.
    pub fn release_root(&mut self, mark: usize, object: Obj) {
        if let Some(index) = self.roots.locals.iter().skip(mark).rposition(|&root| root == object) {
            self.roots.locals.remove(mark + index);
        }
    }

    /// Roots what `bits` refers to, if it is of the reference kind.
    #[inline]
    pub(crate) fn root_bits(&mut self, kind: Kind, bits: u64) {
        if kind == Kind::Reference {
            self.roots.locals.extend(Obj::from_bits(bits as u32));
        }
    }

    /// Runs `work`, then lets go of every object that it was handed but its result or exception. For long loops.
    pub fn scope<T: JavaType>(&mut self, work: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
        let mark = self.roots.locals.len();
        let result = work(self);
        self.roots.locals.truncate(mark);
        match result {
            Ok(value) => self.root_bits(T::KIND, value.into_bits()),
            Err(Thrown::Exception(exception)) => self.roots.locals.push(exception),
            Err(Thrown::Halt) => {}
        }
        result
    }

    /// Lets other threads run while `work` does. Rooted objects stay where they are.
    #[allow(unsafe_code)]
    pub fn blocking<T>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        // SAFETY: `work` is `Send`, so it holds nothing of the VM's.
        unsafe { self.release_lock() };
        let result = work();
        self.acquire_lock();
        result
    }

    /// The first half of [`blocking`](Self::blocking), for foreign code that calls back into the VM.
    ///
    /// # Safety
    /// Until [`acquire_lock`](Self::acquire_lock), this OS thread must use nothing that it got from the VM.
    #[allow(unsafe_code)]
    pub unsafe fn release_lock(&mut self) {
        self.provisional.revert();
        let mut vm = self.vm.take().expect("a running thread holds the VM");
        vm.threads[self.id].roots = mem::take(&mut self.roots);
        self.lock.release(vm);
    }

    pub fn acquire_lock(&mut self) {
        let vm = self.vm.insert(self.lock.acquire());
        self.roots = mem::take(&mut vm.threads[self.id].roots);
    }

    /// Goes to the back of the line for the VM lock.
    pub fn yield_now(&mut self) -> Result<()> {
        self.blocking(|| ());
        self.check_halted()
    }

    /// Stops the VM: every thread unwinds with [`Thrown::Halt`] at its next branch or wait.
    pub fn halt(&mut self, status: i32) -> Thrown {
        self.lock.halt(status);
        self.threads.wake_all();
        Thrown::Halt
    }

    /// The status that the VM was halted with.
    pub fn exit_status(&self) -> Option<i32> {
        self.lock.exit_status()
    }

    pub(crate) fn check_halted(&self) -> Result<()> {
        if self.exit_status().is_some() { Err(Thrown::Halt) } else { Ok(()) }
    }

    /// Guards recursion on the Rust stack.
    #[inline]
    pub fn check_native_stack(&mut self) -> Result<()> {
        if native_stack_position() < self.native_stack_limit { Err(self.stack_overflow()) } else { Ok(()) }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        let Some(mut vm) = self.vm.take() else { return };
        if std::thread::panicking() {
            // The others would wait for this thread for ever.
            self.lock.halt(101);
            vm.threads.wake_all();
        }
        vm.threads.remove(self.id);
        self.lock.release(vm);
    }
}

#[inline(always)]
fn native_stack_position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}
