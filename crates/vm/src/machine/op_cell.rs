//! Where an op is kept, and how it is linked while other threads run its method.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::Vm;
use super::op::Op;

/// The first byte of [`Op::Unlinked`], which has no operands.
const UNLINKED: u8 = 0;

/// While threads run, an op is written once: its operands first, and then its first byte, which says what op it is. A
/// running thread reads that byte before any other.
#[repr(transparent)]
pub(crate) struct OpCell(UnsafeCell<Op>);

impl OpCell {
    pub fn new(op: Op) -> OpCell {
        OpCell(op.into())
    }

    pub fn as_ptr(&self) -> *const Op {
        self.0.get()
    }

    /// # Safety
    /// `op` must point into a cell.
    #[inline(always)]
    pub unsafe fn is_unlinked_at(op: *const Op) -> bool {
        // SAFETY: the caller's promise. That byte is written plainly only while no other thread runs.
        unsafe { AtomicU8::from_ptr(op.cast_mut().cast()) }.load(Acquire) == UNLINKED
    }

    #[inline]
    pub fn is_unlinked(&self) -> bool {
        // SAFETY: this is a cell.
        unsafe { OpCell::is_unlinked_at(self.as_ptr()) }
    }

    #[inline]
    pub fn get(&self) -> Op {
        // SAFETY: an op that is linked changes only while this thread is stopped.
        if self.is_unlinked() { Op::Unlinked } else { unsafe { self.as_ptr().read() } }
    }
}

impl Vm {
    /// If the cell has a linked op already, this stops the other threads.
    pub(crate) fn set_op(&self, cell: &OpCell, op: Op) {
        let (from, to) = ((&raw const op).cast::<u8>(), cell.0.get().cast::<u8>());
        if !cell.is_unlinked() {
            self.common.stop_others();
        }
        // SAFETY: only the holder of the lock writes to a cell, and no thread that runs is reading its operands.
        unsafe {
            to.add(1).copy_from_nonoverlapping(from.add(1), size_of::<Op>() - 1);
            AtomicU8::from_ptr(to).store(from.read(), Release);
        }
    }
}
