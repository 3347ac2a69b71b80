//! The caps that keep hostile code from exhausting the process. A class that passes one fails verification.

/// Blocks times registers in one dex method. Each takes eight bytes.
pub const MAX_DEX_FRAME_CELLS: usize = 1 << 24;

/// Roughly how many register types are looked at for one dex class: about a second's worth.
pub const MAX_DEX_WORK: usize = 1 << 29;
