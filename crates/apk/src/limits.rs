//! Caps on what an app may ask for.

pub use clinit_container::limits::MANIFEST;

/// The length of an app's package name, which is copied into the name of each component. Android allows 223.
pub const PACKAGE_NAME: usize = 255;
/// The length of a string in a binary manifest, in characters. aapt2 writes none longer.
pub const MANIFEST_STRING: usize = 0x7fff;
/// The bytes of all the strings taken from one binary manifest, each counted as often as it is used.
pub const MANIFEST_STRINGS_TOTAL: usize = 64 << 20;
/// The depth of the deepest element that says anything of an app's code: a component's `<meta-data>`.
pub const MANIFEST_DEPTH: usize = 3;
/// The size of a layout or another XML resource that is searched for class names.
pub const XML_RESOURCE: u64 = 4 << 20;
/// The memory for the names in one resource table. Android's own framework needs 1 MB.
pub const RESOURCE_NAMES_TOTAL: usize = 64 << 20;
