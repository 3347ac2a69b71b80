//! The caps that keep hostile input from exhausting the process.

/// The longest chain of classes that wait for their supertypes. It is the linker's own limit on a hierarchy's depth.
pub const SUPERTYPE_CHAIN: usize = clinit_linker::limits::MAX_HIERARCHY_DEPTH as usize;
/// The stack that a thread needs to follow such a chain.
pub const SUPERTYPE_CHAIN_STACK: usize = 64 << 20;
/// The same chain for the dex verifier, which runs on a stack that is not its own. A class that lies deeper counts as
/// unresolved, so the code that uses it is checked as it runs.
pub const VERIFIER_SUPERTYPE_CHAIN: usize = 256;

/// The steps that one pass over an input may take, besides those for each class: a few seconds' worth. A step is a
/// verifier's look at one type, or other work of about that size.
pub const STEPS: u64 = 1 << 31;
/// What each class of the input adds to [`STEPS`], so that no input is refused for its size alone.
pub const STEPS_PER_CLASS: u64 = 1 << 17;

/// The bytes that one API level spends on remembering which names the platform lacks: some 150,000 usual names.
pub const REMEMBERED_MISSES: usize = 16 << 20;
