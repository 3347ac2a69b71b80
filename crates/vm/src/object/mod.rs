//! Objects as natives use them. Every reference that comes out of here is rooted.

mod allocate;
mod array;
mod field;
mod string;
mod subtype;
mod throw;

pub use self::field::Field;
pub use self::string::JavaString;
