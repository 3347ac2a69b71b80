//! Resolving an instruction's symbol when it first runs, and writing the op that it runs as from then on.

use std::cell::Cell;
use std::ptr::NonNull;

use clinit_ir::{self as ir, Args, ArrayType, Body, Insn, InvokeKind, Reg};
use clinit_linker::{self as linker, Call, ClassUse, FieldAccess as Access, Invoke, ResolvedMethod};
use clinit_model::{Constant, FieldIndex, MethodIndex};

use super::op::{FewArgs, FieldAccess, Op, StaticAccess, TypeTest, Unary};
use super::{Code, Frame};
use crate::{CallTarget, ClassId, Kind, MethodId, Obj, Result, Thread, Value};

/// The ops that count on a class that this thread is still initialising. Other threads must not run them, and nor may
/// this one if the initialiser fails.
#[derive(Default)]
pub(crate) struct Provisional(Vec<(ClassId, NonNull<Cell<Op>>)>);

impl Provisional {
    pub fn confirm(&mut self, class: ClassId) {
        self.0.retain(|&(awaited, _)| awaited != class);
    }

    pub fn revert(&mut self) {
        for (_, op) in self.0.drain(..) {
            // SAFETY: this runs before any code is unloaded, and before another thread can unload any.
            unsafe { op.as_ref() }.set(Op::Unlinked);
        }
    }
}

/// The instruction that is being linked.
#[derive(Clone, Copy)]
struct Site<'a> {
    frame: Frame,
    method: MethodId,
    body: &'a Body,
}

/// The operands that every call has.
#[derive(Clone, Copy)]
struct CallShape<'a> {
    args: &'a [Reg],
    result: Reg,
}

impl CallShape<'_> {
    fn few(self) -> Option<FewArgs> {
        let mut few = [Reg(0); 4];
        few.get_mut(..self.args.len())?.copy_from_slice(self.args);
        Some(few)
    }

    fn static_call(self, target: NonNull<Code>, appendix: Option<Obj>) -> Op {
        let (count, result) = (self.args.len() as u8, self.result);
        match self.few().filter(|_| appendix.is_none()) {
            Some(args) => Op::CallStatic { result, args, target },
            None => Op::CallStaticMany { count, result, appendix, args: NonNull::from(self.args).cast(), target },
        }
    }

    fn fixed_call(self, target: NonNull<Code>) -> Op {
        let (count, result) = (self.args.len() as u8, self.result);
        match self.few() {
            Some(args) => Op::CallFixed { result, args, target },
            None => Op::CallFixedMany { count, result, args: NonNull::from(self.args).cast(), target },
        }
    }
}

impl Thread {
    /// Replaces the op that `frame` is at with one that can run.
    pub(super) fn link_op(&mut self, frame: Frame) -> Result<()> {
        let code = frame.code();
        let Some(bytecode) = code.bytecode() else {
            let native = self.runtime().bind_native(self, code.method)?;
            self.bind(code, native);
            return Ok(());
        };
        if let Insn::Assume { src, class } = bytecode.body.insns[frame.position()] {
            return self.link_assumption(frame, src, class);
        }
        let site = Site { frame, method: code.method, body: &bytecode.body };
        let (op, initialized) = self.resolve_insn(site)?;
        frame.op().set(op);
        if let Some(class) = initialized.filter(|&class| !self.class(class).is_initialized()) {
            self.provisional.0.push((class, frame.op().into()));
        }
        Ok(())
    }

    /// The op, and the class that it needed initialised.
    fn resolve_insn(&mut self, site: Site) -> Result<(Op, Option<ClassId>)> {
        let from = site.method.class;
        let shape = |args: Args, result: ir::CallResult| CallShape { args: site.body.args(args), result: result.dst };
        let op = match site.body.insns[site.frame.position()] {
            Insn::LoadConstant { dst, constant } => self.link_constant(from, dst, constant)?,
            Insn::New { dst, class } => {
                let class = self.resolve_class(from, class, ClassUse::New)?;
                self.initialize(class)?;
                let layout = &self.class(class).layout;
                let size = if layout.has_finalizer { u32::MAX } else { layout.instance_size };
                return Ok((Op::New { dst, class, size }, Some(class)));
            }
            Insn::NewArray { dst, length, ty } => {
                let class = self.resolve_array_type(from, ty)?;
                let element = self.class(class).element_kind().ok_or_else(|| self.bad_constant(from))?;
                Op::NewArray { dst, length, class, element_size: element.size() }
            }
            Insn::NewMultiArray { class, .. } | Insn::NewFilledArray { class, .. } => {
                Op::Slow { class: Some(self.resolve_class(from, class, ClassUse::Other)?) }
            }
            Insn::CheckCast { dst, src, .. } | Insn::InstanceOf { dst, src, .. }
                if site.frame.get::<Option<Obj>>(src).is_none() && !self.class(from).linked().is_dex() =>
            {
                Op::UnlinkedTypeTest(Unary { dst, src })
            }
            Insn::CheckCast { dst, src, class } => {
                Op::CheckCast(TypeTest { dst, src, class: self.resolve_class(from, class, ClassUse::Other)? })
            }
            Insn::InstanceOf { dst, src, class } => {
                Op::InstanceOf(TypeTest { dst, src, class: self.resolve_class(from, class, ClassUse::Constant)? })
            }
            Insn::GetField { dst, object, field, .. } => self.link_field(site, field, Access::Get, dst, object)?,
            Insn::PutField { src, object, field, .. } => self.link_field(site, field, Access::Put, src, object)?,
            Insn::GetStatic { dst, field, .. } => return self.link_static(site, field, Access::GetStatic, dst),
            Insn::PutStatic { src, field, .. } => return self.link_static(site, field, Access::PutStatic, src),
            Insn::Invoke { kind, method, args, result } => {
                return self.link_call(site, kind, method, shape(args, result));
            }
            Insn::InvokePolymorphic { method, site_type, args, result } => {
                let resolved = self.resolve_method(from, method, Invoke::Virtual)?.method.id();
                let class = self.class(from).clone();
                let descriptor = class.def().and_then(|def| def.method_type(site_type));
                let descriptor = descriptor.ok_or_else(|| self.bad_constant(from))?;
                let target = self.resolve_polymorphic(site.method, site.pc(), resolved, descriptor)?;
                return self.link_target(target, shape(args, result));
            }
            Insn::InvokeDynamic { site: index, args, result } => {
                let target = self.resolve_call_site(site.method, site.pc(), index)?;
                return self.link_target(target, shape(args, result));
            }
            other => unreachable!("{other:?} names no symbol"),
        };
        Ok((op, None))
    }

    fn link_constant(&mut self, from: ClassId, dst: Reg, constant: ir::Constant) -> Result<Op> {
        let value = match constant {
            ir::Constant::OwnClass => self.mirror(from).into(),
            ir::Constant::Class(index) => self.resolve_constant(from, Constant::Class(index))?,
            ir::Constant::MethodType(index) => self.resolve_constant(from, Constant::MethodType(index))?,
            ir::Constant::MethodHandle(index) => self.resolve_constant(from, Constant::MethodHandle(index))?,
            ir::Constant::Dynamic(index, _) => self.resolve_constant(from, Constant::Dynamic(index))?,
            ir::Constant::String(index) => {
                let string = self.resolve_constant(from, Constant::String(index))?;
                string.object().inspect(|&string| self.class(from).retain(string));
                string
            }
        };
        Ok(match value {
            Value::Long(_) | Value::Double(_) => Op::ConstWide { dst, value: value.bits() },
            _ => Op::Const { dst, value: value.bits() as u32 },
        })
    }

    fn resolve_array_type(&mut self, from: ClassId, ty: ArrayType) -> Result<ClassId> {
        match ty {
            ArrayType::OfPrimitive(primitive) => Ok(self.well_known.array_of(primitive.into())),
            ArrayType::Named(index) => self.resolve_class(from, index, ClassUse::Other),
            ArrayType::OfClass(index) => {
                let component = self.resolve_class(from, index, ClassUse::Other)?;
                self.array_class(component)
            }
        }
    }

    fn resolve_field(&mut self, site: Site, index: FieldIndex, access: Access) -> Result<crate::FieldId> {
        let method = self.linked_method(site.method);
        let reference = method.class.def().and_then(|def| def.field_ref(index));
        let reference = reference.ok_or_else(|| self.bad_constant(site.method.class))?;
        Ok(self.linking(|t| linker::resolve_field(t, &method, reference, access))?.id())
    }

    fn link_field(&mut self, site: Site, index: FieldIndex, access: Access, value: Reg, object: Reg) -> Result<Op> {
        let field = self.resolve_field(site, index, access)?;
        let (offset, kind) = self.field_slot(field);
        let (get, put): (fn(_) -> _, fn(_) -> _) = match kind {
            Kind::Boolean => (Op::GetByte, Op::PutBoolean),
            Kind::Byte => (Op::GetByte, Op::Put8),
            Kind::Char => (Op::GetChar, Op::Put16),
            Kind::Short => (Op::GetShort, Op::Put16),
            Kind::Long | Kind::Double => (Op::Get64, Op::Put64),
            _ => (Op::Get32, Op::Put32),
        };
        Ok(if access.is_put() { put } else { get }(FieldAccess { value, object, offset }))
    }

    fn link_static(
        &mut self,
        site: Site,
        index: FieldIndex,
        access: Access,
        value: Reg,
    ) -> Result<(Op, Option<ClassId>)> {
        let field = self.resolve_field(site, index, access)?;
        self.initialize(field.class)?;
        let (offset, kind) = self.field_slot(field);
        let (get, put): (fn(_) -> _, fn(_) -> _) = match kind {
            Kind::Boolean => (Op::GetStaticByte, Op::PutStaticBoolean),
            Kind::Byte => (Op::GetStaticByte, Op::PutStatic8),
            Kind::Char => (Op::GetStaticChar, Op::PutStatic16),
            Kind::Short => (Op::GetStaticShort, Op::PutStatic16),
            Kind::Long | Kind::Double => (Op::GetStatic64, Op::PutStatic64),
            _ => (Op::GetStatic32, Op::PutStatic32),
        };
        let operands = StaticAccess { value, offset: self.mirror(field.class).bits() + offset };
        Ok((if access.is_put() { put } else { get }(operands), Some(field.class)))
    }

    fn resolve_method(&mut self, from: ClassId, index: MethodIndex, invoke: Invoke) -> Result<ResolvedMethod> {
        let class = self.class(from).linked().clone();
        let reference = class.def().and_then(|def| def.method_ref(index)).ok_or_else(|| self.bad_constant(from))?;
        self.linking(|t| linker::resolve_method(t, &class, reference, invoke))
    }

    fn link_call(
        &mut self,
        site: Site,
        kind: InvokeKind,
        index: MethodIndex,
        shape: CallShape,
    ) -> Result<(Op, Option<ClassId>)> {
        let resolved = self.resolve_method(site.method.class, index, invoke_of(kind))?;
        let method = resolved.method.id();
        match resolved.call {
            Call::Polymorphic => {
                let class = self.class(site.method.class).clone();
                let reference = class.def().and_then(|def| def.method_ref(index)).expect("it was just resolved");
                let target = self.resolve_polymorphic(site.method, site.pc(), method, reference.descriptor)?;
                self.link_target(target, shape)
            }
            Call::Fixed if kind == InvokeKind::Static => {
                self.link_target(CallTarget::Method { method, appendix: None }, shape)
            }
            Call::Fixed => Ok((shape.fixed_call(self.code_of(method)?), None)),
            Call::Select => Ok((self.link_dispatch(site.frame, resolved, shape)?, None)),
        }
    }

    fn link_target(&mut self, target: CallTarget, shape: CallShape) -> Result<(Op, Option<ClassId>)> {
        match target {
            CallTarget::Computed(dispatcher) => Ok((Op::CallComputed { dispatcher }, None)),
            // The class remembers the call site, and so the native.
            CallTarget::Native { native, .. } => Ok((Op::CallNative { native: NonNull::from(&*native.0) }, None)),
            CallTarget::Method { method, appendix } => {
                self.initialize(method.class)?;
                Ok((shape.static_call(self.code_of(method)?, appendix), Some(method.class)))
            }
        }
    }

    /// A call caches the first class of receiver that it meets. At the second it comes back here, for the selector.
    fn link_dispatch(&mut self, frame: Frame, call: ResolvedMethod, shape: CallShape) -> Result<Op> {
        let receiver = self.non_null(frame, shape.args[0])?;
        let (receiver, selector) = (self.heap.class_of(receiver), self.selector(call));
        let target = self.select_code(&selector, receiver)?;
        let (count, result, selector) = (shape.args.len() as u8, shape.result, NonNull::from(&*selector));
        Ok(match shape.few() {
            Some(args) if matches!(frame.op().get(), Op::Unlinked) => Op::CallCached { result, receiver, args, target },
            Some(args) => Op::CallSelected { result, args, selector },
            None => Op::CallSelectedMany { count, result, args: NonNull::from(shape.args).cast(), selector },
        })
    }
}

impl Site<'_> {
    fn pc(self) -> u32 {
        self.body.pcs[self.frame.position()]
    }
}

fn invoke_of(kind: InvokeKind) -> Invoke {
    match kind {
        InvokeKind::Static => Invoke::Static,
        InvokeKind::Virtual => Invoke::Virtual,
        InvokeKind::Interface => Invoke::Interface,
        InvokeKind::Special => Invoke::Special,
        InvokeKind::Direct => Invoke::Direct,
        InvokeKind::Super => Invoke::Super,
    }
}
