//! Caps on what the cache keeps.

/// The most that the user's cache holds in snapshots and optimised dex.
pub const CACHE: u64 = 1 << 30;
