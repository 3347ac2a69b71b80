//! A thread's `JNIEnv`, and the crossing between Java and C.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use std::ptr;

use clinit_vm::{GlobalRef, LoaderId, Result, Thread, Thrown};

use super::convert::IntoC;
use super::invocation::JavaVm;
use super::table::Entry;

/// Used only by its own OS thread. It is never freed, since a library may keep the pointer.
#[repr(C)]
pub struct Env {
    functions: *const Entry,
    pub vm: &'static JavaVm,
    /// Null unless C code is running on the thread, or has attached it.
    pub thread: Cell<*mut Thread>,
    /// That of the running native method. On a thread that C code has attached, there is none.
    pub loader: Cell<Option<LoaderId>>,
    /// Where each frame of local references starts among the thread's roots.
    pub frames: RefCell<Vec<usize>>,
    pending: Cell<Option<Pending>>,
}

#[derive(Clone, Copy)]
enum Pending {
    Exception(GlobalRef),
    Halt,
}

/// What a JNI function works with: the thread, holding the VM lock, and its environment.
pub struct Jni<'a> {
    thread: &'a mut Thread,
    pub env: &'a Env,
}

impl Env {
    pub fn new(vm: &'static JavaVm) -> Env {
        let (thread, loader, frames, pending) =
            (Cell::new(ptr::null_mut()), Cell::new(None), RefCell::default(), Cell::new(None));
        Env { functions: vm.functions.as_ptr(), vm, thread, loader, frames, pending }
    }

    pub fn address(&self) -> u64 {
        ptr::from_ref(self).expose_provenance() as u64
    }

    /// Runs C code without the VM lock, and throws the exception that it leaves pending.
    pub fn run_foreign<T>(&self, t: &mut Thread, loader: LoaderId, code: impl FnOnce() -> T) -> Result<T> {
        let depth = self.frames.borrow().len();
        self.frames.borrow_mut().push(t.root_count());
        let outer = (self.loader.replace(Some(loader)), self.pending.take());
        // SAFETY: `code` is C, which reaches the VM only through `enter`.
        unsafe { t.release_lock() };
        let outer_thread = self.thread.replace(t);
        let result = code();
        self.thread.set(outer_thread);
        t.acquire_lock();
        let thrown = self.take_pending(t);
        self.frames.borrow_mut().truncate(depth);
        self.loader.set(outer.0);
        self.pending.set(outer.1);
        thrown.map_or(Ok(result), Err)
    }

    /// The body of a JNI function. What it throws becomes pending, and only its result becomes a local reference.
    pub fn enter<R: IntoC>(&self, body: impl FnOnce(&mut Jni) -> Result<R>) -> R::C {
        // SAFETY: the pointer is to the thread that is in C code, whose owner leaves it alone until that returns.
        let Some(t) = (unsafe { self.thread.get().as_mut() }) else {
            fatal_error("a JNIEnv was used on a thread that is not attached");
        };
        t.acquire_lock();
        let mark = t.root_count();
        let result = body(&mut Jni { thread: t, env: self });
        t.release_roots(mark);
        let result = result.map(|value| value.into_c(t)).unwrap_or_else(|thrown| {
            self.set_pending(t, thrown);
            R::FAILED
        });
        // SAFETY: from here, C code runs again.
        unsafe { t.release_lock() };
        result
    }

    pub fn has_pending(&self) -> bool {
        self.pending.get().is_some()
    }

    pub fn take_pending(&self, t: &mut Thread) -> Option<Thrown> {
        let Pending::Exception(global) = self.pending.take()? else { return Some(Thrown::Halt) };
        let exception = t.global(global);
        t.delete_global(global);
        exception.map(Thrown::Exception)
    }

    pub fn set_pending(&self, t: &mut Thread, thrown: Thrown) {
        self.take_pending(t);
        self.pending.set(Some(
            thrown.exception().map_or(Pending::Halt, |exception| Pending::Exception(t.new_global(exception))),
        ));
    }
}

pub fn fatal_error(message: &str) -> ! {
    eprintln!("FATAL ERROR in native method: {message}");
    std::process::abort()
}

impl Deref for Jni<'_> {
    type Target = Thread;

    fn deref(&self) -> &Thread {
        self.thread
    }
}

impl DerefMut for Jni<'_> {
    fn deref_mut(&mut self) -> &mut Thread {
        self.thread
    }
}
