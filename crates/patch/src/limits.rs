//! Caps on what an input may ask for.
//!
//! Items in a dex file can be shared, so a small file can stand for a great deal. Weight counts what it stands for:
//! code units, values, handlers and debug events, once for each use.

/// The weight of one class, or of one file's id tables.
pub const CLASS_WEIGHT: usize = 1 << 23;

/// The weight that may be read from a dex file for each of its bytes, over all passes. Real files need less than 3.
pub const WEIGHT_PER_BYTE: usize = 32;

/// The supertypes of all a build's classes together. An app has about five for each class.
pub const SUPERTYPES: usize = 1 << 23;
