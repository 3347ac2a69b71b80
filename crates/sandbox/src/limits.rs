//! The default caps on a worker, and the sandbox's own constants.

use std::time::Duration;

const MIB: u64 = 1 << 20;

/// Memory outside the Java heap.
pub const MEMORY: u64 = 1024 * MIB;
/// Threads and processes together.
pub const THREADS: u64 = 512;
/// What the code prints between two replies, and the size of one reply.
pub const OUTPUT: u64 = 64 * MIB;
/// What the code writes to files.
pub const DISK: u64 = 1024 * MIB;

/// Each open pipe or socket holds kernel memory that no other cap counts.
pub(crate) const DESCRIPTORS: u64 = 1024;
/// How often the supervisor looks at the clock and at what the worker uses.
pub(crate) const WATCH_INTERVAL: Duration = Duration::from_millis(10);
