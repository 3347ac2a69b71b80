//! The gates for x86-64. The thread is in `r15`, and calls follow the System V ABI.

use std::arch::naked_asm;

use super::{ARGUMENTS, HEAP};
use crate::Thread;

pub(crate) const ARE_THERE: bool = true;

macro_rules! calling_gate {
    ($name:ident, $handler:path) => {
        #[unsafe(naked)]
        pub(super) unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "push rbp",
                "mov rbp, rsp",
                "mov [r15 + {arguments}], rsi",
                "mov [r15 + {arguments} + 8], rdx",
                "mov [r15 + {arguments} + 16], rcx",
                "mov [r15 + {arguments} + 24], r8",
                "mov [r15 + {arguments} + 32], r9",
                "mov rdx, rdi",
                "mov rdi, r15",
                "mov rsi, rbp",
                "call {handler}",
                "pop rbp",
                "ret",
                arguments = const ARGUMENTS,
                handler = sym $handler,
            )
        }
    };
}

/// Compiled code has no vectors, so the low half of each `xmm` register is all that it needs back.
macro_rules! keeping_gate {
    ($name:ident, $handler:path) => {
        #[unsafe(naked)]
        pub(super) unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "push rbp",
                "mov rbp, rsp",
                ".irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
                "push \\register",
                ".endr",
                "sub rsp, 136",
                ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                "movsd [rsp + 8 * \\number], xmm\\number",
                ".endr",
                "mov rcx, rsi",
                "mov rdx, rdi",
                "mov rdi, r15",
                "mov rsi, rbp",
                "call {handler}",
                ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                "movsd xmm\\number, [rsp + 8 * \\number]",
                ".endr",
                "add rsp, 136",
                ".irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax",
                "pop \\register",
                ".endr",
                "pop rbp",
                "ret",
                handler = sym $handler,
            )
        }
    };
}

/// Calls compiled code with the thread's arguments.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn enter(thread: *mut Thread, entry: usize) -> u64 {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        // Twice, to keep the stack aligned.
        "push r15",
        "push r15",
        "mov r15, rdi",
        "mov rax, rsi",
        "mov rsi, [r15 + {arguments}]",
        "mov rdx, [r15 + {arguments} + 8]",
        "mov rcx, [r15 + {arguments} + 16]",
        "mov r8, [r15 + {arguments} + 24]",
        "mov r9, [r15 + {arguments} + 32]",
        "call rax",
        "pop r15",
        "pop r15",
        "pop rbp",
        "ret",
        arguments = const ARGUMENTS,
    )
}

/// A selector's entry: searches its table past the receiver's first choice, and goes on to the method.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn dispatch() {
    naked_asm!(
        "mov rax, [r15 + {heap}]",
        "mov eax, [rax + rsi]",
        "mov r10d, eax",
        "2:",
        "inc r10d",
        "and r10d, [rdi + 16]",
        "mov r11, r10",
        "shl r11, 4",
        "add r11, [rdi + 8]",
        "cmp dword ptr [r11], 0",
        "je {unknown}",
        "cmp [r11], eax",
        "jne 2b",
        "mov rdi, [r11 + 8]",
        "jmp [rdi]",
        heap = const HEAP,
        unknown = sym super::call_selected,
    )
}
