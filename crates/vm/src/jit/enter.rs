//! From the interpreter into compiled code.

use clinit_compiler::{Shape, Type};
use clinit_heap::GRANULE;
use clinit_ir::Reg;

use super::gates;
use crate::machine::{Frame, Stop, native_stack_position};
use crate::{Thread, limits};

/// A value as compiled code has it, from its bits in the interpreter.
#[inline(always)]
pub(super) fn to_compiled(bits: u64, ty: Option<Type>) -> u64 {
    if ty == Some(Type::Reference) { u64::from(bits as u32) * u64::from(GRANULE) } else { bits }
}

#[inline(always)]
pub(super) fn from_compiled(word: u64, ty: Type) -> u64 {
    if ty == Type::Reference { word / u64::from(GRANULE) } else { word }
}

impl Frame {
    #[inline(always)]
    pub(super) fn set_bits(self, register: Reg, bits: u64, ty: Type) {
        if ty.is_wide() { self.set(register, bits) } else { self.set(register, bits as u32) }
    }
}

impl Thread {
    /// Compiled code is left out where either stack is nearly full, so it is always the interpreter that overflows.
    #[inline]
    pub(super) fn has_room_to_enter(&self, frame: Frame) -> bool {
        native_stack_position() > self.context.stack_limit && self.stack.has_room_above(frame, limits::ROOM_FOR_FRAMES)
    }

    /// Runs the method's machine code in place of a frame that has just been pushed.
    #[inline]
    pub(super) fn enter_at_start(&mut self, frame: Frame, entry: usize, shape: Shape) -> (Frame, Option<Stop>) {
        let mut register = frame.code().first_arg;
        for (argument, ty) in self.context.arguments.iter_mut().zip(shape.parameters()) {
            let bits = if ty.is_wide() { frame.get(register) } else { frame.get::<u32>(register).into() };
            *argument = to_compiled(bits, Some(ty));
            register.0 += 1 + u16::from(ty.is_wide());
        }
        self.run_compiled(frame, entry, shape)
    }

    /// Runs machine code in place of a frame that is at a loop. The code reads the registers before it calls anything.
    pub(super) fn enter_at_loop(&mut self, frame: Frame, entry: usize, shape: Shape) -> (Frame, Option<Stop>) {
        self.context.arguments[0] = frame.register(Reg(0)).expose_provenance() as u64;
        self.run_compiled(frame, entry, shape)
    }

    #[inline]
    fn run_compiled(&mut self, frame: Frame, entry: usize, shape: Shape) -> (Frame, Option<Stop>) {
        let (caller, result) = (frame.caller().expect("an exit frame lies under every other"), frame.result());
        self.unlock_unless_alone();
        let outer = self.context.caller.replace((caller, result));
        // SAFETY: the code is the frame's method's, and all that it assumes holds. Only it uses the thread meanwhile.
        let returned = unsafe { gates::enter(self, entry) };
        self.context.caller = outer;
        if let Some(handover) = self.context.handover.take() {
            return self.take_over(handover);
        }
        if let Some(thrown) = self.context.thrown.take() {
            return (caller, Some(Stop::Thrown(thrown)));
        }
        shape.result.inspect(|&ty| caller.set_bits(result, from_compiled(returned, ty), ty));
        caller.advance();
        (caller, None)
    }
}
