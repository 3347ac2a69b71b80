//! The types of the locals and of the operand stack at the current instruction.

use super::Checker;
use super::report::{Origin, Reason};
use crate::jvm::types::Type;
use crate::jvm::{Step, Stop};

#[derive(Default)]
pub(super) struct Frame {
    /// The list may be shorter than `max_locals`. The locals beyond its end are [`Type::TOP`].
    locals: Vec<Type>,
    /// Always `max_stack` long, so that what an instruction has popped can still be shown.
    stack: Vec<Type>,
    depth: usize,
    /// The depth at the start of the instruction.
    marked_depth: usize,
    pub this_uninitialized: bool,
}

/// The current frame, or one of the stack map's.
#[derive(Clone, Copy)]
pub(super) struct View<'f> {
    pub locals: &'f [Type],
    pub stack: &'f [Type],
    pub this_uninitialized: bool,
}

impl Frame {
    #[inline]
    pub fn view(&self) -> View<'_> {
        View { locals: &self.locals, stack: &self.stack[..self.depth], this_uninitialized: self.this_uninitialized }
    }

    #[inline]
    pub fn mark(&mut self) {
        self.marked_depth = self.depth;
    }

    /// The frame with the stack as deep as it was at the start of the instruction.
    pub fn marked_view(&self) -> View<'_> {
        View { stack: &self.stack[..self.marked_depth], ..self.view() }
    }

    pub fn load(&mut self, view: View<'_>) {
        view.locals.clone_into(&mut self.locals);
        self.depth = view.stack.len();
        self.stack[..self.depth].copy_from_slice(view.stack);
        self.this_uninitialized = view.this_uninitialized;
        self.mark();
    }

    /// The slot that was popped last.
    pub fn popped(&self) -> (Type, Origin) {
        (self.stack[self.depth], Origin::Stack(self.depth))
    }
}

impl Checker<'_, '_> {
    pub(super) fn first_frame(&mut self) -> Step {
        let frame = &mut self.frame;
        frame.locals.clear();
        self.result = self.cx.arguments(&mut frame.locals)?;
        frame.this_uninitialized = frame.locals.first() == Some(&Type::UNINITIALIZED_THIS);
        frame.stack.resize(self.code.max_stack.into(), Type::TOP);
        (frame.depth, frame.marked_depth) = (0, 0);
        self.cx.spend(frame.stack.len())
    }

    #[inline]
    pub(super) fn push_slot(&mut self, pushed: Type) -> Step {
        let Some(slot) = self.frame.stack.get_mut(self.frame.depth) else {
            return Err(self.overflow(self.frame.marked_view()));
        };
        *slot = pushed;
        self.frame.depth += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn push(&mut self, pushed: Type) -> Step {
        let Some(high) = pushed.high_half() else { return self.push_slot(pushed) };
        if self.frame.depth + 2 > self.frame.stack.len() {
            return Err(self.overflow(self.frame.marked_view()));
        }
        self.push_slot(pushed)?;
        self.push_slot(high)
    }

    #[inline]
    pub(super) fn pop_any(&mut self) -> Step<Type> {
        let Some(depth) = self.frame.depth.checked_sub(1) else {
            return Err(self.reject(Reason::Underflow, "Operand stack underflow"));
        };
        self.frame.depth = depth;
        Ok(self.frame.stack[depth])
    }

    #[inline]
    pub(super) fn pop_slot(&mut self, wanted: Type) -> Step<Type> {
        let found = self.pop_any()?;
        if self.cx.is_assignable(found, wanted)? { Ok(found) } else { Err(self.bad_operand(wanted)) }
    }

    /// Pops a value that fits `wanted`, and gives its actual type. If both slots of a `long` or a `double` are wrong,
    /// the lower is reported, as on HotSpot.
    #[inline]
    pub(super) fn pop(&mut self, wanted: Type) -> Step<Type> {
        let upper = wanted.high_half().map_or(Ok(wanted), |high| self.pop_slot(high));
        let found = self.pop_slot(wanted)?;
        upper.map(|_| found)
    }

    /// Like [`Self::pop`], for a type that comes from a descriptor. There HotSpot reports the upper slot.
    #[inline]
    pub(super) fn pop_declared(&mut self, wanted: Type) -> Step {
        if let Some(high) = wanted.high_half() {
            self.pop_slot(high)?;
        }
        self.pop_slot(wanted).map(drop)
    }

    #[cold]
    fn bad_operand(&self, wanted: Type) -> Stop {
        self.reject(Reason::mismatch(self.frame.popped(), (wanted, Origin::Implicit)), "Bad type on operand stack")
    }

    /// Requires that a local fits `wanted`, and gives its actual type.
    #[inline]
    pub(super) fn local(&mut self, slot: u16, wanted: Type) -> Step<Type> {
        let index = usize::from(slot);
        let Some(high) = wanted.high_half() else {
            if slot >= self.code.max_locals {
                return Err(self.reject(Reason::LocalIndex(slot), "Local variable table overflow"));
            }
            return self.local_slot(index, wanted);
        };
        if index + 2 > self.frame.locals.len() {
            return Err(self.reject(Reason::LocalIndex(slot), "get long/double overflows locals"));
        }
        self.local_slot(index, wanted)?;
        self.local_slot(index + 1, high).map(|_| wanted)
    }

    #[inline]
    fn local_slot(&mut self, slot: usize, wanted: Type) -> Step<Type> {
        let found = self.frame.locals.get(slot).copied().unwrap_or(Type::TOP);
        if self.cx.is_assignable(found, wanted)? {
            return Ok(found);
        }
        let reason = Reason::mismatch((found, Origin::Local(slot)), (wanted, Origin::Implicit));
        Err(self.reject(reason, "Bad local variable type"))
    }

    pub(super) fn set_local(&mut self, slot: u16, stored: Type) -> Step {
        let first = usize::from(slot);
        let last = first + usize::from(stored.is_wide());
        if last >= self.code.max_locals.into() {
            return Err(self.reject(Reason::LocalIndex(slot), "Local variable table overflow"));
        }
        let locals = &mut self.frame.locals;
        if last >= locals.len() {
            self.cx.spend(last - locals.len())?;
            locals.resize(last + 1, Type::TOP);
        } else if locals[first] == stored {
            return Ok(());
        }
        // Overwriting one slot of a `long` or a `double` makes its other slot unusable.
        if locals[last].is_wide() {
            locals[last + 1] = Type::TOP;
        }
        if locals[first].is_high_half() {
            locals[first - 1] = Type::TOP;
        }
        locals[last] = stored.high_half().unwrap_or(stored);
        locals[first] = stored;
        self.handlers_hold_until = 0;
        Ok(())
    }

    /// Once a constructor has run, gives every copy of its object the initialised type.
    pub(super) fn initialize(&mut self, uninitialized: Type, initialized: Type) -> Step {
        let Frame { locals, stack, depth, this_uninitialized, .. } = &mut self.frame;
        for slot in locals.iter_mut().chain(&mut stack[..*depth]).filter(|slot| **slot == uninitialized) {
            *slot = initialized;
        }
        *this_uninitialized &= uninitialized != Type::UNINITIALIZED_THIS;
        self.handlers_hold_until = 0;
        self.cx.spend(locals.len() + *depth)
    }
}
