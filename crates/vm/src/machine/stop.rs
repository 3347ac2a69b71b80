//! Why the dispatch loop stops.

use crate::Thrown;

/// The op that the frame is at has had no effect, unless it is a native or a call that threw.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Exit,
    Unlinked,
    Slow,
    /// Another thread wants this one stopped or wants its lock, or the VM has been halted.
    Attention,
    /// A native has let other threads run, so the loop for a thread that is alone will no longer do.
    Joined,
    Overflow,
    Thrown(Thrown),
    /// The frame is new, and its method has machine code or may be due for some.
    Called,
    /// A loop has run so many more laps.
    Lapped,
}
