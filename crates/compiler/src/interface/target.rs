//! Where compiled code finds the VM's data, and how it calls the VM.

use serde::{Deserialize, Serialize};

use super::Symbol;

/// All the numbers that are written into code as they are. Code fits only a VM that has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The heap's address.
    pub heap: u64,
    pub thread: ThreadFields,
    pub string: StringFields,
}

/// Offsets in the running thread, whose address stays in Cranelift's pinned register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadFields {
    /// Its allocation buffer's next free granule, and the end of those that are free.
    pub buffer: [i32; 2],
    /// The lock word of a monitor that it has entered once.
    pub lock_word: i32,
    /// The lowest address at which a compiled frame may start.
    pub stack_limit: i32,
    /// Its `java.lang.Thread`.
    pub object: i32,
    /// A word for each argument of a call.
    pub arguments: i32,
    /// The operands of an intrinsic or a service, as the interpreter's registers would have them.
    pub operands: i32,
    /// The word in which a gate that keeps all registers leaves its result.
    pub answer: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringFields {
    pub value: u32,
    /// Before JDK 9 there is none, and `value` is a `char[]`.
    pub coder: Option<u32>,
    pub hash: u32,
}

/// A word of the code that is filled in when the code is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Link {
    /// A class's id.
    Class(Symbol),
    Object(Symbol),
    /// The address of a method or a selector. Its first word is the address to call.
    ///
    /// A selector goes on with its table's address and the mask for an index into it. An entry has 16 bytes: a class's id,
    /// and in its second word a method. The selector's own code deals with a class that is not at its first choice.
    Callee(Symbol),
    /// The address of a class's 32-bit word that says who may use it: all threads (-1), or the one with this lock word.
    OpenTo(Symbol),
    Gate(Gate),
    /// The address of the byte that is 1 while threads are asked to stop.
    Attention,
    ClassRows,
    SubtypeCache,
    /// The address of a 32-bit counter that is the code's own.
    Countdown,
    /// 1 once this group of answers is known to hold.
    Ready(u32),
}

/// The functions of the VM that compiled code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gate {
    /// `(site) -> result`: the interpreter runs the rest of this frame.
    Exit,
    /// `(what the last call returned) -> result`: the same, for a frame whose return address the VM has changed.
    Landing,
    /// `(method, position) -> result`: runs one instruction.
    Service,
    /// `(thread, method) -> (result, whether there is one)`
    Intrinsic,
    /// `(a, b) -> a % b`
    Remainder,

    // These are for rare cases. They keep all registers, so that the usual case need not save any.
    /// `()`: stops at a safepoint.
    Poll,
    /// `(granules)`: answers with the granule at which there is room, or with zero if it is time to collect.
    Allocate,
    /// `(class, target)`: answers a question that the [`subtype_cache`] lacks.
    Search,
    /// `(object)`: answers with whether it could be done without waiting or waking.
    EnterMonitor,
    ExitMonitor,
}

/// A table that has a row of 32-bit words for each class id. The row of zero, which is the class of null, is all zero.
pub mod class_row {
    pub const WORDS: usize = 16;
    /// The first columns have the ids of the class's superclasses and its own, starting below `Object`.
    pub const ANCESTORS: u8 = 14;
    pub const MIRROR: u8 = 14;
    pub const HAS_FINALIZER: u8 = 15;
}

/// A direct-mapped table of 64-bit words, each with a question and its answer in the lowest bit.
///
/// A target is a class's id. Its complement asks instead whether an array of that class may hold the value.
pub mod subtype_cache {
    pub const ENTRIES: usize = 1 << 12;
    pub const SPREAD: u32 = 41;
    pub const CLASS_SHIFT: u32 = 33;

    #[inline(always)]
    pub fn index(class: u32, target: u32) -> usize {
        (class.wrapping_mul(SPREAD) ^ target) as usize % ENTRIES
    }

    #[inline(always)]
    pub fn question(class: u32, target: u32) -> u64 {
        u64::from(class) << CLASS_SHIFT | u64::from(target) << 1
    }
}
