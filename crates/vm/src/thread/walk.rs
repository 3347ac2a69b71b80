//! Stacks, for traces and for finding callers.

use super::ThreadId;
use crate::interpreter::frames_from;
use crate::{MethodId, Thread};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackFrame {
    pub method: MethodId,
    /// The offset in the original bytecode. `None` if the method runs as a native.
    pub pc: Option<u32>,
}

impl Thread {
    /// This thread's frames, innermost first. Inside a native, the first is the native's own.
    pub fn frames(&self) -> impl Iterator<Item = StackFrame> {
        self.frames_of(self.id)
    }

    pub fn frames_of(&self, thread: ThreadId) -> impl Iterator<Item = StackFrame> {
        let roots = if thread == self.id { &self.roots } else { &self.threads[thread].roots };
        let frames = frames_from(roots).map(|frame| StackFrame { method: frame.method(), pc: frame.original_pc() });
        // A native that has handed over to the bytecode that it replaces is no frame of its own.
        let mut inner: Option<StackFrame> = None;
        frames.filter(move |&frame| {
            let inner = inner.replace(frame);
            frame.pc.is_some() || inner.is_none_or(|inner| inner.method != frame.method || inner.pc.is_none())
        })
    }
}
