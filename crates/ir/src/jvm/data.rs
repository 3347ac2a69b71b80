//! Lowers one bytecode: the dispatch, and everything that moves or computes values.

use clinit_classfile::{self as classfile, ArrayKind, CpIndex, Instruction, NanBias};
use clinit_model::{
    CallSiteIndex, ClassIndex, DynamicIndex, FieldIndex, MethodHandleIndex, MethodIndex, MethodTypeIndex, StringIndex,
};

use super::{Flow, Lowerer};
use crate::error::{LowerErrorKind, Result};
use crate::insn::{Args, ArrayType, CallResult, Constant, Insn, Reg};
use crate::operator::Kind::{self, Narrow, Reference, Wide};
use crate::operator::{CompareOp, Element, IntOp, InvokeKind, Primitive, UnaryOp};
use crate::signature::Signature;

impl<'a> Lowerer<'a> {
    #[inline]
    pub(super) fn lower_instruction(&mut self, instruction: Instruction, next: u32) -> Result<Flow> {
        use Instruction::*;
        match instruction {
            Nop => {}
            ConstNull => self.stack.push_const(0)?,
            ConstInt(value) => self.stack.push_const(value)?,
            ConstLong(value) => self.stack.push_const_wide(value)?,
            ConstFloat(value) => self.stack.push_const(value.to_bits() as i32)?,
            ConstDouble(value) => self.stack.push_const_wide(value.to_bits() as i64)?,
            Ldc(index) | Ldc2(index) => self.load_constant(index)?,

            Load(kind, local) => self.stack.push_copy(kind.into(), self.local(kind.into(), local)?)?,
            Store(kind, local) => {
                let local = self.local(kind.into(), local)?;
                self.stack.store(&mut self.out, kind.into(), local)?;
            }
            Increment { local, delta } => self.increment(self.local(Narrow, local)?, delta),

            Pop => self.stack.discard(1)?,
            Pop2 => self.stack.discard(2)?,
            Dup => self.stack.duplicate(&mut self.out, 1, 0)?,
            DupX1 => self.stack.duplicate(&mut self.out, 1, 1)?,
            DupX2 => self.stack.duplicate(&mut self.out, 1, 2)?,
            Dup2 => self.stack.duplicate(&mut self.out, 2, 0)?,
            Dup2X1 => self.stack.duplicate(&mut self.out, 2, 1)?,
            Dup2X2 => self.stack.duplicate(&mut self.out, 2, 2)?,
            Swap => self.stack.duplicate(&mut self.out, 1, 1).and_then(|()| self.stack.discard(1))?,

            Binary(op, kind) => self.binary(op.into(), kind)?,
            Negate(kind) => self.unary(UnaryOp::negation(number_type(kind)))?,
            Convert { from, to } => {
                self.unary(UnaryOp::conversion(number_type(from), to).ok_or(LowerErrorKind::BadInstruction)?)?;
            }
            CompareLong => self.compare(CompareOp::Long)?,
            CompareFloat(NanBias::Less) => self.compare(CompareOp::FloatLess)?,
            CompareFloat(NanBias::Greater) => self.compare(CompareOp::FloatGreater)?,
            CompareDouble(NanBias::Less) => self.compare(CompareOp::DoubleLess)?,
            CompareDouble(NanBias::Greater) => self.compare(CompareOp::DoubleGreater)?,

            If(condition, target) | IfNull(condition, target) => self.branch_on_zero(condition.into(), target)?,
            IfCompareInt(condition, target) | IfCompareReference(condition, target) => {
                self.branch(condition.into(), target)?;
            }
            Goto(target) => return self.goto(target),
            Switch(switch) => return self.switch(switch),
            Jsr(entry) => return self.call_subroutine(entry, next),
            Ret(local) => return self.return_from_subroutine(Reg(local)),
            Return(kind) => return self.return_value(kind.map(Kind::from)),
            Throw => return self.consume(|exception| Insn::Throw { exception }).map(|()| Flow::Ends),

            GetStatic(index) => self.get_static(index)?,
            PutStatic(index) => self.put_static(index)?,
            GetField(index) => self.get_field(index)?,
            PutField(index) => self.put_field(index)?,
            Invoke(kind, index) => self.invoke(kind.into(), index)?,
            InvokeDynamic(index) => self.invoke_dynamic(index)?,

            New(index) => self.produce(Reference, |dst| Insn::New { dst, class: class(index) })?,
            NewPrimitiveArray(element) => self.new_array(ArrayType::OfPrimitive(element))?,
            NewReferenceArray(index) => self.new_array(ArrayType::OfClass(class(index)))?,
            NewMultiArray { class: index, dimensions } => {
                let lengths = self.stack.pop_args(&mut self.out, dimensions.into())?;
                self.produce(Reference, |dst| Insn::NewMultiArray { dst, class: class(index), lengths })?;
            }
            ArrayLength => self.transform(Narrow, |dst, array| Insn::ArrayLength { dst, array })?,
            ArrayLoad(element) => self.array_load(element.into())?,
            ArrayStore(element) => self.array_store(element.into())?,

            CheckCast(index) => {
                self.transform(Reference, |dst, src| Insn::CheckCast { dst, src, class: class(index) })?
            }
            InstanceOf(index) => {
                self.transform(Narrow, |dst, src| Insn::InstanceOf { dst, src, class: class(index) })?
            }
            MonitorEnter => self.consume(|object| Insn::MonitorEnter { object })?,
            MonitorExit => self.consume(|object| Insn::MonitorExit { object })?,
        }
        Ok(Flow::Continues)
    }

    pub(super) fn pop(&mut self, kind: Kind) -> Result<Reg> {
        self.stack.pop(&mut self.out, kind)
    }

    /// Emits an instruction that pushes its result.
    fn produce(&mut self, kind: Kind, insn: impl FnOnce(Reg) -> Insn) -> Result<()> {
        let dst = self.stack.push(kind)?;
        self.out.emit(insn(dst));
        Ok(())
    }

    /// Emits an instruction that pops one slot.
    fn consume(&mut self, insn: impl FnOnce(Reg) -> Insn) -> Result<()> {
        let src = self.pop(Narrow)?;
        self.out.emit(insn(src));
        Ok(())
    }

    /// Emits an instruction that pops one slot and pushes its result.
    fn transform(&mut self, result: Kind, insn: impl FnOnce(Reg, Reg) -> Insn) -> Result<()> {
        let src = self.pop(Narrow)?;
        self.produce(result, |dst| insn(dst, src))
    }

    fn local(&self, kind: Kind, local: u16) -> Result<Reg> {
        let fits = local.checked_add(kind.slots()).is_some_and(|end| end <= self.code.max_locals);
        if fits { Ok(Reg(local)) } else { Err(LowerErrorKind::BadRegister) }
    }

    fn increment(&mut self, local: Reg, delta: i16) {
        self.stack.release(&mut self.out, Narrow, local);
        self.out.emit(Insn::IntLiteral { op: IntOp::Add, dst: local, a: local, literal: delta.into() });
    }

    fn load_constant(&mut self, index: CpIndex) -> Result<()> {
        use classfile::Constant as Entry;
        let slot = index.0.into();
        let (constant, kind) = match self.pool.get(index) {
            Some(Entry::Integer(value)) => return self.stack.push_const(value),
            Some(Entry::Float(value)) => return self.stack.push_const(value.to_bits() as i32),
            Some(Entry::Long(value)) => return self.stack.push_const_wide(value),
            Some(Entry::Double(value)) => return self.stack.push_const_wide(value.to_bits() as i64),
            Some(Entry::String(_)) => (Constant::String(StringIndex(slot)), Reference),
            Some(Entry::Class(_)) => (Constant::Class(ClassIndex(slot)), Reference),
            Some(Entry::MethodType(_)) => (Constant::MethodType(MethodTypeIndex(slot)), Reference),
            Some(Entry::MethodHandle { .. }) => (Constant::MethodHandle(MethodHandleIndex(slot)), Reference),
            Some(Entry::Dynamic { .. }) => {
                let kind = self.value_kind(index)?;
                (Constant::Dynamic(DynamicIndex(slot), kind), kind)
            }
            _ => return Err(LowerErrorKind::BadConstant),
        };
        self.produce(kind, |dst| Insn::LoadConstant { dst, constant })
    }

    fn unary(&mut self, op: UnaryOp) -> Result<()> {
        let src = self.pop(op.operand())?;
        self.produce(op.result(), |dst| Insn::Unary { op, dst, src })
    }

    fn compare(&mut self, op: CompareOp) -> Result<()> {
        let (b, a) = (self.pop(op.operand())?, self.pop(op.operand())?);
        self.produce(Narrow, |dst| Insn::Compare { op, dst, a, b })
    }

    fn binary(&mut self, op: IntOp, ty: classfile::Kind) -> Result<()> {
        let (kind, ty) = (Kind::from(ty), number_type(ty));
        let right_kind = if op.is_shift() { Narrow } else { kind };
        let integral = matches!(ty, Primitive::Int | Primitive::Long);
        let with_literal = |dst, a, literal| match kind {
            Wide => Insn::LongLiteral { op, dst, a, literal },
            _ => Insn::IntLiteral { op, dst, a, literal },
        };
        if let Some(literal) = self.stack.pop_literal(right_kind, |literal| integral && (literal != 0 || !op.divides()))
        {
            let a = self.pop(kind)?;
            return self.produce(kind, |dst| with_literal(dst, a, literal));
        }
        let b = self.pop(right_kind)?;
        if let Some(literal) = self.stack.pop_literal(kind, |_| integral && op.commutes()) {
            return self.produce(kind, |dst| with_literal(dst, b, literal));
        }
        if let Some(literal) = self.stack.pop_literal(kind, |_| ty == Primitive::Int && op == IntOp::Sub) {
            return self.produce(kind, |dst| Insn::SubtractFrom { dst, a: b, literal });
        }
        let a = self.pop(kind)?;
        let dst = self.stack.push(kind)?;
        self.out.emit_binary(ty, op, dst, a, b)
    }

    fn new_array(&mut self, ty: ArrayType) -> Result<()> {
        self.transform(Reference, |dst, length| Insn::NewArray { dst, length, ty })
    }

    fn array_load(&mut self, element: Element) -> Result<()> {
        let index = self.pop(Narrow)?;
        self.transform(element.kind(), |dst, array| Insn::ArrayLoad { element, dst, array, index })
    }

    fn array_store(&mut self, element: Element) -> Result<()> {
        let (src, index) = (self.pop(element.kind())?, self.pop(Narrow)?);
        self.consume(|array| Insn::ArrayStore { element, src, array, index })
    }

    fn get_static(&mut self, index: CpIndex) -> Result<()> {
        let kind = self.value_kind(index)?;
        self.produce(kind, |dst| Insn::GetStatic { kind, dst, field: field(index) })
    }

    fn put_static(&mut self, index: CpIndex) -> Result<()> {
        let kind = self.value_kind(index)?;
        let src = self.pop(kind)?;
        self.out.emit(Insn::PutStatic { kind, src, field: field(index) });
        Ok(())
    }

    fn get_field(&mut self, index: CpIndex) -> Result<()> {
        let kind = self.value_kind(index)?;
        self.transform(kind, |dst, object| Insn::GetField { kind, dst, object, field: field(index) })
    }

    fn put_field(&mut self, index: CpIndex) -> Result<()> {
        let kind = self.value_kind(index)?;
        let src = self.pop(kind)?;
        self.consume(|object| Insn::PutField { kind, src, object, field: field(index) })
    }

    fn invoke(&mut self, kind: InvokeKind, index: CpIndex) -> Result<()> {
        let (args, result) = self.call(index, kind == InvokeKind::Static)?;
        self.out.emit(Insn::Invoke { kind, method: MethodIndex(index.0.into()), args, result });
        Ok(())
    }

    fn invoke_dynamic(&mut self, index: CpIndex) -> Result<()> {
        let (args, result) = self.call(index, true)?;
        self.out.emit(Insn::InvokeDynamic { site: CallSiteIndex(index.0.into()), args, result });
        Ok(())
    }

    /// Pops a call's arguments and pushes its result.
    fn call(&mut self, index: CpIndex, is_static: bool) -> Result<(Args, CallResult)> {
        let callee = Signature::parse(self.member_descriptor(index)?, is_static)?;
        let args = self.stack.pop_args(&mut self.out, callee.slots())?;
        let kind = callee.result();
        let dst = kind.map_or(Ok(self.scratch), |kind| self.stack.push(kind))?;
        Ok((args, CallResult { dst, kind }))
    }

    /// The kind of a field or a dynamic constant.
    fn value_kind(&self, index: CpIndex) -> Result<Kind> {
        Kind::of(self.member_descriptor(index)?).ok_or(LowerErrorKind::BadConstant)
    }

    pub(super) fn member_descriptor(&self, index: CpIndex) -> Result<&'a str> {
        self.pool.member_descriptor(index).ok_or(LowerErrorKind::BadConstant)
    }
}

fn class(index: CpIndex) -> ClassIndex {
    ClassIndex(index.0.into())
}

fn field(index: CpIndex) -> FieldIndex {
    FieldIndex(index.0.into())
}

fn number_type(kind: classfile::Kind) -> Primitive {
    match kind {
        classfile::Kind::Long => Primitive::Long,
        classfile::Kind::Float => Primitive::Float,
        classfile::Kind::Double => Primitive::Double,
        classfile::Kind::Int | classfile::Kind::Reference => Primitive::Int,
    }
}

impl From<classfile::Kind> for Kind {
    fn from(kind: classfile::Kind) -> Kind {
        match kind {
            classfile::Kind::Int | classfile::Kind::Float => Narrow,
            classfile::Kind::Long | classfile::Kind::Double => Wide,
            classfile::Kind::Reference => Reference,
        }
    }
}

impl From<ArrayKind> for Element {
    fn from(kind: ArrayKind) -> Element {
        match kind {
            ArrayKind::Byte => Element::Byte,
            ArrayKind::Char => Element::Char,
            ArrayKind::Short => Element::Short,
            ArrayKind::Int | ArrayKind::Float => Element::Narrow,
            ArrayKind::Long | ArrayKind::Double => Element::Wide,
            ArrayKind::Reference => Element::Reference,
        }
    }
}
