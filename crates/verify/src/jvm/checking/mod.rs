//! Verification by type checking (JVMS 4.10.1): one pass over the code, held against the frames that it comes with.

mod calls;
mod fields;
mod frame;
mod instruction;
mod report;
mod stack_map;

use std::mem;

use clinit_classfile::{Code, ExceptionHandler, Instruction, decode, instruction_length};

use self::frame::{Frame, View};
use self::report::{Origin, Reason};
use self::stack_map::StackMap;
use super::context::Context;
use super::effect::falls_through;
use super::types::Type;
use super::{Step, Stop};

/// Buffers that are reused from one method to the next.
#[derive(Default)]
pub(super) struct Buffers {
    frame: Frame,
    map: StackMap,
    starts: Vec<bool>,
}

pub(super) fn verify_method(cx: &mut Context<'_>, buffers: &mut Buffers) -> Step {
    let Some(code) = cx.code()? else { return Ok(()) };
    let Buffers { frame, map, starts } = mem::take(buffers);
    let mut checker = Checker { cx, code, frame, map, starts, result: Type::TOP, handlers_hold_until: 0 };
    let verdict = checker.run();
    *buffers = Buffers { frame: checker.frame, map: checker.map, starts: checker.starts };
    verdict
}

struct Checker<'c, 'a> {
    cx: &'c mut Context<'a>,
    code: Code<'a>,
    frame: Frame,
    map: StackMap,
    /// For each offset, whether an instruction starts there.
    starts: Vec<bool>,
    result: Type,
    /// Until this offset, where another handler's range begins, the handlers need no new check. It is reset to 0
    /// whenever the locals change.
    handlers_hold_until: u32,
}

impl Checker<'_, '_> {
    fn run(&mut self) -> Step {
        self.first_frame()?;
        self.find_instructions()?;
        self.check_handler_table()?;
        self.check_variable_table()?;
        self.read_stack_map()?;

        let length = self.code.bytecode.len() as u32;
        let (mut pc, mut next_frame, mut is_reached) = (0, 0, true);
        let mut next_frame_pc = self.map.pc(next_frame);
        while pc < length {
            self.cx.place.pc = pc;
            self.frame.mark();
            if next_frame_pc == Some(pc) {
                self.adopt_frame(next_frame, is_reached)?;
                next_frame += 1;
                next_frame_pc = self.map.pc(next_frame);
            } else if !is_reached {
                let reason = if next_frame_pc.is_some() { Reason::MissingFrame } else { Reason::Bytecode };
                return Err(self.reject(reason, "Expecting a stack map frame"));
            }
            let Ok((instruction, next)) = decode(self.code.bytecode, pc) else {
                return Err(self.reject(Reason::Bytecode, "Illegal newarray instruction"));
            };
            // As on HotSpot, the handlers are checked before a store changes the locals, and after any other
            // instruction.
            let is_store = matches!(instruction, Instruction::Store(..));
            if is_store {
                self.check_handlers()?;
            }
            self.execute(instruction)?;
            if !is_store {
                self.check_handlers()?;
            }
            (pc, is_reached) = (next, falls_through(instruction));
        }
        if is_reached {
            self.cx.place.pc = length;
            return Err(self.reject(Reason::Bytecode, "Control flow falls through code end"));
        }
        Ok(())
    }

    #[inline]
    fn pc(&self) -> u32 {
        self.cx.place.pc
    }

    fn find_instructions(&mut self) -> Step {
        let code = self.code.bytecode;
        self.starts.clear();
        self.starts.resize(code.len(), false);
        let mut pc = 0;
        while let Some(start) = self.starts.get_mut(pc as usize) {
            *start = true;
            match instruction_length(code, pc).filter(|&length| (pc + length) as usize <= code.len()) {
                Some(length) => pc += length,
                None => {
                    self.cx.place.pc = pc;
                    return Err(self.reject(Reason::Bytecode, "Bad instruction"));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn is_start(&self, pc: u32) -> bool {
        self.starts.get(pc as usize) == Some(&true)
    }

    fn is_start_or_end(&self, pc: u32) -> bool {
        self.is_start(pc) || pc as usize == self.starts.len()
    }

    fn check_handler_table(&mut self) -> Step {
        for ExceptionHandler { start, end, handler, catch_type } in self.code.handlers {
            let offsets = [("start_pc", start), ("end_pc", end), ("handler_pc", handler)];
            if let Some((field, pc)) = offsets.into_iter().find(|&(_, pc)| !self.is_start_or_end(pc.into())) {
                return Err(self.malformed(format_args!("Illegal exception table {field} {pc}")));
            }
            let Some(index) = catch_type else { continue };
            self.cx.place.pc = handler.into();
            let caught = self.class_at(index)?;
            if !self.cx.is_assignable(caught, Type::THROWABLE)? {
                let reason = Reason::mismatch((caught, Origin::Pool(index)), (Type::THROWABLE, Origin::Implicit));
                let message = format_args!("Catch type is not a subclass of Throwable in exception handler {handler}");
                return Err(self.reject(reason, message));
            }
        }
        Ok(())
    }

    fn check_variable_table(&self) -> Step {
        for variable in self.code.local_variables() {
            let (start, length) = (u32::from(variable.start), u32::from(variable.length));
            if !self.is_start(start) {
                return Err(self.malformed(format_args!("Illegal local variable table start_pc {start}")));
            }
            if !self.is_start_or_end(start + length) {
                return Err(self.malformed(format_args!("Illegal local variable table length {length}")));
            }
        }
        Ok(())
    }

    /// Replaces the current frame with the stack map's frame at `index`. If control falls through to there, the current
    /// frame must first be assignable to it.
    fn adopt_frame(&mut self, index: usize, is_reached: bool) -> Step {
        if is_reached && let Some(reason) = misfit(self.cx, self.frame.view(), self.map.view(index))? {
            return Err(self.reject_at_frame(
                index,
                self.frame.view(),
                reason,
                "Instruction type does not match stack map",
            ));
        }
        self.frame.load(self.map.view(index));
        self.handlers_hold_until = 0;
        self.cx.spend(self.frame.view().locals.len())
    }

    fn check_jump(&mut self, target: u32) -> Step {
        let index = self.frame_at(target)?;
        let Some(reason) = misfit(self.cx, self.frame.view(), self.map.view(index))? else { return Ok(()) };
        let message = format_args!("Inconsistent stackmap frames at branch target {target}");
        Err(self.reject_at_frame(index, self.frame.marked_view(), reason, message))
    }

    fn frame_at(&self, target: u32) -> Step<usize> {
        self.map.index_of(target).ok_or_else(|| self.no_frame_at(target))
    }

    #[cold]
    fn no_frame_at(&self, target: u32) -> Stop {
        let (pc, jump) = (self.pc(), target.wrapping_sub(self.pc()).cast_signed());
        if jump.unsigned_abs() > u16::MAX.into() {
            let message = format_args!("Illegal target of jump or branch (bci {pc} + offset {jump})");
            return self.reject_with(0, Reason::BadFrame, [Some((pc, self.frame.marked_view())), None], message);
        }
        let message = format_args!("Expecting a stackmap frame at branch target {}", target.cast_signed());
        self.reject(Reason::MissingFrame, message)
    }

    #[inline]
    fn check_handlers(&mut self) -> Step {
        if self.pc() < self.handlers_hold_until {
            Ok(())
        } else {
            self.check_handlers_with(self.frame.this_uninitialized)
        }
    }

    fn check_handlers_with(&mut self, this_uninitialized: bool) -> Step {
        self.cx.spend(self.code.handlers.len())?;
        self.handlers_hold_until = u32::MAX;
        for handler in self.code.handlers {
            if u32::from(handler.start) > self.pc() {
                self.handlers_hold_until = self.handlers_hold_until.min(handler.start.into());
            } else if self.pc() < handler.end.into() {
                self.check_handler(handler, this_uninitialized)?;
            }
        }
        Ok(())
    }

    fn check_handler(&mut self, entry: ExceptionHandler, this_uninitialized: bool) -> Step {
        let caught = [entry.catch_type.map_or(Ok(Type::THROWABLE), |index| self.class_at(index))?];
        let thrown = View { this_uninitialized, stack: &caught, ..self.frame.view() };
        if self.code.max_stack == 0 {
            return Err(self.overflow(View { stack: &[], ..thrown }));
        }
        let index = self.frame_at(entry.handler.into())?;
        let Some(reason) = misfit(self.cx, thrown, self.map.view(index))? else { return Ok(()) };
        let message = format_args!("Stack map does not match the one at exception handler {}", entry.handler);
        Err(self.reject_at_frame(index, thrown, reason, message))
    }

    #[cold]
    fn overflow(&self, frame: View<'_>) -> Stop {
        self.reject_with(self.pc(), Reason::Overflow, [Some((self.pc(), frame)), None], "Operand stack overflow")
    }
}

/// JVMS 4.10.1.4: why `frame` is not assignable to `target`, if it is not.
fn misfit(cx: &mut Context<'_>, frame: View<'_>, target: View<'_>) -> Step<Option<Reason>> {
    if frame.stack.len() != target.stack.len() {
        return Ok(Some(Reason::StackSize));
    }
    cx.spend(target.locals.len() + target.stack.len())?;
    if !frame.locals.starts_with(target.locals) {
        for (slot, &wanted) in target.locals.iter().enumerate() {
            let found = frame.locals.get(slot).copied().unwrap_or(Type::TOP);
            if !cx.is_assignable(found, wanted)? {
                return Ok(Some(Reason::mismatch((found, Origin::Local(slot)), (wanted, Origin::MapLocal(slot)))));
            }
        }
    }
    for (slot, (&found, &wanted)) in frame.stack.iter().zip(target.stack).enumerate() {
        if !cx.is_assignable(found, wanted)? {
            return Ok(Some(Reason::mismatch((found, Origin::Stack(slot)), (wanted, Origin::MapStack(slot)))));
        }
    }
    Ok((frame.this_uninitialized && !target.this_uninitialized).then_some(Reason::Flags))
}
