//! The linker's host: it answers from the loader graph what the VM would answer by running loaders.

mod fault;
mod load;
mod probe;
mod world;

pub(crate) use self::fault::{Cause, Fault, class_symbol, member_symbol};
pub(crate) use self::probe::Probe;
pub(crate) use self::world::Worlds;
