//! From code units to [`Instruction`]s.

use crate::instruction::*;
use crate::opcode::payload;
use crate::{CallSiteIdx, FieldIdx, MethodHandleIdx, MethodIdx, Opcode, ProtoIdx, StringIdx, TypeIdx};

const MOVES: [MoveKind; 3] = [MoveKind::Narrow, MoveKind::Wide, MoveKind::Object];
const ACCESSES: [AccessKind; 7] = {
    use AccessKind::*;
    [Narrow, Wide, Object, Boolean, Byte, Char, Short]
};
const INVOKES: [InvokeKind; 5] = {
    use InvokeKind::*;
    [Virtual, Super, Direct, Static, Interface]
};
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
const COMPARISONS: [CompareKind; 5] = {
    use CompareKind::*;
    [FloatL, FloatG, DoubleL, DoubleG, Long]
};
const NUMBERS: [NumType; 4] = [NumType::Int, NumType::Long, NumType::Float, NumType::Double];
const OPERATORS: [BinaryOp; 11] = {
    use BinaryOp::*;
    [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr]
};

/// The width of the instruction that `units` start with, or `None` if too few are left to tell.
#[inline]
pub(crate) fn width(units: &[[u8; 2]]) -> Option<usize> {
    let unit = |at: usize| units.get(at).map(|&unit| usize::from(u16::from_le_bytes(unit)));
    Some(match *units.first()? {
        payload::PACKED_SWITCH => 4 + 2 * unit(1)?,
        payload::SPARSE_SWITCH => 2 + 4 * unit(1)?,
        payload::ARRAY_DATA => 4 + unit(1)?.checked_mul(unit(2)? | unit(3)? << 16)?.div_ceil(2),
        [opcode, _] => Opcode(opcode).format().width(),
    })
}

/// The fields of one whole instruction, named as in the table of formats.
#[derive(Clone, Copy)]
struct Operands<'a>(&'a [[u8; 2]]);

impl Operands<'_> {
    #[inline]
    fn aa(self) -> Reg {
        self.0[0][1].into()
    }

    #[inline]
    fn a(self) -> Reg {
        self.aa() & 0xf
    }

    #[inline]
    fn b(self) -> Reg {
        self.aa() >> 4
    }

    #[inline]
    fn bb(self) -> Reg {
        self.0[1][0].into()
    }

    #[inline]
    fn cc(self) -> Reg {
        self.0[1][1].into()
    }

    #[inline]
    fn unit(self, at: usize) -> u16 {
        u16::from_le_bytes(self.0[at])
    }

    #[inline]
    fn index(self) -> u32 {
        self.unit(1).into()
    }

    #[inline]
    fn short(self) -> i32 {
        (self.unit(1) as i16).into()
    }

    #[inline]
    fn word(self, at: usize) -> u32 {
        u32::from(self.unit(at)) | u32::from(self.unit(at + 1)) << 16
    }

    #[inline]
    fn list(self) -> Args {
        let [dc, fe] = self.0[2];
        Args::List { count: self.b() as u8, registers: [dc & 0xf, dc >> 4, fe & 0xf, fe >> 4, self.a() as u8] }
    }

    #[inline]
    fn range(self) -> Args {
        Args::Range { count: self.0[0][1], first: self.unit(2) }
    }
}

/// Decodes the instruction at `pc`, whose `units` are those that [`units_at`](crate::CodeItem::units_at) gives.
#[inline(always)]
pub fn decode(units: &[[u8; 2]], pc: u32) -> Instruction<'_> {
    use Instruction::*;
    let o = Operands(units);
    let opcode = units[0][0];
    // The opcode's place in the family that starts at `first`.
    let nth = |first: u8| usize::from(opcode - first);
    let branch = |offset: i32| pc.wrapping_add_signed(offset);
    match opcode {
        0x00 => decode_payload(units),
        0x01 | 0x04 | 0x07 => Move { kind: MOVES[nth(0x01) / 3], dst: o.a(), src: o.b() },
        0x02 | 0x05 | 0x08 => Move { kind: MOVES[nth(0x01) / 3], dst: o.aa(), src: o.unit(1) },
        0x03 | 0x06 | 0x09 => Move { kind: MOVES[nth(0x01) / 3], dst: o.unit(1), src: o.unit(2) },
        0x0a..=0x0c => MoveResult { kind: MOVES[nth(0x0a)], dst: o.aa() },
        0x0d => MoveException { dst: o.aa() },
        0x0e => ReturnVoid,
        0x0f..=0x11 => Return { kind: MOVES[nth(0x0f)], src: o.aa() },
        0x12 => Const { dst: o.a(), value: (o.aa() as i8 >> 4).into() },
        0x13 => Const { dst: o.aa(), value: o.short() },
        0x14 => Const { dst: o.aa(), value: o.word(1) as i32 },
        0x15 => Const { dst: o.aa(), value: o.short() << 16 },
        0x16 => ConstWide { dst: o.aa(), value: o.short().into() },
        0x17 => ConstWide { dst: o.aa(), value: (o.word(1) as i32).into() },
        0x18 => ConstWide { dst: o.aa(), value: i64::from(o.word(1)) | i64::from(o.word(3)) << 32 },
        0x19 => ConstWide { dst: o.aa(), value: i64::from(o.short()) << 48 },
        0x1a => ConstString { dst: o.aa(), string: StringIdx(o.index()) },
        0x1b => ConstString { dst: o.aa(), string: StringIdx(o.word(1)) },
        0x1c => ConstClass { dst: o.aa(), ty: TypeIdx(o.index()) },
        0x1d => MonitorEnter { object: o.aa() },
        0x1e => MonitorExit { object: o.aa() },
        0x1f => CheckCast { object: o.aa(), ty: TypeIdx(o.index()) },
        0x20 => InstanceOf { dst: o.a(), object: o.b(), ty: TypeIdx(o.index()) },
        0x21 => ArrayLength { dst: o.a(), array: o.b() },
        0x22 => NewInstance { dst: o.aa(), ty: TypeIdx(o.index()) },
        0x23 => NewArray { dst: o.a(), length: o.b(), ty: TypeIdx(o.index()) },
        0x24 => FilledNewArray { ty: TypeIdx(o.index()), args: o.list() },
        0x25 => FilledNewArray { ty: TypeIdx(o.index()), args: o.range() },
        0x26 => FillArrayData { array: o.aa(), payload: branch(o.word(1) as i32) },
        0x27 => Throw { exception: o.aa() },
        0x28 => Goto { target: branch((o.aa() as i8).into()) },
        0x29 => Goto { target: branch(o.short()) },
        0x2a => Goto { target: branch(o.word(1) as i32) },
        0x2b => Switch { kind: SwitchKind::Packed, src: o.aa(), payload: branch(o.word(1) as i32) },
        0x2c => Switch { kind: SwitchKind::Sparse, src: o.aa(), payload: branch(o.word(1) as i32) },
        0x2d..=0x31 => Compare { kind: COMPARISONS[nth(0x2d)], dst: o.aa(), a: o.bb(), b: o.cc() },
        0x32..=0x37 => If { condition: CONDITIONS[nth(0x32)], a: o.a(), b: o.b(), target: branch(o.short()) },
        0x38..=0x3d => IfZero { condition: CONDITIONS[nth(0x38)], a: o.aa(), target: branch(o.short()) },
        0x44..=0x4a => ArrayGet { kind: ACCESSES[nth(0x44)], dst: o.aa(), array: o.bb(), index: o.cc() },
        0x4b..=0x51 => ArrayPut { kind: ACCESSES[nth(0x4b)], src: o.aa(), array: o.bb(), index: o.cc() },
        0x52..=0x58 => InstanceGet { kind: ACCESSES[nth(0x52)], dst: o.a(), object: o.b(), field: FieldIdx(o.index()) },
        0x59..=0x5f => InstancePut { kind: ACCESSES[nth(0x59)], src: o.a(), object: o.b(), field: FieldIdx(o.index()) },
        0x60..=0x66 => StaticGet { kind: ACCESSES[nth(0x60)], dst: o.aa(), field: FieldIdx(o.index()) },
        0x67..=0x6d => StaticPut { kind: ACCESSES[nth(0x67)], src: o.aa(), field: FieldIdx(o.index()) },
        0x6e..=0x72 => Invoke { kind: INVOKES[nth(0x6e)], method: MethodIdx(o.index()), args: o.list() },
        0x74..=0x78 => Invoke { kind: INVOKES[nth(0x74)], method: MethodIdx(o.index()), args: o.range() },
        0x7b | 0x7d => Neg { ty: NUMBERS[nth(0x7b) / 2], dst: o.a(), src: o.b() },
        0x7c | 0x7e => Not { ty: NUMBERS[nth(0x7b) / 2], dst: o.a(), src: o.b() },
        0x7f | 0x80 => Neg { ty: NUMBERS[nth(0x7d)], dst: o.a(), src: o.b() },
        0x81..=0x8c => conversion(nth(0x81), o.a(), o.b()),
        0x8d => IntToByte { dst: o.a(), src: o.b() },
        0x8e => IntToChar { dst: o.a(), src: o.b() },
        0x8f => IntToShort { dst: o.a(), src: o.b() },
        0x90..=0xaf => binary(nth(0x90), o.aa(), o.bb(), o.cc()),
        0xb0..=0xcf => binary(nth(0xb0), o.a(), o.a(), o.b()),
        0xd0..=0xd7 => BinaryLiteral { op: OPERATORS[nth(0xd0)], dst: o.a(), src: o.b(), literal: o.short() },
        0xd8..=0xe2 => BinaryLiteral { op: OPERATORS[nth(0xd8)], dst: o.aa(), src: o.bb(), literal: o.short() >> 8 },
        0xfa => InvokePolymorphic { method: MethodIdx(o.index()), proto: ProtoIdx(o.unit(3).into()), args: o.list() },
        0xfb => InvokePolymorphic { method: MethodIdx(o.index()), proto: ProtoIdx(o.unit(3).into()), args: o.range() },
        0xfc => InvokeCustom { call_site: CallSiteIdx(o.index()), args: o.list() },
        0xfd => InvokeCustom { call_site: CallSiteIdx(o.index()), args: o.range() },
        0xfe => ConstMethodHandle { dst: o.aa(), handle: MethodHandleIdx(o.index()) },
        0xff => ConstMethodType { dst: o.aa(), proto: ProtoIdx(o.index()) },
        0x3e..=0x43 | 0x73 | 0x79 | 0x7a | 0xe3..=0xf9 => Unused(Opcode(opcode)),
    }
}

/// Each type in turn is converted to the three others.
fn conversion(nth: usize, dst: Reg, src: Reg) -> Instruction<'static> {
    let (from, other) = (nth / 3, nth % 3);
    Instruction::Convert { from: NUMBERS[from], to: NUMBERS[other + usize::from(other >= from)], dst, src }
}

/// Eleven operators for each integer type, then five for each floating-point type.
fn binary(nth: usize, dst: Reg, a: Reg, b: Reg) -> Instruction<'static> {
    let (ty, op) = if nth < 22 { (nth / 11, nth % 11) } else { (2 + (nth - 22) / 5, (nth - 22) % 5) };
    Instruction::Binary { op: OPERATORS[op], ty: NUMBERS[ty], dst, a, b }
}

fn decode_payload(units: &[[u8; 2]]) -> Instruction<'_> {
    let switch = |kind, key_count: usize| {
        let (keys, offsets) = units[2..].as_flattened().as_chunks().0.split_at(key_count);
        Instruction::SwitchPayload(SwitchTable { kind, keys, offsets })
    };
    let o = Operands(units);
    match units[0] {
        payload::PACKED_SWITCH => switch(SwitchKind::Packed, 1),
        payload::SPARSE_SWITCH => switch(SwitchKind::Sparse, o.unit(1).into()),
        payload::ARRAY_DATA => {
            let (element_width, count) = (o.unit(1), o.word(2));
            let data = &units[4..].as_flattened()[..usize::from(element_width) * count as usize];
            Instruction::ArrayPayload(ArrayData { element_width, count, data })
        }
        _ => Instruction::Nop,
    }
}
