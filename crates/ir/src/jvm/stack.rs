//! The operand stack, tracked symbolically so that loads, constants and dups cost no instruction.
//!
//! Each stack slot has a *home* register, but its value is only put there when it has to be. Until then the slot
//! stands for a constant, a local variable, or the home of a *lower* slot. So writing a slot's home never
//! disturbs another slot, and only a write to a local needs care.

use smallvec::SmallVec;

use crate::builder::Builder;
use crate::error::{LowerErrorKind, Result};
use crate::insn::{Args, Insn, Reg};
use crate::operator::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    In(Reg),
    Const(i32),
}

#[derive(Clone, Copy)]
struct Slot {
    value: Value,
    /// Known to be the low half of a wide value, which is best moved whole.
    starts_wide: bool,
}

pub(super) struct Stack {
    slots: SmallVec<[Slot; 16]>,
    /// The home of the bottom slot.
    base: u16,
    /// One past the highest home so far.
    frame_size: u16,
    /// Instructions before this one may be skipped by a branch, and so can't be changed.
    block_start: usize,
}

impl Stack {
    pub fn new(base: Reg) -> Stack {
        Stack { slots: SmallVec::new(), base: base.0, frame_size: base.0, block_start: 0 }
    }

    pub fn depth(&self) -> usize {
        self.slots.len()
    }

    pub fn frame_size(&self) -> u16 {
        self.frame_size
    }

    pub fn home(&self, position: usize) -> Reg {
        Reg(self.base + position as u16)
    }

    /// Starts a block, which finds `depth` slots in their homes.
    pub fn enter_block(&mut self, out: &Builder, depth: usize) -> Result<()> {
        self.block_start = out.here().index();
        self.slots.clear();
        (0..depth).try_for_each(|_| self.push(Kind::Narrow).map(drop))
    }

    /// Pushes a value that the next instruction will write to the register returned.
    pub fn push(&mut self, kind: Kind) -> Result<Reg> {
        let home = self.home(self.depth());
        self.push_copy(kind, home)?;
        Ok(home)
    }

    pub fn push_copy(&mut self, kind: Kind, src: Reg) -> Result<()> {
        self.push_slot(Value::In(src), kind == Kind::Wide)?;
        if kind == Kind::Wide {
            self.push_slot(Value::In(Reg(src.0 + 1)), false)?;
        }
        Ok(())
    }

    pub fn push_const(&mut self, value: i32) -> Result<()> {
        self.push_slot(Value::Const(value), false)
    }

    pub fn push_const_wide(&mut self, value: i64) -> Result<()> {
        self.push_slot(Value::Const(value as i32), true)?;
        self.push_const((value >> 32) as i32)
    }

    fn push_slot(&mut self, value: Value, starts_wide: bool) -> Result<()> {
        let end = self.home(self.depth()).0.checked_add(1).ok_or(LowerErrorKind::TooLarge)?;
        self.frame_size = self.frame_size.max(end);
        self.slots.push(Slot { value, starts_wide });
        Ok(())
    }

    /// The position of the lowest of the top `count` slots.
    fn below(&self, count: usize) -> Result<usize> {
        self.depth().checked_sub(count).ok_or(LowerErrorKind::StackUnderflow)
    }

    pub fn discard(&mut self, count: usize) -> Result<()> {
        self.slots.truncate(self.below(count)?);
        Ok(())
    }

    /// Pops a value and says which register holds it.
    pub fn pop(&mut self, out: &mut Builder, kind: Kind) -> Result<Reg> {
        let position = self.below(kind.slots().into())?;
        let reg = self.register(position, kind).unwrap_or_else(|| {
            self.settle(out, position..self.depth());
            self.home(position)
        });
        self.slots.truncate(position);
        Ok(reg)
    }

    /// Pops the top value if it is a constant that fits 32 bits and that `accept` takes.
    pub fn pop_literal(&mut self, kind: Kind, accept: impl Fn(i32) -> bool) -> Option<i32> {
        let position = self.below(kind.slots().into()).ok()?;
        let literal = i32::try_from(self.constant(position, kind)?).ok().filter(|&literal| accept(literal))?;
        self.slots.truncate(position);
        Some(literal)
    }

    pub fn pop_args(&mut self, out: &mut Builder, count: usize) -> Result<Args> {
        let start = self.below(count)?;
        let mut position = start;
        while position < self.depth() {
            position += match self.slots[position].value {
                Value::Const(_) => self.settle_value(out, position, self.depth()),
                Value::In(_) => 1,
            };
        }
        let args = out.add_args((start..self.depth()).filter_map(|position| self.register(position, Kind::Narrow)));
        self.slots.truncate(start);
        args
    }

    /// The instruction just emitted, if the top slot is its result.
    pub fn producer(&self, out: &Builder) -> Option<Insn> {
        let insn = *out.body.insns[self.block_start..].last()?;
        let top = self.slots.last()?;
        (top.value == Value::In(insn.result()?.0)).then_some(insn)
    }

    /// Pops a value into a local variable.
    pub fn store(&mut self, out: &mut Builder, kind: Kind, local: Reg) -> Result<()> {
        let position = self.below(kind.slots().into())?;
        self.release_below(out, position, kind, local);
        if !self.redirect(out, position, kind, local) && !self.copy(out, position, kind, local) {
            self.settle(out, position..self.depth());
            self.copy(out, position, kind, local);
        }
        self.slots.truncate(position);
        Ok(())
    }

    /// Makes the instruction that produced the value at `position` write it to `local` instead, if it can.
    fn redirect(&mut self, out: &mut Builder, position: usize, kind: Kind, local: Reg) -> bool {
        let Some(src) = self.register(position, kind).filter(|src| src.0 >= self.base) else { return false };
        let result = out.body.insns[self.block_start..].last_mut().and_then(Insn::result_mut);
        let Some((dst, _)) = result.filter(|(dst, made)| **dst == src && made.slots() == kind.slots()) else {
            return false;
        };
        *dst = local;
        // What is left of a `dup` now stands for the local.
        for slot in &mut self.slots[usize::from(src.0 - self.base)..] {
            if let Some(half) = slot.value.offset_in(src, kind) {
                slot.value = Value::In(Reg(local.0 + half));
            }
        }
        true
    }

    /// Prepares for a write to `local` by saving the slots that stand for it.
    pub fn release(&mut self, out: &mut Builder, kind: Kind, local: Reg) {
        self.release_below(out, self.depth(), kind, local);
    }

    fn release_below(&mut self, out: &mut Builder, end: usize, kind: Kind, local: Reg) {
        for position in 0..end {
            if self.slots[position].value.offset_in(local, kind).is_some() {
                self.settle_value(out, position, end);
            }
        }
    }

    /// Puts every slot in its home, as the blocks that follow expect.
    pub fn flush(&mut self, out: &mut Builder) {
        self.settle(out, 0..self.depth());
    }

    /// The `dup` family: inserts a copy of the top `count` slots under the `skipped` slots beneath them.
    pub fn duplicate(&mut self, out: &mut Builder, count: usize, skipped: usize) -> Result<()> {
        let (bottom, top) = (self.below(count + skipped)?, self.depth());
        for position in top - count..top {
            let Slot { value, starts_wide } = self.slots[position];
            self.push_slot(value, starts_wide)?;
        }
        if skipped == 0 {
            return Ok(());
        }
        // Lift everything by `count`, from the top down so that nothing is overwritten before it is read. The
        // copies are saved first only if the lifting writes a register at all.
        let lowest_home = self.home(bottom);
        let moves = |slot: &Slot| matches!(slot.value, Value::In(reg) if reg >= lowest_home);
        if self.slots[bottom..top - count].iter().any(moves) {
            self.settle(out, top..top + count);
        }
        for position in (bottom..top - count).rev() {
            self.relocate(out, position, position + count, lowest_home);
        }
        for offset in 0..count {
            self.relocate(out, top + offset, bottom + offset, lowest_home);
            self.slots[top + offset] = self.slots[bottom + offset];
        }
        Ok(())
    }

    /// Gives the slot `to` the value of `from`, with a real move if that is held at or above `unsafe_from`.
    fn relocate(&mut self, out: &mut Builder, from: usize, to: usize, unsafe_from: Reg) {
        self.slots[to] = self.slots[from];
        if matches!(self.slots[to].value, Value::In(reg) if reg >= unsafe_from) {
            self.settle_value(out, to, to + 1);
        }
    }

    fn settle(&mut self, out: &mut Builder, mut positions: std::ops::Range<usize>) {
        while !positions.is_empty() {
            positions.start += self.settle_value(out, positions.start, positions.end);
        }
    }

    /// Puts the value at `position` in its home, and says how many slots below `end` that settled.
    fn settle_value(&mut self, out: &mut Builder, position: usize, end: usize) -> usize {
        let home = self.home(position);
        let wide = self.slots[position].starts_wide && position + 1 < end;
        let count = if wide && self.copy(out, position, Kind::Wide, home) {
            2
        } else {
            self.copy(out, position, Kind::Narrow, home);
            1
        };
        for position in position..position + count {
            self.slots[position].value = Value::In(self.home(position));
        }
        count
    }

    /// Copies the value at `position` to `dst`. Fails only for a wide value whose halves have been parted.
    fn copy(&self, out: &mut Builder, position: usize, kind: Kind, dst: Reg) -> bool {
        match (self.register(position, kind), self.constant(position, kind), kind) {
            (Some(src), ..) if src == dst => {}
            (Some(src), _, Kind::Wide) => out.emit(Insn::MoveWide { dst, src }),
            (Some(src), ..) => out.emit(Insn::Move { dst, src }),
            (_, Some(value), Kind::Wide) => out.emit(Insn::ConstWide { dst, value }),
            (_, Some(value), _) => out.emit(Insn::Const { dst, value: value as i32 }),
            (None, None, _) => return false,
        }
        true
    }

    fn register(&self, position: usize, kind: Kind) -> Option<Reg> {
        let Value::In(reg) = self.slots[position].value else { return None };
        (kind != Kind::Wide || self.slots[position + 1].value == Value::In(Reg(reg.0 + 1))).then_some(reg)
    }

    fn constant(&self, position: usize, kind: Kind) -> Option<i64> {
        let Value::Const(low) = self.slots[position].value else { return None };
        if kind != Kind::Wide {
            return Some(low.into());
        }
        let Value::Const(high) = self.slots[position + 1].value else { return None };
        Some(i64::from(high) << 32 | i64::from(low as u32))
    }
}

impl Value {
    /// Which half of the value in `reg` this stands for, if either.
    fn offset_in(self, reg: Reg, kind: Kind) -> Option<u16> {
        let Value::In(own) = self else { return None };
        own.0.checked_sub(reg.0).filter(|&offset| offset < kind.slots())
    }
}
