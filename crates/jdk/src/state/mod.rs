//! What the JDK's natives keep from one call to the next. Each part of the crate has a field of [`State`].
//!
//! None of it roots an object or is saved in a snapshot. What only one class's natives need, they keep themselves.

mod parts;
mod release;

use std::any::Any;
use std::mem;
use std::rc::Rc;

use clinit_container::Jdk;
use clinit_jni::{JdkLibraries, Libraries};
use clinit_vm::{Thread, Thrown, Vm};

pub use self::parts::{Agents, ClassLog, LoadRequest, Signals, StackWalks, StartTime, StartedAgent, ThreadCounts};
pub use self::release::{MainShape, PrintStreamFactory, Property, Redo, Release, ThreadFields};
use crate::boot_loader::BootLoader;
use crate::options::{BootOptions, RunOptions};

/// One JDK, opened. It is the same for every run.
pub struct OpenJdk {
    pub jdk: Jdk,
    pub options: BootOptions,
    pub release: &'static Release,
    pub boot_loader: BootLoader,
    pub libraries: JdkLibraries,
}

type HaltHook = Box<dyn FnOnce(&mut Thread, i32)>;

pub struct State {
    jdk: Rc<OpenJdk>,
    libraries: Rc<Libraries>,
    /// What the [`Extension`](crate::Extension) keeps.
    extension: Box<dyn Any>,
    halt_hooks: Vec<HaltHook>,
    /// The defaults while the JDK boots.
    pub run_options: Rc<RunOptions>,
    pub start_time: StartTime,
    pub agents: Agents,
    pub class_log: ClassLog,
    /// The requests that loaders which are not parallel capable are answering.
    pub load_requests: Vec<LoadRequest>,
    pub signals: Signals,
    pub stack_walks: StackWalks,
    pub thread_counts: ThreadCounts,
    pub unwritten_reports: Vec<clinit_report::Output>,
    /// Each class whose initialiser has thrown, by name, with that exception's trace. It is kept only where the platform
    /// gives later errors no cause.
    pub failed_initializers: Vec<(String, String)>,
}

impl State {
    pub fn new(jdk: Rc<OpenJdk>, libraries: Libraries, extension: Box<dyn Any>) -> State {
        State {
            jdk,
            libraries: Rc::new(libraries),
            extension,
            halt_hooks: Vec::new(),
            run_options: Rc::default(),
            start_time: StartTime::now(),
            agents: Agents::default(),
            class_log: ClassLog::default(),
            load_requests: Vec::new(),
            signals: Signals::default(),
            stack_walks: StackWalks::default(),
            thread_counts: ThreadCounts::default(),
            unwritten_reports: Vec::new(),
            failed_initializers: Vec::new(),
        }
    }
}

pub fn state(vm: &mut Vm) -> &mut State {
    vm.runtime_state().downcast_mut().expect("the VM was booted by this crate")
}

pub fn open_jdk(vm: &mut Vm) -> Rc<OpenJdk> {
    state(vm).jdk.clone()
}

/// What is particular to the JDK that this VM runs on.
pub fn release(vm: &mut Vm) -> &'static Release {
    state(vm).jdk.release
}

pub fn run_options(vm: &mut Vm) -> Rc<RunOptions> {
    state(vm).run_options.clone()
}

/// The libraries that have been loaded through JNI.
pub fn native_libraries(vm: &mut Vm) -> Rc<Libraries> {
    state(vm).libraries.clone()
}

/// What [`Extension::new_state`](crate::Extension::new_state) gave. The extension knows its type.
pub fn extension_state(vm: &mut Vm) -> &mut dyn Any {
    &mut *state(vm).extension
}

/// Runs `hook` with the exit status on whichever thread halts the VM, after Java's shutdown hooks. The last one to be
/// added runs first. A command ends its process from one, since other threads may be blocked in the system for ever.
pub fn at_halt(t: &mut Thread, hook: impl FnOnce(&mut Thread, i32) + 'static) {
    state(t).halt_hooks.push(Box::new(hook));
}

/// Runs the hooks, and stops the VM.
pub fn halt(t: &mut Thread, status: i32) -> Thrown {
    for hook in mem::take(&mut state(t).halt_hooks).into_iter().rev() {
        hook(t, status);
    }
    t.halt(status)
}
