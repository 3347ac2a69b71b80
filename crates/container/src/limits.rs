//! Caps on what an input may ask for.

/// The most that one entry of an archive or an image may inflate to.
pub const INFLATED_ENTRY: u64 = 1 << 30;
/// The most that the entries which are read together (all the classes, all the dex files) may inflate to.
pub const INFLATED_TOTAL: u64 = 4 << 30;
/// How many times its own size those entries of an archive may inflate to. Code inflates about threefold.
pub const INFLATION_RATIO: u64 = 100;
/// What any archive may inflate to, however small it is.
pub const INFLATION_FLOOR: u64 = 64 << 20;
/// The size of one class file.
pub const CLASS_FILE: u64 = 64 << 20;
/// The size of a jar's or an app's manifest. The JDK stops at about the same.
pub const MANIFEST: u64 = 16 << 20;
/// The headers in one section of a jar's manifest. The specification asks for this many in a whole file.
pub const MANIFEST_HEADERS: usize = 65_535;
/// The size of a text file that the user supplies. The R8 mapping of a large app takes hundreds of megabytes.
pub const TEXT_FILE: u64 = 1 << 30;
/// The size of a file that is read whole, as a dex file is.
pub const WHOLE_FILE: u64 = 4 << 30;
/// The size of an archive's central directory, which is room for some three million entries.
pub const ZIP_DIRECTORY: u64 = 256 << 20;
/// The most that is read from a pipe or a device, whose size is not known beforehand.
pub const STREAM: u64 = 256 << 20;
