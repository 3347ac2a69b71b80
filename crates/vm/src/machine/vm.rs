//! What the VM lock guards, and how a VM starts.
#![allow(unsafe_code)]

use std::any::Any;
use std::io;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use clinit_linker::{LoaderConstraints, Modules, Platform};
use rustc_hash::FxHashSet;

use super::threads::Threads;
use super::{Caveats, ClassLedger, Common, Compiler, Natives, Provisional, Runtime, Shared, Thread};
use crate::tables::{Collector, HashIndex, Loaders, MemberCache, Monitors};
use crate::{LoaderId, Obj, Result, Trace, limits};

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

/// A virtual machine, as the holder of its lock has it. It dereferences to the part that running threads have too.
pub struct Vm {
    pub(crate) common: Arc<Common>,
    pub platform: Platform,
    pub modules: Modules,
    pub natives: Natives,
    pub(crate) runtime: Rc<dyn Runtime>,
    pub(crate) class_ledger: ClassLedger,
    pub(crate) initializations: u32,
    pub(crate) provisional: Provisional,
    pub(crate) loaders: Loaders,
    pub(crate) constraints: LoaderConstraints,
    /// The names of the classes whose instances are checked at each use. See [`Vm::distrust_name`].
    pub(crate) distrusted_names: FxHashSet<Box<str>>,
    pub(crate) members: MemberCache,
    pub(crate) collector: Collector,
    pub(crate) threads: Threads,
    pub(crate) monitors: Monitors,
    pub(crate) compiler: Option<Box<Compiler>>,
    pub(crate) caveats: Caveats,
    pub(crate) trace: Option<Trace>,
    runtime_state: Box<dyn Any>,
}

impl Deref for Vm {
    type Target = Shared;

    #[inline(always)]
    fn deref(&self) -> &Shared {
        // SAFETY: only `stop_others` gives a way to change it.
        unsafe { &*self.common.shared() }
    }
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
        let mut vm = Vm {
            common: Arc::new(Common::new(options.max_heap)?),
            platform: options.platform,
            modules: Modules::default(),
            natives,
            runtime_state: runtime.new_state(),
            runtime,
            class_ledger: ClassLedger::default(),
            initializations: 0,
            provisional: Provisional::default(),
            loaders: Loaders::default(),
            constraints: LoaderConstraints::default(),
            distrusted_names: FxHashSet::default(),
            members: MemberCache::default(),
            collector: Collector::default(),
            threads: Threads::new(options.stack_size),
            monitors: Monitors::default(),
            compiler: None,
            caveats: Caveats::default(),
            trace: None,
        };
        vm.insert_loader(LoaderId::BOOT, None);
        Ok(vm)
    }

    /// Has every other thread stop at its next branch, and waits until they have. They stay stopped until this one next runs
    /// Java code or blocks. None of them collects meanwhile.
    pub fn stop_others(&mut self) -> &mut Shared {
        self.common.stop_others();
        // SAFETY: no other thread runs, and none keeps a borrow while it is stopped. This one's are all of `self`.
        unsafe { &mut *self.common.shared() }
    }

    /// Enters a loader that has given no class yet.
    pub(crate) fn insert_loader(&mut self, id: LoaderId, object: Option<Obj>) {
        if !self.initiated.has_room_for(id.0) {
            self.stop_others().initiated.make_room_for(id.0);
        }
        self.initiated.insert(id.0, HashIndex::default());
        self.loaders.insert(id, object);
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
