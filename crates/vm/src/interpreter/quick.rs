//! What stops the dispatch loop, but needs no VM lock.

use clinit_ir::{Insn, InvokeKind, Reg};

use super::slow::{Slots, first_slots};
use crate::machine::op::Op;
use crate::machine::{Frame, Implementation, UntypedIntrinsic};
use crate::{LoaderId, Obj, Thread, limits};

impl Thread {
    /// Gets past an unlinked test of a type if what it tests is null, for which the JVM resolves nothing.
    pub(super) fn pass_null_by(&mut self, frame: Frame) -> bool {
        let (dst, src) = match frame.code().bytecode().map(|bytecode| bytecode.body.insns[frame.position()]) {
            Some(Insn::CheckCast { dst, src, .. } | Insn::InstanceOf { dst, src, .. })
                if !self.mutator().linked(frame.method().class).is_dex() =>
            {
                (dst, src)
            }
            Some(Insn::Assume { src, .. }) => (src, src),
            _ => return false,
        };
        let is_null = frame.get::<u32>(src) == 0;
        if is_null {
            frame.set(dst, 0u32);
            frame.advance();
        }
        is_null
    }

    /// The exception, if `frame` is at an instruction that throws one. The dex verifier may not have proved that it is one.
    pub(super) fn thrown_by(&self, frame: Frame) -> Option<Obj> {
        let Insn::Throw { exception } = frame.code().bytecode()?.body.insns[frame.position()] else { return None };
        let (shared, exception) = (self.shared(), frame.get::<Option<Obj>>(exception)?);
        let throwable = shared.loaded_class(LoaderId::BOOT, "java/lang/Throwable")?;
        shared.is_instance(exception, throwable).then_some(exception)
    }

    /// For a call that has met another class than the one that its op is for. To replace the op would stop the other threads,
    /// so the call goes by its [`Dispatch`](crate::machine::Dispatch) until it has done so often.
    pub(super) fn puts_off_relinking(&self, frame: Frame) -> bool {
        let dispatch = || frame.code().bytecode()?.dispatches.at(frame.position());
        !self.is_alone() && dispatch().is_none_or(|dispatch| dispatch.calls() < limits::MISSES_BEFORE_RELINKING)
    }

    fn run_walker(&mut self, frame: Frame, slots: u16, walker: &UntypedIntrinsic) -> Option<Frame> {
        let slots = first_slots(frame, slots);
        self.walked_from = Some(frame);
        let bits = walker(self.mutator(), &slots);
        self.walked_from = None;
        frame.set(Reg(0), bits?);
        frame.advance();
        Some(frame)
    }

    /// Gets past the op that `frame` is at, if that is a call which has been made before. Returns the frame to go on in.
    pub(super) fn step_quickly(&mut self, frame: Frame) -> Option<Frame> {
        let op = frame.op().get();
        if let Op::Intrinsic { slots, .. } = op {
            let code = self.mutator().prepared(frame.method(), |method| method.plain.get().map(Box::as_ref))?;
            return self.push_frame(frame.caller()?, code, &first_slots(frame, slots), frame.result());
        }
        if let (Op::Native { slots, .. }, Implementation::Native { walker, .. }) = (op, &frame.code().implementation) {
            return self.run_walker(frame, slots, walker.as_deref()?);
        }
        let is_call = matches!(op, Op::CallIntrinsic { .. } | Op::CallComputed { .. } | Op::CallSite { .. });
        if !is_call && op.cached_receiver().is_none() {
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
                _ if self.puts_off_relinking(frame) => {
                    let dispatch = frame.code().bytecode()?.dispatches.at(frame.position())?;
                    dispatch.note(receiver?);
                    dispatch.selector.as_ref().target(receiver?)?
                }
                _ => return None,
            }
        };
        self.push_frame(frame, code, &slots, result.dst)
    }
}
