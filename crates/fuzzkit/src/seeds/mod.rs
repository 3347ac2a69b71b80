//! Well-formed inputs to start from. They are built, not stored.

mod archives;
mod code;
mod texts;

pub use self::archives::*;
pub use self::code::*;
pub use self::texts::*;
