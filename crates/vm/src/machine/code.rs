//! A method as the interpreter runs it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use clinit_compiler::{Outline, Shape};
use clinit_ir::{Body, ReferenceMaps, Reg};

use super::{Dispatches, Intrinsic, Native, OpCell, Selector, Tier, UntypedIntrinsic, Vm};
use crate::{ClassId, MethodId, Signature};

pub(crate) struct Method {
    pub signature: Signature,
    /// What a call runs.
    pub(crate) entry: OnceLock<Box<Code>>,
    /// What a call would run but for the method's intrinsic.
    pub(crate) plain: OnceLock<Box<Code>>,
    /// The method's own bytecode, if a native replaces it.
    pub(crate) replaced: OnceLock<Box<Code>>,
    /// What has taken its place since the class was redefined. Frames may still be running this one.
    successor: OnceLock<Box<Method>>,
    /// For the calls of it that name no class, as those through a method handle.
    pub(crate) selector: OnceLock<Rc<Selector>>,
}

impl Method {
    pub fn new(signature: Signature) -> Method {
        let (entry, plain, replaced, successor, selector) = Default::default();
        Method { signature, entry, plain, replaced, successor, selector }
    }

    #[inline]
    pub(crate) fn current(&self) -> &Method {
        let mut method = self;
        while let Some(successor) = method.successor.get() {
            method = successor;
        }
        method
    }

    /// Has the next call prepare the method anew.
    pub(crate) fn supersede(&self) {
        self.current().successor.get_or_init(|| Box::new(Method::new(self.signature.clone())));
    }

    /// Those of its successors too.
    pub(crate) fn codes(&self) -> impl Iterator<Item = &Code> {
        let versions = std::iter::successors(Some(self), |method| method.successor.get().map(Box::as_ref));
        let cells = versions.flat_map(|method| [&method.entry, &method.plain, &method.replaced]);
        cells.filter_map(OnceLock::get).map(Box::as_ref)
    }
}

/// It stays at its address until its class is unloaded, so ops and frames point to it. What a call reads comes first.
#[repr(C)]
pub(crate) struct Code {
    /// The entry cell: what compiled code calls. It is the method's machine code, or else a gate to the interpreter.
    pub(crate) entry: AtomicUsize,
    pub(crate) ops: Box<[OpCell]>,
    pub(crate) frame_bytes: u32,
    pub(crate) first_arg: Reg,
    pub(crate) arg_slots: u16,
    pub(crate) tier: Tier,
    /// `None` if compiled code cannot call it.
    pub(crate) shape: Option<Shape>,
    pub(crate) method: MethodId,
    pub(crate) implementation: Implementation,
}

pub(crate) enum Implementation {
    Bytecode(Bytecode),
    Native {
        /// Every native that it was ever bound to, since an earlier one may still be running.
        bound: RefCell<Vec<Native>>,
        /// See [`ClassNatives::with_walker`](super::ClassNatives::with_walker).
        walker: Option<Box<UntypedIntrinsic>>,
    },
    Intrinsic(Intrinsic),
}

pub(crate) struct Bytecode {
    pub body: Body,
    pub maps: OnceCell<ReferenceMaps>,
    /// What each handler catches, once that is resolved.
    pub caught: Box<[OnceLock<ClassId>]>,
    /// For each switch, how often it has chosen each case.
    pub cases: Box<[Box<[AtomicU32]>]>,
    pub dispatches: Dispatches,
    pub outline: OnceCell<Box<Outline>>,
    pub digest: OnceCell<u64>,
}

impl Bytecode {
    pub fn references(&self, vm: &Vm, method: MethodId) -> &ReferenceMaps {
        self.maps.get_or_init(|| ReferenceMaps::new(&self.body, vm.method(method).class(), method.index))
    }
}

impl Code {
    pub(crate) fn bytecode(&self) -> Option<&Bytecode> {
        match &self.implementation {
            Implementation::Bytecode(bytecode) => Some(bytecode),
            _ => None,
        }
    }

    pub(crate) fn intrinsic(&self) -> Option<&Intrinsic> {
        match &self.implementation {
            Implementation::Intrinsic(intrinsic) => Some(intrinsic),
            _ => None,
        }
    }
}
