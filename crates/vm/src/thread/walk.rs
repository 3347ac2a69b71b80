//! Stacks, for traces and for finding callers.

use crate::machine::{Activation, Frame};
use crate::{MethodId, Mutator, Obj, Shared, Thread, ThreadId};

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

    /// The objects that one of this thread's [`frames`](Self::frames) still has a use for.
    pub fn objects_in_frame(&self, depth: usize) -> Vec<Obj> {
        let mut objects = Vec::new();
        visible(self, self.roots.top_frame)
            .nth(depth)
            .inspect(|frame| frame.for_each_reference(self, |object| objects.push(object)));
        objects
    }

    /// For another thread's, this stops the others.
    pub fn frames_of(&self, thread: ThreadId) -> impl Iterator<Item = StackFrame> {
        let mut top = self.roots.top_frame;
        if thread != self.id {
            self.common.stop_others();
            top = self.threads[thread].roots.get().top_frame;
        }
        visible(self, top).map(StackFrame::of)
    }
}

impl Mutator {
    /// As [`Thread::frames`]. Only a [walker](crate::ClassNatives::with_walker) has them.
    pub fn frames(&self) -> Option<impl Iterator<Item = StackFrame>> {
        Some(visible(self.shared(), Some(self.0.walked_from?)).map(StackFrame::of))
    }
}

impl StackFrame {
    fn of(frame: Activation) -> StackFrame {
        StackFrame { method: frame.method(), pc: frame.original_pc() }
    }
}

/// A native that has handed over to the bytecode that it replaces is no frame of its own.
fn visible(vm: &Shared, top: Option<Frame>) -> impl Iterator<Item = Activation<'_>> {
    let is_native = |frame: Activation| frame.original_pc().is_none();
    let mut inner: Option<Activation> = None;
    vm.activations(top).filter(move |&frame| {
        let inner = inner.replace(frame);
        !is_native(frame) || inner.is_none_or(|inner| inner.method() != frame.method() || is_native(inner))
    })
}
