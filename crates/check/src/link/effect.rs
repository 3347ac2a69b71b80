//! What resolving one reference comes to.

use std::sync::Arc;

use clinit_loaders::{CopyId, Fault};
use clinit_platform::Levels;

use super::watch::Watch;
use super::{EdgeKind, Node};
use crate::Severity;

#[derive(Clone)]
pub(super) enum Effect {
    Edge {
        to: Node,
        levels: Levels,
        kind: EdgeKind,
    },
    Fault {
        fault: Arc<Fault>,
        levels: Levels,
        /// The instances that there must be for the fault to happen.
        receiver: Option<Node>,
        ceiling: Severity,
    },
    /// The instruction makes an instance of this class.
    Makes(CopyId),
    /// The method must be evaluated to learn what runs in it.
    WorthEvaluating,
    LoadsServices,
    /// The instruction needs a second look, at its operands.
    Watched(Watch),
    /// A string is the name of this class, which no input has.
    NamesAbsent(Box<str>),
}

impl Effect {
    /// A fault that is thrown whenever the instruction runs.
    pub fn fault(fault: Arc<Fault>, levels: Levels) -> Effect {
        Effect::Fault { fault, levels, receiver: None, ceiling: Severity::Error }
    }
}
