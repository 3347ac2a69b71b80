//! Caps on what one class may make this crate build.

/// Bytes of annotations re-encoded for one dex class. Members can share a set, so the result can dwarf the file.
pub const MAX_ANNOTATION_BYTES: usize = 16 << 20;

/// How often one class can be redefined. Each of its versions is kept for as long as it lives.
pub const MAX_REVISIONS: u32 = 10_000;

/// How deeply the annotations of a redefined class may nest.
pub const MAX_ANNOTATION_DEPTH: usize = 256;
