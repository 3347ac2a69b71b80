//! A place where something is thrown, if execution gets there.

use std::sync::Arc;

use clinit_loaders::{CopyId, Fault};
use clinit_platform::Levels;

use super::Node;
use crate::Severity;
use crate::code::Catches;

#[derive(Clone)]
pub(crate) struct Site {
    pub fault: Arc<Fault>,
    pub place: Place,
    /// If the place is a call of an outline: where the fault is in that method.
    pub outlined: Option<Box<Place>>,
    /// What must happen for execution to get there. `None` if it always does.
    pub node: Option<Node>,
    /// The instances that there must be as well.
    pub receiver: Option<Node>,
    /// The levels that have the fault.
    pub fails: Levels,
    /// The levels at which the method's own tests let the instruction run.
    pub runs: Levels,
    pub caught: Catches,
    /// The most that it can be, however reachable.
    pub ceiling: Severity,
    /// The methods that lead there, if the call graph does not know them.
    pub path: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Code {
        copy: CopyId,
        method: u32,
        pc: u32,
    },
    /// The class as a whole.
    Class(CopyId),
    /// A manifest or a service file that names the class.
    File {
        location: String,
        class: String,
    },
}

impl Place {
    pub fn copy(&self) -> Option<CopyId> {
        match *self {
            Place::Code { copy, .. } | Place::Class(copy) => Some(copy),
            Place::File { .. } => None,
        }
    }
}

impl Site {
    pub fn new(fault: Arc<Fault>, place: Place, node: Option<Node>, fails: Levels) -> Site {
        let (runs, caught, ceiling) = (Levels::ALL, Catches::NONE, Severity::Error);
        Site { fault, place, outlined: None, node, receiver: None, fails, runs, caught, ceiling, path: Vec::new() }
    }

    /// Whether the site is a class as a whole and needs a receiver, as it is where a class lacks a method.
    pub fn is_declaration_with_receiver(&self) -> bool {
        self.receiver.is_some() && matches!(self.place, Place::Class(_))
    }
}
