//! Finding the handler for an exception (JVMS §2.10). That takes the VM lock only to resolve what a handler catches.

use std::sync::OnceLock;

use clinit_ir::{Insn, Label};
use clinit_linker::ClassUse;
use clinit_model::ClassIndex;

use crate::machine::Frame;
use crate::{ClassId, Result, Thread, Thrown};

impl Thread {
    /// Pops frames until one catches `thrown`, and returns it. Fails at the frame that Rust or compiled code called from.
    pub(super) fn unwind(&mut self, mut frame: Frame, mut thrown: Thrown) -> Result<Frame> {
        self.roots.locals.extend(thrown.exception());
        while !frame.is_exit() {
            match self.catch(frame, thrown) {
                Ok(()) => return Ok(frame),
                Err(uncaught) => thrown = uncaught,
            }
            frame = frame.caller().expect("an exit frame lies under every other");
        }
        self.reach_exit(frame);
        Err(thrown)
    }

    /// Sends `frame` to its handler for `thrown`. Resolving a handler's class may throw something else in its place.
    fn catch(&mut self, frame: Frame, mut thrown: Thrown) -> Result<()> {
        let Some(bytecode) = frame.code().bytecode() else { return Err(thrown) };
        if matches!(bytecode.body.insns[frame.position()], Insn::Assume { .. }) {
            return Err(thrown);
        }
        let at = Label(frame.position() as u32);
        let handlers = bytecode.body.handlers.iter().zip(&bytecode.caught);
        for (handler, caught) in handlers.filter(|(handler, _)| handler.range.contains(&at)) {
            let exception = thrown.exception().ok_or(Thrown::Halt)?;
            if let Some(index) = handler.class {
                if caught.get().is_none() {
                    thrown = self.resolve_caught(frame, index, caught).err().unwrap_or(thrown);
                }
                if !caught.get().is_some_and(|&class| self.shared().is_instance(exception, class)) {
                    continue;
                }
            }
            frame.set(handler.exception, exception);
            frame.go_to(handler.target.index());
            return Ok(());
        }
        Err(thrown)
    }

    fn resolve_caught(&mut self, frame: Frame, index: ClassIndex, caught: &OnceLock<ClassId>) -> Result<()> {
        self.lock_vm(frame);
        let from = frame.method().class;
        match self.resolve_class(from, index, ClassUse::Constant) {
            Ok(class) => _ = caught.set(class),
            // Android passes over a handler whose class is missing.
            Err(failure) if self.class(from).linked().is_dex() && self.is_loading_failure(failure) => {}
            Err(failure) => {
                self.roots.locals.extend(failure.exception());
                return Err(failure);
            }
        }
        Ok(())
    }

    /// A full stack says nothing about the class that was being resolved.
    fn is_loading_failure(&self, thrown: Thrown) -> bool {
        thrown.exception().is_some() && !self.is_exception(thrown, "java/lang/StackOverflowError")
    }
}
