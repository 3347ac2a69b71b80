//! Why the dispatch loop stops.

use crate::Thrown;

/// The op that the frame is at has had no effect, unless it is a native or a call that threw.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Exit,
    Slow,
    /// Another thread wants a turn, or the VM has been halted.
    Attention,
    Overflow,
    Thrown(Thrown),
    /// The frame is new, and its method has machine code or may be due for some.
    Called,
    /// A loop has run so many more laps.
    Lapped,
}
