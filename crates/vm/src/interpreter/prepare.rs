//! A method made ready to run, which happens at its first call.

use std::cell::{OnceCell, RefCell};
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use clinit_ir::{Body, Reg};

use super::translate::translate;
use crate::machine::op::Op;
use crate::machine::{
    Bytecode, Code, Dispatches, Implementation, Intrinsic, Method, OpCell, Tier, UntypedIntrinsic, frame_bytes,
};
use crate::{Kind, MethodId, Native, Obj, Result, Signature, Thread};

impl Code {
    fn of_body(method: MethodId, body: Body) -> Code {
        let cases = body.switches.iter().map(|switch| (0..=switch.targets.len()).map(|_| AtomicU32::new(0)).collect());
        let cases: Box<[_]> = cases.collect();
        Code {
            entry: AtomicUsize::new(0),
            ops: (0..body.insns.len()).map(|position| OpCell::new(translate(&body, &cases, position))).collect(),
            frame_bytes: frame_bytes(body.frame_size.into()),
            first_arg: body.first_arg,
            arg_slots: body.arg_slots,
            tier: Tier::default(),
            shape: None,
            method,
            implementation: Implementation::Bytecode(Bytecode {
                caught: body.handlers.iter().map(|_| OnceLock::new()).collect(),
                maps: OnceCell::new(),
                cases,
                dispatches: Dispatches::default(),
                outline: OnceCell::new(),
                digest: OnceCell::new(),
                body,
            }),
        }
    }

    /// A native that is not bound yet.
    fn of_native(method: MethodId, signature: &Signature, walker: Option<Box<UntypedIntrinsic>>) -> Code {
        Code::of_one_op(method, signature, Op::Unlinked, Implementation::Native { bound: RefCell::default(), walker })
    }

    fn of_intrinsic(intrinsic: Intrinsic, signature: &Signature) -> Code {
        let op = Op::Intrinsic { slots: signature.slots() as u16, function: NonNull::from(&*intrinsic.function) };
        Code::of_one_op(intrinsic.method, signature, op, Implementation::Intrinsic(intrinsic))
    }

    fn of_one_op(method: MethodId, signature: &Signature, op: Op, implementation: Implementation) -> Code {
        let result = match signature.result.slots() {
            0 => Op::ReturnVoid,
            1 => Op::Return { src: Reg(0) },
            _ => Op::ReturnWide { src: Reg(0) },
        };
        Code {
            entry: AtomicUsize::new(0),
            ops: [op, result].map(OpCell::new).into(),
            frame_bytes: frame_bytes(signature.slots().max(Kind::Long.slots())),
            first_arg: Reg(0),
            arg_slots: signature.slots() as u16,
            tier: Tier::default(),
            shape: None,
            method,
            implementation,
        }
    }
}

impl Thread {
    /// The code that a call of `method` runs.
    #[inline]
    pub(crate) fn code_of(&mut self, method: MethodId) -> Result<NonNull<Code>> {
        self.prepared(method, |method| &method.entry, Thread::prepare)
    }

    /// The code that `method` would run if it had no intrinsic.
    pub(crate) fn plain_code_of(&mut self, method: MethodId) -> Result<NonNull<Code>> {
        self.prepared(method, |method| &method.plain, Thread::prepare_plain)
    }

    /// The code that `method` would run if no native replaced it.
    pub(super) fn replaced_code_of(&mut self, method: MethodId) -> Result<NonNull<Code>> {
        self.prepared(method, |method| &method.replaced, Thread::lower)
    }

    #[inline]
    fn prepared(
        &mut self,
        method: MethodId,
        cell: fn(&Method) -> &OnceLock<Box<Code>>,
        prepare: fn(&mut Thread, MethodId) -> Result<Code>,
    ) -> Result<NonNull<Code>> {
        if let Some(code) = cell(self.class(method.class).runtime_method(method.index)).get() {
            return Ok(NonNull::from(&**code));
        }
        let code = prepare(self, method).map(|code| self.open_to_compiled_code(code))?;
        Ok(NonNull::from(&**cell(self.class(method.class).runtime_method(method.index)).get_or_init(|| code)))
    }

    fn prepare(&mut self, method: MethodId) -> Result<Code> {
        self.link(method.class)?;
        // An intrinsic that this JDK lacks the fields for is simply not used.
        match self.natives.find_intrinsic(self, method).and_then(|make| make(self).ok()) {
            Some(function) => Ok(Code::of_intrinsic(Intrinsic { function, method }, self.signature(method))),
            None => self.prepare_plain(method),
        }
    }

    fn prepare_plain(&mut self, method: MethodId) -> Result<Code> {
        let native = match self.natives.find(self, method) {
            None => self.runtime().replacement(self, method)?,
            found => found,
        };
        if native.is_none() && !self.method(method).access().is_native() {
            return self.lower(method);
        }
        let walker = self.natives.find_walker(self, method).and_then(|make| make(self).ok());
        let code = Code::of_native(method, self.signature(method), walker);
        native.into_iter().for_each(|native| self.bind(&code, native));
        Ok(code)
    }

    fn lower(&mut self, method: MethodId) -> Result<Code> {
        let declared = self.method(method);
        let checks = self.assumption_checks(method);
        clinit_ir::lower_checking(declared.class(), method.index, &checks)
            .map(|body| Code::of_body(method, body))
            .map_err(|error| {
                let declared = self.method(method);
                let class = self.class(method.class).binary_name();
                let name = format!("{class}.{}{}", declared.name(), declared.descriptor());
                if declared.access().is_abstract() {
                    self.throw("java/lang/AbstractMethodError", name)
                } else {
                    self.throw("java/lang/VerifyError", format_args!("{name}: {error}"))
                }
            })
    }

    /// Binds a native method, as JNI's `RegisterNatives` does, or with `None` unbinds it.
    pub fn rebind_native(&mut self, method: MethodId, native: Option<Native>) {
        assert!(self.method(method).access().is_native(), "only a native method can be bound");
        let runtime = self.class(method.class).runtime_method(method.index);
        let code =
            runtime.entry.get_or_init(|| self.open_to_compiled_code(Code::of_native(method, &runtime.signature, None)));
        match native {
            _ if code.intrinsic().is_some() => {}
            Some(native) => self.bind(code, native),
            None => self.set_op(&code.ops[0], Op::Unlinked),
        }
    }

    pub(super) fn bind(&self, code: &Code, native: Native) {
        let Implementation::Native { bound, .. } = &code.implementation else {
            unreachable!("bytecode is never bound")
        };
        let access = self.method(code.method).access();
        let native = if access.is_synchronized() {
            synchronized(native, access.is_static().then(|| self.mirror(code.method.class)))
        } else {
            native
        };
        self.set_op(&code.ops[0], Op::Native { slots: code.arg_slots, native: NonNull::from(&*native.0) });
        bound.borrow_mut().push(native);
    }
}

/// Runs a native holding the monitor of `mirror`, or else of its receiver.
fn synchronized(native: Native, mirror: Option<Obj>) -> Native {
    Native::untyped(move |t, slots| {
        let object = mirror.or_else(|| Obj::from_bits(slots[0])).ok_or_else(|| t.null_pointer())?;
        t.synchronized(object, |t| native.0(t, slots))?
    })
}
