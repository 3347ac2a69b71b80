//! Following the first use of one class on one thread (JVMS §5.5), to see what comes back to it before it is ready.

use clinit_loaders::CopyId;
use rustc_hash::FxHashSet;

use super::steps::{Step, Steps};
use crate::limits;
use crate::link::{Aspect, Node};

/// A use of the class while its initialiser is still running.
pub(super) struct Return {
    /// The field that is read before it is set, if one is.
    pub unset_field: Option<u32>,
    /// The classes that are being initialised, the first-used one first.
    pub classes: Vec<CopyId>,
    /// The methods that are running, each with the pc that it is at.
    pub frames: Vec<(Node, u32)>,
}

impl Return {
    /// The class that was used first, and the one whose initialisation has come back to it.
    pub fn ends(&self) -> (CopyId, CopyId) {
        (self.classes[0], self.classes[self.classes.len() - 1])
    }
}

pub(super) fn returns_to(steps: &Steps, class: CopyId) -> Vec<Return> {
    let Some(initializer) = steps.initializer_of(class) else { return Vec::new() };
    let stored = |&(_, step): &(u32, Step)| match step {
        Step::Store((owner, field)) if owner == class => Some(field),
        _ => None,
    };
    let mut walk = Walk {
        steps,
        first: class,
        unset: steps.of(initializer).iter().filter_map(stored).collect(),
        begun: FxHashSet::default(),
        entered: FxHashSet::default(),
        classes: Vec::new(),
        frames: Vec::new(),
        steps_left: limits::INITIALIZER_STEPS,
        returns: Vec::new(),
    };
    walk.initialize(class);
    walk.returns
}

struct Walk<'a> {
    steps: &'a Steps<'a>,
    first: CopyId,
    /// The fields that the first class's initialiser has yet to set.
    unset: FxHashSet<u32>,
    begun: FxHashSet<CopyId>,
    entered: FxHashSet<Node>,
    classes: Vec<CopyId>,
    frames: Vec<(Node, u32)>,
    steps_left: usize,
    returns: Vec<Return>,
}

impl Walk<'_> {
    fn initialize(&mut self, class: CopyId) {
        if class == self.first && self.classes.len() > 1 && self.is_news() {
            self.note_return(None);
        }
        if self.classes.len() == limits::INITIALIZER_DEPTH || !self.begun.insert(class) {
            return;
        }
        self.classes.push(class);
        let Steps { calls, .. } = self.steps;
        let implied = &calls.edges[calls.nodes.class(class, Aspect::Initialized).index()];
        for supertype in implied.iter().filter_map(|edge| self.steps.initialized_by(edge)) {
            self.initialize(supertype);
        }
        if let Some(initializer) = self.steps.initializer_of(class) {
            self.run(initializer);
        }
        self.classes.pop();
    }

    /// Whether the innermost class has not come back to the first before.
    fn is_news(&self) -> bool {
        self.returns.iter().all(|earlier| earlier.classes.last() != self.classes.last())
    }

    fn run(&mut self, body: Node) {
        if self.frames.len() == limits::INITIALIZER_DEPTH || !self.entered.insert(body) {
            return;
        }
        for &(pc, step) in self.steps.of(body) {
            let Some(left) = self.steps_left.checked_sub(1) else { return };
            self.steps_left = left;
            self.frames.push((body, pc));
            match step {
                Step::Initialize(class) => self.initialize(class),
                Step::Call(callee) => self.run(callee),
                Step::Read((class, field)) if class == self.first && self.unset.remove(&field) => {
                    self.note_return(Some(field));
                }
                Step::Store((class, field)) if class == self.first => _ = self.unset.remove(&field),
                Step::Read(_) | Step::Store(_) => {}
            }
            self.frames.pop();
        }
    }

    fn note_return(&mut self, unset_field: Option<u32>) {
        if self.returns.len() < limits::CYCLES_OF_CLASS {
            self.returns.push(Return { unset_field, classes: self.classes.clone(), frames: self.frames.clone() });
        }
    }
}
