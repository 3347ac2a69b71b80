//! What the VM and each thread keep for compiled code. `jit/` has what they do with it.

use std::collections::BTreeMap;
use std::fs::File;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use clinit_compiler::{Assumption, Backlog, Cause, CodeSpace, Shape, Store, Target, Worker};
use clinit_ir::Reg;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bindings, Compiled, Frame};
use crate::tables::Hierarchy;
use crate::{ClassId, MethodId, Obj, Thrown};

/// When methods are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum CompileMode {
    /// `-Xint`
    Never,
    /// In the background, once they are hot.
    #[default]
    WhenHot,
    /// `-Xcomp`: at their first call, which waits for that.
    AtFirstCall,
}

/// All that the compiler needs from the system, so that it can be had before a sandbox closes.
pub struct CompilerSetup {
    pub mode: CompileMode,
    pub space: CodeSpace,
    /// What earlier runs have stored.
    pub stored: Option<File>,
    /// Whether to gather what [`code_to_store`](crate::Thread::code_to_store) gives.
    pub records: bool,
    /// Where to list the methods' addresses for `perf`.
    pub perf_map: Option<File>,
    /// Whether to say on standard error what is compiled and dropped.
    pub logs: bool,
    /// For tests: leaves compiled code now and then, for no reason.
    pub exits_at_random: bool,
}

pub(crate) struct Compiler {
    pub target: Target,
    pub space: CodeSpace,
    pub worker: Worker,
    pub store: Store,
    pub perf_map: Option<File>,
    pub logs: bool,
    pub exits_at_random: bool,
    /// It is made when the first method needs it. Most short runs have none that does.
    pub hierarchy: Option<Hierarchy>,
    /// By their first addresses.
    pub units: BTreeMap<usize, Rc<Compiled>>,
    /// How many of those are not current.
    pub retired: usize,
    /// What the worker has, by number.
    pub pending: FxHashMap<u64, Pending>,
    pub jobs: u64,
    /// The objects that code has come to name since the last collection.
    pub young_objects: Vec<Obj>,
    /// By class: the code that counts on no subclass's overriding a method.
    pub override_watchers: FxHashMap<ClassId, FxHashMap<MethodId, Vec<Weak<Compiled>>>>,
    /// By mirror and offset: the code that counts on a static final field's value.
    pub constant_watchers: FxHashMap<(Obj, u32), Vec<Weak<Compiled>>>,
    /// Set while a graph is built or checked, which may run Java code to make an exception.
    pub is_busy: bool,
}

/// What a running thread needs to know of the compiler, to tell whether to take the VM lock and turn to it.
#[derive(Default)]
pub(crate) struct Outlook {
    /// For [`CompileMode::AtFirstCall`].
    pub is_eager: bool,
    pub has_stored_code: bool,
    pub records: bool,
    pub backlog: Arc<Backlog>,
}

/// A method whose graph the worker has.
pub(crate) struct Pending {
    pub loop_at: Option<u32>,
    pub bindings: Bindings,
    pub assumptions: Vec<Assumption>,
}

/// What compiled code must not assume, whether or not there is a compiler yet.
#[derive(Default)]
pub(crate) struct Caveats {
    /// The static final fields that something may write to, by class and offset.
    pub written_finals: FxHashSet<(ClassId, u32)>,
    /// Whether an object may pass for an instance of a class that it does not extend. See `interpreter/rivals.rs`.
    pub has_rivals: bool,
}

/// The most slots that a call passes, with an appendix.
const MAX_OPERANDS: usize = clinit_ir::limits::ARGUMENTS as usize;

/// A thread's part. Compiled code reads the first fields itself.
pub(crate) struct Context {
    pub arguments: [u64; Shape::MAX_PARAMETERS],
    pub operands: [u32; MAX_OPERANDS],
    pub answer: u64,
    pub stack_limit: usize,
    pub lock_word: u32,
    pub thread_object: Option<Obj>,
    pub heap: usize,

    /// Whether the interpreter counts, and enters compiled code.
    pub is_on: bool,
    /// While compiled code runs: the top frame of the Java stack, and its register for what that code returns.
    pub caller: Option<(Frame, Reg)>,
    /// How many of the thread's roots belong to Rust code further out than the Java code that is running.
    pub root_mark: usize,
    /// What is on its way out through compiled frames.
    pub thrown: Option<Thrown>,
    /// What the outermost compiled frame has left for the interpreter that called it.
    pub handover: Option<Handover>,
    /// Set when the exit that follows says nothing about the code: it is for a collection, or to wait for a monitor.
    pub is_exit_expected: bool,
    /// Zero unless the code exits at random. It then counts calls round and round from one.
    pub calls_under_stress: u32,
}

/// A compiled frame that has become the interpreter's.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub top: Frame,
    pub thrown: Option<Thrown>,
    /// The address of the code, and what failed in it, if it is time to consider compiling it again.
    pub review: Option<(usize, Cause)>,
}

impl Default for Context {
    fn default() -> Context {
        Context {
            arguments: [0; _],
            operands: [0; _],
            answer: 0,
            stack_limit: 0,
            lock_word: 0,
            thread_object: None,
            heap: 0,
            is_on: false,
            caller: None,
            root_mark: 0,
            thrown: None,
            handover: None,
            is_exit_expected: false,
            calls_under_stress: 0,
        }
    }
}
