//! The caps that keep hostile input from exhausting the process.

/// The longest chain of supertypes. Lookups recurse along it; HotSpot's default stack overflows at about this depth.
pub const MAX_HIERARCHY_DEPTH: u32 = 1024;

/// A class keeps a list of all its supertypes. Up to this many are ordinary, and count against no limit.
pub const ORDINARY_SUPERTYPES: usize = 256;

/// The supertypes beyond the ordinary that all the classes of a host may have together: 128 MiB of lists.
pub const MAX_EXCESS_SUPERTYPES: usize = 1 << 24;

/// What a host says when they have more.
pub const TOO_MANY_SUPERTYPES: &str = "the classes together have more supertypes than clinit's limit";

/// The most dimensions that an array may have (JVMS §4.4.1).
pub const MAX_ARRAY_DIMENSIONS: usize = 255;
