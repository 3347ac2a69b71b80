//! The caps that keep hostile input from exhausting the process.

/// The longest chain of supertypes. Lookups recurse along it; HotSpot's default stack overflows at about this depth.
pub const MAX_HIERARCHY_DEPTH: u32 = 1024;

/// The most dimensions that an array may have (JVMS §4.4.1).
pub const MAX_ARRAY_DIMENSIONS: usize = 255;
