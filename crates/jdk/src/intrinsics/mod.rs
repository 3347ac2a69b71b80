//! Short cuts through the JDK's hottest methods, most of which HotSpot's compilers also treat specially.
//!
//! Each keeps to its method's contract: it covers the common case and leaves the rest, errors included, to the
//! method's own code. One that names a method or a field that a JDK lacks goes unused there.
//!
//! A native takes the VM lock, and an intrinsic does not. So natives that threads call often have one too,
//! unless they are leaves, which are their own.

mod arrays;
mod big_integers;
mod builders;
mod digests;
mod numbers;
mod objects;
mod strings;
mod unsafe_access;

use std::ops::Range;

use clinit_vm::{Mutator, Natives, Obj};

pub fn register(natives: &mut Natives) {
    arrays::register(natives);
    big_integers::register(natives);
    builders::register(natives);
    digests::register(natives);
    numbers::register(natives);
    objects::register(natives);
    strings::register(natives);
    unsafe_access::register(natives);
}

/// `count` places from `start`, if they all lie within `length`.
#[inline]
fn span(start: i32, count: i32, length: usize) -> Option<Range<usize>> {
    let start = usize::try_from(start).ok()?;
    let end = start + usize::try_from(count).ok()?;
    (end <= length).then_some(start..end)
}

/// `count` elements of an array from `start`, if it has them.
#[inline]
pub fn part(t: &Mutator, array: Obj, start: i32, count: i32) -> Option<(Obj, Range<usize>)> {
    Some((array, span(start, count, t.array_length(array))?))
}
