//! The VM's caps and defaults.

pub use clinit_heap::default_max_heap;
pub use clinit_heap::limits::{HEAP_RESERVATION, MAX_HEAP};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A heap that may grow past this asks for huge pages.
pub(crate) const HUGE_PAGES_FROM: usize = 16 * MIB;
/// The least number of classes that are defined between two collections, if nothing else calls for one.
pub(crate) const MIN_CLASS_BUDGET: usize = 2000;
/// A collection is worth more threads once it has marked this many objects.
pub(crate) const PARALLEL_MARKING_FROM: usize = 20_000;
pub(crate) const MAX_MARKING_THREADS: usize = 8;
/// Room past the limit for making the `OutOfMemoryError`.
pub(crate) const HEAP_RESERVE: usize = 256 * KIB;

/// The default of `-Xss`, as on HotSpot.
pub const DEFAULT_STACK: usize = MIB;
pub(crate) const MIN_STACK: usize = 64 * KIB;
pub const MAX_STACK: usize = 1024 * MIB;
/// Room past the limit for making the `StackOverflowError`.
pub const STACK_RESERVE: usize = 64 * KIB;

/// The Rust stack that a thread needs: natives, class loading and initialisers re-enter the interpreter on it.
pub const NATIVE_STACK: usize = 8 * MIB;
/// The part of it that is kept for leaf work and for making the `StackOverflowError`.
pub(crate) const NATIVE_STACK_RESERVE: usize = 2 * MIB;

/// A lock word has 16 bits for its owner.
pub(crate) const MAX_THREADS: usize = u16::MAX as usize - 1;

/// A trace is kept in memory until the program ends.
pub(crate) const MAX_TRACE_SPANS: usize = 500_000;
