//! Deoptimisation: turning a compiled frame into the interpreter's frames, one for each method that it has inlined.
//!
//! If the interpreter called the frame, it gets them back and goes on. If compiled code did, an interpreter runs them above
//! the frame, which then returns their result.

use std::mem;

use clinit_compiler::{Cause, Location, Site, SiteKind, Type};
use clinit_ir::{Label, Reg};
use smallvec::SmallVec;

use super::enter::{from_compiled, to_compiled};
use super::gates::Record;
use crate::machine::{CompiledFrame, Frame, Handover, Stack, Stop, count, native_stack_position};
use crate::{Thread, Thrown};

pub(super) extern "C" fn exit(t: &mut Thread, gate: Record, site: u64) -> u64 {
    let frame = t.frame_that_called(gate);
    t.leave(gate, frame, frame.code.unit.sites[site as usize], 0)
}

pub(super) extern "C" fn landing(t: &mut Thread, gate: Record, returned: u64) -> u64 {
    let frame = t.frame_that_called(gate);
    t.leave(gate, frame, frame.diverted_from(), returned)
}

impl Thread {
    fn frame_that_called<'a>(&mut self, gate: Record) -> CompiledFrame<'a> {
        // SAFETY: this only reads. The code is not freed while the frame is on the stack, whoever has the VM meanwhile.
        let shared = unsafe { &*std::ptr::from_ref(self.shared()) };
        shared.caller_of(gate).expect("only compiled code calls a gate")
    }

    /// Gives what the frame is to return.
    fn leave(&mut self, gate: Record, frame: CompiledFrame, site: Site, returned: u64) -> u64 {
        let thrown = self.context.thrown.take();
        if let Some(thrown) = thrown.filter(|&thrown| thrown == Thrown::Halt || !has_handler(frame, site)) {
            return self.throw_into_caller_of(frame.record(), thrown);
        }
        let is_outermost = self.shared().caller_of(frame.record()).is_none();
        let marker = (!is_outermost).then(|| self.push_marker(gate, &[]));
        let (under, result) =
            marker.map(|marker| (marker, Reg(0))).or(self.context.caller).expect("compiled code is running");
        let top = rebuild_frames(&self.stack, frame, site, under, result);
        if site.kind == SiteKind::Call && thrown.is_none() {
            finish_call(top, returned);
        }
        let handover = Handover { top, thrown, review: self.count_exit(frame, site) };
        let Some(marker) = marker else {
            self.context.handover = Some(handover);
            return 0;
        };
        let outermost = frame.code.unit.frames_at(site).last().expect("a site has a frame");
        let result_type = frame.code_of(outermost).shape.and_then(|shape| shape.result);
        let (top, stop) = self.take_over(handover);
        match self.run_from(top, stop) {
            Ok(()) => to_compiled(marker.get(Reg(0)), result_type),
            Err(thrown) => self.throw_into_caller_of(frame.record(), thrown),
        }
    }

    /// The first failure is not looked into, since the interpreter has yet to see what has happened.
    fn count_exit(&mut self, frame: CompiledFrame, site: Site) -> Option<(usize, Cause)> {
        let SiteKind::Exit(cause @ (Cause::Check | Cause::HoistedCheck)) = site.kind else { return None };
        let is_expected = mem::take(&mut self.context.is_exit_expected)
            || self.lock.wants_attention()
            || native_stack_position() < self.context.stack_limit;
        let exits = (!is_expected).then(|| count(&frame.code.exits))?;
        (frame.code.unit.is_ahead_of_time || exits > 1 && exits.is_power_of_two())
            .then_some((frame.code.addresses.start, cause))
    }

    /// Where the interpreter goes on with the frames that it has been left.
    pub(super) fn take_over(&mut self, Handover { top, thrown, review }: Handover) -> (Frame, Option<Stop>) {
        if let Some((address, cause)) = review {
            self.lock_vm(top);
            self.review(address, cause);
        }
        (top, thrown.map(Stop::Thrown))
    }
}

fn has_handler(frame: CompiledFrame, site: Site) -> bool {
    frame.code.unit.frames_at(site).any(|layout| {
        let bytecode = frame.code_of(layout).bytecode();
        bytecode.is_some_and(|bytecode| bytecode.body.handlers_at(Label(layout.position)).next().is_some())
    })
}

/// Pushes the site's frames above `under`, whose register `result` gets what they return. Gives the innermost.
fn rebuild_frames(stack: &Stack, frame: CompiledFrame, site: Site, mut under: Frame, mut result: Reg) -> Frame {
    let layouts: SmallVec<[_; 8]> = frame.code.unit.frames_at(site).collect();
    for layout in layouts.into_iter().rev() {
        let code = frame.code_of(layout);
        under = stack.push(under, code, result).expect("compiled code is entered only where there is room");
        under.clear();
        under.go_to(layout.position as usize);
        for &location in
            frame.code.unit.locations_in(layout).iter().filter(|location| location.register != Location::KEPT_ALIVE)
        {
            under.set_bits(Reg(location.register), frame.value_at(location), location.ty);
        }
        result = code
            .bytecode()
            .and_then(|bytecode| bytecode.body.insns[layout.position as usize].call_result())
            .unwrap_or(Reg(0));
    }
    under
}

fn finish_call(frame: Frame, returned: u64) {
    let result = frame.code().bytecode().and_then(|bytecode| bytecode.body.insns[frame.position()].result());
    result.inspect(|&(dst, kind)| frame.set_bits(dst, from_compiled(returned, Type::from(kind)), kind.into()));
    frame.advance();
}
