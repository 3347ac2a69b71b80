//! The call graph of the inputs. The platform's code is not in it: what the platform may call back is taken to run as
//! soon as there is an instance to call it on.

use std::ops::Range;

use clinit_loaders::{CopyId, LoaderGraph};
use clinit_platform::Levels;
use smallvec::SmallVec;

use crate::code::Catches;

/// Something that can happen: a method runs, a virtual call of it is made, or one of a class's [`Aspect`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node(pub u32);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    /// The class is loaded and verified.
    Linked,
    Initialized,
    /// There is an instance of it or of a subtype.
    Instantiated,
    /// It is made by reflection, with any of its constructors.
    Reflected,
}

impl Aspect {
    pub const ALL: [Aspect; 4] = [Aspect::Linked, Aspect::Initialized, Aspect::Instantiated, Aspect::Reflected];
}

/// The numbering of nodes: every method's body, then every method's dispatch, then the aspects of each class.
pub(crate) struct Nodes {
    /// By copy, and one more.
    first_method: Vec<u32>,
    methods: u32,
}

impl Nodes {
    pub fn new(loaders: &LoaderGraph) -> Nodes {
        let mut first_method = vec![0];
        let mut methods = 0;
        for copy in loaders.copy_ids() {
            methods += loaders.def(copy).map_or(0, |def| def.methods().len() as u32);
            first_method.push(methods);
        }
        Nodes { first_method, methods }
    }

    pub fn count(&self) -> usize {
        2 * self.methods as usize + Aspect::ALL.len() * (self.first_method.len() - 1)
    }

    pub fn body(&self, copy: CopyId, method: u32) -> Node {
        Node(self.first_method[copy.index()] + method)
    }

    pub fn bodies(&self, copy: CopyId) -> Range<u32> {
        self.first_method[copy.index()]..self.first_method[copy.index() + 1]
    }

    pub fn all_bodies(&self) -> Range<u32> {
        0..self.methods
    }

    pub fn dispatch(&self, body: Node) -> Node {
        Node(self.methods + body.0)
    }

    pub fn class(&self, copy: CopyId, aspect: Aspect) -> Node {
        Node(2 * self.methods + Aspect::ALL.len() as u32 * copy.0 + aspect as u32)
    }

    pub fn is_body(&self, node: Node) -> bool {
        node.0 < self.methods
    }

    /// The method's body, given either of its nodes.
    pub fn body_of(&self, node: Node) -> Option<Node> {
        Some(node.0.checked_sub(self.methods).map_or(node, Node)).filter(|&body| self.is_body(body))
    }

    /// The class and the index of the method whose body this is.
    pub fn method_of(&self, body: Node) -> (CopyId, u32) {
        let copy = self.first_method.partition_point(|&first| first <= body.0) - 1;
        (CopyId(copy as u32), body.0 - self.first_method[copy])
    }

    pub fn aspect_of(&self, node: Node) -> Option<(CopyId, Aspect)> {
        let offset = node.0.checked_sub(2 * self.methods)? as usize;
        Some((CopyId((offset / Aspect::ALL.len()) as u32), Aspect::ALL[offset % Aspect::ALL.len()]))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: Node,
    pub levels: Levels,
    pub pc: u32,
    /// What the handlers around the instruction stop.
    pub catches: Catches,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeKind {
    Call,
    /// A call of an abstract method. A blanket handler around one is a framework's, which knows nothing of the code
    /// that it calls, and excuses none of it.
    AbstractCall,
    /// A read of a static field.
    Read,
    /// Any other use by an instruction.
    Use,
    /// It happens at some later time, when the handlers that are in place now have gone.
    Deferred,
    /// It follows from the rules of the platform, not from an instruction.
    Implied,
}

impl Edge {
    /// An edge that no instruction makes.
    pub fn unplaced(to: Node, levels: Levels, kind: EdgeKind) -> Edge {
        Edge { to, levels, pc: u32::MAX, catches: Catches::NONE, kind }
    }

    /// Whether an instruction makes it.
    pub fn is_placed(&self) -> bool {
        self.pc != u32::MAX
    }

    pub fn implied(to: Node) -> Edge {
        Edge::unplaced(to, Levels::ALL, EdgeKind::Implied)
    }
}

pub(crate) struct CallGraph {
    pub nodes: Nodes,
    /// By node. A method's are in the order of their instructions.
    pub edges: Vec<SmallVec<[Edge; 1]>>,
    /// By method: for one that needs a receiver, the node that says that there is one.
    pub receivers: Vec<Option<Node>>,
}

impl CallGraph {
    pub fn add(&mut self, from: Node, edge: Edge) {
        let edges = &mut self.edges[from.index()];
        // Most lists get only a few more, so doubling would waste much.
        if edges.len() == edges.capacity() {
            edges.reserve_exact(edges.len() / 4 + 1);
        }
        edges.push(edge);
    }

    /// The one method that a call runs, or the initialisation that a read of a static field starts.
    pub fn target(&self, edge: &Edge) -> Option<Node> {
        match edge.kind {
            EdgeKind::Read => Some(edge.to),
            EdgeKind::Call if self.nodes.is_body(edge.to) => Some(edge.to),
            EdgeKind::Call => match self.edges[edge.to.index()][..] {
                [Edge { to, .. }] if self.nodes.is_body(to) => Some(to),
                _ => None,
            },
            _ => None,
        }
    }

    /// The [`Self::target`] of the instruction at `pc` of a method.
    pub fn target_at(&self, body: Node, pc: u32) -> Option<Node> {
        let edges = &self.edges[body.index()];
        let at_pc = edges[edges.partition_point(|edge| edge.pc < pc)..].iter().take_while(|edge| edge.pc == pc);
        at_pc.filter_map(|edge| self.target(edge)).next()
    }
}
