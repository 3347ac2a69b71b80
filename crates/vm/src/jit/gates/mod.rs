//! The few instructions between Rust and compiled code, for each processor.
//!
//! Compiled code keeps the thread's address in a register. A gate to Rust makes a [`FrameRecord`], so that the VM can find
//! the compiled frames and change where they return to, and calls its handler with the thread and that record.

#[cfg_attr(all(target_os = "linux", target_arch = "x86_64", not(miri)), path = "x86_64.rs")]
#[cfg_attr(all(target_os = "linux", target_arch = "aarch64", not(miri)), path = "aarch64.rs")]
#[macro_use]
mod processor;

use std::mem::offset_of;
use std::ptr::NonNull;

pub(super) use self::processor::{ARE_THERE, dispatch, enter};
use crate::Thread;
use crate::machine::FrameRecord;

pub(super) type Record = NonNull<FrameRecord>;

const ARGUMENTS: usize = offset_of!(Thread, context.arguments);
const HEAP: usize = offset_of!(Thread, context.heap);

// These put the arguments that came in registers with the others, and pass the first, which is the callee, to the handler.
calling_gate!(call_interpreted, super::serve::call_interpreted);
calling_gate!(call_intrinsic, super::serve::call_intrinsic);
calling_gate!(call_selected, super::serve::call_selected);
calling_gate!(service, super::serve::service);
calling_gate!(exit, super::leave::exit);
calling_gate!(landing, super::leave::landing);

// These keep all registers, and pass two arguments to the handler.
keeping_gate!(poll, super::serve::poll);
keeping_gate!(allocate, super::serve::allocate);
keeping_gate!(search, super::serve::search);
keeping_gate!(enter_monitor, super::serve::enter_monitor);
keeping_gate!(exit_monitor, super::serve::exit_monitor);
