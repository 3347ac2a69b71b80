//! What the interpreter counts for the compiler. Threads count without waiting for each other, so a count may be low.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::OnceLock;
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
        // SAFETY: the caller's promise. A branch is never overwritten, and is copied only while no thread runs.
        unsafe { &*op.byte_add(Tally::OFFSET).cast() }
    }
}

/// A dispatched call that has met more than one class of receiver, or has many arguments.
pub(crate) struct Dispatch {
    pub selector: NonNull<Selector>,
    /// The first classes that it has met, and how often.
    seen: [[AtomicU32; 2]; 3],
    others: AtomicU32,
    position: u32,
    later: Dispatches,
}

/// Those of one method, in a list that running threads search. Ops point to them, so none is ever removed.
#[derive(Default)]
pub(crate) struct Dispatches(OnceLock<Box<Dispatch>>);

impl Dispatches {
    pub fn iter(&self) -> impl Iterator<Item = &Dispatch> {
        std::iter::successors(self.0.get(), |dispatch| dispatch.later.0.get()).map(Box::as_ref)
    }

    pub fn at(&self, position: usize) -> Option<&Dispatch> {
        self.iter().find(|dispatch| dispatch.position as usize == position)
    }

    /// For the holder of the VM lock.
    pub fn at_or_new(&self, position: usize, selector: &Selector) -> &Dispatch {
        self.at(position).unwrap_or_else(|| {
            let (selector, position, (seen, others, later)) = (selector.into(), position as u32, Default::default());
            let end = self.iter().last().map_or(self, |last| &last.later);
            end.0.get_or_init(|| Box::new(Dispatch { selector, seen, others, position, later }))
        })
    }
}

impl Dispatch {
    /// How many calls have been noted.
    pub fn calls(&self) -> u32 {
        let counts = self.seen.iter().map(|[_, calls]| calls).chain([&self.others]);
        counts.fold(0, |sum, calls| sum.saturating_add(calls.load(Relaxed)))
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
