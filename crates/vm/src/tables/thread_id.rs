//! A thread's number.

use std::num::NonZeroU16;

/// A live thread. That of a finished thread is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadId(pub(crate) NonZeroU16);
