//! The compiler's caps, and the numbers by which it decides. Sizes count instructions of the register IR.

/// A larger method stays interpreted, as does one with more registers.
pub const MAX_METHOD_SIZE: usize = 6_000;
pub const MAX_REGISTERS: u16 = 512;
/// The most registers that a method and those inlined into it have at one point, with so many more for each frame.
pub const MAX_REGISTERS_AT_ONCE: usize = 2_048;
pub const FRAME_OVERHEAD: usize = 12;
/// The most nodes in a graph. Past it, the rest of the method is left to the interpreter.
pub(crate) const MAX_NODES: usize = 30_000;

/// A method this small is no larger than a call of it.
pub(crate) const TRIVIAL_SIZE: usize = 6;
/// One this small is inlined unless the call is rare.
pub(crate) const SMALL_SIZE: usize = 16;
/// One this small is inlined where it is called often.
pub(crate) const HOT_SIZE: usize = 70;
/// Only trivial methods are inlined once this much has been parsed.
pub(crate) const INLINING_BUDGET: usize = 400;
pub(crate) const MAX_INLINING_DEPTH: usize = 14;
/// A method whose own machine code has more bytes is called, not copied.
pub(crate) const MAX_INLINED_CODE: usize = 1_500;

/// How often a block runs for each entry of the method, if it is to count as hot or as rare.
pub(crate) const HOT: f32 = 0.3;
pub(crate) const RARE: f32 = 0.02;
/// How many times a loop is taken to run.
pub(crate) const LAPS: f32 = 8.0;
/// A branch or a call must have run this often before what it has never done is ruled out.
pub(crate) const MIN_SAMPLES: u32 = 24;
/// Code that was compiled without a profile gives way after this many calls, so that one can be taken.
pub const CALLS_WITHOUT_PROFILE: i32 = 50_000;

/// The address space for machine code. When it is full, nothing more is compiled until some is freed.
pub(crate) const CODE_SPACE: usize = 256 << 20;
/// How many graphs may wait for the worker. Methods that are still hot ask again, so the hottest get in first.
pub(crate) const QUEUE: usize = 6;
/// How many versions of one method are stored, and the most bytes that a store has.
pub const STORED_VERSIONS: usize = 4;
pub(crate) const STORE_BYTES: usize = 256 << 20;
