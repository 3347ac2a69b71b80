//! A thread's Java stack. Each frame is a header and then its registers; the next frame follows directly.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::io;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use clinit_ir::{Label, ReferenceMaps, Reg};
use memmap2::{MmapMut, MmapOptions};

use super::op::Op;
use super::{Code, Vm};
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

    /// Pushes the frame that a call from Rust returns to. Its two registers take the result.
    pub(crate) fn push_exit(&mut self, top: Option<Frame>, result: Kind) -> Option<Frame> {
        const OPS: &[Op; 2] = &[Op::Exit, Op::Exit];
        let size = frame_bytes(Kind::Long.slots());
        let start = top.map_or(self.memory.as_mut_ptr().cast(), Frame::end);
        let takes_reference = MaybeUninit::new(result == Kind::Reference);
        let header = Header { code: None, pc: OPS.as_ptr(), caller: top, size, result: Reg(0), takes_reference };
        (start.addr() + size as usize <= self.limit).then(|| {
            // SAFETY: the frame lies within the stack, above every other.
            unsafe {
                start.write(header);
                Frame(NonNull::new_unchecked(start))
            }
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
    /// Only set in an exit frame: whether what is returned to it is a reference.
    takes_reference: MaybeUninit<bool>,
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

    pub(crate) fn op<'a>(self) -> &'a Cell<Op> {
        &self.code().ops[self.position()]
    }

    pub(crate) fn go_to(self, position: usize) {
        self.set_pc(self.code().ops[position..].as_ptr().cast());
    }

    pub fn method(self) -> MethodId {
        self.code().method
    }

    /// The offset in the original bytecode. `None` in a native.
    pub fn original_pc(self) -> Option<u32> {
        self.code().bytecode().map(|bytecode| bytecode.body.pcs[self.position()])
    }

    pub fn for_each_reference(self, vm: &Vm, visit: impl FnMut(Obj)) {
        let method = self.method();
        let object = |register| self.get::<Option<Obj>>(register);
        if let Some(bytecode) = self.code().bytecode() {
            let analyse = || ReferenceMaps::new(&bytecode.body, vm.method(method).class(), method.index);
            let maps = bytecode.maps.get_or_init(analyse);
            maps.before(Label(self.position() as u32)).filter_map(object).for_each(visit);
        } else {
            let registers = vm.signature(method).parameters.iter().scan(0, |next, &kind| {
                let register = Reg(std::mem::replace(next, *next + kind.slots() as u16));
                Some((kind == Kind::Reference).then_some(register))
            });
            registers.flatten().filter_map(object).for_each(visit);
        }
    }
}

/// A thread's Java frames, innermost first.
pub(crate) fn frames_from(top: Option<Frame>) -> impl Iterator<Item = Frame> {
    std::iter::successors(top, |frame| frame.caller()).filter(|frame| !frame.is_exit())
}

/// The object that has been returned to Rust, if `top` is an exit frame. A thread that gets there in a shared turn
/// waits to be alone before Rust can root the object, and others may collect meanwhile.
pub(crate) fn returned_object(top: Frame) -> Option<Obj> {
    // SAFETY: an exit frame has the flag set.
    let is_reference = top.is_exit() && unsafe { top.header().takes_reference.assume_init() };
    if is_reference { top.get(Reg(0)) } else { None }
}
