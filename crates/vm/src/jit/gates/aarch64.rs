//! The gates for AArch64. The thread is in `x21`, and calls follow the AAPCS64.

use std::arch::naked_asm;

use super::{ARGUMENTS, HEAP};
use crate::Thread;

pub(crate) const ARE_THERE: bool = true;

macro_rules! calling_gate {
    ($name:ident, $handler:path) => {
        #[unsafe(naked)]
        pub(super) unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!",
                "mov x29, sp",
                "add x9, x21, #{arguments}",
                "stp x1, x2, [x9]",
                "stp x3, x4, [x9, #16]",
                "str x5, [x9, #32]",
                "mov x2, x0",
                "mov x0, x21",
                "mov x1, x29",
                "bl {handler}",
                "ldp x29, x30, [sp], #16",
                "ret",
                arguments = const ARGUMENTS,
                handler = sym $handler,
            )
        }
    };
}

/// Compiled code has no vectors, so the low half of each `v` register is all that it needs back.
macro_rules! keeping_gate {
    ($name:ident, $handler:path) => {
        #[unsafe(naked)]
        pub(super) unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!",
                "mov x29, sp",
                "sub sp, sp, #416",
                keeping_gate!(@each "str"),
                "mov x3, x1",
                "mov x2, x0",
                "mov x0, x21",
                "mov x1, x29",
                "bl {handler}",
                keeping_gate!(@each "ldr"),
                "add sp, sp, #416",
                "ldp x29, x30, [sp], #16",
                "ret",
                handler = sym $handler,
            )
        }
    };
    (@each $access:literal) => {
        concat!(
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18\n",
            $access, " x\\number, [sp, #256 + 8 * \\number]\n",
            ".endr\n",
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n",
            $access, " d\\number, [sp, #8 * \\number]\n",
            ".endr",
        )
    };
}

/// Calls compiled code with the thread's arguments.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn enter(thread: *mut Thread, entry: usize) -> u64 {
    naked_asm!(
        "stp x29, x30, [sp, #-32]!",
        "mov x29, sp",
        "str x21, [sp, #16]",
        "mov x21, x0",
        "mov x10, x1",
        "add x9, x21, #{arguments}",
        "ldp x1, x2, [x9]",
        "ldp x3, x4, [x9, #16]",
        "ldr x5, [x9, #32]",
        "blr x10",
        "ldr x21, [sp, #16]",
        "ldp x29, x30, [sp], #32",
        "ret",
        arguments = const ARGUMENTS,
    )
}

/// A selector's entry: searches its table past the receiver's first choice, and goes on to the method.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn dispatch() {
    naked_asm!(
        "ldr x9, [x21, #{heap}]",
        "ldr w9, [x9, x1]",
        "mov w10, w9",
        "add x12, x0, #16",
        "ldar w12, [x12]",
        "add x11, x0, #8",
        "ldar x11, [x11]",
        "2:",
        "add w10, w10, #1",
        "and w10, w10, w12",
        "add x13, x11, x10, lsl #4",
        "ldar w14, [x13]",
        "cbz w14, 3f",
        "cmp w14, w9",
        "b.ne 2b",
        "ldr x0, [x13, #8]",
        "ldr x16, [x0]",
        "br x16",
        "3:",
        "b {unknown}",
        heap = const HEAP,
        unknown = sym super::call_selected,
    )
}
