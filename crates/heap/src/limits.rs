//! The heap's caps and defaults.

const MIB: usize = 1 << 20;

/// References are 32-bit offsets, so the heap's mapping can be no larger.
pub const HEAP_MAPPING: usize = 4096 * MIB - 2 * MIB;
/// The most that `-Xmx` can give, and its default. The rest of the mapping absorbs fragmentation.
pub const MAX_HEAP: usize = 3584 * MIB;
/// The least that is allocated between two collections.
pub(crate) const MIN_ALLOCATION_BUDGET: usize = 8 * MIB;
