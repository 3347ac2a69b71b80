//! What a method does, each time that it runs, that bears on initialisation.
//!
//! Code behind a branch is left out. It is what keeps a cycle harmless in most programs that have one.

use std::sync::OnceLock;

use clinit_linker::FieldAccess;
use clinit_loaders::{CopyId, LoaderGraph};

use crate::code::{Branches, Reference, for_each_reference, tested_fields};
use crate::link::{Aspect, CallGraph, Edge, EdgeKind, Node};

/// A static field, by its class and its index there.
pub(super) type StaticField = (CopyId, u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Initialize(CopyId),
    Call(Node),
    Read(StaticField),
    Store(StaticField),
}

/// The steps of each method with their pcs, found when they are first asked for.
pub(super) struct Steps<'a> {
    pub loaders: &'a LoaderGraph,
    pub calls: &'a CallGraph,
    by_method: Vec<OnceLock<Vec<(u32, Step)>>>,
}

impl<'a> Steps<'a> {
    pub fn new(loaders: &'a LoaderGraph, calls: &'a CallGraph) -> Steps<'a> {
        Steps { loaders, calls, by_method: calls.nodes.all_bodies().map(|_| OnceLock::new()).collect() }
    }

    pub fn of(&self, body: Node) -> &[(u32, Step)] {
        self.by_method[body.index()].get_or_init(|| self.find(body).unwrap_or_default())
    }

    pub fn initializer_of(&self, class: CopyId) -> Option<Node> {
        Some(self.calls.nodes.body(class, self.loaders.def(class)?.find_method("<clinit>", "()V")?.index()))
    }

    pub fn is_nested_in(&self, inner: CopyId, outer: CopyId) -> bool {
        self.loaders.name(inner).strip_prefix(self.loaders.name(outer)).is_some_and(|rest| rest.starts_with('$'))
    }

    /// The class whose initialisation an edge leads straight to.
    pub fn initialized_by(&self, edge: &Edge) -> Option<CopyId> {
        self.calls.nodes.aspect_of(edge.to).filter(|&(_, aspect)| aspect == Aspect::Initialized).map(|(class, _)| class)
    }

    /// The class that must be initialised for an edge to be taken, be it to a field, an instance or a static method.
    pub fn needed_by(&self, edge: &Edge) -> Option<CopyId> {
        if !self.calls.nodes.is_body(edge.to) {
            return self.initialized_by(edge);
        }
        let (class, method) = self.calls.nodes.method_of(edge.to);
        self.loaders.def(class)?.method(method).access().is_static().then_some(class)
    }

    /// The ends of the edges for which [`needed_by`](Self::needed_by) gives `class`.
    pub fn nodes_that_need(&self, class: CopyId) -> impl Iterator<Item = Node> {
        let methods = self.loaders.def(class).into_iter().flat_map(|def| def.methods());
        let statics = methods.filter(|method| method.access().is_static());
        let bodies = statics.map(move |method| self.calls.nodes.body(class, method.index()));
        bodies.chain([self.calls.nodes.class(class, Aspect::Initialized)])
    }

    fn find(&self, body: Node) -> Option<Vec<(u32, Step)>> {
        let is_run_now = |edge: &&Edge| {
            edge.is_placed() && edge.kind != EdgeKind::Deferred && edge.levels.contains(self.loaders.newest_level())
        };
        let edges: Vec<_> = self.calls.edges[body.index()].iter().filter(is_run_now).collect();
        edges.first()?;
        let (copy, index) = self.calls.nodes.method_of(body);
        let method = self.loaders.def(copy)?.method(index);

        let mut steps = Vec::new();
        for edge in &edges {
            steps.extend(self.needed_by(edge).map(|class| (edge.pc, Step::Initialize(class))));
            let callee = self.calls.target(edge).filter(|_| edge.kind == EdgeKind::Call);
            steps.extend(callee.map(|callee| (edge.pc, Step::Call(callee))));
        }
        // Code that tests a field for null or false is ready to find it unset.
        let mut tested = None;
        for_each_reference(method, |pc, reference| {
            let Reference::Field(field, access) = reference else { return };
            let at_pc = edges[edges.partition_point(|edge| edge.pc < pc)..].iter().take_while(|edge| edge.pc == pc);
            let declared = at_pc.filter_map(|edge| self.initialized_by(edge)).find_map(|class| {
                let named = method.class().field_ref(field)?;
                Some((class, self.loaders.def(class)?.find_field(named.name, named.descriptor)?.index()))
            });
            match declared {
                Some(declared) if access == FieldAccess::PutStatic => steps.push((pc, Step::Store(declared))),
                Some(_) if tested.get_or_insert_with(|| tested_fields(method)).contains(&field) => {}
                _ => steps.extend(declared.map(|declared| (pc, Step::Read(declared)))),
            }
        });
        let branches = Branches::of(method);
        steps.retain(|&(pc, step)| matches!(step, Step::Store(_)) || branches.at(pc) == 0);
        steps.sort_by_key(|&(pc, _)| pc);
        Some(steps)
    }
}
