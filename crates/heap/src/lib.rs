//! Objects in one mapping: their headers, their allocation, and the marks and cards that say which to free.
//!
//! The heap holds no Rust pointer, so it can be written to a file and mapped back. It knows a class only as an id. Which
//! fields are references, and so which objects are reachable, is for `clinit-vm` to say.
//!
//! Objects never move. One that has survived a collection keeps its mark, and that makes it *old*. A *young* collection
//! marks only the others, from the roots and from the old objects that have been written to since the last.

mod allocator;
pub mod atomic;
mod default_size;
mod elements;
mod heap;
pub mod limits;
mod mapping;
mod marks;
mod object;
mod raw;
mod schedule;
mod value;

pub use crate::allocator::Buffer;
pub use crate::default_size::{default_max_heap, share_of_memory};
pub use crate::elements::{Element, copy_atomically, copy_bytes};
pub use crate::heap::Heap;
pub use crate::marks::Marks;
pub use crate::object::{ARRAY_BASE, ARRAY_LENGTH, CARD, GRANULE, HEADER_SIZE, LOCK_WORD, array_size};
pub use crate::raw::{Place, RawHeap};
pub use crate::schedule::{Due, Scope};
pub use crate::value::{JavaType, Kind, Obj, Value};
