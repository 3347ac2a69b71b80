//! The two things that Rust cannot say: a call whose signature is known only at run time, and a variadic function.
//!
//! Both Linux ABIs put integers and floats in registers of their own, and what is left on the stack in 8-byte slots.
//!
//! `libffi` could make the call, but it cannot read a `va_list`, so half of the assembly would remain.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod host;

use std::ffi::c_void;

pub use self::host::{VaList, variadic};

const FLOAT_REGISTERS: usize = 8;

/// A C function with `...`, written as one that reads all its arguments, the named ones too, from a list.
pub trait Variadic {
    type Result;

    extern "C" fn call(arguments: &mut VaList) -> Self::Result;
}

/// What the assembly loads before a call. The results come back in the first of each kind.
#[derive(Default)]
#[repr(C)]
struct Registers {
    floats: [u64; FLOAT_REGISTERS],
    integers: [u64; host::INTEGER_REGISTERS],
}

#[derive(Default)]
pub struct Arguments {
    registers: Registers,
    integers: usize,
    floats: usize,
    stack: Vec<u64>,
}

impl Arguments {
    pub fn push_integer(&mut self, bits: u64) {
        place(&mut self.registers.integers, &mut self.integers, &mut self.stack, bits);
    }

    pub fn push_float(&mut self, bits: u64) {
        place(&mut self.registers.floats, &mut self.floats, &mut self.stack, bits);
    }

    /// Gives the registers in which an integer and a float would be returned.
    ///
    /// # Safety
    /// `function` must be a C function that takes these arguments.
    pub unsafe fn call(mut self, function: *const c_void) -> (u64, u64) {
        // The stack stays aligned to 16 bytes.
        self.stack.resize(self.stack.len().next_multiple_of(2), 0);
        // SAFETY: the caller's promise.
        unsafe { host::call(function, &mut self.registers, self.stack.as_ptr(), self.stack.len()) };
        (self.registers.integers[0], self.registers.floats[0])
    }
}

fn place(registers: &mut [u64], used: &mut usize, stack: &mut Vec<u64>, bits: u64) {
    match registers.get_mut(*used) {
        Some(register) => *register = bits,
        None => stack.push(bits),
    }
    *used += 1;
}

/// Reads the next slot on the stack.
///
/// # Safety
/// There must be one.
unsafe fn next_slot(stack: &mut *const u64) -> u64 {
    let slot = *stack;
    *stack = slot.wrapping_add(1);
    // SAFETY: the caller's promise.
    unsafe { slot.read() }
}
