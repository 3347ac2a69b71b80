//! The optimising compiler: from the register IR to machine code, by way of a typed graph and Cranelift.
//!
//! It knows nothing of the VM but what it asks a [`Runtime`], and it never has a class loaded. Compiled code covers what
//! has been seen to happen. For all else, exceptions included, it leaves for the interpreter.
//!
//! | Step | Folder | Needs the VM |
//! |---|---|---|
//! | Build the graph, inlining calls and dropping the checks that are sure to pass | `build/` | Yes |
//! | Improve loops, and remove what is not needed | `passes/` | No |
//! | Make machine code, with tables that lead from its frames back to the interpreter's | `emit/` | No |
//!
//! A [`Worker`] takes the last two steps in the background. A [`Store`] keeps code for later runs.

mod build;
mod emit;
mod graph;
mod interface;
pub mod limits;
mod passes;
mod space;
mod store;
mod worker;

pub use crate::build::{Draft, build};
pub use crate::emit::{Backend, Error};
pub use crate::interface::*;
pub use crate::space::CodeSpace;
pub use crate::store::{Assumption, Store, Version};
pub use crate::worker::{Backlog, Worker};
