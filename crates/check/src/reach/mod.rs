//! The third step of a check: which code can run, at which levels, and with no handler on the way.

mod annotations;
mod entries;
mod flow;
mod frameworks;
mod introspection;
mod library;
mod likelihood;
mod uses;

pub(crate) use self::entries::Entries;
pub(crate) use self::flow::{Flow, Pass, Reach};
pub(crate) use self::likelihood::{Likelihood, Step};
