//! Caps on what the cache keeps.

/// The most that the user's cache holds in snapshots, optimised dex and compiled code.
pub const CACHE: u64 = 1 << 30;
