//! What the interpreter counts for the compiler. Threads count without waiting for each other, so a count may be low.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::Selector;
use super::op::Op;
use crate::ClassId;

/// Adds one, and gives the sum.
#[inline(always)]
pub(crate) fn count(counter: &AtomicU32) -> u32 {
    let sum = counter.load(Relaxed).wrapping_add(1);
    counter.store(sum, Relaxed);
    sum
}

/// The room in a branch's op for how often it has been taken, and how often not. Only [`Tally::of`] reads it.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(crate) struct Tally([u32; 2]);

impl Tally {
    /// A tally is the last field of its op, and its alignment puts it at the end.
    const OFFSET: usize = size_of::<Op>() - size_of::<Tally>();

    /// # Safety
    /// `op` must be a branch among a method's ops, which are in cells.
    #[inline(always)]
    pub unsafe fn of<'a>(op: *const Op) -> &'a [AtomicU32; 2] {
        // SAFETY: the caller's promise. A branch is never overwritten, and is copied only by a thread that runs alone.
        unsafe { &*op.byte_add(Tally::OFFSET).cast() }
    }
}

/// A dispatched call that has met more than one class of receiver, or has many arguments.
pub(crate) struct Dispatch {
    pub selector: NonNull<Selector>,
    /// The first classes that it has met, and how often.
    seen: [[AtomicU32; 2]; 3],
    others: AtomicU32,
}

impl Dispatch {
    pub fn new(selector: NonNull<Selector>) -> Dispatch {
        Dispatch { selector, seen: Default::default(), others: AtomicU32::new(0) }
    }

    #[inline(always)]
    pub fn note(&self, receiver: ClassId) {
        for [class, calls] in &self.seen {
            let listed = class.load(Relaxed);
            if listed == 0 {
                class.store(receiver.0, Relaxed);
            } else if listed != receiver.0 {
                continue;
            }
            count(calls);
            return;
        }
        count(&self.others);
    }

    /// The classes, the most frequent first, and how many calls were on others.
    pub fn receivers(&self) -> (SmallVec<[(ClassId, u32); 3]>, u32) {
        let seen = self.seen.iter().map(|[class, calls]| (ClassId(class.load(Relaxed)), calls.load(Relaxed)));
        let mut seen: SmallVec<[_; 3]> = seen.filter(|(class, _)| class.0 != 0).collect();
        seen.sort_by_key(|&(_, calls)| std::cmp::Reverse(calls));
        (seen, self.others.load(Relaxed))
    }

    pub fn retain(&self, is_alive: impl Fn(ClassId) -> bool) {
        let dead = self.seen.iter().filter(|[class, _]| !is_alive(ClassId(class.load(Relaxed))));
        dead.flatten().for_each(|word| word.store(0, Relaxed));
    }
}
