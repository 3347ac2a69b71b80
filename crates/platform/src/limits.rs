//! The caps that keep hostile input from exhausting the process.

/// The memory for the names in one attribute of a module's descriptor.
pub const MODULE_NAME_BYTES: usize = 16 << 20;
/// How many modules a module path may have. Automatic modules all read each other.
pub const PATH_MODULES: usize = 2_000;
