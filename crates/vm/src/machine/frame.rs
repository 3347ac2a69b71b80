//! A thread's Java stack. Each frame is a header and then its registers; the next frame follows directly.
#![allow(unsafe_code)]

use std::io;
use std::ptr::NonNull;

use clinit_ir::{Label, Reg};
use memmap2::{MmapMut, MmapOptions};

use super::op::Op;
use super::{Code, FrameRecord, OpCell, Vm};
use crate::{Kind, MethodId, Obj, limits};

/// A call copies a few registers even to a callee that has fewer.
const OVERSHOOT: usize = 64;

pub(crate) struct Stack {
    memory: MmapMut,
    /// No frame may end past this address.
    limit: usize,
    is_reserve_open: bool,
}

impl Stack {
    /// Our frames are larger than compiled ones, so twice `-Xss` gives about the depth that a program expects.
    pub fn new(size: usize) -> io::Result<Stack> {
        let usable = 2 * size.clamp(limits::MIN_STACK, limits::MAX_STACK);
        let memory = MmapOptions::new().len(usable + limits::STACK_RESERVE + OVERSHOOT).no_reserve_swap().map_anon()?;
        Ok(Stack { limit: memory.as_ptr().addr() + usable, memory, is_reserve_open: false })
    }

    /// What `-Xss` has asked for.
    pub fn nominal_size(&self) -> usize {
        (self.memory.len() - limits::STACK_RESERVE - OVERSHOOT) / 2
    }

    pub fn has_room_above(&self, frame: Frame, bytes: usize) -> bool {
        frame.end().addr() + bytes <= self.limit
    }

    /// Makes room for building a `StackOverflowError`, unless that room is already in use.
    pub fn open_reserve(&mut self) -> bool {
        if self.is_reserve_open {
            return false;
        }
        self.is_reserve_open = true;
        self.limit += limits::STACK_RESERVE;
        true
    }

    pub fn close_reserve(&mut self) {
        self.is_reserve_open = false;
        self.limit -= limits::STACK_RESERVE;
    }

    /// Pushes the frame that a call from Rust returns to. Its first two registers take the result.
    #[inline]
    pub(crate) fn push_exit(&mut self, top: Option<Frame>, result: Kind) -> Option<Frame> {
        self.push_for_rust(top, ExitFields { gate: None, takes_reference: result == Kind::Reference, kept: 0 })
    }

    /// Pushes the exit frame that stands for the compiled frames which have called this gate. It keeps `objects` alive.
    #[inline]
    pub(crate) fn push_marker(&mut self, top: Frame, gate: NonNull<FrameRecord>, objects: &[u32]) -> Frame {
        let fields = ExitFields { gate: Some(gate), takes_reference: false, kept: objects.len() as u16 };
        let marker = self.push_for_rust(Some(top), fields).expect("compiled code is entered only where there is room");
        (ExitFields::FIRST_KEPT..).zip(objects).for_each(|(register, &object)| marker.set(Reg(register), object));
        marker
    }

    #[inline]
    fn push_for_rust(&mut self, top: Option<Frame>, fields: ExitFields) -> Option<Frame> {
        const OPS: &[Op; 2] = &[Op::Exit, Op::Exit];
        let size = frame_bytes((ExitFields::FIRST_KEPT + fields.kept).into());
        let start = top.map_or(self.memory.as_mut_ptr().cast(), Frame::end);
        (start.addr() + size as usize <= self.limit).then(|| {
            // SAFETY: the frame lies within the stack, above every other.
            let frame = unsafe {
                start.write(Header { code: None, pc: OPS.as_ptr(), caller: top, size, result: Reg(0) });
                Frame(NonNull::new_unchecked(start))
            };
            frame.set(Reg(0), 0u64);
            frame.set(ExitFields::REGISTER, fields);
            frame
        })
    }

    /// Pushes a frame for `code` above `caller`, the top frame. Its registers and its pc are not set.
    #[inline(always)]
    pub(crate) fn push(&self, caller: Frame, code: &Code, result: Reg) -> Option<Frame> {
        let (start, size) = (caller.end(), code.frame_bytes);
        if start.addr() + size as usize > self.limit {
            return None;
        }
        // SAFETY: as above.
        unsafe {
            (*start).code = Some(code.into());
            (*start).caller = Some(caller);
            (*start).size = size;
            (*start).result = result;
            Some(Frame(NonNull::new_unchecked(start)))
        }
    }
}

#[repr(C)]
struct Header {
    /// `None` in an exit frame.
    code: Option<NonNull<Code>>,
    /// The op that is running. The dispatch loop keeps it to itself until it calls or stops.
    pc: *const Op,
    caller: Option<Frame>,
    size: u32,
    /// The caller's register for what this frame returns.
    result: Reg,
}

/// What an exit frame has in its registers, after those for the result.
#[derive(Clone, Copy)]
struct ExitFields {
    /// Only a marker has one.
    gate: Option<NonNull<FrameRecord>>,
    /// Whether what is returned to it is a reference.
    takes_reference: bool,
    /// How many objects follow.
    kept: u16,
}

impl ExitFields {
    const REGISTER: Reg = Reg(2);
    const FIRST_KEPT: u16 = ExitFields::REGISTER.0 + (size_of::<ExitFields>() / size_of::<u32>()) as u16;
}

/// The bytes that a frame with this many registers takes.
pub(crate) fn frame_bytes(registers: usize) -> u32 {
    (size_of::<Header>() + registers * size_of::<u32>()).next_multiple_of(align_of::<Header>()) as u32
}

/// A frame that is on some thread's stack. None is kept once it has been popped, and a frame keeps its code's class alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Frame(NonNull<Header>);

impl Frame {
    #[inline(always)]
    fn header<'a>(self) -> &'a Header {
        // SAFETY: the frame is on a stack. Each caller reads one field and lets go.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn end(self) -> *mut Header {
        self.0.as_ptr().wrapping_byte_add(self.header().size as usize)
    }

    #[inline(always)]
    pub(crate) fn caller(self) -> Option<Frame> {
        self.header().caller
    }

    #[inline(always)]
    pub(crate) fn result(self) -> Reg {
        self.header().result
    }

    #[inline(always)]
    pub(crate) fn pc(self) -> *const Op {
        self.header().pc
    }

    /// `pc` is one of the frame's own ops.
    #[inline(always)]
    pub(crate) fn set_pc(self, pc: *const Op) {
        // SAFETY: the frame is on a stack, and no reference to its header is held.
        unsafe { (*self.0.as_ptr()).pc = pc }
    }

    /// The address of a register. The IR names only those that its frame has.
    #[inline(always)]
    pub(crate) fn register(self, register: Reg) -> *mut u32 {
        self.0.as_ptr().wrapping_add(1).cast::<u32>().wrapping_add(register.index())
    }

    #[inline(always)]
    pub(crate) fn get<T: Copy>(self, register: Reg) -> T {
        // SAFETY: the register is in the frame, and is read as a number or as an `Option<Obj>`.
        unsafe { self.register(register).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub(crate) fn set<T: Copy>(self, register: Reg, value: T) {
        // SAFETY: the register is in the frame.
        unsafe { self.register(register).cast::<T>().write_unaligned(value) }
    }

    pub(crate) fn is_exit(self) -> bool {
        self.header().code.is_none()
    }

    pub(crate) fn code<'a>(self) -> &'a Code {
        // SAFETY: a frame keeps its code alive.
        unsafe { self.header().code.expect("an exit frame has no code").as_ref() }
    }

    /// Where the frame's pc is in its code.
    pub(crate) fn position(self) -> usize {
        (self.pc().addr() - self.code().ops.as_ptr().addr()) / size_of::<Op>()
    }

    pub(crate) fn op<'a>(self) -> &'a OpCell {
        &self.code().ops[self.position()]
    }

    pub(crate) fn go_to(self, position: usize) {
        self.set_pc(self.code().ops[position..].as_ptr().cast());
    }

    pub fn method(self) -> MethodId {
        self.code().method
    }

    pub fn for_each_reference(self, vm: &Vm, visit: impl FnMut(Obj)) {
        let method = self.method();
        let object = |register| self.get::<Option<Obj>>(register);
        if let Some(bytecode) = self.code().bytecode() {
            let maps = bytecode.references(vm, method);
            maps.before(Label(self.position() as u32)).filter_map(object).for_each(visit);
        } else {
            let registers = vm.signature(method).parameters.iter().scan(0, |next, &kind| {
                let register = Reg(std::mem::replace(next, *next + kind.slots() as u16));
                Some((kind == Kind::Reference).then_some(register))
            });
            registers.flatten().filter_map(object).for_each(visit);
        }
    }

    /// Clears what the caller has passed to this frame and has no more use for. On the JVM an argument becomes the callee's
    /// variable, so a callee that sets that to null lets the object go.
    pub fn clear_passed_arguments(self, vm: &Vm) {
        let is_called = !self.is_exit() || self.gate().is_some();
        let Some(caller) = self.caller().filter(|caller| is_called && !caller.is_exit()) else { return };
        let method = caller.method();
        if let Some(bytecode) = caller.code().bytecode().filter(|_| !vm.class(method.class).linked().is_dex()) {
            let registers =
                bytecode.references(vm, method).handed_over(&bytecode.body, Label(caller.position() as u32));
            registers.for_each(|register| caller.set(register, 0u32));
        }
    }

    /// A thread's frames, innermost first, with the exit frames among them.
    pub fn all_from(top: Option<Frame>) -> impl Iterator<Item = Frame> {
        std::iter::successors(top, |frame| frame.caller())
    }

    #[inline]
    fn exit_fields(self) -> Option<ExitFields> {
        self.is_exit().then(|| self.get(ExitFields::REGISTER))
    }

    /// For a marker, the record of the gate that compiled code has called.
    #[inline]
    pub fn gate(self) -> Option<NonNull<FrameRecord>> {
        self.exit_fields()?.gate
    }

    /// What an exit frame keeps alive. That includes an object that has been returned to it: the thread may have to
    /// wait for the VM lock before Rust can root the object, and others may collect meanwhile.
    pub fn objects_for_rust(self) -> impl Iterator<Item = Obj> {
        self.exit_fields().into_iter().flat_map(move |ExitFields { takes_reference, kept, .. }| {
            let registers = (ExitFields::FIRST_KEPT..ExitFields::FIRST_KEPT + kept).chain(takes_reference.then_some(0));
            registers.filter_map(move |register| self.get::<Option<Obj>>(Reg(register)))
        })
    }

    /// Goes on after the op that it is at, which is a call that has returned.
    #[inline]
    pub fn advance(self) {
        self.set_pc(self.pc().wrapping_add(1));
    }

    /// Zeroes the registers.
    pub fn clear(self) {
        // SAFETY: they are all in the frame.
        unsafe { self.register(Reg(0)).cast::<u8>().write_bytes(0, self.header().size as usize - size_of::<Header>()) };
    }
}
