//! The VM's caps and defaults.

pub use clinit_heap::limits::{HEAP_RESERVATION, MAX_HEAP};
pub use clinit_heap::{default_max_heap, share_of_memory};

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

/// How often a call misses the class that its op is for, before the other threads are stopped to give it a better op.
pub(crate) const MISSES_BEFORE_RELINKING: u32 = 256;

/// A trace is kept in memory until the program ends.
pub(crate) const MAX_TRACE_SPANS: usize = 500_000;

/// The most of the Rust stack that a thread's compiled frames take, whatever `-Xss` is. Deeper calls are interpreted.
pub(crate) const MAX_COMPILED_STACK: usize = 4 * MIB;
/// What compiled code leaves free on the Java stack, for the frames that it may turn into.
pub(crate) const ROOM_FOR_FRAMES: usize = 6 * clinit_compiler::limits::MAX_REGISTERS_AT_ONCE;
/// With more classes than this, all code is interpreted.
pub(crate) const MAX_CLASSES_IN_CODE: usize = 1 << 19;
/// The writable address space that the compiler takes before it has made any code.
pub const COMPILER_RESERVATION: usize = 64 * MAX_CLASSES_IN_CODE;

/// After so many calls a method is first looked up among the stored code. That is tried again whenever they have doubled.
pub(crate) const FIRST_LOOK: u32 = 8;
/// After so many it is part of the profile that `dexopt` compiles by.
pub(crate) const WARM: u32 = 256;
/// After so many it is compiled, with so many laps of its loops counting as one.
pub(crate) const HOT: u32 = 2_000;
pub(crate) const LAPS_PER_CALL: u32 = 8;
/// How many calls, and how many laps, pass before a hot method looks whether its code is ready.
pub(crate) const CALLS_PER_LOOK: u32 = 256;
pub(crate) const LAPS_PER_LOOK: u32 = 128;
/// After so many laps in one call, a loop gets code that it can enter in mid-run.
pub(crate) const HOT_LAPS: u32 = 8_192;
/// After so many failed checks a method is compiled again, if the profile has changed.
pub(crate) const EXITS_BEFORE_RECOMPILING: u32 = 64;
/// A method that has been compiled this often no longer leaves out what it has never done. The second is the end.
pub(crate) const MAX_SPECULATIONS: u8 = 5;
pub(crate) const MAX_COMPILATIONS: u8 = 12;
/// The most subclasses that are searched for an override.
pub(crate) const MAX_SUBCLASSES_SEARCHED: usize = 64;
