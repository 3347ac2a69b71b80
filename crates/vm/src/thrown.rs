//! How Java code fails.

use clinit_heap::Obj;

/// Why Java code stopped short of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thrown {
    Exception(Obj),
    /// The VM is stopping. No handler runs.
    Halt,
}

pub type Result<T, E = Thrown> = std::result::Result<T, E>;

impl Thrown {
    pub fn exception(self) -> Option<Obj> {
        match self {
            Thrown::Exception(exception) => Some(exception),
            Thrown::Halt => None,
        }
    }
}
