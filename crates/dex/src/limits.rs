//! The caps of the format, and ours.

/// How many types, protos, fields or methods one dex can name with its 16-bit indices.
pub const MAX_IDS: u32 = 1 << 16;

/// How deep arrays and annotations may nest in an encoded value, which is read by recursion.
pub const MAX_VALUE_DEPTH: u32 = 64;

/// The longest method descriptor, as in a class file. A proto is a few bytes however much text it stands for.
pub const MAX_DESCRIPTOR_LENGTH: usize = 65_535;

/// How many parameters or interfaces one list may have. Lists are shared, so their length multiplies all work.
pub const MAX_TYPE_LIST_LENGTH: usize = 4096;

/// How many dex files a version 041 container may hold. They share sections, which the check of each goes through.
pub const MAX_CONTAINER_FILES: usize = 128;

/// The code units and interfaces that a file's classes may have for each of its bytes, each counted once for every
/// method or class that shares it. Without sharing, it is under a half.
pub const MAX_SHARING: usize = 8;
