//! The parts of an object. It starts with its class id and its lock word. An array goes on with its length, and from
//! byte 16 with its elements.

use crate::value::Kind;

pub const LOCK_WORD: u32 = 4;
pub const HEADER_SIZE: u32 = 8;
pub const ARRAY_LENGTH: u32 = 8;
/// Where an array's elements start: `Unsafe.arrayBaseOffset`.
pub const ARRAY_BASE: u32 = 16;
/// Objects start at, and take, multiples of this.
pub const GRANULE: u32 = 8;
/// The bytes that one card stands for.
pub const CARD: usize = 16 * GRANULE as usize;

/// The bytes that an array takes.
pub fn array_size(element: Kind, length: u32) -> usize {
    (ARRAY_BASE as usize + element.size() as usize * length as usize).next_multiple_of(GRANULE as usize)
}
