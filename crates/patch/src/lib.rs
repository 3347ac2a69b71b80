//! Class diffs and dex layout.
