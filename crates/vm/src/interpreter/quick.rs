//! The calls that stop the dispatch loop, but that need not stop other threads once they have been made before.

use clinit_ir::{Insn, InvokeKind, Reg};

use super::slow::Slots;
use crate::machine::Frame;
use crate::machine::op::Op;
use crate::{Obj, Thread};

impl Thread {
    /// Gets past the op that `frame` is at, if a thread in a shared turn can. Returns the frame to go on in.
    pub(super) fn step_quickly(&mut self, frame: Frame) -> Option<Frame> {
        let op = frame.op().get();
        if let Op::Intrinsic { slots, .. } = op {
            let code = self.mutator().prepared(frame.method(), |method| method.plain.get().map(Box::as_ref))?;
            let slots: Slots = (0..slots).map(|register| frame.get(Reg(register))).collect();
            return self.push_frame(frame.caller()?, code, &slots, frame.result());
        }
        if !matches!(
            op,
            Op::CallIntrinsic { .. } | Op::CallIntrinsicCached { .. } | Op::CallComputed { .. } | Op::CallSite { .. }
        ) {
            return None;
        }
        let body = &frame.code().bytecode()?.body;
        let insn = body.insns[frame.position()];
        let (Insn::Invoke { args, result, .. }
        | Insn::InvokePolymorphic { args, result, .. }
        | Insn::InvokeDynamic { args, result, .. }) = insn
        else {
            return None;
        };
        let slots: Slots = body.args(args).iter().map(|&register| frame.get(register)).collect();
        let receiver = match insn {
            Insn::Invoke { kind, .. } if kind != InvokeKind::Static => {
                Some(self.mutator().class_of(Obj::from_bits(slots[0])?))
            }
            _ => None,
        };
        // SAFETY: what an op points to belongs to a class that the frame's class, or the receiver, keeps alive.
        let code = unsafe {
            match op {
                Op::CallIntrinsic { intrinsic, .. } | Op::CallIntrinsicCached { intrinsic, .. }
                    if op.cached_receiver().is_none_or(|cached| Some(cached) == receiver) =>
                {
                    self.mutator().prepared(intrinsic.as_ref().method, |method| method.plain.get().map(Box::as_ref))?
                }
                Op::CallComputed { computed } => {
                    let method = (computed.as_ref().choose_quickly)(self.mutator(), &slots)?;
                    self.mutator().prepared(method, |method| method.entry.get().map(Box::as_ref))?
                }
                Op::CallSite { native } => {
                    frame.set(result.dst, (native.as_ref().run_quickly)(self.mutator(), &slots)? as u32);
                    frame.go_to(frame.position() + 1);
                    return Some(frame);
                }
                _ => return None,
            }
        };
        self.push_frame(frame, code, &slots, result.dst)
    }
}
