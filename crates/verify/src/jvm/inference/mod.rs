//! Verification by type inference (JVMS 4.10.2), for class files without stack maps.
//!
//! A state is kept only where paths meet. The blocks between are gone through in order of offset, again and again
//! until no state changes, which is the order in which HotSpot's old verifier meets the classes that it loads. Like that
//! verifier, it takes handlers, the cases of a switch and the callers of a subroutine from last to first.

mod instruction;
mod members;
mod merge;
mod operands;
mod state;
mod subroutines;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use clinit_classfile::{Code, Instruction, decode};
use clinit_linker::ErrorClass;

use self::operands::Mark;
use self::state::State;
use super::context::Context;
use super::effect::{branch_target, falls_through};
use super::types::Type;
use super::{Step, Stop};

pub(super) fn verify_method(cx: &mut Context<'_>) -> Step {
    let Some(code) = cx.code()? else { return Ok(()) };
    let mut inference = Inference {
        cx,
        code,
        marks: vec![Mark::default(); code.bytecode.len()],
        calls: Vec::new(),
        result: Type::TOP,
        state: State::default(),
        states: BTreeMap::new(),
        pending: BTreeSet::new(),
        handlers_hold_until: 0,
    };
    inference.check_operands()?;
    inference.run()
}

struct Inference<'c, 'a> {
    cx: &'c mut Context<'a>,
    code: Code<'a>,
    /// What the check of the operands has found out about each offset.
    marks: Vec<Mark>,
    /// Every `jsr`.
    calls: Vec<subroutines::Call>,
    result: Type,
    /// The state at the current instruction.
    state: State,
    /// The state at the start of each block that has been reached.
    states: BTreeMap<u32, State>,
    /// The blocks whose state has changed since they were last gone through.
    pending: BTreeSet<u32>,
    /// Until this offset, where another handler's range begins, the handlers have the current locals already. It is
    /// reset to 0 whenever the locals change.
    handlers_hold_until: u32,
}

/// What an instruction does to the locals. It is applied only after the state has been passed to the exception
/// handlers.
enum Change {
    None,
    Store(u16, Type),
    /// Every copy of the first type becomes the second.
    Replace(Type, Type),
}

impl Inference<'_, '_> {
    fn run(&mut self) -> Step {
        let mut first = State::default();
        self.result = self.cx.arguments(&mut first.locals)?;
        first.is_constructed = first.locals.first() != Some(&Type::UNINITIALIZED_THIS);
        self.flow_to(0, &first)?;
        let mut from = 0;
        while let Some(&start) = self.pending.range(from..).next().or(self.pending.first()) {
            self.pending.remove(&start);
            self.run_block(start)?;
            from = start + 1;
        }
        Ok(())
    }

    fn run_block(&mut self, mut pc: u32) -> Step {
        self.state.assign(&self.states[&pc]);
        self.handlers_hold_until = 0;
        loop {
            self.cx.place.pc = pc;
            self.cx.spend(1 + self.state.size())?;
            let (instruction, next) = decode(self.code.bytecode, pc).expect("the operands were checked");
            let change = self.execute(instruction)?;
            self.apply(change, matches!(instruction, Instruction::Invoke(..)))?;
            if falls_through(instruction) && self.marks.get(next as usize).is_some_and(|mark| !mark.starts_block) {
                pc = next;
            } else {
                return self.leave_block(instruction, next);
            }
        }
    }

    fn apply(&mut self, change: Change, is_call: bool) -> Step {
        match change {
            Change::None => return self.flow_to_handlers(true),
            Change::Store(slot, stored) => {
                self.flow_to_handlers(true)?;
                self.state.store(slot, stored);
            }
            Change::Replace(old, new) if is_call => {
                // If the constructor throws, its object may or may not be initialised, so the handlers get both states.
                // If the object is `this`, they may not return normally.
                let is_this = old == Type::UNINITIALIZED_THIS;
                for is_done in [false, true] {
                    if is_done {
                        self.state.replace(old, new);
                        self.state.is_constructed |= is_this;
                    }
                    self.handlers_hold_until = 0;
                    self.flow_to_handlers(!is_this)?;
                }
            }
            Change::Replace(old, new) => {
                self.flow_to_handlers(true)?;
                self.state.replace_in_locals(old, new);
            }
        }
        self.handlers_hold_until = 0;
        Ok(())
    }

    fn flow_to_handlers(&mut self, may_return: bool) -> Step {
        let pc = self.cx.place.pc;
        if pc < self.handlers_hold_until {
            return Ok(());
        }
        self.cx.spend(self.code.handlers.len())?;
        self.handlers_hold_until = u32::MAX;
        let mut thrown = None;
        for entry in self.code.handlers.rev() {
            if u32::from(entry.start) > pc {
                self.handlers_hold_until = self.handlers_hold_until.min(entry.start.into());
            } else if pc < entry.end.into() {
                let thrown = thrown.get_or_insert_with(|| self.state.clone());
                thrown.must_throw |= !may_return;
                thrown.stack.clear();
                thrown
                    .stack
                    .push(entry.catch_type.and_then(|index| self.cx.class_at(index)).unwrap_or(Type::THROWABLE));
                self.flow_to(entry.handler.into(), thrown)?;
            }
        }
        Ok(())
    }

    fn leave_block(&mut self, instruction: Instruction<'_>, next: u32) -> Step {
        let state = std::mem::take(&mut self.state);
        if falls_through(instruction) {
            self.flow_to(next, &state)?;
        }
        match instruction {
            Instruction::Jsr(entry) => self.call_subroutine(entry, state.clone())?,
            Instruction::Ret(slot) => self.leave_subroutine(slot, state.clone())?,
            Instruction::Switch(switch) => {
                switch.cases().rev().try_for_each(|(_, target)| self.flow_to(target, &state))?;
                self.flow_to(switch.default, &state)?;
            }
            _ => branch_target(instruction).map_or(Ok(()), |target| self.flow_to(target, &state))?,
        }
        self.state = state;
        Ok(())
    }

    /// Merges `state` into that of the block at `pc`.
    fn flow_to(&mut self, pc: u32, state: &State) -> Step {
        self.require((pc as usize) < self.marks.len(), "Falling off the end of the code")?;
        let has_changed = match self.states.get_mut(&pc) {
            Some(known) => known.merge(state, self.cx)?,
            None => {
                self.cx.keep(state.size())?;
                self.states.insert(pc, state.clone());
                true
            }
        };
        if has_changed {
            self.pending.insert(pc);
        }
        Ok(())
    }

    #[inline]
    fn require(&self, condition: bool, message: impl Display) -> Step {
        if condition { Ok(()) } else { Err(reject(self.cx, message)) }
    }
}

#[cold]
fn reject(cx: &Context<'_>, message: impl Display) -> Stop {
    reject_as(ErrorClass::Verify, cx, message)
}

fn reject_as(error: ErrorClass, cx: &Context<'_>, message: impl Display) -> Stop {
    let (class, name, descriptor) = (cx.class.name(), cx.method().name(), cx.method().descriptor());
    Stop::rejected(error, format!("(class: {class}, method: {name} signature: {descriptor}) {message}"))
}
