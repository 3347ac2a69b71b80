//! The caps that keep hostile input from exhausting the process.

pub use clinit_container::limits::CLASS_FILE;

/// The memory for the names of the classes that one loader's manifests, resources and service files mention.
pub const ENTRY_POINT_BYTES: usize = 64 << 20;
/// How many jars the `Class-Path` lines of one input may bring in.
pub const CLASS_PATH_JARS: usize = 10_000;
/// How many loaders a graph may have.
pub const LOADERS: usize = 1_000;
/// The registers copied in following one method's tests of the API level. Past it, the tests excuse nothing.
pub const GUARD_WORK: usize = 1 << 22;
/// Through how many helper methods a test of the API level is followed.
pub const GUARD_HELPERS: usize = 6;
/// The instructions visited in finding which handlers of one method rethrow. Past it, they are all taken to.
pub const HANDLER_WORK: usize = 1 << 20;
/// How deep the arguments of dynamic constants are followed.
pub const CONSTANT_NESTING: usize = 8;
/// The most steps shown of a path from an entry point.
pub const PATH_STEPS: usize = 200;
/// How many of a name's last dots may stand for nesting.
pub const NESTED_NAMES: usize = 8;
/// How far below an abstract class to look for a subclass that inherits its method. Past it, one is taken to.
pub const OVERRIDE_DEPTH: usize = 8;
/// How many helpers deep a constant argument is followed, and the most instructions that such a helper may have.
pub const GUARD_DEPTH: usize = 2;
pub const GUARD_HELPER_SIZE: usize = 100;
/// The steps that looking for a method in one class counts as.
pub const LOOKUP_STEPS: usize = 16;
/// The steps that keeping the outcome of one selection counts as, which bounds their memory.
pub const KEPT_SELECTION_STEPS: usize = 1 << 14;
