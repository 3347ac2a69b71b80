//! The heap with no checks, for threads that run at once.
//!
//! Every access is atomic, so a race in a Java program is none in Rust, and no value is torn. A plain access is relaxed.
//! A reference is stored with release order, so whoever loads it finds the object's header and its `final` fields
//! (JLS §17.5): every processor that we run on orders a load after the one that gave its address.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{self, Relaxed, Release};

use crate::atomic::{self, Scalar};
use crate::object::{CARD, GRANULE};
use crate::value::Kind;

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
        // SAFETY: the caller's promise.
        unsafe { atomic::load(self.address(place), kind, order) }
    }

    /// A reference needs release order or more.
    #[inline(always)]
    pub unsafe fn store_bits(self, place: Place, kind: Kind, bits: u64, order: Ordering) {
        // SAFETY: the caller's promise.
        unsafe {
            atomic::store(self.address(place), kind, bits, order);
            if kind == Kind::Reference {
                self.dirty(place);
            }
        }
    }

    /// Stores `bits` if `expected` is there, and gives what was there. It orders as a `volatile` does.
    #[inline(always)]
    pub unsafe fn exchange_bits(self, place: Place, kind: Kind, expected: u64, bits: u64) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            if kind == Kind::Reference {
                self.dirty(place);
            }
            atomic::exchange(self.address(place), kind, expected, bits)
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
