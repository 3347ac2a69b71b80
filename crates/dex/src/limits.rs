//! The caps of the format, and ours.

/// How many types, protos, fields or methods one dex can name with its 16-bit indices.
pub const MAX_IDS: u32 = 1 << 16;

/// How deep arrays and annotations may nest in an encoded value, which is read by recursion.
pub const MAX_VALUE_DEPTH: u32 = 64;

/// The longest method descriptor, as in a class file. Without a cap, a proto of a few bytes could expand to gigabytes.
pub const MAX_DESCRIPTOR_LENGTH: usize = 65_535;

/// How many parameters or interfaces one list may have. Lists are shared, so their length multiplies all work.
pub const MAX_TYPE_LIST_LENGTH: usize = 4096;

/// How many dex files a version 041 container may hold. The sections that they share are checked again for each.
pub const MAX_CONTAINER_FILES: usize = 128;

/// Methods may share one code item, and classes one list of interfaces, so a small file can describe a huge program.
/// This caps the code units and interfaces of all classes together, per byte of the file. A file that shares nothing
/// has less than half of one per byte.
pub const MAX_SHARING: usize = 8;
