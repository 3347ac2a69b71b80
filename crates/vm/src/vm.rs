//! The state that all threads share, and how a VM starts.

use std::any::{Any, TypeId};
use std::io;
use std::rc::Rc;

use clinit_linker::{LoaderConstraints, Modules, Platform};
use rustc_hash::FxHashMap;

use crate::class::{Classes, Loaders, SubtypeCache, Trace, WellKnown};
use crate::gc::Collector;
use crate::object::{MemberCache, Strings};
use crate::thread::{Monitors, Threads};
use crate::{Heap, Natives, Runtime, Thread, limits};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub platform: Platform,
    /// `-Xmx`, in bytes.
    pub max_heap: usize,
    /// `-Xss`, in bytes.
    pub stack_size: usize,
}

impl Options {
    pub fn new(platform: Platform) -> Options {
        Options { platform, max_heap: limits::MAX_HEAP, stack_size: limits::DEFAULT_STACK }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot reserve memory for the VM: {0}")]
    Memory(#[from] io::Error),
    #[error("the JDK's class {0} is missing or damaged")]
    CoreClass(String),
    #[error("the snapshot is damaged")]
    Snapshot,
}

/// A virtual machine. Only the thread that holds the VM lock can reach it.
pub struct Vm {
    pub heap: Heap,
    pub platform: Platform,
    pub modules: Modules,
    pub well_known: WellKnown,
    pub natives: Natives,
    pub(crate) runtime: Rc<dyn Runtime>,
    pub(crate) classes: Classes,
    pub(crate) initializations: u32,
    pub(crate) loaders: Loaders,
    pub(crate) constraints: LoaderConstraints,
    pub(crate) strings: Strings,
    pub(crate) members: MemberCache,
    pub(crate) subtypes: SubtypeCache,
    pub(crate) collector: Collector,
    pub(crate) threads: Threads,
    pub(crate) monitors: Monitors,
    pub(crate) trace: Option<Trace>,
    states: FxHashMap<TypeId, Box<dyn Any>>,
}

impl Vm {
    /// Starts a VM that has only its core classes, none of them initialised, and makes the calling thread its first.
    /// That thread needs [`limits::NATIVE_STACK`] bytes of stack.
    pub fn start(options: Options, runtime: Rc<dyn Runtime>, natives: Natives) -> Result<Thread, StartError> {
        let mut thread = Thread::first(Vm::empty(options, runtime, natives)?)?;
        thread.create_core_classes()?;
        Ok(thread)
    }

    pub(crate) fn empty(options: Options, runtime: Rc<dyn Runtime>, natives: Natives) -> io::Result<Vm> {
        Ok(Vm {
            heap: Heap::new(options.max_heap)?,
            platform: options.platform,
            modules: Modules::default(),
            well_known: WellKnown::default(),
            natives,
            runtime,
            classes: Classes::default(),
            initializations: 0,
            loaders: Loaders::new(),
            constraints: LoaderConstraints::default(),
            strings: Strings::default(),
            members: MemberCache::default(),
            subtypes: SubtypeCache::default(),
            collector: Collector::default(),
            threads: Threads::new(options.stack_size),
            monitors: Monitors::default(),
            trace: None,
            states: FxHashMap::default(),
        })
    }

    pub fn runtime(&self) -> Rc<dyn Runtime> {
        self.runtime.clone()
    }

    /// This VM's one value of a type that natives keep their state in. It is no root, and no part of a snapshot.
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        let state = self.states.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        state.downcast_mut().expect("states are keyed by their type")
    }

    /// Sets the value that [`shared`](Self::shared) gives, for state that has no default.
    pub fn share<T: 'static>(&mut self, value: Rc<T>) {
        *self.state() = Some(value);
    }

    /// # Panics
    /// If no value of the type was [shared](Self::share).
    pub fn shared<T: 'static>(&mut self) -> Rc<T> {
        self.state::<Option<Rc<T>>>().clone().expect("the runtime shares its state when it starts")
    }
}
