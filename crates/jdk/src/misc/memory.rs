//! `Unsafe`: memory outside the heap, and runs of bytes inside or outside it.
#![allow(unsafe_code)]

use std::ptr;

use clinit_vm::{ClassNatives, Mutator, Obj, Result, Thread};

/// How many bytes are filled or swapped at a time. Other threads may be using them, so that is done on a copy.
const PIECE: usize = 2048;

pub fn natives(class: &mut ClassNatives) {
    class
        // These give zero on failure, and the JDK throws.
        .add("allocateMemory0", |_: &mut Thread, _: Obj, size| Ok(reallocate(0, size)))
        .add("reallocateMemory0", |_: &mut Thread, _: Obj, address, size| Ok(reallocate(address, size)))
        .add("allocateMemory", |t: &mut Thread, this, size| reallocate_or_throw(t, this, 0, size))
        .add("reallocateMemory", reallocate_or_throw)
        .add("freeMemory0", free)
        .add("freeMemory", free)
        .add("setMemory0", fill)
        .add("setMemory", fill)
        // The JDK has checked the length.
        .leaf("copyMemory0", |t: &mut Mutator, _: Obj, source, from, target, to, length: i64| {
            // SAFETY: whoever has `Unsafe` vouches for the places.
            unsafe { t.copy_memory((source, from), (target, to), length as usize) }
        })
        .add("copyMemory", |t: &mut Thread, _: Obj, source, from, target, to, length| {
            copy(t, (source, from), (target, to), length)
        })
        .add("copySwapMemory0", |t: &mut Thread, _: Obj, source, from, target, to, length, size| {
            // SAFETY: as in `fill`.
            unsafe { copy_swapped(t, (source, from), (target, to), length, size) }
        });
}

fn reallocate(address: i64, size: i64) -> i64 {
    // SAFETY: the caller vouches that the address is zero or came from here.
    unsafe { libc::realloc(ptr::with_exposed_provenance_mut(address as usize), size as usize) }.expose_provenance()
        as i64
}

fn reallocate_or_throw(t: &mut Thread, this: Obj, address: i64, size: i64) -> Result<i64> {
    if size == 0 {
        return free(t, this, address).map(|()| 0);
    }
    let length = checked_length(t, size)?;
    match reallocate(address, length as i64) {
        0 => Err(t.throw_with("java/lang/OutOfMemoryError", None, None)),
        address => Ok(address),
    }
}

fn free(_: &mut Thread, _: Obj, address: i64) -> Result<()> {
    // SAFETY: the caller vouches that the address is zero or came from `reallocate`.
    unsafe { libc::free(ptr::with_exposed_provenance_mut(address as usize)) };
    Ok(())
}

fn checked_length(t: &mut Thread, length: i64) -> Result<usize> {
    usize::try_from(length).map_err(|_| t.throw_with("java/lang/IllegalArgumentException", None, None))
}

fn fill(t: &mut Thread, _: Obj, object: Option<Obj>, offset: i64, length: i64, value: i8) -> Result<()> {
    let length = checked_length(t, length)?;
    let mut pattern = [value; PIECE];
    for start in (0..length).step_by(PIECE) {
        // SAFETY: whoever has `Unsafe` vouches for the place.
        unsafe {
            t.mutator().copy_memory(place_of(&mut pattern), (object, offset + start as i64), PIECE.min(length - start))
        };
    }
    Ok(())
}

fn place_of<T>(own: &mut [T]) -> Place {
    (None, own.as_mut_ptr().expose_provenance() as i64)
}

/// An offset in an object, or else an address.
type Place = (Option<Obj>, i64);

fn copy(t: &mut Thread, (source, from): Place, (target, to): Place, length: i64) -> Result<()> {
    let length = checked_length(t, length)?;
    // SAFETY: as in `fill`.
    unsafe { t.mutator().copy_memory((source, from), (target, to), length) };
    Ok(())
}

/// Copies elements of `size` bytes, and reverses the bytes of each.
///
/// # Safety
/// An address must be that of `length` bytes.
pub unsafe fn copy_swapped(t: &mut Thread, from: Place, to: Place, length: i64, size: i64) -> Result<()> {
    // The two may overlap, so all is copied first.
    copy(t, from, to, length)?;
    let mut room = [0u8; PIECE];
    for start in (0..length).step_by(PIECE) {
        let (piece, place) = (&mut room[..PIECE.min((length - start) as usize)], (to.0, to.1 + start));
        // SAFETY: the caller's promise.
        unsafe {
            t.mutator().copy_memory(place, place_of(piece), piece.len());
            piece.chunks_exact_mut(size as usize).for_each(<[u8]>::reverse);
            t.mutator().copy_memory(place_of(piece), place, piece.len());
        }
    }
    Ok(())
}
