//! Atomic access to a value at an address, in the heap or outside it.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{self, SeqCst};
use std::sync::atomic::{AtomicI8, AtomicI16, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::value::Kind;

/// A number that a field or an element is accessed as.
pub trait Scalar: Copy {
    /// # Safety
    /// The pointer must be valid and aligned.
    unsafe fn load(from: *mut u8, order: Ordering) -> Self;

    /// # Safety
    /// As for `load`.
    unsafe fn store(self, to: *mut u8, order: Ordering);

    /// Stores `self` if `expected` is there, and gives what was there.
    ///
    /// # Safety
    /// As for `load`.
    unsafe fn exchange(self, at: *mut u8, expected: Self) -> Self;
}

macro_rules! scalars {
    ($($number:ty as $atomic:ty),*) => {$(
        impl Scalar for $number {
            #[inline(always)]
            unsafe fn load(from: *mut u8, order: Ordering) -> Self {
                // SAFETY: the caller's promise.
                unsafe { <$atomic>::from_ptr(from.cast()) }.load(order)
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut u8, order: Ordering) {
                // SAFETY: the caller's promise.
                unsafe { <$atomic>::from_ptr(to.cast()) }.store(self, order)
            }

            #[inline(always)]
            unsafe fn exchange(self, at: *mut u8, expected: Self) -> Self {
                // SAFETY: the caller's promise.
                let atomic = unsafe { <$atomic>::from_ptr(at.cast()) };
                let (Ok(found) | Err(found)) = atomic.compare_exchange(expected, self, SeqCst, SeqCst);
                found
            }
        }
    )*};
}
scalars!(i8 as AtomicI8, u8 as AtomicU8, i16 as AtomicI16, u16 as AtomicU16, u32 as AtomicU32, u64 as AtomicU64);

/// The value's bits, not yet sign-extended.
///
/// # Safety
/// The pointer must be valid and aligned for the kind.
#[inline(always)]
pub unsafe fn load(from: *mut u8, kind: Kind, order: Ordering) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match kind.size() {
            1 => u8::load(from, order).into(),
            2 => u16::load(from, order).into(),
            4 => u32::load(from, order).into(),
            _ => u64::load(from, order),
        }
    }
}

/// # Safety
/// As for [`load`].
#[inline(always)]
pub unsafe fn store(to: *mut u8, kind: Kind, bits: u64, order: Ordering) {
    // SAFETY: the caller's promise.
    unsafe {
        match kind.size() {
            1 => (bits as u8).store(to, order),
            2 => (bits as u16).store(to, order),
            4 => (bits as u32).store(to, order),
            _ => bits.store(to, order),
        }
    }
}

/// Stores `bits` if `expected` is there, and gives what was there. It orders as a `volatile` does.
///
/// # Safety
/// As for [`load`].
#[inline(always)]
pub unsafe fn exchange(at: *mut u8, kind: Kind, expected: u64, bits: u64) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match kind.size() {
            1 => (bits as u8).exchange(at, expected as u8).into(),
            2 => (bits as u16).exchange(at, expected as u16).into(),
            4 => (bits as u32).exchange(at, expected as u32).into(),
            _ => bits.exchange(at, expected),
        }
    }
}
