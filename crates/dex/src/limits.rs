//! The caps of the format, and ours.

/// How many types, protos, fields or methods one dex can name with its 16-bit indices.
pub const MAX_IDS: u32 = 1 << 16;

/// How deep arrays and annotations may nest in an encoded value, which is read by recursion.
pub const MAX_VALUE_DEPTH: u32 = 64;
