//! The interpreter. A tight loop runs ops for as long as they take their fast paths, and ordinary code does the rest.
//! Threads run the loop at the same time. For nearly all the rest, one stops the others first.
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
mod unwind;

use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use clinit_ir::Reg;

use self::dispatch::Stop;
use crate::machine::{Code, Frame};
use crate::{MethodId, Result, Thread};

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
        exit.set(Reg(0), 0u64);
        let outcome = self.enter(exit, code, arguments, Reg(0)).and_then(|frame| self.run_from(frame, mark));
        self.roots.top_frame = below;
        self.roots.locals.truncate(mark);
        self.roots.locals.extend(outcome.err().and_then(|thrown| thrown.exception()));
        outcome.map(|()| exit.get(Reg(0)))
    }

    fn enter(&mut self, caller: Frame, code: NonNull<Code>, arguments: &[u32], result: Reg) -> Result<Frame> {
        self.push_frame(caller, code, arguments, result).ok_or_else(|| self.stack_overflow())
    }

    /// Pushes a frame for `code` above `caller`, with as many of the arguments as it takes.
    fn push_frame(&mut self, caller: Frame, code: NonNull<Code>, arguments: &[u32], result: Reg) -> Option<Frame> {
        // SAFETY: whoever names a method keeps its class alive.
        let code = unsafe { code.as_ref() };
        let frame = self.stack.push(caller, code, result)?;
        for (register, &slot) in (code.first_arg.0..).zip(&arguments[..code.arg_slots.into()]) {
            frame.set(Reg(register), slot);
        }
        frame.go_to(0);
        Some(frame)
    }

    /// Runs until the frame that Rust called returns. What slow steps root above `mark` is let go after each.
    fn run_from(&mut self, mut frame: Frame, mark: usize) -> Result<()> {
        loop {
            let stop;
            (frame, stop) = if audit::IS_BUILT && self.audit.is_some() {
                dispatch::run::<true>(self, frame)
            } else {
                dispatch::run::<false>(self, frame)
            };
            if let Some(next) = self.go_on_beside_others(frame, &stop) {
                frame = next;
                continue;
            }
            self.roots.top_frame = Some(frame);
            let next = match stop {
                Stop::Exit => return Ok(()),
                Stop::Slow => self.step(frame),
                Stop::Attention => Err(crate::Thrown::Halt),
                Stop::Overflow => Err(self.stack_overflow()),
                Stop::Thrown(thrown) => Err(thrown),
            };
            frame = next.or_else(|thrown| self.catch_and_yield(frame, thrown))?;
            self.roots.locals.truncate(mark);
        }
    }

    /// Deals with a stop that needs none of the VM, or else sees to it that this thread is alone. Gives the frame to run next.
    #[inline]
    fn go_on_beside_others(&mut self, frame: Frame, stop: &Stop) -> Option<Frame> {
        match stop {
            Stop::Attention if self.exit_status().is_none() => self.take_turns(frame),
            _ if self.is_alone() => return None,
            _ => match matches!(stop, Stop::Slow).then(|| self.step_quickly(frame)).flatten() {
                Some(next) => return Some(next),
                // Whatever stopped the op may be gone by the time that the others have stopped, so it runs again.
                None => self.go_alone(frame),
            },
        }
        Some(frame)
    }

    /// A loop can be made of handlers alone, with no branch at which to let other threads run.
    fn catch_and_yield(&mut self, frame: Frame, thrown: crate::Thrown) -> Result<Frame> {
        let handler = self.unwind(frame, thrown)?;
        if self.lock.attention.0.load(Relaxed) {
            self.yield_now()?;
        }
        Ok(handler)
    }
}
