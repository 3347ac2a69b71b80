//! Objects as natives use them. Every reference that comes out of here is rooted.

mod allocate;
mod array;
mod field;
mod string;
mod throw;

pub use self::field::Field;
pub(crate) use self::field::MemberCache;
pub use self::string::JavaString;
pub(crate) use self::string::{StringLayout, Strings};
