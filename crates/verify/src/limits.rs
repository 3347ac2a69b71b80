//! The caps that keep hostile code from exhausting the process. A class that exceeds one fails verification.

/// The most that a dex method's number of blocks, times its number of registers, may be. The verifier keeps eight bytes
/// for each such cell.
pub const MAX_DEX_FRAME_CELLS: usize = 1 << 24;

/// Roughly how many register types are looked at for one dex class: about a second's worth.
pub const MAX_DEX_WORK: usize = 1 << 29;

/// Roughly how many types are looked at for one class file: about a second's worth.
pub const MAX_CLASS_FILE_WORK: usize = 1 << 29;

/// Storing a type in a frame is charged as this much work, so the cap on work also holds the frames of one class file
/// to 64 MB.
pub const WORK_PER_KEPT_TYPE: usize = 32;

/// Bytes of one list of types in a `VerifyError`'s message; the rest is left out.
pub const MAX_LISTING_BYTES: usize = 1 << 16;

/// How many faults are listed for one class file.
pub const MAX_FAULTS: usize = 100;
