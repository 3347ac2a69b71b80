//! Which code can run, at which levels, and with no handler on the way.

mod annotations;
mod entries;
mod flow;
mod graph;
mod optional;

pub(crate) use self::entries::Entries;
pub(crate) use self::flow::{Pass, Reach};
pub(crate) use self::graph::{Aspect, CallGraph, Edge, EdgeKind, Node, Nodes};
pub(crate) use self::optional::OptionalUses;
