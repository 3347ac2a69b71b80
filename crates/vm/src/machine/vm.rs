//! The state that all threads share, and how a VM starts.

use std::any::Any;
use std::io;
use std::rc::Rc;

use clinit_linker::{LoaderConstraints, Modules, Platform};
use rustc_hash::FxHashSet;

use super::threads::Threads;
use super::{Caveats, Classes, Compiler, Natives, Runtime, Thread};
use crate::tables::{Collector, Loaders, MemberCache, Monitors, Strings, SubtypeCache};
use crate::{Heap, Result, Trace, WellKnown, limits};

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

/// A virtual machine. A thread reaches it only while it runs alone, or else a part of it through a `Mutator`.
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
    /// The names of the classes whose instances are checked at each use. See [`Vm::distrust_name`].
    pub(crate) distrusted_names: FxHashSet<Box<str>>,
    pub(crate) strings: Strings,
    pub(crate) members: MemberCache,
    pub(crate) subtypes: SubtypeCache,
    pub(crate) collector: Collector,
    pub(crate) threads: Threads,
    pub(crate) monitors: Monitors,
    pub(crate) compiler: Option<Box<Compiler>>,
    pub(crate) caveats: Caveats,
    pub(crate) trace: Option<Trace>,
    runtime_state: Box<dyn Any>,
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
            runtime_state: runtime.new_state(),
            runtime,
            classes: Classes::default(),
            initializations: 0,
            loaders: Loaders::new(),
            constraints: LoaderConstraints::default(),
            distrusted_names: FxHashSet::default(),
            strings: Strings::default(),
            members: MemberCache::default(),
            subtypes: SubtypeCache::default(),
            collector: Collector::default(),
            threads: Threads::new(options.stack_size),
            monitors: Monitors::default(),
            compiler: None,
            caveats: Caveats::default(),
            trace: None,
        })
    }

    pub fn runtime(&self) -> Rc<dyn Runtime> {
        self.runtime.clone()
    }

    /// The release of the JDK whose class library runs. On Android, `platform` does not say.
    pub fn jdk_release(&self) -> u16 {
        self.runtime.jdk_release()
    }

    /// Whether that JDK has modules, which came with JDK 9.
    pub fn jdk_has_modules(&self) -> bool {
        self.jdk_release() >= 9
    }

    /// What [`Runtime::new_state`] gave. The runtime knows its type.
    pub fn runtime_state(&mut self) -> &mut dyn Any {
        &mut *self.runtime_state
    }
}
