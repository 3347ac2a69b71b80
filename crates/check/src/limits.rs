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
/// How deep the values of an annotation are read, and through how many annotations on annotations one is followed.
pub const ANNOTATION_NESTING: usize = 16;
pub const META_ANNOTATIONS: usize = 32;
/// The size of a text file that is searched for the names of classes. A larger one is data.
pub const LIST_FILE: u64 = 256 << 10;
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
/// How many signature blocks a jar may have.
pub const SIGNATURE_BLOCKS: usize = 32;
/// How deep the values of a signature block may nest.
pub const SIGNATURE_NESTING: usize = 32;
/// How many instructions back the source of a value is looked for.
pub const VALUE_LOOKBACK: usize = 64;
/// The most instructions of an initialiser that is evaluated to learn which class a constant field holds.
pub const INITIALIZER_SIZE: usize = 2_000;
/// How often the errors are judged anew because of tests of fields, and how often each time the fields' levels widen.
pub const FIELD_GUARD_ROUNDS: usize = 6;
/// How many of the likeliest sites of errors are compared, each with each, to put the errors in order.
pub const RANKED_SITES: usize = 1_000;
/// In following an app's start: how often methods that use reflection are run again, and among how many of the newest
/// objects and strings the operands of a call are looked for.
pub const START_UP_REPEATS: usize = 10_000;
pub const START_UP_RECEIVERS: usize = 64;
pub const START_UP_STRINGS: usize = 16;
/// How many calls and uses of static fields are followed from the first use of one class, and how deep.
pub const INITIALIZER_STEPS: usize = 2_000;
pub const INITIALIZER_DEPTH: usize = 32;
/// How many cycles are kept for one class, how many are judged in all, and how many users of a class are looked at for each.
pub const CYCLES_OF_CLASS: usize = 16;
pub const CYCLES: usize = 10_000;
pub const CYCLE_USERS: usize = 256;
