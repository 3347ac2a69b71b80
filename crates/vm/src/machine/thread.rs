//! The running thread: its hold on the VM, and the objects that it keeps alive.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clinit_heap::Buffer;

use super::{Alarm, Audit, Common, Context, Frame, Outside, Shared, Stack, Vm};
use crate::tables::entered_once;
use crate::{JavaType, Kind, Obj, Result, ThreadId, Thrown, limits};

/// A VM, as each of its threads has it.
#[derive(Clone)]
pub(crate) struct VmCell {
    vm: Arc<UnsafeCell<Vm>>,
    common: Arc<Common>,
}

// SAFETY: the VM's `Rc`s, cells and pointers are used only by the holder of its lock. A thread that is blocked runs nothing
// but a `Send` closure, which can capture none of them.
unsafe impl Send for VmCell {}
// SAFETY: as above.
unsafe impl Sync for VmCell {}

impl Deref for VmCell {
    type Target = Common;

    #[inline(always)]
    fn deref(&self) -> &Common {
        &self.common
    }
}

impl VmCell {
    /// For an OS thread that is none of the VM's: waits for the lock, and keeps it if `work` says so.
    pub(crate) fn visit<T>(&self, work: impl FnOnce(&mut Vm) -> Option<T>) -> Option<T> {
        self.acquire(Outside::Blocked);
        // SAFETY: this thread holds the lock.
        let kept = work(unsafe { &mut *self.vm.get() });
        if kept.is_none() {
            self.release(Outside::Blocked);
        }
        kept
    }
}

/// What the collector needs of a thread.
#[derive(Default)]
pub(crate) struct Roots {
    /// It is out of date while the thread runs Java code.
    pub top_frame: Option<Frame>,
    /// The objects that Rust code on this thread has been handed.
    pub locals: Vec<Obj>,
    /// For others to read while the thread waits.
    pub allocated_bytes: u64,
}

/// Where a thread leaves its roots while it waits. They are empty while it runs or holds the lock.
#[derive(Default)]
pub(crate) struct LeftRoots(Mutex<Roots>);

// SAFETY: another thread follows the frames only while their own is stopped.
unsafe impl Send for LeftRoots {}
// SAFETY: as above.
unsafe impl Sync for LeftRoots {}

impl LeftRoots {
    pub fn get(&self) -> MutexGuard<'_, Roots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The current thread. Unless it is running Java code it holds the VM lock, and so dereferences to the [`Vm`].
pub struct Thread {
    pub(crate) lock: VmCell,
    /// `None` while it holds the lock.
    pub(super) outside: Option<Outside>,
    pub(super) left_roots: Arc<LeftRoots>,
    pub(crate) buffer: Buffer,
    pub(crate) id: ThreadId,
    pub(crate) roots: Roots,
    pub(crate) stack: Stack,
    /// Re-entering the interpreter below this address of the Rust stack is a `StackOverflowError`.
    pub(crate) native_stack_limit: usize,
    /// The top frame, while a native's walker runs in it.
    pub(crate) walked_from: Option<Frame>,
    /// Set while an `OutOfMemoryError` is made, which may use the heap's reserve.
    pub(crate) is_out_of_memory: bool,
    /// How many exceptions the VM is in the middle of making.
    pub(crate) nested_throws: u32,
    pub(crate) audit: Option<Box<Audit>>,
    pub(crate) context: Context,
}

impl Deref for Thread {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        assert!(self.holds_vm_lock(), "only the holder of the lock has the VM");
        // SAFETY: this thread holds the lock.
        unsafe { &*self.lock.vm.get() }
    }
}

impl DerefMut for Thread {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vm {
        assert!(self.holds_vm_lock(), "only the holder of the lock has the VM");
        // SAFETY: this thread holds the lock, and the borrow of it is exclusive.
        unsafe { &mut *self.lock.vm.get() }
    }
}

impl Thread {
    pub(crate) fn first(mut vm: Vm) -> io::Result<Thread> {
        let stack = Stack::new(vm.threads.stack_size)?;
        let id = vm.threads.add(None, false).expect("there is room for one thread");
        #[expect(clippy::arc_with_non_send_sync, reason = "the cell says why threads may share it")]
        let cell = VmCell { common: vm.common.clone(), vm: Arc::new(UnsafeCell::new(vm)) };
        Ok(Thread::new(cell, id, stack))
    }

    /// The calling OS thread holds the lock.
    pub(crate) fn new(lock: VmCell, id: ThreadId, stack: Stack) -> Thread {
        let mut thread = Thread {
            lock,
            outside: None,
            left_roots: Arc::default(),
            buffer: Buffer::default(),
            id,
            roots: Roots::default(),
            stack,
            native_stack_limit: native_stack_position()
                .saturating_sub(limits::NATIVE_STACK - limits::NATIVE_STACK_RESERVE),
            walked_from: None,
            is_out_of_memory: false,
            nested_throws: 0,
            audit: None,
            context: Context::default(),
        };
        thread.threads[id].alarm = Some(Arc::new(Alarm::new()));
        thread.threads[id].roots = thread.left_roots.clone();
        thread.fill_in_context();
        thread
    }

    /// Sets what compiled code reads of the thread, and so lets the thread enter it.
    pub(crate) fn fill_in_context(&mut self) {
        let stack_start = self.native_stack_limit + limits::NATIVE_STACK - limits::NATIVE_STACK_RESERVE;
        self.context.stack_limit = stack_start - self.stack.nominal_size().min(limits::MAX_COMPILED_STACK);
        self.context.lock_word = entered_once(self.id);
        self.context.thread_object = self.thread_object();
        self.context.heap = self.heap.base().expose_provenance();
        self.context.is_on = self.compiler.is_some();
        self.context.calls_under_stress =
            self.compiler.as_ref().is_some_and(|compiler| compiler.exits_at_random).into();
    }

    /// The part of the VM that needs no lock. Unless this thread holds that, it must clone no `Rc` and use no cell.
    #[inline(always)]
    pub(crate) fn shared(&self) -> &Shared {
        // SAFETY: it is changed only while this thread is stopped, or through this thread. Both take `&mut Thread`.
        unsafe { &*self.lock.shared() }
    }

    #[inline(always)]
    pub(crate) fn shared_and_buffer(&mut self) -> (&Shared, &mut Buffer) {
        // SAFETY: as above.
        (unsafe { &*self.lock.shared() }, &mut self.buffer)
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
        self.context.thread_object = Some(object);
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

#[inline(always)]
pub(crate) fn native_stack_position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}
