//! The heap's caps and defaults.

const MIB: usize = 1 << 20;

/// References are 32-bit offsets, so the heap's mapping can be no larger.
pub const HEAP_MAPPING: usize = 4096 * MIB - 2 * MIB;
/// How far from the heap's start a 32-bit reference and a 32-bit index of 8-byte elements can lead, with room for the
/// array's header. What lies between the mapping's end and this is reserved as a guard.
pub(crate) const REACH: usize = (4096 + 8 * 4096 + 2) * MIB;
/// The most that `-Xmx` can give, and its default. The rest of the mapping absorbs fragmentation.
pub const MAX_HEAP: usize = 3584 * MIB;
/// The least that is allocated between two collections.
pub(crate) const MIN_ALLOCATION_BUDGET: usize = 8 * MIB;
