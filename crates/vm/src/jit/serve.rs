//! What the VM does when compiled code calls it. The thread holds the VM lock only if it is alone.

use std::ptr::NonNull;

use clinit_compiler::{Shape, Type};
use clinit_heap::GRANULE;
use clinit_ir::{Insn, Reg};
use clinit_linker::ClassUse;
use smallvec::SmallVec;

use super::enter::{from_compiled, to_compiled};
use super::gates::Record;
use crate::interpreter::{Slots, change_lock};
use crate::machine::op::Op;
use crate::machine::{Code, Frame, Selector};
use crate::tables::{try_enter, try_exit};
use crate::{CallTarget, ClassId, Obj, Result, Thread, Thrown};

/// Under stress, one call in so many makes its caller leave for the interpreter.
const CALLS_PER_DIVERSION: u32 = 7;

type ArgumentSlots = [u32; 2 * Shape::MAX_PARAMETERS];

pub(super) extern "C" fn call_interpreted(t: &mut Thread, gate: Record, code: &Code) -> u64 {
    let shape = code.shape.expect("compiled code has called it");
    let buffer = &mut [0; _];
    let slots = t.arguments_as_slots(shape, buffer);
    to_compiled(t.for_compiled_code(gate, &[], |t, marker| t.run_above(marker, code.into(), slots)), shape.result)
}

pub(super) extern "C" fn call_intrinsic(t: &mut Thread, gate: Record, code: &Code) -> u64 {
    let (shape, intrinsic) = code.shape.zip(code.intrinsic()).expect("compiled code has called an intrinsic");
    let buffer = &mut [0; _];
    let slots = t.arguments_as_slots(shape, buffer);
    match (intrinsic.function)(t.mutator(), slots) {
        Some(bits) => to_compiled(bits, shape.result),
        None => {
            let plain = t.mutator().prepared(code.method, |method| method.plain.get().map(Box::as_ref));
            let run = |t: &mut Thread, marker| t.run_above(marker, plain.unwrap_or(code.into()), slots);
            to_compiled(t.for_compiled_code(gate, &[], run), shape.result)
        }
    }
}

/// For a receiver whose class is new to the selector.
pub(super) extern "C" fn call_selected(t: &mut Thread, gate: Record, selector: &Selector) -> u64 {
    let shape = selector.shape().expect("compiled code has made the call");
    let buffer = &mut [0; _];
    let (slots, arguments) = (t.arguments_as_slots(shape, buffer), t.context.arguments.iter().zip(shape.parameters()));
    let objects = arguments.filter(|&(_, ty)| ty == Type::Reference).map(|(&word, ty)| from_compiled(word, ty) as u32);
    let objects: Slots = objects.collect();
    let select_and_run = |t: &mut Thread, marker| {
        t.lock_vm(marker);
        let receiver = t.heap.class_of(Obj::from_bits(slots[0]).expect("compiled code has checked the receiver"));
        let code = t.select_code(selector, receiver)?;
        t.run_above(marker, code, slots)
    };
    to_compiled(t.for_compiled_code(gate, &objects, select_and_run), shape.result)
}

pub(super) extern "C" fn service(t: &mut Thread, gate: Record, code: &Code) -> u64 {
    let position = t.context.arguments[0] as usize;
    let insn = code.bytecode().expect("compiled code is of bytecode").body.insns[position];
    let count = match insn {
        Insn::Invoke { args, .. } | Insn::InvokePolymorphic { args, .. } | Insn::InvokeDynamic { args, .. } => args.len,
        Insn::NewMultiArray { lengths, .. } => lengths.len,
        _ => 1,
    };
    let result = insn.result().map(|(_, kind)| kind.into());
    let operands = &raw const t.context.operands;
    if let Op::CallSite { native } = code.ops[position].get()
        // SAFETY: the method's class remembers the native with its call site. An intrinsic runs no compiled code, and nothing
        // else writes to the operands.
        && let Some(bits) = unsafe { (native.as_ref().run_quickly)(t.mutator(), &*operands) }
    {
        return to_compiled(bits, result);
    }
    let operands = Slots::from_slice(&t.context.operands[..count.into()]);
    let bits = t.for_compiled_code(gate, &[], |t, marker| t.run_instruction(marker, code, position, operands));
    to_compiled(bits, result)
}

pub(super) extern "C" fn poll(t: &mut Thread, gate: Record) {
    t.for_compiled_code(gate, &[], |t, marker| {
        if t.exit_status().is_none() {
            t.attend(marker);
            return Ok(0);
        }
        t.lock_vm(marker);
        Err(Thrown::Halt)
    });
}

pub(super) extern "C" fn allocate(t: &mut Thread, _: Record, granules: u32) {
    let size = granules * GRANULE;
    let is_stressed = t.is_alone() && t.stress_interval.is_some();
    let room = match is_stressed {
        true if t.is_stress_due() => None,
        true => {
            let (shared, buffer) = t.shared_and_buffer();
            shared.heap.refill(buffer, granules)
        }
        false => t.mutator().bump(size),
    };
    t.answer_or_expect_exit(room);
}

pub(super) extern "C" fn search(t: &mut Thread, _: Record, class: u32, target: u32) {
    t.context.answer = t.shared().answer_for_compiled_code(ClassId(class), target).into();
}

pub(super) extern "C" fn enter_monitor(t: &mut Thread, _: Record, object: u64) {
    change_monitor(t, object, try_enter);
}

pub(super) extern "C" fn exit_monitor(t: &mut Thread, _: Record, object: u64) {
    change_monitor(t, object, try_exit);
}

fn change_monitor(t: &mut Thread, object: u64, change: impl Fn(u32, crate::ThreadId) -> Option<u32>) {
    let (heap, object) = (t.mutator().raw_heap(), from_compiled(object, Type::Reference) as u32);
    // SAFETY: compiled code has checked that it is an object.
    let changed = unsafe { change_lock(heap, object, t.id, t.is_alone(), change) };
    t.answer_or_expect_exit(changed.map(|()| 1));
}

/// A result in the interpreter's form, and whether there is one.
#[repr(C)]
pub(super) struct Attempt(u64, u64);

pub(super) extern "C" fn try_intrinsic(t: &mut Thread, code: &Code) -> Attempt {
    let Some(intrinsic) = code.intrinsic() else { return Attempt(0, 0) };
    let operands = &raw const t.context.operands;
    // SAFETY: an intrinsic runs no compiled code, and nothing else writes to the operands.
    (intrinsic.function)(t.mutator(), unsafe { &*operands }).map_or(Attempt(0, 0), |bits| Attempt(bits, 1))
}

pub(super) extern "C" fn remainder(a: f64, b: f64) -> f64 {
    a % b
}

impl Thread {
    fn answer_or_expect_exit(&mut self, answer: Option<u32>) {
        self.context.answer = answer.unwrap_or(0).into();
        self.context.is_exit_expected = answer.is_none();
    }

    /// It fills a buffer of the caller's, since moving the slots out would cost more than the rest of a short call.
    #[inline(always)]
    fn arguments_as_slots<'s>(&self, shape: Shape, slots: &'s mut ArgumentSlots) -> &'s [u32] {
        let mut count = 0;
        for (&word, ty) in self.context.arguments.iter().zip(shape.parameters()) {
            slots[count] = from_compiled(word, ty) as u32;
            slots[count + 1] = (word >> 32) as u32;
            count += if ty.is_wide() { 2 } else { 1 };
        }
        &slots[..count]
    }

    /// Does `work` with a marker for the compiled frames on the Java stack. If it throws, so does the call of the gate.
    #[inline]
    fn for_compiled_code(
        &mut self,
        gate: Record,
        objects: &[u32],
        work: impl FnOnce(&mut Thread, Frame) -> Result<u64>,
    ) -> u64 {
        let marker = self.push_marker(gate, objects);
        let outcome = work(self, marker);
        self.roots.locals.truncate(self.context.root_mark);
        self.unlock_unless_alone();
        if self.context.calls_under_stress != 0 {
            self.context.calls_under_stress = self.context.calls_under_stress % CALLS_PER_DIVERSION + 1;
            if self.context.calls_under_stress == 1 {
                self.shared().caller_of(gate).inspect(|caller| caller.divert());
            }
        }
        outcome.unwrap_or_else(|thrown| self.throw_into_caller_of(gate, thrown))
    }

    #[inline]
    pub(super) fn push_marker(&mut self, gate: Record, objects: &[u32]) -> Frame {
        let (top, _) = self.context.caller.expect("compiled code is running");
        self.stack.push_marker(top, gate, objects)
    }

    /// Nothing collects before a frame that has a handler, or else the interpreter, takes the exception.
    pub(super) fn throw_into_caller_of(&mut self, callee: Record, thrown: Thrown) -> u64 {
        self.context.thrown = Some(thrown);
        self.shared().caller_of(callee).inspect(|caller| caller.divert());
        0
    }

    #[inline]
    fn run_above(&mut self, marker: Frame, code: NonNull<Code>, slots: &[u32]) -> Result<u64> {
        let Some(frame) = self.push_frame(marker, code, slots, Reg(0)) else {
            self.lock_vm(marker);
            return Err(self.stack_overflow());
        };
        self.run_from(frame, self.count_call(frame)).map(|()| marker.get(Reg(0)))
    }

    /// Runs an instruction that compiled code has no code of its own for. Its frame keeps the operands alive.
    fn run_instruction(&mut self, marker: Frame, code: &Code, position: usize, mut operands: Slots) -> Result<u64> {
        let op = code.ops[position].get();
        if let Op::CallComputed { computed } = op
            // SAFETY: the method's class remembers it with its call site.
            && let Some(method) = (unsafe { computed.as_ref() }.choose_quickly)(self.mutator(), &operands)
            && let Some(target) = self.mutator().prepared(method, |method| method.entry.get().map(Box::as_ref))
        {
            return self.run_above(marker, target, &operands);
        }
        let body = &code.bytecode().expect("compiled code is of bytecode").body;
        if let (Insn::NewMultiArray { .. }, Op::Slow { class: Some(class) }) = (body.insns[position], op)
            && let Some(array) = self.mutator().new_multi_array(class, &operands)
        {
            return Ok(array.bits().into());
        }
        self.lock_vm(marker);
        let target = match (body.insns[position], op) {
            // SAFETY: as above.
            (_, Op::CallSite { native }) => return unsafe { native.as_ref() }.run.0(self, &operands),
            (Insn::NewMultiArray { class, .. }, _) => {
                let class = self.resolve_class(code.method.class, class, ClassUse::Other)?;
                let lengths: SmallVec<[i32; 4]> = operands.iter().map(|length| length.cast_signed()).collect();
                return Ok(self.new_multi_array(class, &lengths)?.bits().into());
            }
            (Insn::FillArray { data, .. }, _) => {
                let array = Obj::from_bits(operands[0]).expect("compiled code has checked the array");
                return self.fill_array(array, &body.array_data[data.0 as usize]).map(|()| 0);
            }
            (insn, _) => self.resolve_dynamic_call(code.method, body.pcs[position], insn)?,
        };
        let method = match target {
            CallTarget::Native { native, .. } => return native.run.0(self, &operands),
            CallTarget::Computed(computed) => (computed.choose)(self, &operands)?,
            CallTarget::Method { method, appendix } => {
                self.initialize(method.class)?;
                operands.extend(appendix.map(Obj::bits));
                method
            }
        };
        let target = self.code_of(method)?;
        self.run_above(marker, target, &operands)
    }
}
