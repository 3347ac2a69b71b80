//! Objects in one mapping: their headers, their allocation, and the mark bits that say which to free.
//!
//! The heap holds no Rust pointer, so it can be written to a file and mapped back. It knows a class only as an id. Which
//! fields are references, and so which objects are reachable, is for `clinit-vm` to say.

mod allocator;
mod heap;
pub mod limits;
mod mapping;
mod marks;
mod object;
mod value;

pub use crate::allocator::Allocator;
pub use crate::heap::{Element, Heap};
pub use crate::marks::Marks;
pub use crate::object::{ARRAY_BASE, ARRAY_LENGTH, GRANULE, HEADER_SIZE, LOCK_WORD, array_size};
pub use crate::value::{JavaType, Kind, Obj, Value};
