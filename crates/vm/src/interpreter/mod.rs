//! The interpreter. A tight loop runs ops for as long as they take their fast paths, and ordinary code does the rest.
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
        let exit = self.stack.push_exit(below).ok_or_else(|| self.stack_overflow())?;
        exit.set(Reg(0), 0u64);
        let outcome = self.enter(exit, code, arguments, Reg(0)).and_then(|frame| self.run_from(frame, mark));
        self.roots.top_frame = below;
        self.roots.locals.truncate(mark);
        self.roots.locals.extend(outcome.err().and_then(|thrown| thrown.exception()));
        outcome.map(|()| exit.get(Reg(0)))
    }

    /// Pushes a frame for `code` above `caller`, with as many of the arguments as it takes.
    fn enter(&mut self, caller: Frame, code: NonNull<Code>, arguments: &[u32], result: Reg) -> Result<Frame> {
        // SAFETY: whoever names a method keeps its class alive.
        let code = unsafe { code.as_ref() };
        let frame = self.stack.push(caller, code, result).ok_or_else(|| self.stack_overflow())?;
        for (register, &slot) in (code.first_arg.0..).zip(&arguments[..code.arg_slots.into()]) {
            frame.set(Reg(register), slot);
        }
        frame.go_to(0);
        Ok(frame)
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
            self.roots.top_frame = Some(frame);
            let next = match stop {
                Stop::Exit => return Ok(()),
                Stop::Slow => self.step(frame),
                Stop::Attention => self.yield_now().map(|()| frame),
                Stop::Overflow => Err(self.stack_overflow()),
                Stop::Thrown(thrown) => Err(thrown),
            };
            frame = next.or_else(|thrown| self.catch_and_yield(frame, thrown))?;
            self.roots.locals.truncate(mark);
        }
    }

    /// A loop can be made of handlers alone, with no branch at which to let other threads run.
    fn catch_and_yield(&mut self, frame: Frame, thrown: crate::Thrown) -> Result<Frame> {
        let handler = self.unwind(frame, thrown)?;
        if self.lock.attention.load(Relaxed) {
            self.yield_now()?;
        }
        Ok(handler)
    }
}
