//! Finding the handler for an exception (JVMS §2.10).

use clinit_ir::{Insn, Label};
use clinit_linker::ClassUse;

use crate::machine::Frame;
use crate::{Result, Thread, Thrown};

impl Thread {
    /// Pops frames until one catches `thrown`, and returns it. Fails at the frame that Rust called from.
    pub(super) fn unwind(&mut self, mut frame: Frame, mut thrown: Thrown) -> Result<Frame> {
        while !frame.is_exit() {
            self.roots.top_frame = Some(frame);
            match self.catch(frame, thrown) {
                Ok(()) => return Ok(frame),
                Err(uncaught) => thrown = uncaught,
            }
            frame = frame.caller().expect("an exit frame lies under every other");
        }
        Err(thrown)
    }

    /// Sends `frame` to its handler for `thrown`. Resolving a handler's class may throw something else in its place.
    fn catch(&mut self, frame: Frame, mut thrown: Thrown) -> Result<()> {
        let Some(bytecode) = frame.code().bytecode() else { return Err(thrown) };
        if matches!(bytecode.body.insns[frame.position()], Insn::Assume { .. }) {
            return Err(thrown);
        }
        let (from, at) = (frame.method().class, Label(frame.position() as u32));
        let handlers = bytecode.body.handlers.iter().zip(&bytecode.caught);
        for (handler, caught) in handlers.filter(|(handler, _)| handler.range.contains(&at)) {
            let exception = self.root(thrown.exception().ok_or(Thrown::Halt)?);
            if let Some(index) = handler.class {
                match caught.get().map_or_else(|| self.resolve_class(from, index, ClassUse::Constant), Ok) {
                    Ok(class) => caught.set(Some(class)),
                    // Android passes over a handler whose class is missing.
                    Err(failure) if self.class(from).linked().is_dex() && self.is_loading_failure(failure) => {}
                    Err(failure) => thrown = failure,
                }
                if !caught.get().is_some_and(|class| self.is_instance(exception, class)) {
                    continue;
                }
            }
            frame.set(handler.exception, exception);
            frame.go_to(handler.target.index());
            return Ok(());
        }
        Err(thrown)
    }

    /// A full stack says nothing about the class that was being resolved.
    fn is_loading_failure(&self, thrown: Thrown) -> bool {
        thrown.exception().is_some() && !self.is_exception(thrown, "java/lang/StackOverflowError")
    }
}
