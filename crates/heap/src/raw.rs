//! The heap with no checks, for threads that run at once.
//!
//! Every access is atomic, so a race in a Java program is none in Rust, and no value is torn. A plain access is relaxed.
//! A reference is stored with release order, so whoever loads it finds the object's header and its `final` fields
//! (JLS §17.5): every processor that we run on orders a load after the one that gave its address.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{self, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicI8, AtomicI16, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::object::{CARD, GRANULE};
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

/// A field or an element, as the bytes from the heap's start.
#[derive(Clone, Copy)]
pub struct Place(pub(crate) usize);

impl Place {
    /// `object` is the bits of a reference, which may be null.
    #[inline(always)]
    pub fn new(object: u32, offset: usize) -> Place {
        Place(object as usize * GRANULE as usize + offset)
    }
}

/// The heap's start. Each unsafe method needs a place that is in the heap, and is aligned for the value.
#[derive(Clone, Copy)]
pub struct RawHeap(pub(crate) *mut u8);

#[expect(clippy::missing_safety_doc, reason = "the type says it once for all")]
impl RawHeap {
    #[inline(always)]
    pub(crate) fn address(self, place: Place) -> *mut u8 {
        self.0.wrapping_add(place.0)
    }

    #[inline(always)]
    pub(crate) fn card(self, index: usize) -> *mut u8 {
        self.0.wrapping_sub(1 + index)
    }

    #[inline(always)]
    pub unsafe fn load<T: Scalar>(self, place: Place) -> T {
        // SAFETY: the caller's promise.
        unsafe { T::load(self.address(place), Relaxed) }
    }

    /// Not for a reference.
    #[inline(always)]
    pub unsafe fn store<T: Scalar>(self, place: Place, value: T) {
        // SAFETY: the caller's promise.
        unsafe { value.store(self.address(place), Relaxed) }
    }

    #[inline(always)]
    pub unsafe fn store_reference(self, place: Place, reference: u32) {
        // SAFETY: the caller's promise.
        unsafe {
            reference.store(self.address(place), Release);
            self.dirty(place);
        }
    }

    /// The write barrier: has the next young collection look at the references around this place.
    #[inline(always)]
    pub(crate) unsafe fn dirty(self, place: Place) {
        let card = self.card(place.0 / CARD);
        // SAFETY: every place in the heap has a card. To test it first spares other threads its cache line.
        unsafe {
            if u8::load(card, Relaxed) == 0 {
                1u8.store(card, Relaxed);
            }
        }
    }

    /// The value's bits, not yet sign-extended.
    #[inline(always)]
    pub unsafe fn load_bits(self, place: Place, kind: Kind, order: Ordering) -> u64 {
        let from = self.address(place);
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

    /// A reference needs release order or more.
    #[inline(always)]
    pub unsafe fn store_bits(self, place: Place, kind: Kind, bits: u64, order: Ordering) {
        let to = self.address(place);
        // SAFETY: the caller's promise.
        unsafe {
            match kind.size() {
                1 => (bits as u8).store(to, order),
                2 => (bits as u16).store(to, order),
                4 => (bits as u32).store(to, order),
                _ => bits.store(to, order),
            }
            if kind == Kind::Reference {
                self.dirty(place);
            }
        }
    }

    /// Stores `bits` if `expected` is there, and gives what was there. It orders as a `volatile` does.
    #[inline(always)]
    pub unsafe fn exchange_bits(self, place: Place, kind: Kind, expected: u64, bits: u64) -> u64 {
        let at = self.address(place);
        // SAFETY: the caller's promise.
        unsafe {
            if kind == Kind::Reference {
                self.dirty(place);
            }
            match kind.size() {
                1 => (bits as u8).exchange(at, expected as u8).into(),
                2 => (bits as u16).exchange(at, expected as u16).into(),
                4 => (bits as u32).exchange(at, expected as u32).into(),
                _ => bits.exchange(at, expected),
            }
        }
    }

    /// Asks for a place to be brought into the cache. Any place will do.
    #[inline(always)]
    pub fn prefetch(self, place: Place) {
        // SAFETY: it reads nothing, and every x86-64 has it.
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.address(place).cast());
        }
        let _ = place;
    }
}
