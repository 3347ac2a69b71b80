//! The running thread: its hold on the VM, and the objects that it keeps alive.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Instant;
use std::{io, mem};

use clinit_heap::Buffer;

use super::lock::VmLock;
use super::turns::Turn;
use super::{Audit, Context, Frame, Provisional, Stack, Vm};
use crate::tables::entered_once;
use crate::{JavaType, Kind, Obj, Result, ThreadId, Thrown, limits};

/// A VM, and the lock that says who may use it.
pub(crate) struct SharedVm {
    vm: UnsafeCell<Vm>,
    lock: VmLock,
}

// SAFETY: the VM's `Rc`s, cells and pointers are used by a thread that runs alone. One that shares its turn only reads
// them, through a `Mutator`. One that has no turn runs nothing but a `Send` closure, which can capture none of them.
unsafe impl Send for SharedVm {}
// SAFETY: as above.
unsafe impl Sync for SharedVm {}

impl Deref for SharedVm {
    type Target = VmLock;

    fn deref(&self) -> &VmLock {
        &self.lock
    }
}

impl SharedVm {
    /// For an OS thread that has no turn: waits for one alone, and keeps it if `work` says so.
    pub(crate) fn visit<T>(&self, work: impl FnOnce(&mut Vm) -> Option<T>) -> Option<T> {
        self.lock.acquire();
        // SAFETY: no other thread runs.
        let kept = work(unsafe { &mut *self.vm.get() });
        if kept.is_none() {
            self.lock.release();
        }
        kept
    }
}

/// What the collector needs of a thread. A thread leaves it with the VM when it gives up the lock.
#[derive(Default)]
pub(crate) struct Roots {
    pub top_frame: Option<Frame>,
    /// The objects that Rust code on this thread has been handed.
    pub locals: Vec<Obj>,
}

/// The current thread. Outside the interpreter's loop it runs alone, and so dereferences to the [`Vm`].
pub struct Thread {
    pub(crate) lock: Arc<SharedVm>,
    /// `None` only inside [`Thread::blocking`].
    turn: Option<Turn>,
    /// When this thread began to run beside others, if it does.
    shared_since: Option<Instant>,
    pub(crate) buffer: Buffer,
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
    pub(crate) context: Context,
}

impl Deref for Thread {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        assert!(self.is_alone(), "only a thread that runs alone has the VM");
        // SAFETY: no other thread runs.
        unsafe { &*self.lock.vm.get() }
    }
}

impl DerefMut for Thread {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vm {
        assert!(self.is_alone(), "only a thread that runs alone has the VM");
        // SAFETY: no other thread runs, and the borrow of this one is exclusive.
        unsafe { &mut *self.lock.vm.get() }
    }
}

impl Thread {
    pub(crate) fn first(mut vm: Vm) -> io::Result<Thread> {
        let stack = Stack::new(vm.threads.stack_size)?;
        let id = vm.threads.add(None, false).expect("there is room for one thread");
        let lock = VmLock::new(available_processors());
        Ok(Thread::new(Arc::new(SharedVm { vm: UnsafeCell::new(vm), lock }), id, stack))
    }

    /// The calling OS thread has a turn alone.
    pub(crate) fn new(lock: Arc<SharedVm>, id: ThreadId, stack: Stack) -> Thread {
        let mut thread = Thread {
            lock,
            turn: Some(Turn::Alone),
            shared_since: None,
            buffer: Buffer::default(),
            id,
            roots: Roots::default(),
            stack,
            native_stack_limit: native_stack_position()
                .saturating_sub(limits::NATIVE_STACK - limits::NATIVE_STACK_RESERVE),
            provisional: Provisional::default(),
            is_out_of_memory: false,
            nested_throws: 0,
            audit: None,
            context: Context::default(),
        };
        thread.threads[id].os_thread = Some(std::thread::current());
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

    #[inline(always)]
    pub(crate) fn is_alone(&self) -> bool {
        self.turn == Some(Turn::Alone)
    }

    /// The VM, in any turn.
    ///
    /// # Safety
    /// The thread must have a turn. Unless it is alone, it must only read: no `Rc` is cloned, no `RefCell` that another
    /// thread can reach is borrowed, and no `OnceCell` is filled.
    #[inline(always)]
    pub(crate) unsafe fn vm_to_read(&self) -> &Vm {
        // SAFETY: during a turn, only a thread that is alone changes the VM, and that takes its `&mut Thread`.
        unsafe { &*self.lock.vm.get() }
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

    /// Lets other threads run while `work` does. Rooted objects stay where they are.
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
    pub unsafe fn release_lock(&mut self) {
        self.leave_roots();
        self.turn = None;
        self.lock.release();
    }

    pub fn acquire_lock(&mut self) {
        self.lock.acquire();
        self.begin_turn(Turn::Alone);
    }

    /// Answers a call for attention: lets the others have their turn, and goes on interpreting at `frame`, perhaps beside them.
    pub(crate) fn take_turns(&mut self, frame: Frame) {
        self.exchange_turn(frame, if self.audit.is_some() { Turn::Alone } else { Turn::Shared });
    }

    /// Stops the threads that this one runs beside.
    pub(crate) fn go_alone(&mut self, frame: Frame) {
        self.exchange_turn(frame, Turn::Alone);
    }

    fn exchange_turn(&mut self, frame: Frame, wanted: Turn) {
        if self.is_alone() {
            self.leave_roots();
        }
        // SAFETY: this `RefCell` is the thread's own.
        unsafe { self.vm_to_read() }.threads[self.id].roots.borrow_mut().top_frame = Some(frame);
        let turn = self.lock.exchange(wanted, self.shared_since);
        self.begin_turn(turn);
    }

    /// The end of a turn alone.
    fn leave_roots(&mut self) {
        self.provisional.revert();
        let roots = mem::take(&mut self.roots);
        self.threads[self.id].roots.replace(roots);
    }

    fn begin_turn(&mut self, turn: Turn) {
        // Another thread may have written code meanwhile, and this processor may have fetched what was there before.
        #[cfg(target_arch = "aarch64")]
        // SAFETY: it only empties the pipeline.
        unsafe {
            std::arch::asm!("isb", options(nostack, preserves_flags))
        };
        self.turn = Some(turn);
        self.shared_since = (turn == Turn::Shared).then(Instant::now);
        if turn == Turn::Alone {
            self.roots = self.threads[self.id].roots.take();
        }
        self.revalidate_buffer();
    }

    /// For when there may have been a collection.
    pub(crate) fn revalidate_buffer(&mut self) {
        // SAFETY: this reads a number.
        unsafe { &*self.lock.vm.get() }.heap.revalidate(&mut self.buffer);
    }

    /// As [`vm_to_read`](Self::vm_to_read), with the thread's allocation buffer.
    #[inline(always)]
    pub(super) unsafe fn vm_and_buffer(&mut self) -> (&Vm, &mut Buffer) {
        // SAFETY: as there.
        (unsafe { &*self.lock.vm.get() }, &mut self.buffer)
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
        let Some(turn) = self.turn else { return };
        if std::thread::panicking() {
            // The others would wait for this thread for ever.
            self.lock.halt(101);
        }
        if turn == Turn::Shared {
            self.turn = Some(self.lock.exchange(Turn::Alone, None));
        }
        if std::thread::panicking() {
            self.threads.wake_all();
        }
        let id = self.id;
        self.threads.remove(id);
        self.lock.release();
    }
}

/// Those that the process may run on. A container's quota does not count, since it costs more to read than it would save.
fn available_processors() -> usize {
    #[cfg(target_os = "linux")]
    return rustix::thread::sched_getaffinity(None).map_or(1, |processors| processors.count() as usize);
    #[cfg(not(target_os = "linux"))]
    1
}

#[inline(always)]
pub(crate) fn native_stack_position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}
