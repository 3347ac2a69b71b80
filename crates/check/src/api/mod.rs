//! Android's API by level.

pub mod format;
