//! Turning a call of a trivial method into the one op that the method amounts to.
//!
//! Such an op stops only for a null or an unexpected receiver, and the call is then linked again as a real one. So no
//! stack trace can miss the frame that was never pushed.

use clinit_ir::{Body, Insn, InvokeKind, Reg};
use clinit_linker::FieldAccess as Access;
use clinit_model::{FieldIndex, MethodIndex};

use super::link_call::CallShape;
use crate::machine::Code;
use crate::machine::op::Op;
use crate::{ClassId, MethodId, Thread};

/// How many constructors deep to look for one that does something.
const MAX_CONSTRUCTOR_CHAIN: usize = 8;

impl Thread {
    /// The op for a call that always runs `code`.
    pub(super) fn inline(&mut self, code: &Code, call: CallShape) -> Option<Op> {
        if self.method(code.method).is_constructor() && self.only_constructs(code, MAX_CONSTRUCTOR_CHAIN) {
            return Some(Op::Construct { object: *call.args.first()? });
        }
        let body = &code.bytecode()?.body;
        let (method, passed) = (code.method, |register| passed_as(body, call, register));
        let receiver = || call.args.first().copied();
        let is_static = self.method(method).access().is_static();
        // The op's own null check must stand in for that of the call.
        let target = |object| passed(object).filter(|&object| is_static || Some(object) == receiver());
        match body.insns[..] {
            [Insn::GetField { dst, object, field, .. }, Insn::Return { src } | Insn::ReturnWide { src }]
                if dst == src =>
            {
                self.own_field_op(method, field, Access::Get, call.result, target(object)?)
            }
            [Insn::PutField { src, object, field, kind }, Insn::ReturnVoid] if kind.slots() == 1 => {
                self.own_field_op(method, field, Access::Put, passed(src)?, target(object)?)
            }
            [Insn::ReturnLiteral { value }] if is_static => Some(Op::Const { dst: call.result, value: value as u32 }),
            [Insn::ReturnVoid] if !is_static => Some(Op::NullCheck { object: receiver()? }),
            _ => None,
        }
    }

    /// The op for a call that runs `code` as long as its receiver is of class `receiver`.
    pub(super) fn inline_cached(&mut self, code: &Code, call: CallShape, receiver: ClassId) -> Option<Op> {
        if let [Insn::ReturnLiteral { value }] = code.bytecode()?.body.insns[..] {
            return Some(Op::ConstCached { dst: call.result, object: call.args[0], receiver, value });
        }
        match self.inline(code, call)? {
            Op::Get32(access) => Some(Op::Get32Cached(access, receiver)),
            Op::GetByte(access) => Some(Op::GetByteCached(access, receiver)),
            _ => None,
        }
    }

    /// Only a field that the method names through its own class, so that resolving it early loads nothing.
    fn own_field_op(
        &mut self,
        method: MethodId,
        field: FieldIndex,
        access: Access,
        value: Reg,
        object: Reg,
    ) -> Option<Op> {
        let def = self.method(method).class();
        (def.field_ref(field)?.class == def.name()).then_some(())?;
        let field = self.resolve_field(method, field, access).ok().filter(|field| !self.has_rival(field.class))?;
        Some(self.field_op(field, access, value, object))
    }

    /// Whether the constructor is `Object`'s, or only calls a superclass's of which the same holds.
    fn only_constructs(&mut self, code: &Code, depth: usize) -> bool {
        let Some(body) = code.bytecode().map(|bytecode| &bytecode.body) else {
            return code.method.class == self.well_known.object;
        };
        match body.insns[..] {
            [
                Insn::Invoke { kind: kind @ (InvokeKind::Special | InvokeKind::Direct), method, args, .. },
                Insn::ReturnVoid,
            ] if depth > 0 && body.args(args) == [body.first_arg] => {
                let called = self.super_constructor(code.method, method, kind);
                // SAFETY: the code is of a superclass.
                called
                    .and_then(|method| self.code_of(method).ok())
                    .is_some_and(|code| self.only_constructs(unsafe { code.as_ref() }, depth - 1))
            }
            _ => false,
        }
    }

    fn super_constructor(&mut self, caller: MethodId, index: MethodIndex, kind: InvokeKind) -> Option<MethodId> {
        let def = self.method(caller).class();
        def.method_ref(index).filter(|callee| callee.name == "<init>" && Some(callee.class) == def.super_name())?;
        Some(self.resolve_method(caller.class, index, kind).ok()?.method.id())
    }
}

/// The caller's register that arrives in `register` of the callee.
fn passed_as(callee: &Body, call: CallShape, register: Reg) -> Option<Reg> {
    call.args.get(register.index().checked_sub(callee.first_arg.index())?).copied()
}
