//! Arithmetic on integers, done now wherever the operands allow.

use clinit_ir::{IntOp, UnaryOp};

use super::Builder;
use crate::Type;
use crate::graph::{Op, Value};

impl Builder<'_, '_> {
    /// A divisor has been checked.
    pub(super) fn integer(&mut self, op: IntOp, ty: Type, a: Value, b: Value) -> Value {
        match (self.graph.constant_in(a), self.graph.constant_in(b)) {
            (Some(a), Some(b)) if !op.divides() || b != 0 => self.number(evaluate(op, ty, a, b), ty),
            (Some(_), None) if op.commutes() => self.integer(op, ty, b, a),
            (_, Some(literal)) => self.with_literal(op, ty, a, literal),
            _ => self.pure(Op::Integer(op), ty, &[a, b]),
        }
    }

    pub(super) fn with_literal(&mut self, op: IntOp, ty: Type, a: Value, literal: i64) -> Value {
        use IntOp::*;
        let b = self.number(literal, if op.is_shift() { Type::Int } else { ty });
        let (node, literal) = (&self.graph[a], self.graph.constant_in(b).unwrap_or(literal));
        let earlier_addend = (node.op == Op::Integer(Add)).then(|| self.graph.constant_in(node.inputs[1])).flatten();
        match (op, literal, earlier_addend) {
            _ if self.graph.constant_in(a).is_some() && !(op.divides() && literal == 0) => self.integer(op, ty, a, b),
            (Add | Or | Xor | Shl | Shr | Ushr, 0, _) | (Mul | Div, 1, _) | (And, -1, _) => a,
            (Mul | And, 0, _) | (Rem, 1 | -1, _) => self.number(0, ty),
            (Div, -1, _) => self.with_literal(Mul, ty, a, -1),
            (Sub, ..) => self.with_literal(Add, ty, a, literal.wrapping_neg()),
            (Add, _, Some(earlier)) => self.with_literal(Add, ty, node.inputs[0], earlier.wrapping_add(literal)),
            (Mul, 2.., _) if literal.count_ones() == 1 => {
                self.with_literal(Shl, ty, a, literal.trailing_zeros().into())
            }
            _ => self.pure(Op::Integer(op), ty, &[a, b]),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        use UnaryOp::*;
        let ty = match op {
            NegFloat | IntToFloat | LongToFloat | DoubleToFloat => Type::Float,
            NegDouble | IntToDouble | LongToDouble | FloatToDouble => Type::Double,
            _ => op.result().into(),
        };
        let folded = self.graph.constant_in(a).and_then(|a| match op {
            NegInt | NegLong => Some(a.wrapping_neg()),
            IntToByte => Some((a as i8).into()),
            IntToChar => Some((a as u16).into()),
            IntToShort => Some((a as i16).into()),
            IntToLong | LongToInt => Some(a),
            _ => None,
        });
        match folded {
            Some(bits) => self.number(bits, ty),
            None if op == LongToInt && self.graph[a].op == Op::Unary(IntToLong) => self.graph[a].inputs[0],
            None => self.pure(Op::Unary(op), ty, &[a]),
        }
    }
}

/// The operands are sign-extended. Of an `int`'s result only the low half counts.
fn evaluate(op: IntOp, ty: Type, a: i64, b: i64) -> i64 {
    let by = b as u32 & if ty.is_wide() { 63 } else { 31 };
    match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::Div => a.wrapping_div(b),
        IntOp::Rem => a.wrapping_rem(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Shl => a << by,
        IntOp::Shr => a >> by,
        IntOp::Ushr if ty.is_wide() => (a as u64 >> by) as i64,
        IntOp::Ushr => (a as u32 >> by).into(),
    }
}
