//! Resolving an instruction's symbol when it first runs, and writing the op that it runs as from then on.

use clinit_ir::{self as ir, Args, ArrayType, Body, Insn, Reg};
use clinit_linker::{self as linker, ClassUse, FieldAccess as Access};
use clinit_model::{Constant, FieldIndex};

use super::link_call::CallShape;
use super::unlinked::ActiveUse;
use crate::machine::Frame;
use crate::machine::op::{FieldAccess, Op, StaticAccess, TypeTest};
use crate::{ClassId, FieldId, Kind, MethodId, Result, Thread, Value};

/// The instruction that is being linked.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub frame: Frame,
    pub method: MethodId,
    pub body: &'a Body,
}

impl Site<'_> {
    pub fn pc(self) -> u32 {
        self.body.pcs[self.frame.position()]
    }

    pub fn insn(self) -> Insn {
        self.body.insns[self.frame.position()]
    }

    /// Whether no op has been tried here yet.
    pub fn is_new(self) -> bool {
        self.frame.op().is_unlinked()
    }
}

pub(super) struct Linked {
    pub op: Op,
    /// What the op does, if it takes a class to be initialised.
    pub active_use: Option<ActiveUse>,
}

impl From<Op> for Linked {
    fn from(op: Op) -> Linked {
        Linked { op, active_use: None }
    }
}

impl Op {
    fn field_access(kind: Kind, access: Access, operands: FieldAccess) -> Op {
        let (get, put): (fn(_) -> _, fn(_) -> _) = match kind {
            Kind::Boolean => (Op::GetByte, Op::PutBoolean),
            Kind::Byte => (Op::GetByte, Op::Put8),
            Kind::Char => (Op::GetChar, Op::Put16),
            Kind::Short => (Op::GetShort, Op::Put16),
            Kind::Long | Kind::Double => (Op::Get64, Op::Put64),
            Kind::Reference => (Op::Get32, Op::PutReference),
            _ => (Op::Get32, Op::Put32),
        };
        if access.is_put() { put(operands) } else { get(operands) }
    }

    fn static_access(kind: Kind, access: Access, operands: StaticAccess) -> Op {
        let (get, put): (fn(_) -> _, fn(_) -> _) = match kind {
            Kind::Boolean => (Op::GetStaticByte, Op::PutStaticBoolean),
            Kind::Byte => (Op::GetStaticByte, Op::PutStatic8),
            Kind::Char => (Op::GetStaticChar, Op::PutStatic16),
            Kind::Short => (Op::GetStaticShort, Op::PutStatic16),
            Kind::Long | Kind::Double => (Op::GetStatic64, Op::PutStatic64),
            Kind::Reference => (Op::GetStatic32, Op::PutStaticReference),
            _ => (Op::GetStatic32, Op::PutStatic32),
        };
        if access.is_put() { put(operands) } else { get(operands) }
    }
}

impl Thread {
    /// Links the op that `frame` is at, unless another thread has just done so. Returns the frame to go on in.
    pub(super) fn link_new_op(&mut self, frame: Frame) -> Result<Frame> {
        if frame.op().is_unlinked() { self.link_op(frame) } else { Ok(frame) }
    }

    /// Replaces the op that `frame` is at with one that can run. Returns the frame to go on in.
    pub(super) fn link_op(&mut self, frame: Frame) -> Result<Frame> {
        let (code, was_unlinked) = (frame.code(), frame.op().is_unlinked());
        let Some(bytecode) = code.bytecode() else {
            let native = self.runtime().bind_native(self, code.method)?;
            self.bind(code, native);
            return Ok(frame);
        };
        if let Insn::Assume { src, class } = bytecode.body.insns[frame.position()] {
            return self.link_assumption(frame, src, class).map(|()| frame);
        }
        let site = Site { frame, method: code.method, body: &bytecode.body };
        let Linked { op, active_use } = self.link_insn(site)?;
        // Resolving runs loaders and initialisers, during which any thread may have come by.
        if was_unlinked && !site.is_new() {
            return Ok(frame);
        }
        // An initialiser runs once and on one thread, so its own ops can count on what that thread is initialising.
        let is_early = |used: &ActiveUse| {
            !self.class(used.class()).is_initialized() && !self.method(site.method).is_class_initializer()
        };
        match active_use.filter(is_early) {
            Some(used) if !self.may_stay_alone() => return self.run_unlinked(site, used),
            Some(used) => self.provisional.add(used.class(), frame.op()),
            None => {}
        }
        self.set_op(frame.op(), op);
        Ok(frame)
    }

    fn link_insn(&mut self, site: Site) -> Result<Linked> {
        let from = site.method.class;
        let shape = |args: Args, result: ir::CallResult| CallShape { args: site.body.args(args), result: result.dst };
        Ok(match site.insn() {
            Insn::LoadConstant { dst, constant } => self.link_constant(from, dst, constant)?.into(),
            Insn::New { dst, class } => {
                let class = self.resolve_class(from, class, ClassUse::New)?;
                self.initialize(class)?;
                let layout = &self.class(class).layout;
                let size = if layout.has_finalizer { u32::MAX } else { layout.instance_size };
                Linked { op: Op::New { dst, class, size }, active_use: Some(ActiveUse::New { dst, class }) }
            }
            Insn::NewArray { dst, length, ty } => {
                let class = self.resolve_array_type(from, ty)?;
                let element = self.class(class).element_kind().ok_or_else(|| self.bad_constant(from))?;
                Op::NewArray { dst, length, class, element_size: element.size() }.into()
            }
            Insn::NewMultiArray { class, .. } | Insn::NewFilledArray { class, .. } => {
                Op::Slow { class: Some(self.resolve_class(from, class, ClassUse::Other)?) }.into()
            }
            Insn::CheckCast { dst, src, class } => {
                Op::CheckCast(TypeTest { dst, src, class: self.resolve_class(from, class, ClassUse::Other)? }).into()
            }
            Insn::InstanceOf { dst, src, class } => {
                Op::InstanceOf(TypeTest { dst, src, class: self.resolve_class(from, class, ClassUse::Constant)? })
                    .into()
            }
            Insn::GetField { dst, object, field, .. } => self.link_field(site, field, Access::Get, dst, object)?,
            Insn::PutField { src, object, field, .. } => self.link_field(site, field, Access::Put, src, object)?,
            Insn::GetStatic { dst, field, .. } => self.link_static(site, field, Access::GetStatic, dst)?,
            Insn::PutStatic { src, field, .. } => self.link_static(site, field, Access::PutStatic, src)?,
            Insn::Invoke { kind, method, args, result } => self.link_call(site, kind, method, shape(args, result))?,
            Insn::InvokePolymorphic { args, result, .. } | Insn::InvokeDynamic { args, result, .. } => {
                self.link_dynamic_call(site, shape(args, result))?
            }
            other => unreachable!("{other:?} names no symbol"),
        })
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

    pub(super) fn resolve_field(&mut self, from: MethodId, index: FieldIndex, access: Access) -> Result<FieldId> {
        if let Some(&field) = self.class(from.class).running().resolved_fields.borrow().get(&(index, access)) {
            return Ok(field);
        }
        let method = self.linked_method(from);
        let reference = method.class.def().and_then(|def| def.field_ref(index));
        let reference = reference.ok_or_else(|| self.bad_constant(from.class))?;
        let field = self.linking(|t| linker::resolve_field(t, &method, reference, access))?.id();
        self.note_resolved_field(from, index, access, field);
        Ok(field)
    }

    pub(crate) fn note_resolved_field(&mut self, from: MethodId, index: FieldIndex, access: Access, field: FieldId) {
        // Whether a final field may be written depends on the method, so that has no place in the class's pool.
        if !access.is_put() || !self.field(field).access().is_final() {
            self.class(from.class).running().resolved_fields.borrow_mut().insert((index, access), field);
        } else if !self.method(from).is_class_initializer() {
            self.expect_writes(field);
        }
    }

    fn link_field(&mut self, site: Site, index: FieldIndex, access: Access, value: Reg, object: Reg) -> Result<Linked> {
        let field = self.resolve_field(site.method, index, access)?;
        if self.has_rival(field.class) {
            return Ok(Op::Slow { class: None }.into());
        }
        Ok(self.field_op(field, access, value, object).into())
    }

    pub(super) fn field_op(&self, field: FieldId, access: Access, value: Reg, object: Reg) -> Op {
        let (offset, kind) = self.field_slot(field);
        let operands = FieldAccess { value, object, offset };
        match self.field(field).access().is_volatile() {
            true if access.is_put() => Op::PutVolatile(kind, operands),
            true => Op::GetVolatile(kind, operands),
            false => Op::field_access(kind, access, operands),
        }
    }

    fn link_static(&mut self, site: Site, index: FieldIndex, access: Access, value: Reg) -> Result<Linked> {
        let field = self.resolve_field(site.method, index, access)?;
        self.initialize(field.class)?;
        let (offset, kind) = self.field_slot(field);
        let operands = StaticAccess { value, mirror: self.mirror(field.class).bits(), offset };
        let op = match self.field(field).access().is_volatile() {
            true if access.is_put() => Op::PutStaticVolatile(kind, operands),
            true => Op::GetStaticVolatile(kind, operands),
            false => Op::static_access(kind, access, operands),
        };
        Ok(Linked { op, active_use: Some(ActiveUse::Static { field, access, value }) })
    }
}
