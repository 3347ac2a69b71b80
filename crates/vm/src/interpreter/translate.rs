//! Choosing the op for an instruction that names no symbol.

use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

use clinit_ir::{Body, CompareOp, Condition, Element, FloatOp, Insn, IntOp, Label, Reg, UnaryOp};

use crate::machine::Tally;
use crate::machine::op::{Binary, ElementAccess, Jump, LiteralTest, Op, Test, Unary, WithLiteral};

/// The op for the instruction at `position`. It may point into `body`'s tables, and into the counts of its switches.
pub(super) fn translate(body: &Body, cases: &[Box<[AtomicU32]>], position: usize) -> Op {
    use Op::*;
    let jump = |target: Label| Jump::between(position as u32, target.0);
    match body.insns[position] {
        Insn::Move { dst, src } => Move(Unary { dst, src }),
        Insn::MoveWide { dst, src } => MoveWide(Unary { dst, src }),
        Insn::Const { dst, value } => Const { dst, value: value as u32 },
        Insn::ConstWide { dst, value } => ConstWide { dst, value: value as u64 },
        Insn::Unary { op, dst, src } => unary(op)(Unary { dst, src }),
        Insn::Compare { op, dst, a, b } => compare(op)(Binary { dst, a, b }),
        Insn::Int { op, dst, a, b } => integer(op).int.0(Binary { dst, a, b }),
        Insn::Long { op, dst, a, b } => integer(op).long.0(Binary { dst, a, b }),
        Insn::IntLiteral { op, dst, a, literal } => integer(op).int.1(WithLiteral { dst, a, literal }),
        Insn::LongLiteral { op, dst, a, literal } => integer(op).long.1(WithLiteral { dst, a, literal }),
        Insn::Float { op, dst, a, b } => floating(op).0(Binary { dst, a, b }),
        Insn::Double { op, dst, a, b } => floating(op).1(Binary { dst, a, b }),
        Insn::SubtractFrom { dst, a, literal } => SubtractFrom(WithLiteral { dst, a, literal }),
        Insn::Goto { target } => Goto(Test { a: Reg(0), b: Reg(0), jump: jump(target) }, Tally::default()),
        Insn::If { condition, a, b, target } => test(condition).0(Test { a, b, jump: jump(target) }, Tally::default()),
        Insn::IfLiteral { condition, a, literal, target } => {
            test(condition).1(LiteralTest { a, literal, jump: jump(target) }, Tally::default())
        }
        Insn::Switch { src, table } => {
            let (table, counts) = (&body.switches[table.0 as usize], &*cases[table.0 as usize]);
            Switch { src, position: position as u32, table: table.into(), counts: NonNull::from(counts).cast() }
        }
        Insn::ReturnVoid => ReturnVoid,
        Insn::Return { src } => Return { src },
        Insn::ReturnWide { src } => ReturnWide { src },
        Insn::ReturnLiteral { value } => ReturnLiteral { value },
        Insn::ArrayLength { dst, array } => ArrayLength(Unary { dst, src: array }),
        Insn::ArrayLoad { element, dst, array, index } => access(element).0(ElementAccess { value: dst, array, index }),
        Insn::ArrayStore { element, src, array, index } => {
            access(element).1(ElementAccess { value: src, array, index })
        }
        Insn::MonitorEnter { object } => MonitorEnter { object },
        Insn::MonitorExit { object } => MonitorExit { object },
        Insn::Throw { .. } | Insn::FillArray { .. } => Slow { class: None },
        _ => Unlinked,
    }
}

type Make<Operands> = fn(Operands) -> Op;
type MakeBranch<Operands> = fn(Operands, Tally) -> Op;

fn unary(op: UnaryOp) -> Make<Unary> {
    match op {
        UnaryOp::NegInt => Op::NegInt,
        UnaryOp::NegLong => Op::NegLong,
        UnaryOp::NegFloat => Op::NegFloat,
        UnaryOp::NegDouble => Op::NegDouble,
        UnaryOp::IntToByte => Op::IntToByte,
        UnaryOp::IntToChar => Op::IntToChar,
        UnaryOp::IntToShort => Op::IntToShort,
        UnaryOp::IntToLong => Op::IntToLong,
        UnaryOp::IntToFloat => Op::IntToFloat,
        UnaryOp::IntToDouble => Op::IntToDouble,
        // The low half comes first.
        UnaryOp::LongToInt => Op::Move,
        UnaryOp::LongToFloat => Op::LongToFloat,
        UnaryOp::LongToDouble => Op::LongToDouble,
        UnaryOp::FloatToInt => Op::FloatToInt,
        UnaryOp::FloatToLong => Op::FloatToLong,
        UnaryOp::FloatToDouble => Op::FloatToDouble,
        UnaryOp::DoubleToInt => Op::DoubleToInt,
        UnaryOp::DoubleToLong => Op::DoubleToLong,
        UnaryOp::DoubleToFloat => Op::DoubleToFloat,
    }
}

fn compare(op: CompareOp) -> Make<Binary> {
    match op {
        CompareOp::Long => Op::CompareLong,
        CompareOp::FloatLess => Op::CompareFloatLess,
        CompareOp::FloatGreater => Op::CompareFloatGreater,
        CompareOp::DoubleLess => Op::CompareDoubleLess,
        CompareOp::DoubleGreater => Op::CompareDoubleGreater,
    }
}

struct IntegerForms {
    int: (Make<Binary>, Make<WithLiteral>),
    long: (Make<Binary>, Make<WithLiteral>),
}

fn integer(op: IntOp) -> IntegerForms {
    use Op::*;
    match op {
        IntOp::Add => IntegerForms { int: (AddInt, AddIntLiteral), long: (AddLong, AddLongLiteral) },
        IntOp::Sub => IntegerForms { int: (SubInt, SubIntLiteral), long: (SubLong, SubLongLiteral) },
        IntOp::Mul => IntegerForms { int: (MulInt, MulIntLiteral), long: (MulLong, MulLongLiteral) },
        IntOp::Div => IntegerForms { int: (DivInt, DivIntLiteral), long: (DivLong, DivLongLiteral) },
        IntOp::Rem => IntegerForms { int: (RemInt, RemIntLiteral), long: (RemLong, RemLongLiteral) },
        IntOp::And => IntegerForms { int: (AndInt, AndIntLiteral), long: (AndLong, AndLongLiteral) },
        IntOp::Or => IntegerForms { int: (OrInt, OrIntLiteral), long: (OrLong, OrLongLiteral) },
        IntOp::Xor => IntegerForms { int: (XorInt, XorIntLiteral), long: (XorLong, XorLongLiteral) },
        IntOp::Shl => IntegerForms { int: (ShlInt, ShlIntLiteral), long: (ShlLong, ShlLongLiteral) },
        IntOp::Shr => IntegerForms { int: (ShrInt, ShrIntLiteral), long: (ShrLong, ShrLongLiteral) },
        IntOp::Ushr => IntegerForms { int: (UshrInt, UshrIntLiteral), long: (UshrLong, UshrLongLiteral) },
    }
}

/// On `float`s, and on `double`s.
fn floating(op: FloatOp) -> (Make<Binary>, Make<Binary>) {
    match op {
        FloatOp::Add => (Op::AddFloat, Op::AddDouble),
        FloatOp::Sub => (Op::SubFloat, Op::SubDouble),
        FloatOp::Mul => (Op::MulFloat, Op::MulDouble),
        FloatOp::Div => (Op::DivFloat, Op::DivDouble),
        FloatOp::Rem => (Op::RemFloat, Op::RemDouble),
    }
}

fn test(condition: Condition) -> (MakeBranch<Test>, MakeBranch<LiteralTest>) {
    match condition {
        Condition::Eq => (Op::IfEq, Op::IfEqLiteral),
        Condition::Ne => (Op::IfNe, Op::IfNeLiteral),
        Condition::Lt => (Op::IfLt, Op::IfLtLiteral),
        Condition::Ge => (Op::IfGe, Op::IfGeLiteral),
        Condition::Gt => (Op::IfGt, Op::IfGtLiteral),
        Condition::Le => (Op::IfLe, Op::IfLeLiteral),
    }
}

/// The load, and the store.
fn access(element: Element) -> (Make<ElementAccess>, Make<ElementAccess>) {
    match element {
        Element::Byte => (Op::LoadByte, Op::Store8),
        Element::Char => (Op::LoadChar, Op::Store16),
        Element::Short => (Op::LoadShort, Op::Store16),
        Element::Narrow => (Op::Load32, Op::Store32),
        Element::Wide => (Op::Load64, Op::Store64),
        Element::Reference => (Op::Load32, Op::StoreReference),
    }
}
