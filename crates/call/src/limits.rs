//! The caps of a batch.

/// The length of one request.
pub const REQUEST: usize = 256 << 20;
/// How many requests are read ahead of their replies, give or take one read.
pub(crate) const READ_AHEAD: usize = 8192;
