//! The effects of the instructions that refer to no constant. Type checking and type inference share them.

use clinit_classfile::{Instruction, Kind};

/// An instruction that takes and gives only numbers.
pub(super) struct Arithmetic {
    /// The types that it pops, from the top of the stack down.
    pub operands: [Option<Kind>; 2],
    pub result: Option<Kind>,
}

#[inline(always)]
pub(super) fn arithmetic(instruction: Instruction<'_>) -> Option<Arithmetic> {
    use Instruction::*;
    use Kind::{Double, Float, Int, Long};
    let (operands, result) = match instruction {
        Nop | Goto(_) => ([None, None], None),
        ConstInt(_) => ([None, None], Some(Int)),
        ConstLong(_) => ([None, None], Some(Long)),
        ConstFloat(_) => ([None, None], Some(Float)),
        ConstDouble(_) => ([None, None], Some(Double)),
        Binary(operator, kind) => ([Some(if operator.is_shift() { Int } else { kind }), Some(kind)], Some(kind)),
        Negate(kind) => ([Some(kind), None], Some(kind)),
        Convert { from, to } => ([Some(from), None], Some(to.stack_kind())),
        CompareLong => ([Some(Long); 2], Some(Int)),
        CompareFloat(_) => ([Some(Float); 2], Some(Int)),
        CompareDouble(_) => ([Some(Double); 2], Some(Int)),
        If(..) | Switch(_) => ([Some(Int), None], None),
        IfCompareInt(..) => ([Some(Int); 2], None),
        _ => return None,
    };
    Some(Arithmetic { operands, result })
}

/// One of the `pop`, `dup` and `swap` instructions. It pops a group of `top` slots and then a group of `under` slots,
/// and pushes some of them back. Neither group may split a `long` or a `double`.
#[derive(Clone, Copy)]
pub(super) struct Shuffle {
    pub top: usize,
    pub under: usize,
    /// The slots to push, numbered from the deepest that was taken.
    pub result: &'static [u8],
}

#[inline(always)]
pub(super) fn shuffle(instruction: Instruction<'_>) -> Option<Shuffle> {
    let (top, under, result): (_, _, &[u8]) = match instruction {
        Instruction::Pop => (1, 0, &[]),
        Instruction::Pop2 => (2, 0, &[]),
        Instruction::Dup => (1, 0, &[0, 0]),
        Instruction::DupX1 => (1, 1, &[1, 0, 1]),
        Instruction::DupX2 => (1, 2, &[2, 0, 1, 2]),
        Instruction::Dup2 => (2, 0, &[0, 1, 0, 1]),
        Instruction::Dup2X1 => (2, 1, &[1, 2, 0, 1, 2]),
        Instruction::Dup2X2 => (2, 2, &[2, 3, 0, 1, 2, 3]),
        Instruction::Swap => (1, 1, &[1, 0]),
        _ => return None,
    };
    Some(Shuffle { top, under, result })
}

/// Where a branch other than a switch leads.
#[inline(always)]
pub(super) fn branch_target(instruction: Instruction<'_>) -> Option<u32> {
    use Instruction::*;
    match instruction {
        If(_, target) | IfCompareInt(_, target) | IfCompareReference(_, target) | IfNull(_, target) => Some(target),
        Goto(target) | Jsr(target) => Some(target),
        _ => None,
    }
}

/// Whether the instruction after this one can come next.
#[inline(always)]
pub(super) fn falls_through(instruction: Instruction<'_>) -> bool {
    use Instruction::*;
    !matches!(instruction, Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw)
}

/// Whether the bytes that align the operands of the switch at `pc` are zero, as they had to be before version 51.
pub(super) fn has_clean_padding(code: &[u8], pc: u32, major: u16) -> bool {
    let pc = pc as usize;
    major >= 51 || code[pc + 1..(pc + 1).next_multiple_of(4)].iter().all(|&byte| byte == 0)
}

pub(super) fn has_ascending_keys(switch: clinit_classfile::Switch<'_>) -> bool {
    switch.low.is_some() || switch.cases().is_sorted_by(|a, b| a.0 < b.0)
}
