//! The procedure call standard for ARM64 (AAPCS64), with its appendix on variable argument lists.

use std::arch::naked_asm;
use std::ffi::c_void;

use super::{Registers, Variadic, next_slot};

pub const INTEGER_REGISTERS: usize = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct VaList {
    stack: *const u64,
    integers_end: *const u64,
    floats_end: *const u64,
    /// Negative offsets from those ends, until the registers are used up.
    next_integer: i32,
    next_float: i32,
}

impl VaList {
    /// # Safety
    /// The next argument must be an integer or a pointer, or with `is_float` a `double`.
    pub unsafe fn next(&mut self, is_float: bool) -> u64 {
        let (offset, size, end) = match is_float {
            true => (&mut self.next_float, 16, self.floats_end),
            false => (&mut self.next_integer, 8, self.integers_end),
        };
        // SAFETY: an argument that found no register is on the stack.
        unsafe {
            if *offset >= 0 {
                return next_slot(&mut self.stack);
            }
            *offset += size;
            end.byte_offset((*offset - size) as isize).read()
        }
    }
}

/// Does what `va_start` does, for a function with no named parameter.
#[unsafe(naked)]
pub unsafe extern "C" fn variadic<V: Variadic>() {
    naked_asm!(
        "stp x29, x30, [sp, #-240]!; mov x29, sp",
        "stp q0, q1, [sp, #48]; stp q2, q3, [sp, #80]; stp q4, q5, [sp, #112]; stp q6, q7, [sp, #144]",
        "stp x0, x1, [sp, #176]; stp x2, x3, [sp, #192]; stp x4, x5, [sp, #208]; stp x6, x7, [sp, #224]",
        "add x9, sp, #240; stp x9, x9, [sp, #16]",
        "add x9, sp, #176; str x9, [sp, #32]",
        "mov w9, #-64; mov w10, #-128; stp w9, w10, [sp, #40]",
        "add x0, sp, #16",
        "bl {body}",
        "ldp x29, x30, [sp], #240",
        "ret",
        body = sym V::call,
    )
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn call(
    function: *const c_void,
    registers: &mut Registers,
    stack: *const u64,
    slots: usize,
) {
    naked_asm!(
        "stp x29, x30, [sp, #-32]!; mov x29, sp; str x19, [sp, #16]",
        "mov x16, x0; mov x19, x1",
        "add x2, x2, x3, lsl #3",
        "2: cbz x3, 3f; ldp x9, x10, [x2, #-16]!; stp x9, x10, [sp, #-16]!; sub x3, x3, #2; b 2b",
        "3: ldp d0, d1, [x19]; ldp d2, d3, [x19, #16]; ldp d4, d5, [x19, #32]; ldp d6, d7, [x19, #48]",
        "ldp x0, x1, [x19, #64]; ldp x2, x3, [x19, #80]; ldp x4, x5, [x19, #96]; ldp x6, x7, [x19, #112]",
        "blr x16",
        "str d0, [x19]; str x0, [x19, #64]",
        "mov sp, x29; ldr x19, [sp, #16]; ldp x29, x30, [sp], #32",
        "ret",
    )
}
