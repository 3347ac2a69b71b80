//! Java's arithmetic in Cranelift's.

use clinit_heap::Obj;
use clinit_ir::{CompareOp, FloatOp, IntOp, UnaryOp};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::Emitter;
use super::values::{REFERENCE_SHIFT, machine_type};
use crate::graph::Value;
use crate::passes::operand_type;
use crate::{Computation, Gate, Type};

impl Emitter<'_> {
    pub(super) fn integer(&mut self, op: IntOp, ty: Type, a: Value, b: Value) -> ir::Value {
        let divisor = self.graph.constant_in(b).filter(|divisor| op.divides() && divisor.unsigned_abs() >= 2);
        let (a, b) = (self.value(a, ty), self.value(b, if op.is_shift() { Type::Int } else { ty }));
        if let Some(divisor) = divisor {
            let quotient = self.divide_by_constant(a, divisor, ty);
            if op == IntOp::Div {
                return quotient;
            }
            let product = self.ins().imul(quotient, b);
            return self.ins().isub(a, product);
        }
        match op {
            IntOp::Add => self.ins().iadd(a, b),
            IntOp::Sub => self.ins().isub(a, b),
            IntOp::Mul => self.ins().imul(a, b),
            IntOp::Div => self.divide(a, b, ty),
            IntOp::Rem => self.ins().srem(a, b),
            IntOp::And => self.ins().band(a, b),
            IntOp::Or => self.ins().bor(a, b),
            IntOp::Xor => self.ins().bxor(a, b),
            IntOp::Shl => self.ins().ishl(a, b),
            IntOp::Shr => self.ins().sshr(a, b),
            IntOp::Ushr => self.ins().ushr(a, b),
        }
    }

    /// The lowest number divided by -1 traps in Cranelift, and wraps in Java.
    fn divide(&mut self, a: ir::Value, b: ir::Value, ty: Type) -> ir::Value {
        let (negates, one, negated) =
            (self.ins().icmp_imm_s(IntCC::Equal, b, -1), self.constant(1, ty), self.ins().ineg(a));
        let (a, b) = (self.ins().select(negates, negated, a), self.ins().select(negates, one, b));
        self.ins().sdiv(a, b)
    }

    /// Granlund and Montgomery, "Division by invariant integers using multiplication", section 5.
    fn divide_by_constant(&mut self, dividend: ir::Value, divisor: i64, ty: Type) -> ir::Value {
        let (bits, magnitude) = (machine_type(ty).bits(), u128::from(divisor.unsigned_abs()));
        let log = magnitude.next_power_of_two().ilog2();
        let multiplier = self.constant(((1 << (bits - 1 + log)) / magnitude + 1) as i64, Type::Long);
        let rounded_down = if ty.is_wide() {
            // The multiplier has lost its top bit, which stands for the dividend once more.
            let high = self.ins().smulhi(dividend, multiplier);
            let high = self.ins().iadd(high, dividend);
            self.ins().sshr_imm_u(high, i64::from(log - 1))
        } else {
            let wide = self.ins().sextend(types::I64, dividend);
            let product = self.ins().imul(wide, multiplier);
            let shifted = self.ins().sshr_imm_u(product, i64::from(bits - 1 + log));
            self.ins().ireduce(types::I32, shifted)
        };
        let sign = self.ins().sshr_imm_u(dividend, i64::from(bits - 1));
        if divisor < 0 { self.ins().isub(sign, rounded_down) } else { self.ins().isub(rounded_down, sign) }
    }

    pub(super) fn floating(&mut self, op: FloatOp, ty: Type, a: Value, b: Value) -> ir::Value {
        let [a, b] = [a, b].map(|operand| self.value(operand, ty));
        match op {
            FloatOp::Add => self.ins().fadd(a, b),
            FloatOp::Sub => self.ins().fsub(a, b),
            FloatOp::Mul => self.ins().fmul(a, b),
            FloatOp::Div => self.ins().fdiv(a, b),
            // A remainder is exact, so that of two `float`s is the same in `double`s.
            FloatOp::Rem => {
                let operands =
                    [a, b].map(|operand| if ty.is_wide() { operand } else { self.ins().fpromote(types::F64, operand) });
                let call = self.call_gate(Gate::Remainder, &operands, &[types::F64]);
                let remainder = self.cursor.func.dfg.first_result(call);
                if ty.is_wide() { remainder } else { self.ins().fdemote(types::F32, remainder) }
            }
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type, a: Value) -> ir::Value {
        use UnaryOp::*;
        let (a, to) = (self.value(a, operand_type(op)), machine_type(ty));
        match op {
            NegInt | NegLong => self.ins().ineg(a),
            NegFloat | NegDouble => self.ins().fneg(a),
            IntToByte | IntToShort => {
                let cut = self.ins().ireduce(if op == IntToByte { types::I8 } else { types::I16 }, a);
                self.ins().sextend(to, cut)
            }
            IntToChar => self.ins().band_imm_u(a, 0xFFFF),
            IntToLong => self.ins().sextend(to, a),
            LongToInt => self.ins().ireduce(to, a),
            IntToFloat | IntToDouble | LongToFloat | LongToDouble => self.ins().fcvt_from_sint(to, a),
            FloatToInt | FloatToLong | DoubleToInt | DoubleToLong => self.ins().fcvt_to_sint_sat(to, a),
            FloatToDouble => self.ins().fpromote(to, a),
            DoubleToFloat => self.ins().fdemote(to, a),
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> ir::Value {
        use CompareOp::*;
        let ty = match op {
            Long => Type::Long,
            FloatLess | FloatGreater => Type::Float,
            DoubleLess | DoubleGreater => Type::Double,
        };
        let [a, b] = [a, b].map(|operand| self.value(operand, ty));
        let mut is_not = |code, a, b| {
            let flag = self.ins().fcmp(code, a, b);
            self.ins().bxor_imm_u(flag, 1)
        };
        let (is_greater, is_less) = match op {
            FloatLess | DoubleLess => {
                let is_less = is_not(FloatCC::GreaterThanOrEqual, a, b);
                (self.ins().fcmp(FloatCC::GreaterThan, a, b), is_less)
            }
            FloatGreater | DoubleGreater => {
                (is_not(FloatCC::LessThanOrEqual, a, b), self.ins().fcmp(FloatCC::LessThan, a, b))
            }
            Long => (self.ins().icmp(IntCC::SignedGreaterThan, a, b), self.ins().icmp(IntCC::SignedLessThan, a, b)),
        };
        let order = self.ins().isub(is_greater, is_less);
        self.ins().sextend(types::I32, order)
    }

    pub(super) fn compute(&mut self, computation: Computation, ty: Type, inputs: &[Value]) -> ir::Value {
        use Computation::*;
        let second_type = if matches!(computation, RotateLeft | RotateRight) { Type::Int } else { ty };
        let a = self.value(inputs[0], ty);
        let b = inputs.get(1).map_or(a, |&b| self.value(b, second_type));
        match computation {
            Min => self.ins().smin(a, b),
            Max => self.ins().smax(a, b),
            Abs => self.ins().iabs(a),
            MultiplyHigh => self.ins().smulhi(a, b),
            BitCount => self.ins().popcnt(a),
            LeadingZeros => self.ins().clz(a),
            TrailingZeros => self.ins().ctz(a),
            ReverseBytes => self.ins().bswap(a),
            RotateLeft => self.ins().rotl(a, b),
            RotateRight => self.ins().rotr(a, b),
            Magnitude => self.ins().fabs(a),
            SquareRoot => self.ins().sqrt(a),
            Floor => self.ins().floor(a),
            Ceiling => self.ins().ceil(a),
        }
    }

    /// As [`Obj::identity_hash`].
    pub(super) fn identity_hash(&mut self, object: Value) -> ir::Value {
        let object = self.value(object, Type::Reference);
        let bits = self.ins().ushr_imm_u(object, REFERENCE_SHIFT);
        let product = self.ins().imul_imm_s(bits, Obj::HASH_FACTOR as i64);
        let hash = self.ins().ushr_imm_u(product, i64::from(Obj::HASH_SHIFT));
        self.ins().ireduce(types::I32, hash)
    }
}
