//! What the dispatch loop leaves to ordinary code: rare instructions, and common ones that cannot take their fast path.

use std::ptr::NonNull;

use clinit_heap::{ARRAY_BASE, copy_bytes};
use clinit_ir::{self as ir, ArrayData, Body, CallResult, Insn, InvokeKind, Reg};
use clinit_linker::FieldAccess;
use smallvec::SmallVec;

use crate::machine::op::Op;
use crate::machine::{Frame, UntypedNative};
use crate::{ClassId, Obj, Result, Thread, Thrown};

pub(crate) type Slots = SmallVec<[u32; 16]>;

/// The arguments of a native or an intrinsic, which are the first registers of its frame.
#[inline]
pub(super) fn first_slots(frame: Frame, count: u16) -> Slots {
    (0..count).map(|register| frame.get(Reg(register))).collect()
}

impl Thread {
    /// Gets past whatever stopped the op that `frame` is at. Returns the frame to go on in.
    pub(super) fn step(&mut self, frame: Frame) -> Result<Frame> {
        let op = frame.op().get();
        match op {
            Op::Native { slots, native } => {
                self.run_native(frame, slots, native)?;
                frame.advance();
                return Ok(frame);
            }
            Op::Intrinsic { slots, .. } => return self.pass_over_intrinsic(frame, slots),
            _ => {}
        }
        let body = &frame.code().bytecode().expect("a native's ops have no slow path").body;
        match body.insns[frame.position()] {
            insn @ (Insn::Invoke { args, result, .. }
            | Insn::InvokePolymorphic { args, result, .. }
            | Insn::InvokeDynamic { args, result, .. }) => self.call_slowly(frame, insn, body.args(args), result),
            insn => {
                self.execute(frame, body, insn, op)?;
                frame.go_to(frame.position() + 1);
                Ok(frame)
            }
        }
    }

    /// Leaves the result in the first register of the native's frame, which is the top one.
    #[inline(always)]
    pub(super) fn run_native(&mut self, frame: Frame, slots: u16, native: NonNull<UntypedNative>) -> Result<()> {
        let mark = self.roots.locals.len();
        // SAFETY: the method keeps each native that it was ever bound to, and its frame has these registers.
        let bits = unsafe { native.as_ref()(self, std::slice::from_raw_parts(frame.register(Reg(0)), slots.into())) }?;
        frame.set(Reg(0), bits);
        self.roots.locals.truncate(mark);
        Ok(())
    }

    fn execute(&mut self, frame: Frame, body: &Body, insn: Insn, op: Op) -> Result<()> {
        let slots = |args| body.args(args).iter().map(|&register| frame.get(register));
        match (insn, op) {
            (_, Op::New { dst, class, .. }) => frame.set(dst, self.new_instance(class)?),
            (_, Op::NewArray { dst, length, class, .. }) => frame.set(dst, self.new_array(class, frame.get(length))?),
            (Insn::NewMultiArray { dst, lengths, .. }, Op::Slow { class: Some(class) }) => {
                let lengths: SmallVec<[i32; 4]> = slots(lengths).map(u32::cast_signed).collect();
                frame.set(dst, self.new_multi_array(class, &lengths)?);
            }
            (Insn::NewFilledArray { dst, elements, .. }, Op::Slow { class: Some(class) }) => {
                frame.set(dst, self.new_filled_array(class, &slots(elements).collect::<Slots>())?);
            }
            (Insn::GetField { dst, object, field, .. }, Op::Slow { .. }) => {
                self.access_guarded(frame, object, field, FieldAccess::Get, dst)?
            }
            (Insn::PutField { src, object, field, .. }, Op::Slow { .. }) => {
                self.access_guarded(frame, object, field, FieldAccess::Put, src)?
            }
            (Insn::FillArray { array, data }, _) => {
                let array = self.non_null(frame, array)?;
                self.fill_array(array, &body.array_data[data.0 as usize])?;
            }
            (Insn::MonitorEnter { object }, _) => {
                self.non_null(frame, object).and_then(|object| self.enter_monitor(object))?
            }
            (Insn::MonitorExit { object }, _) => {
                self.non_null(frame, object).and_then(|object| self.exit_monitor(object))?
            }
            (insn, op) => return Err(self.fault(frame, insn, op).expect_err("the op stopped for a reason")),
        }
        Ok(())
    }

    /// Throws what an instruction stopped for.
    fn fault(&mut self, frame: Frame, insn: Insn, op: Op) -> Result<()> {
        match (insn, op) {
            (Insn::Throw { exception }, _) => {
                let exception = self.non_null(frame, exception)?;
                Err(self.broken_assumption(frame, exception, "java.lang.Throwable"))
            }
            (Insn::Assume { src, .. }, Op::CheckCast(test)) => {
                let (object, wanted) = (self.non_null(frame, src)?, self.class(test.class).source_name());
                Err(self.broken_assumption(frame, object, &wanted))
            }
            (Insn::Int { .. } | Insn::Long { .. }, _) => {
                let message = if self.platform.is_android() { "divide by zero" } else { "/ by zero" };
                Err(self.throw("java/lang/ArithmeticException", message))
            }
            (_, Op::StoreReference(access)) => {
                let array = self.non_null(frame, access.array)?;
                self.set_element(array, frame.get(access.index), frame.get(access.value))
            }
            (Insn::ArrayLoad { array, index, .. } | Insn::ArrayStore { array, index, .. }, _) => {
                let array = self.non_null(frame, array)?;
                self.check_index(array, frame.get(index)).map(drop)
            }
            (_, Op::CheckCast(test)) => {
                self.non_null(frame, test.src).and_then(|object| self.check_cast(object, test.class))
            }
            _ => Err(self.null_dereference()),
        }
    }

    pub(super) fn non_null(&mut self, frame: Frame, register: Reg) -> Result<Obj> {
        frame.get::<Option<Obj>>(register).ok_or_else(|| self.null_dereference())
    }

    /// The `NullPointerException` of the instruction that the top frame is at.
    #[cold]
    fn null_dereference(&mut self) -> Thrown {
        let message = self.runtime().null_dereference_message(self);
        self.throw_with("java/lang/NullPointerException", message.as_deref(), None)
    }

    /// A call stops for a null receiver, for one of a class that is new to it, or for want of a fast path.
    fn call_slowly(&mut self, frame: Frame, insn: Insn, args: &[Reg], result: CallResult) -> Result<Frame> {
        let slots: Slots = args.iter().map(|&register| frame.get(register)).collect();
        let receiver = match insn {
            Insn::Invoke { kind, .. } if kind != InvokeKind::Static => self.non_null(frame, args[0]).map(Some)?,
            _ => None,
        };
        let (op, receiver) = (frame.op().get(), receiver.map(|receiver| self.heap.class_of(receiver)));
        // SAFETY: what an op points to belongs to a class that the frame's class, or the receiver, keeps alive.
        match (op, receiver) {
            (Op::CallComputed { computed }, _) => {
                // SAFETY: the class of this frame remembers it with its call site.
                let code =
                    (unsafe { computed.as_ref() }.choose)(self, &slots).and_then(|method| self.code_of(method))?;
                return self.enter(frame, code, &slots, result.dst);
            }
            (Op::CallChecked, _) => {
                let code = self.check_special_receiver(&slots).and_then(|method| self.code_of(method))?;
                return self.enter(frame, code, &slots, result.dst);
            }
            (Op::CallSite { native }, _) => {
                // SAFETY: as above.
                frame.set(result.dst, unsafe { native.as_ref() }.run.0(self, &slots)? as u32);
                frame.go_to(frame.position() + 1);
            }
            (Op::Construct { object }, _) => {
                self.non_null(frame, object).and_then(|object| self.begin_life(object))?;
                frame.go_to(frame.position() + 1);
            }
            (Op::CallAdded { native }, _) => {
                // SAFETY: the class of this frame remembers the native with its call site.
                let bits = unsafe { native.as_ref() }(self, &slots)?;
                match result.kind {
                    Some(ir::Kind::Wide) => frame.set(result.dst, bits),
                    _ => frame.set(result.dst, bits as u32),
                }
                frame.go_to(frame.position() + 1);
            }
            (Op::CallIntrinsic { intrinsic, .. } | Op::CallIntrinsicCached { intrinsic, .. }, _)
                if op.cached_receiver().is_none_or(|cached| Some(cached) == receiver) =>
            {
                // SAFETY: as above.
                let code = self.plain_code_of(unsafe { intrinsic.as_ref() }.method)?;
                return self.enter(frame, code, &slots, result.dst);
            }
            (Op::CallSelected { dispatch, .. } | Op::CallSelectedMany { dispatch, .. }, Some(receiver)) => {
                // SAFETY: as above.
                self.select_code(unsafe { dispatch.as_ref().selector.as_ref() }, receiver)?;
            }
            (_, Some(receiver))
                if let Insn::Invoke { kind, method, .. } = insn
                    && op.cached_receiver().is_some()
                    && self.puts_off_relinking(frame) =>
            {
                let call = self.resolve_method(frame.method().class, method, kind)?;
                let selector = self.selector(call);
                let code = self.select_code(&selector, receiver)?;
                frame.dispatch(&selector).note(receiver);
                return self.enter(frame, code, &slots, result.dst);
            }
            _ => return self.link_op(frame),
        }
        Ok(frame)
    }

    /// Puts the method's plain code in the place of the frame of its intrinsic.
    fn pass_over_intrinsic(&mut self, frame: Frame, slots: u16) -> Result<Frame> {
        let code = self.plain_code_of(frame.method())?;
        let slots = first_slots(frame, slots);
        self.enter(frame.caller().expect("an exit frame lies under every other"), code, &slots, frame.result())
    }

    fn new_filled_array(&mut self, class: ClassId, elements: &[u32]) -> Result<Obj> {
        if self.class(class).element_kind().is_none_or(|element| element.size() != 4) {
            let message = format!("Bad filled array request for type {}", self.class(class).source_name());
            return Err(self.throw("java/lang/RuntimeException", message));
        }
        let array = self.new_array(class, elements.len() as i32)?;
        // The verifier may have lacked the classes to prove this.
        if self
            .class(class)
            .linked()
            .component()
            .is_some_and(|component| !component.is_primitive() && !component.is_interface())
        {
            (0..).zip(elements).try_for_each(|(index, &bits)| self.set_element(array, index, Obj::from_bits(bits)))?;
        }
        self.heap.set_elements(array, 0, elements);
        Ok(array)
    }

    pub(crate) fn fill_array(&mut self, array: Obj, data: &ArrayData) -> Result<()> {
        let (length, count) = (self.heap.array_length(array), data.bytes.len() / usize::from(data.element_size));
        if count > length {
            let message = format!("failed FILL_ARRAY_DATA; length={length}, index={count}");
            return Err(self.throw("java/lang/ArrayIndexOutOfBoundsException", message));
        }
        let elements = self.heap.address(array, ARRAY_BASE as usize, data.bytes.len());
        // SAFETY: the range is in the heap.
        unsafe { copy_bytes(data.bytes.as_ptr(), elements, data.bytes.len()) };
        Ok(())
    }
}
