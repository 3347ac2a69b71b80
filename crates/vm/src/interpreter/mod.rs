//! The interpreter. A tight loop runs ops for as long as they take their fast paths, and ordinary code does the rest.
//! Threads run the loop at the same time. For nearly all the rest, one takes the VM lock, and the others run on.
//!
//! Registers and the heap are read without checks of bounds or types. Lowering vouches for the first, and the verifiers
//! for the second. Were they wrong, the guard after the heap would still keep each access away from other memory.
#![allow(unsafe_code)]

mod assume;
mod audit;
mod dispatch;
mod inline;
mod link;
mod link_call;
mod prepare;
mod quick;
mod rivals;
mod selector;
mod slow;
mod translate;
mod unlinked;
mod unwind;

use std::mem;
use std::ptr::NonNull;

use clinit_ir::Reg;

pub(crate) use self::dispatch::change_lock;
pub(crate) use self::link_call::invoke_of;
pub(crate) use self::slow::Slots;
use crate::machine::{Code, Frame, Stop};
use crate::{MethodId, Result, Thread, Thrown};

impl Thread {
    /// Runs `method` on these argument registers, and gives the bits of its result, which is not rooted.
    pub fn interpret(&mut self, method: MethodId, arguments: &[u32]) -> Result<u64> {
        let code = self.code_of(method)?;
        self.run(code, arguments)
    }

    /// As [`interpret`](Self::interpret), but runs the method's own bytecode though a native replaces it.
    pub(crate) fn interpret_replaced(&mut self, method: MethodId, arguments: &[u32]) -> Result<u64> {
        let code = self.replaced_code_of(method)?;
        self.run(code, arguments)
    }

    fn run(&mut self, code: NonNull<Code>, arguments: &[u32]) -> Result<u64> {
        self.check_native_stack()?;
        let (below, mark) = (self.roots.top_frame, self.roots.locals.len());
        // SAFETY: whoever names a method keeps its class alive.
        let result = self.signature(unsafe { code.as_ref() }.method).result;
        let exit = self.stack.push_exit(below, result).ok_or_else(|| self.stack_overflow())?;
        let outer_mark = mem::replace(&mut self.context.root_mark, mark);
        let outcome =
            self.enter(exit, code, arguments, Reg(0)).and_then(|frame| self.run_from(frame, self.count_call(frame)));
        self.context.root_mark = outer_mark;
        self.roots.top_frame = below;
        self.roots.locals.truncate(mark);
        self.roots.locals.extend(outcome.err().and_then(|thrown| thrown.exception()));
        outcome.map(|()| exit.get(Reg(0)))
    }

    fn enter(&mut self, caller: Frame, code: NonNull<Code>, arguments: &[u32], result: Reg) -> Result<Frame> {
        self.push_frame(caller, code, arguments, result).ok_or_else(|| self.stack_overflow())
    }

    /// Pushes a frame for `code` above `caller`, with as many of the arguments as it takes.
    #[inline]
    pub(crate) fn push_frame(
        &mut self,
        caller: Frame,
        code: NonNull<Code>,
        arguments: &[u32],
        result: Reg,
    ) -> Option<Frame> {
        // SAFETY: whoever names a method keeps its class alive.
        let code = unsafe { code.as_ref() };
        let frame = self.stack.push(caller, code, result)?;
        for (register, &slot) in (code.first_arg.0..).zip(&arguments[..code.arg_slots.into()]) {
            frame.set(Reg(register), slot);
        }
        frame.go_to(0);
        Some(frame)
    }

    /// For a frame that has just been pushed: whether it is to stop before its first op.
    #[inline]
    pub(crate) fn count_call(&self, frame: Frame) -> Option<Stop> {
        (self.context.is_on && frame.code().tier.count_call()).then_some(Stop::Called)
    }

    /// Runs until the frame that Rust called returns. If there is a `stop`, it is dealt with first.
    pub(crate) fn run_from(&mut self, mut frame: Frame, mut stop: Option<Stop>) -> Result<()> {
        loop {
            let reason;
            (frame, reason) = stop.map_or_else(|| self.dispatch(frame), |stop| (frame, stop));
            (frame, stop) = match reason {
                Stop::Called => self.start_call(frame),
                Stop::Lapped => self.count_laps(frame),
                Stop::Joined => (frame, None),
                Stop::Exit => {
                    self.reach_exit(frame);
                    return Ok(());
                }
                Stop::Thrown(thrown) => self.catch_and_poll(frame, thrown)?,
                Stop::Slow if let Some(exception) = self.thrown_by(frame) => {
                    self.catch_and_poll(frame, Thrown::Exception(exception))?
                }
                Stop::Attention if self.exit_status().is_none() => {
                    self.attend(frame);
                    (frame, None)
                }
                Stop::Unlinked if self.pass_null_by(frame) => (frame, None),
                Stop::Slow
                    if let code = frame.code()
                        && let Some(next) = self.step_quickly(frame) =>
                {
                    self.after_step(frame, code, next)
                }
                _ => self.go_on_with_lock(frame, reason),
            };
        }
    }

    #[inline(always)]
    fn dispatch(&mut self, frame: Frame) -> (Frame, Stop) {
        if audit::IS_BUILT && self.audit.is_some() {
            self.lock_vm(frame);
            self.stop_others();
            return dispatch::run::<true, false, true>(self, frame);
        }
        self.unlock_unless_alone();
        match (self.context.is_on, self.holds_vm_lock()) {
            (true, true) => dispatch::run::<false, true, true>(self, frame),
            (true, false) => dispatch::run::<false, true, false>(self, frame),
            (false, true) => dispatch::run::<false, false, true>(self, frame),
            (false, false) => dispatch::run::<false, false, false>(self, frame),
        }
    }

    /// Compiled code needs no lock to go on from an exit frame, but Rust does.
    fn reach_exit(&mut self, exit: Frame) {
        if exit.gate().is_none() {
            self.lock_vm(exit);
        }
    }

    /// What the step roots is let go after it.
    fn go_on_with_lock(&mut self, frame: Frame, stop: Stop) -> (Frame, Option<Stop>) {
        let op = || mem::discriminant(&frame.op().get());
        let stopped_op = matches!(stop, Stop::Slow).then(op);
        self.lock_vm(frame);
        let next = match stop {
            // The op has been replaced while this thread waited for the lock, and the new one may have no reason to stop.
            Stop::Slow if stopped_op != Some(op()) => Ok((frame, None)),
            Stop::Slow | Stop::Unlinked => {
                let code = frame.code();
                let next = if stopped_op.is_some() { self.step(frame) } else { self.link_new_op(frame) };
                next.map(|next| self.after_step(frame, code, next))
            }
            Stop::Overflow => Err(self.stack_overflow()),
            _ => Err(Thrown::Halt),
        };
        self.roots.locals.truncate(self.context.root_mark);
        next.unwrap_or_else(|thrown| (frame, Some(Stop::Thrown(thrown))))
    }

    /// A step of `frame`, which ran `code`, has led to `next`. That is a call unless it is the same frame with the same code.
    fn after_step(&self, frame: Frame, code: &Code, next: Frame) -> (Frame, Option<Stop>) {
        let is_call = next != frame || !std::ptr::eq(code, next.code());
        (next, if is_call { self.count_call(next) } else { None })
    }

    /// A loop can be made of handlers alone, with no branch at which to see that the VM has been halted.
    fn catch_and_poll(&mut self, frame: Frame, thrown: Thrown) -> Result<(Frame, Option<Stop>)> {
        let handler = self.unwind(frame, thrown)?;
        self.roots.locals.truncate(self.context.root_mark);
        Ok((handler, self.lock.wants_attention().then_some(Stop::Attention)))
    }
}
