//! A class at run time.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use clinit_ir::InvokeKind;
use clinit_linker::{self as linker, Failure, FieldAccess, ResolvedMethod};
use clinit_model::descriptor::java_type;
use clinit_model::{ClassDef, FieldIndex, MethodIndex};
use clinit_verify::dex::Assumption;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{CallTarget, Method, Selector};
use crate::tables::{Layout, Slot, Tracing, entered_once};
use crate::{ClassId, FieldId, Kind, LoaderId, MethodId, Obj, Result, Signature, ThreadId, Thrown, Value};

const OPEN_TO_ALL: u32 = u32::MAX;

/// How far a class has come through the steps of JVMS §5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassState {
    Loaded,
    /// Verified, as are its supertypes.
    Linked,
    Initializing(ThreadId),
    Initialized,
    /// Its initialiser threw. Holds the cause that later errors give.
    Erroneous(Option<Obj>),
}

/// What a thread that needs a linked class initialised is to do. The steps are those of JVMS §5.5.
#[derive(PartialEq)]
pub(crate) enum Duty {
    /// Step 2: another thread is initialising it.
    Wait,
    /// Step 3: this thread has come back to the class from its initialiser. Step 4: nothing is left to do.
    Proceed,
    /// Step 5: an earlier attempt failed, and there is no second.
    Fail(Option<Obj>),
    /// Step 6.
    Initialize,
}

impl ClassState {
    pub(crate) fn duty_of(self, thread: ThreadId) -> Duty {
        match self {
            ClassState::Initializing(other) if other != thread => Duty::Wait,
            ClassState::Initializing(_) | ClassState::Initialized => Duty::Proceed,
            ClassState::Erroneous(cause) => Duty::Fail(cause),
            ClassState::Loaded | ClassState::Linked => Duty::Initialize,
        }
    }
}

/// What the VM keeps of a class beside the linker's view of it. Its static fields are in its mirror.
///
/// Its cells are for the holder of the VM lock. Running threads read only the mirror's, which is set before they can find it.
pub struct Class {
    linked: Arc<linker::Class>,
    pub(crate) layout: Layout,
    pub(crate) mirror: Cell<Option<Obj>>,
    state: Cell<ClassState>,
    /// The state as running threads read it. See [`Link::OpenTo`](clinit_compiler::Link::OpenTo).
    pub(crate) open_to: AtomicU32,
    pub(crate) initialization_rank: Cell<u32>,
    /// See [`Vm::reveal_later`](super::Vm::reveal_later).
    is_revealed: AtomicBool,
    /// The id of the class of arrays of this one, or zero.
    array: AtomicU32,
    /// Most classes never run, so all that running needs comes later.
    running: OnceLock<Box<Running>>,
}

/// Something in a class whose resolution is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Symbol {
    MethodType(u32),
    MethodHandle(u32),
    Dynamic(u32),
    PatchedString(u32),
    /// In dex, instructions share a call site.
    CallSite(u32),
    Instruction {
        method: u32,
        pc: u32,
    },
}

/// What a class gathers as it is used.
#[derive(Default)]
pub(crate) struct Running {
    pub methods: Box<[OnceLock<Box<Method>>]>,
    /// The resolved pool: what its references to members have resolved to (JVMS §5.4.3).
    pub resolved_methods: RefCell<FxHashMap<(MethodIndex, InvokeKind), ResolvedMethod>>,
    pub resolved_fields: RefCell<FxHashMap<(FieldIndex, FieldAccess), FieldId>>,
    /// The dispatched calls that name this class.
    pub selectors: RefCell<FxHashMap<MethodId, Rc<Selector>>>,
    /// The objects that live as long as the class does.
    pub retained: RefCell<Vec<Obj>>,
    /// These three make each resolution end the same way every time (JVMS §5.4.3). An `Err` is a `LinkageError`.
    pub constants: RefCell<FxHashMap<Symbol, Result<Value, Obj>>>,
    pub call_sites: RefCell<FxHashMap<Symbol, Result<CallTarget, Obj>>>,
    pub failed_classes: RefCell<FxHashMap<Box<str>, Failure<Thrown>>>,
    /// Why a class from a dex failed to link.
    pub rejection: Cell<Option<Obj>>,
    /// Whether an instance of another loader's class may pass for one of this.
    pub has_rival: Cell<bool>,
    /// What the dex verifier left for the code itself to check.
    pub assumptions: OnceCell<Box<[Assumption]>>,
}

impl Class {
    pub(crate) fn new(linked: Arc<linker::Class>, layout: Layout) -> Class {
        let state = if linked.def().is_some() { ClassState::Loaded } else { ClassState::Initialized };
        let class = Class {
            linked,
            layout,
            mirror: Cell::new(None),
            state: Cell::new(state),
            open_to: AtomicU32::new(0),
            initialization_rank: Cell::new(0),
            is_revealed: AtomicBool::new(false),
            array: AtomicU32::new(0),
            running: OnceLock::new(),
        };
        class.set_state(state);
        class
    }

    #[inline]
    pub fn id(&self) -> ClassId {
        self.linked.id
    }

    /// The linker's view: supertypes, access flags, location.
    #[inline]
    pub fn linked(&self) -> &Arc<linker::Class> {
        &self.linked
    }

    /// `None` for an array or a primitive type.
    #[inline]
    pub fn def(&self) -> Option<&ClassDef> {
        self.linked.def()
    }

    /// `java/lang/String`, `[I`, `int`.
    #[inline]
    pub fn name(&self) -> &str {
        self.linked.name()
    }

    /// What `Class.getName` gives.
    pub fn binary_name(&self) -> String {
        self.linked.java_name()
    }

    /// `java.lang.String[]`
    pub fn source_name(&self) -> String {
        if self.linked.is_array() { java_type(self.name()) } else { self.binary_name() }
    }

    #[inline]
    pub fn loader(&self) -> LoaderId {
        self.linked.loader
    }

    /// The `java.lang.Class`. It is not rooted, but lives as long as the class does.
    #[inline]
    pub fn mirror(&self) -> Obj {
        self.mirror.get().expect("a class has a mirror before it can be used")
    }

    /// Grows in the order in which initialisations began. It is zero for a class from a snapshot.
    pub fn initialization_rank(&self) -> u32 {
        self.initialization_rank.get()
    }

    pub fn state(&self) -> ClassState {
        self.state.get()
    }

    pub(crate) fn set_state(&self, state: ClassState) {
        self.state.set(state);
        let open_to = match state {
            ClassState::Initialized => OPEN_TO_ALL,
            ClassState::Initializing(thread) => entered_once(thread),
            _ => 0,
        };
        self.open_to.store(open_to, Release);
    }

    #[inline]
    pub fn is_initialized(&self) -> bool {
        self.open_to.load(Acquire) == OPEN_TO_ALL
    }

    pub(super) fn reveal(&self) {
        self.is_revealed.store(true, Release);
    }

    pub(super) fn is_revealed(&self) -> bool {
        self.is_revealed.load(Acquire)
    }

    /// The class of arrays of this one, once there is one.
    #[inline]
    pub(crate) fn array(&self) -> Option<ClassId> {
        Some(ClassId(self.array.load(Acquire))).filter(|array| array.0 != 0)
    }

    pub(crate) fn set_array(&self, array: ClassId) {
        self.array.store(array.0, Release);
    }

    /// For an array class, the kind of its elements.
    #[inline]
    pub fn element_kind(&self) -> Option<Kind> {
        match self.layout.tracing {
            Tracing::Array(element) => Some(element),
            _ => None,
        }
    }

    #[inline]
    pub fn component_id(&self) -> Option<ClassId> {
        self.linked.component().map(|component| component.id)
    }

    /// The kind of a value of this type.
    pub fn kind(&self) -> Kind {
        self.linked.primitive_descriptor().map_or(Kind::Reference, Kind::of_letter)
    }

    /// Keeps `object` alive for as long as the class lives.
    pub fn retain(&self, object: Obj) {
        self.running().retained.borrow_mut().push(object);
    }

    /// Makes the class's code check what verifying it had to assume.
    pub fn assume(&self, assumptions: Vec<Assumption>) {
        if !assumptions.is_empty() {
            self.running().assumptions.get_or_init(|| assumptions.into());
        }
    }

    /// A field that the class itself declares or was injected with.
    pub(crate) fn slot_named(&self, name: &str) -> Option<Slot> {
        let def = self.def()?;
        let index = match def.fields_named(name).next() {
            Some(declared) => declared.index() as usize,
            None => def.fields().len() + self.layout.injected.iter().position(|field| field.name == name)?,
        };
        Some(self.layout.slots[index])
    }

    pub(crate) fn running(&self) -> &Running {
        self.running.get_or_init(|| {
            let methods = (0..self.def().map_or(0, |def| def.methods().len())).map(|_| OnceLock::new()).collect();
            Box::new(Running { methods, ..Running::default() })
        })
    }

    pub(crate) fn running_if_used(&self) -> Option<&Running> {
        self.running.get().map(Box::as_ref)
    }

    /// A method that has been used, for a running thread.
    #[inline]
    pub(crate) fn method_if_used(&self, index: u32) -> Option<&Method> {
        Some(self.running_if_used()?.methods[index as usize].get()?.current())
    }

    pub(crate) fn runtime_method(&self, index: u32) -> &Method {
        let first = self.running().methods[index as usize].get_or_init(|| {
            let declared = self.def().expect("only a defined class has methods").method(index);
            Box::new(Method::new(Signature::new(declared.descriptor(), declared.access().is_static())))
        });
        first.current()
    }
}
