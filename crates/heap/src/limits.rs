//! The heap's caps and defaults.

use crate::object::{CARD, GRANULE};

const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;

/// A reference counts granules in 32 bits, so the heap's mapping can be no larger.
pub(crate) const HEAP_MAPPING: usize = (GRANULE as usize) * 4 * GIB - 2 * MIB;
/// The address space that can be written: the mapping and its cards.
pub const HEAP_RESERVATION: usize = HEAP_MAPPING + HEAP_MAPPING / CARD + 2 * MIB;
/// How far from the heap's start a reference and a 32-bit index of 8-byte elements can lead, with room for the array's
/// header. What lies between the mapping's end and this is reserved as a guard.
pub(crate) const REACH: usize = 2 * 8 * 4 * GIB + 2 * MIB;
/// The most that `-Xmx` can give. The rest of the mapping absorbs fragmentation.
pub const MAX_HEAP: usize = 31 * GIB;

/// The least and the most that is allocated between two collections.
pub(crate) const MIN_YOUNG: usize = 8 * MIB;
pub(crate) const MAX_YOUNG: usize = 64 * MIB;
/// Between the two, it is this share of all that has been allocated, so only a program that allocates much pays in memory.
pub(crate) const ALLOCATED_PER_YOUNG: usize = 16;
/// It is less where more than this is expected to survive, which bounds the pause of a young collection.
pub(crate) const MAX_SURVIVING: usize = 16 * MIB;
/// What one step of a gradual marking marks beyond the objects that have just become old, if all are of the least size.
pub const MARKED_PER_STEP: usize = 16 * MIB;
/// The least that is allocated between two such steps.
pub(crate) const MIN_BETWEEN_STEPS: usize = MIB / 4;
/// The least by which the old objects grow before all are collected.
pub(crate) const MIN_OLD_GROWTH: usize = 32 * MIB;
/// Old objects may be holding classes or native memory, so they are collected after this many times their size has
/// been allocated, even if they do not grow.
pub(crate) const MAX_TURNOVER: usize = 64;
