//! Follows a method's control flow until the types at the start of every block hold for all ways into it.

use clinit_dex::{BinaryOp, Catch, Condition, Instruction, MoveKind, NumType, Reg, TryItem};

use super::Check;
use super::hierarchy::{Fit, Name};
use super::layout::Step;
use super::method::{MethodVerifier, State};
use super::types::Type;
use crate::limits::MAX_DEX_FRAME_CELLS;

/// The types at the start of each block. One value serves all methods of a class, so that its buffers are reused.
#[derive(Default)]
pub(super) struct Frames {
    /// The registers of the first block, then those of the second, and so on.
    registers: Vec<Type>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// `None` until the block is reached.
    state: Option<State>,
    /// If the block is an exception handler, the type of its exception.
    caught: Type,
    is_pending: bool,
}

impl MethodVerifier<'_, '_> {
    /// Verifies the blocks until their types stop changing. The registers must already hold the method's arguments.
    pub fn follow_flow(&mut self) -> Check {
        let (blocks, width) = (self.layout.blocks.len(), self.registers.len());
        if blocks * width > MAX_DEX_FRAME_CELLS {
            reject!("the method is too large for clinit to verify ({blocks} blocks of {width} registers)");
        }
        self.frames.registers.resize(blocks * width, Type::Undefined);
        self.frames.entries.clear();
        self.frames.entries.resize(blocks, Entry { state: None, caught: Type::Null, is_pending: false });
        self.flow_into(0, self.state)?;
        // Sweeping in order visits most blocks after all their predecessors, and so only once.
        while let Some(first) = self.frames.entries.iter().position(|entry| entry.is_pending) {
            self.budget.spend(blocks)?;
            for block in first..blocks {
                if let Entry { state: Some(state), caught, is_pending: true } = self.frames.entries[block] {
                    self.frames.entries[block].is_pending = false;
                    self.registers.copy_from_slice(&self.frames.registers[block * width..][..width]);
                    (self.state, self.caught, self.result) = (state, caught, Type::Undefined);
                    self.follow_block(self.layout.blocks[block] as usize)?;
                }
            }
        }
        Ok(())
    }

    fn follow_block(&mut self, first: usize) -> Check {
        let steps = &self.layout.steps;
        for (at, step) in steps.iter().enumerate().skip(first) {
            self.pc = step.pc;
            self.budget.spend(1 + self.registers.len())?;
            if let Some(item) = step.within.filter(|_| can_throw(&step.instruction)) {
                self.flow_to_handlers(step, item)?;
            }
            self.execute(&step.instruction)?;
            match step.instruction {
                Instruction::ReturnVoid | Instruction::Return { .. } | Instruction::Throw { .. } => return Ok(()),
                Instruction::Goto { target } => return self.branch_to(target),
                Instruction::If { target, .. } => self.branch_to(target)?,
                Instruction::IfZero { condition, a, target } => {
                    self.branch_on_zero(&steps[first..at], condition, a, target)?
                }
                Instruction::Switch { payload, .. } => self
                    .code
                    .switch_table(payload)?
                    .cases(step.pc)
                    .try_for_each(|(_, target)| self.branch_to(target))?,
                _ => {}
            }
            match steps.get(at + 1) {
                Some(Step { instruction: Instruction::MoveException { .. }, .. }) => {
                    reject!("invalid use of move-exception")
                }
                Some(Step { instruction: Instruction::MoveResult { .. }, block: Some(_), .. }) => {
                    reject!("invalid use of move-result*")
                }
                Some(Step { block: Some(block), .. }) => return self.flow_into(*block, self.state),
                _ => {}
            }
        }
        reject!("Execution can walk off end of code area")
    }

    fn branch_to(&mut self, target: u32) -> Check {
        match self.layout.step_at(target) {
            Step { instruction: Instruction::MoveException { .. }, .. } => reject!("invalid use of move-exception"),
            Step { instruction: Instruction::MoveResult { .. }, .. } => reject!("invalid use of move-result*"),
            step => self.flow_into(block_of(step), self.state),
        }
    }

    /// Follows an `if-eqz` or `if-nez`. If it tests the result of an `instance-of` just before it, the tested object
    /// has that type on the path where the test succeeded.
    fn branch_on_zero(&mut self, before: &[Step], condition: Condition, tested: Reg, target: u32) -> Check {
        let (object, name, earlier) = match (before, condition) {
            (
                [earlier @ .., Step { instruction: Instruction::InstanceOf { dst, object, ty }, .. }],
                Condition::Eq | Condition::Ne,
            ) if *dst == tested && dst != object => (*object, Name::from(*ty), earlier),
            _ => return self.branch_to(target),
        };
        let old = self.get(object);
        if !self.is_narrower(name, old) {
            return self.branch_to(target);
        }
        let original = match earlier.last().map(|step| step.instruction) {
            Some(Instruction::Move { kind: MoveKind::Object, dst, src }) if dst == object && src != tested => src,
            _ => object,
        };
        let retype = |this: &mut Self, ty| [object, original].into_iter().for_each(|register| this.set(register, ty));
        let (if_taken, otherwise) =
            if condition == Condition::Ne { (Type::of(name), old) } else { (old, Type::of(name)) };
        retype(self, if_taken);
        self.branch_to(target)?;
        retype(self, otherwise);
        Ok(())
    }

    fn is_narrower(&mut self, name: Name, old: Type) -> bool {
        let Type::Reference { name: old, .. } = old else { return false };
        let class = self.hierarchy.class(name).filter(|class| !class.is_interface());
        class.zip(self.hierarchy.class(old)).is_some_and(|(class, old)| class.is_subtype_of(&old))
    }

    fn flow_to_handlers(&mut self, step: &Step, item: TryItem) -> Check {
        // ART assumes that `monitor-exit` never throws, and so skips its handlers. It can throw, so the types are
        // passed on to the handlers here. The count of held monitors is not, so that nothing which ART accepts is
        // rejected.
        let is_exit = matches!(step.instruction, Instruction::MonitorExit { .. });
        let state = State { locks: self.state.locks.filter(|_| !is_exit), ..self.state };
        let mut catches_all = false;
        for Catch { ty, handler } in self.code.catches(&item)? {
            let (name, handler) = (ty.map_or(Name::THROWABLE, Name::from), self.layout.step_at(handler));
            catches_all |= self.hierarchy.descriptor(name) == self.hierarchy.descriptor(Name::THROWABLE);
            self.flow_into(block_of(handler), state)?;
            if let Instruction::MoveException { .. } = handler.instruction {
                self.catch(handler, Type::of(name))?;
            }
        }
        if !catches_all && state.locks.is_some_and(|locks| locks > 0) {
            reject!("expected to be within a catch-all for an instruction where a monitor is held");
        }
        Ok(())
    }

    fn catch(&mut self, handler: &Step, exception: Type) -> Check {
        let entry = &mut self.frames.entries[block_of(handler) as usize];
        let caught = self.hierarchy.merge(entry.caught, exception);
        if caught != std::mem::replace(&mut entry.caught, caught) {
            entry.is_pending = true;
            if self.hierarchy.fit(exception, Name::THROWABLE) == Fit::No {
                self.pc = handler.pc;
                reject!("unexpected non-throwable class {}", self.show(exception));
            }
        }
        Ok(())
    }

    fn flow_into(&mut self, block: u32, state: State) -> Check {
        let width = self.registers.len();
        self.budget.spend(1 + width)?;
        let entry = &mut self.frames.entries[block as usize];
        let row = &mut self.frames.registers[block as usize * width..][..width];
        let Some(known) = &mut entry.state else {
            row.copy_from_slice(self.registers);
            (entry.state, entry.is_pending) = (Some(state), true);
            return Ok(());
        };
        for (old, &new) in row.iter_mut().zip(self.registers.iter()).filter(|(old, new)| *old != *new) {
            let merged = self.hierarchy.merge(*old, new);
            entry.is_pending |= merged != std::mem::replace(old, merged);
        }
        entry.is_pending |= known.is_constructed && !state.is_constructed;
        known.is_constructed &= state.is_constructed;
        // If two paths hold different numbers of monitors, the count becomes unknown. That never rejects a class, so
        // the block need not be verified again.
        known.locks = known.locks.filter(|&locks| state.locks == Some(locks));
        Ok(())
    }
}

fn block_of(target: &Step) -> u32 {
    target.block.expect("the layout starts a block at every target")
}

fn can_throw(instruction: &Instruction) -> bool {
    use Instruction::*;
    match *instruction {
        Binary { op, ty: NumType::Int | NumType::Long, .. } | BinaryLiteral { op, .. } => {
            matches!(op, BinaryOp::Div | BinaryOp::Rem)
        }
        Nop | Move { .. } | MoveResult { .. } | MoveException { .. } | ReturnVoid | Return { .. } => false,
        Const { .. } | ConstWide { .. } | Goto { .. } | Switch { .. } | If { .. } | IfZero { .. } => false,
        Compare { .. } | Neg { .. } | Not { .. } | Convert { .. } | Binary { .. } => false,
        IntToByte { .. } | IntToChar { .. } | IntToShort { .. } => false,
        _ => true,
    }
}
