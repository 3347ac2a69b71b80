//! Lowers one Dalvik instruction.

use clinit_dex::{self as dex, AccessKind, BinaryOp, CompareKind, Instruction, MoveKind, NumType};
use clinit_model::{
    CallSiteIndex, ClassIndex, FieldIndex, MethodHandleIndex, MethodIndex, MethodTypeIndex, StringIndex,
};

use super::Lowerer;
use crate::error::{LowerErrorKind, Result};
use crate::insn::{Args, ArrayType, CallResult, Constant, Insn, Label, Reg};
use crate::operator::{CompareOp, Element, IntOp, Kind, Primitive, UnaryOp};

impl Lowerer<'_> {
    #[inline]
    #[rustfmt::skip]
    pub(super) fn lower_instruction(&mut self, instruction: Instruction, next: u32) -> Result<()> {
        use Instruction::*;
        let load = |dst, constant| Insn::LoadConstant { dst: Reg(dst), constant };
        let unary = |op, dst, src| Insn::Unary { op, dst: Reg(dst), src: Reg(src) };
        let insn = match instruction {
            // The last two are fused into the call before them, or into their handler.
            Nop | SwitchPayload(_) | ArrayPayload(_) | MoveResult { .. } | MoveException { .. } => return Ok(()),
            Unused(_) => return Err(LowerErrorKind::BadInstruction),

            Move { kind: MoveKind::Wide, dst, src } => Insn::MoveWide { dst: Reg(dst), src: Reg(src) },
            Move { dst, src, .. } => Insn::Move { dst: Reg(dst), src: Reg(src) },
            Const { dst, value } => Insn::Const { dst: Reg(dst), value },
            ConstWide { dst, value } => Insn::ConstWide { dst: Reg(dst), value },
            ConstString { dst, string } => load(dst, Constant::String(StringIndex(string.0))),
            ConstClass { dst, ty } => load(dst, Constant::Class(ClassIndex(ty.0))),
            ConstMethodHandle { dst, handle } => load(dst, Constant::MethodHandle(MethodHandleIndex(handle.0))),
            ConstMethodType { dst, proto } => load(dst, Constant::MethodType(MethodTypeIndex(proto.0))),

            Neg { ty, dst, src } => unary(UnaryOp::negation(primitive(ty)), dst, src),
            Not { ty: NumType::Long, dst, src } =>
                Insn::LongLiteral { op: IntOp::Xor, dst: Reg(dst), a: Reg(src), literal: -1 },
            Not { dst, src, .. } => Insn::IntLiteral { op: IntOp::Xor, dst: Reg(dst), a: Reg(src), literal: -1 },
            Convert { from, to, dst, src } => {
                let op = UnaryOp::conversion(primitive(from), primitive(to));
                unary(op.ok_or(LowerErrorKind::BadInstruction)?, dst, src)
            }
            IntToByte { dst, src } => unary(UnaryOp::IntToByte, dst, src),
            IntToChar { dst, src } => unary(UnaryOp::IntToChar, dst, src),
            IntToShort { dst, src } => unary(UnaryOp::IntToShort, dst, src),
            Compare { kind, dst, a, b } => Insn::Compare { op: kind.into(), dst: Reg(dst), a: Reg(a), b: Reg(b) },
            Binary { op, ty, dst, a, b } =>
                return self.out.emit_binary(primitive(ty), op.into(), Reg(dst), Reg(a), Reg(b)),
            BinaryLiteral { op, dst, src, literal } => self.binary_literal(op, Reg(dst), Reg(src), literal),

            Goto { target } => Insn::Goto { target: Label(target) },
            If { condition, a, b, target } =>
                Insn::If { condition: condition.into(), a: Reg(a), b: Reg(b), target: Label(target) },
            IfZero { condition, a, target } =>
                Insn::IfLiteral { condition: condition.into(), a: Reg(a), literal: 0, target: Label(target) },
            Switch { src, payload, .. } => Insn::Switch { src: Reg(src), table: self.switch_table(payload, next)? },
            ReturnVoid => Insn::ReturnVoid,
            Return { kind: MoveKind::Wide, src } => Insn::ReturnWide { src: Reg(src) },
            Return { src, .. } => Insn::Return { src: Reg(src) },
            Throw { exception } => Insn::Throw { exception: Reg(exception) },

            NewInstance { dst, ty } => Insn::New { dst: Reg(dst), class: ClassIndex(ty.0) },
            NewArray { dst, length, ty } =>
                Insn::NewArray { dst: Reg(dst), length: Reg(length), ty: ArrayType::Named(ClassIndex(ty.0)) },
            FilledNewArray { ty, args } =>
                Insn::NewFilledArray { dst: self.result(next).dst, class: ClassIndex(ty.0), elements: self.args(args)? },
            FillArrayData { array, payload } => Insn::FillArray { array: Reg(array), data: self.array_data(payload)? },
            ArrayLength { dst, array } => Insn::ArrayLength { dst: Reg(dst), array: Reg(array) },
            ArrayGet { kind, dst, array, index } =>
                Insn::ArrayLoad { element: kind.into(), dst: Reg(dst), array: Reg(array), index: Reg(index) },
            ArrayPut { kind, src, array, index } =>
                Insn::ArrayStore { element: kind.into(), src: Reg(src), array: Reg(array), index: Reg(index) },

            InstanceGet { kind, dst, object, field } =>
                Insn::GetField { kind: kind.into(), dst: Reg(dst), object: Reg(object), field: FieldIndex(field.0) },
            InstancePut { kind, src, object, field } =>
                Insn::PutField { kind: kind.into(), src: Reg(src), object: Reg(object), field: FieldIndex(field.0) },
            StaticGet { kind, dst, field } =>
                Insn::GetStatic { kind: kind.into(), dst: Reg(dst), field: FieldIndex(field.0) },
            StaticPut { kind, src, field } =>
                Insn::PutStatic { kind: kind.into(), src: Reg(src), field: FieldIndex(field.0) },

            CheckCast { object, ty } => Insn::CheckCast { dst: Reg(object), src: Reg(object), class: ClassIndex(ty.0) },
            InstanceOf { dst, object, ty } =>
                Insn::InstanceOf { dst: Reg(dst), src: Reg(object), class: ClassIndex(ty.0) },
            MonitorEnter { object } => Insn::MonitorEnter { object: Reg(object) },
            MonitorExit { object } => Insn::MonitorExit { object: Reg(object) },

            Invoke { kind, method, args } => Insn::Invoke {
                kind: kind.into(),
                method: MethodIndex(method.0),
                args: self.args(args)?,
                result: self.result(next),
            },
            InvokePolymorphic { method, proto, args } => Insn::InvokePolymorphic {
                method: MethodIndex(method.0),
                site_type: MethodTypeIndex(proto.0),
                args: self.args(args)?,
                result: self.result(next),
            },
            InvokeCustom { call_site, args } => Insn::InvokeDynamic {
                site: CallSiteIndex(call_site.0),
                args: self.args(args)?,
                result: self.result(next),
            },
        };
        self.out.emit(insn);
        Ok(())
    }

    fn binary_literal(&mut self, op: BinaryOp, dst: Reg, a: Reg, literal: i32) -> Insn {
        match IntOp::from(op) {
            IntOp::Sub => Insn::SubtractFrom { dst, a, literal },
            op if op.divides() && literal == 0 => {
                self.out.emit(Insn::Const { dst: self.scratch, value: 0 });
                Insn::Int { op, dst, a, b: self.scratch }
            }
            op => Insn::IntLiteral { op, dst, a, literal },
        }
    }

    fn args(&mut self, args: dex::Args) -> Result<Args> {
        let lowered = self.out.add_args(args.iter().map(Reg))?;
        if usize::from(lowered.len) == args.len() { Ok(lowered) } else { Err(LowerErrorKind::BadRegister) }
    }

    /// Where the `move-result` at `next`, if there is one, wants the result.
    fn result(&self, next: u32) -> CallResult {
        let (dst, kind) = match self.code.instruction_at(next) {
            Ok((Instruction::MoveResult { kind, dst }, _)) => (Reg(dst), Some(kind.into())),
            _ => (self.scratch, None),
        };
        CallResult { dst, kind }
    }
}

fn primitive(ty: NumType) -> Primitive {
    match ty {
        NumType::Int => Primitive::Int,
        NumType::Long => Primitive::Long,
        NumType::Float => Primitive::Float,
        NumType::Double => Primitive::Double,
    }
}

impl From<MoveKind> for Kind {
    fn from(kind: MoveKind) -> Kind {
        match kind {
            MoveKind::Narrow => Kind::Narrow,
            MoveKind::Wide => Kind::Wide,
            MoveKind::Object => Kind::Reference,
        }
    }
}

impl From<AccessKind> for Kind {
    fn from(kind: AccessKind) -> Kind {
        Element::from(kind).kind()
    }
}

impl From<AccessKind> for Element {
    fn from(kind: AccessKind) -> Element {
        match kind {
            AccessKind::Boolean | AccessKind::Byte => Element::Byte,
            AccessKind::Char => Element::Char,
            AccessKind::Short => Element::Short,
            AccessKind::Narrow => Element::Narrow,
            AccessKind::Wide => Element::Wide,
            AccessKind::Object => Element::Reference,
        }
    }
}

impl From<CompareKind> for CompareOp {
    fn from(kind: CompareKind) -> CompareOp {
        match kind {
            CompareKind::Long => CompareOp::Long,
            CompareKind::FloatL => CompareOp::FloatLess,
            CompareKind::FloatG => CompareOp::FloatGreater,
            CompareKind::DoubleL => CompareOp::DoubleLess,
            CompareKind::DoubleG => CompareOp::DoubleGreater,
        }
    }
}
