//! The System V ABI for x86-64, sections 3.2.3 and 3.5.7.

use std::arch::naked_asm;
use std::ffi::c_void;

use super::{FLOAT_REGISTERS, Registers, Variadic, next_slot};

pub const INTEGER_REGISTERS: usize = 6;
const INTEGERS_END: u32 = 8 * INTEGER_REGISTERS as u32;
const FLOATS_END: u32 = INTEGERS_END + 16 * FLOAT_REGISTERS as u32;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct VaList {
    next_integer: u32,
    next_float: u32,
    stack: *const u64,
    saved_registers: *const u64,
}

impl VaList {
    /// # Safety
    /// The next argument must be an integer or a pointer, or with `is_float` a `double`.
    pub unsafe fn next(&mut self, is_float: bool) -> u64 {
        let (offset, size, end) =
            if is_float { (&mut self.next_float, 16, FLOATS_END) } else { (&mut self.next_integer, 8, INTEGERS_END) };
        // SAFETY: an argument that found no register is on the stack.
        unsafe {
            if *offset >= end {
                return next_slot(&mut self.stack);
            }
            *offset += size;
            self.saved_registers.byte_add((*offset - size) as usize).read()
        }
    }
}

/// Does what `va_start` does, for a function with no named parameter.
#[unsafe(naked)]
pub unsafe extern "C" fn variadic<V: Variadic>() {
    naked_asm!(
        "sub rsp, 200",
        "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
        "movq [rsp + 48], xmm0; movq [rsp + 64], xmm1; movq [rsp + 80], xmm2; movq [rsp + 96], xmm3",
        "movq [rsp + 112], xmm4; movq [rsp + 128], xmm5; movq [rsp + 144], xmm6; movq [rsp + 160], xmm7",
        "lea rdi, [rsp + 176]",
        "mov dword ptr [rdi], 0; mov dword ptr [rdi + 4], 48",
        "lea rax, [rsp + 208]; mov [rdi + 8], rax; mov [rdi + 16], rsp",
        "call {body}",
        "add rsp, 200",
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
        "push rbp; mov rbp, rsp; push rbx; push rbx",
        "mov r11, rdi; mov rbx, rsi",
        "2: jrcxz 3f; push qword ptr [rdx + 8 * rcx - 8]; dec rcx; jmp 2b",
        "3: movq xmm0, [rbx]; movq xmm1, [rbx + 8]; movq xmm2, [rbx + 16]; movq xmm3, [rbx + 24]",
        "movq xmm4, [rbx + 32]; movq xmm5, [rbx + 40]; movq xmm6, [rbx + 48]; movq xmm7, [rbx + 56]",
        "mov rdi, [rbx + 64]; mov rsi, [rbx + 72]; mov rdx, [rbx + 80]",
        "mov rcx, [rbx + 88]; mov r8, [rbx + 96]; mov r9, [rbx + 104]",
        "mov eax, 8; call r11",
        "movq [rbx], xmm0; mov [rbx + 64], rax",
        "mov rbx, [rbp - 8]; leave; ret",
    )
}
