//! One view of a class over both formats.
