//! A dependency's uses of a library that the build has left out.
//!
//! A build brings in all that a dependency requires, so a library that is wholly absent is one that it can do without.
//! In an executable jar that has swallowed its dependencies, so is an absent library that the code looks for by name.
//! Such a use is an error only if the loader's own code leads to it with no branch on the way.

use std::collections::BTreeSet;

use clinit_model::descriptor::package_of;
use rustc_hash::FxHashSet;

use super::{Aspect, CallGraph, EdgeKind, Node, Nodes, Reach};
use crate::code::{Catches, unconditional_pcs};
use crate::explain::Smali;
use crate::input::{Role, Standing};
use crate::program::{CopyId, Program};
use crate::scan::{Place, Site};

pub(crate) struct OptionalUses<'a> {
    program: &'a Program,
    nodes: &'a Nodes,
    packages: FxHashSet<&'a str>,
    /// By copy.
    is_dependency: Vec<bool>,
    /// Where the dependencies are not marked, the absent packages that are looked for.
    looked_for: Option<Vec<&'a str>>,
    /// By node: whether it follows without fail from the loader's own code.
    is_certain: Vec<bool>,
}

impl<'a> OptionalUses<'a> {
    /// `None` if there can be none. `named` are the packages of the classes that strings name and no input has.
    pub fn find(
        program: &'a Program,
        graph: &'a CallGraph,
        guarded: &Reach,
        named: &'a BTreeSet<Box<str>>,
    ) -> Option<Self> {
        let packages: FxHashSet<_> = program.copies.iter().map(|copy| package_of(&copy.name)).collect();
        let mut is_dependency: Vec<_> =
            program.copy_ids().map(|it| program.source(it).standing == Standing::Dependency).collect();
        let mut looked_for = None;
        if !is_dependency.contains(&true) {
            let main = program.contents[0].entry_points.iter().find(|entry| entry.role == Role::Main)?;
            is_dependency = program.copies.iter().map(|it| package_of(&it.name) != package_of(&main.class)).collect();
            looked_for = Some(named.iter().map(|it| &**it).filter(|it| !packages.contains(it)).collect());
        }
        let mut uses = OptionalUses {
            program,
            nodes: &graph.nodes,
            packages,
            is_dependency,
            looked_for,
            is_certain: vec![false; graph.nodes.count()],
        };
        let own = program.copy_ids().filter(|&copy| !uses.is_dependency(copy));
        let nodes_of =
            |copy| graph.nodes.bodies(copy).map(Node).chain(Aspect::ALL.map(|it| graph.nodes.class(copy, it)));
        let mut pending: Vec<_> = own.flat_map(nodes_of).collect();
        while let Some(node) = pending.pop() {
            if !guarded.at(node).is_empty() && !std::mem::replace(&mut uses.is_certain[node.index()], true) {
                uses.follow(graph, guarded, node, &mut pending);
            }
        }
        Some(uses)
    }

    pub fn has(&self, site: &Site) -> bool {
        let (Place::Code { copy, .. } | Place::Class(copy)) = site.place else { return false };
        let missing = Smali::parse(&site.fault.symbol).class;
        let is_unconditional = || match site.place {
            // What the verifier loads, it loads whatever the branches.
            Place::Code { method, pc, .. } if site.node.is_some_and(|node| self.nodes.is_body(node)) => {
                self.program.def(copy).is_some_and(|def| unconditional_pcs(def.method(method)).contains(&pc))
            }
            _ => true,
        };
        site.fault.is_missing_class()
            && self.is_dependency(copy)
            && !self.packages.contains(package_of(missing))
            && !self.program.library.contests(missing)
            && self.looked_for.as_ref().is_none_or(|all| all.iter().any(|it| are_one_library(it, package_of(missing))))
            && !(site.node.is_some_and(|node| self.is_certain[node.index()]) && is_unconditional())
    }

    fn is_dependency(&self, copy: CopyId) -> bool {
        self.is_dependency[copy.index()]
    }

    fn follow(&self, graph: &CallGraph, guarded: &Reach, node: Node, pending: &mut Vec<Node>) {
        let edges = graph.edges[node.index()].iter();
        match graph.nodes.body_of(node) {
            None => pending.extend(edges.filter(|edge| edge.kind == EdgeKind::Implied).map(|edge| edge.to)),
            Some(body) if body == node => {
                let (copy, method) = graph.nodes.method_of(body);
                let def = self.program.def(copy).filter(|_| self.is_dependency(copy));
                let pcs = def.map(|def| unconditional_pcs(def.method(method)));
                let runs = edges.filter(|edge| match (&pcs, edge.kind) {
                    (None, _) | (_, EdgeKind::Implied) => true,
                    (_, EdgeKind::Deferred) => false,
                    (Some(pcs), _) => pcs.contains(&edge.pc) && edge.catches == Catches::NONE,
                });
                pending.extend(runs.map(|edge| edge.to));
            }
            Some(_) => pending.extend(only_target(graph, guarded, node)),
        }
    }
}

/// Whether two packages agree in as much as they both have of a name such as `org.apache.log4j`.
fn are_one_library(a: &str, b: &str) -> bool {
    a.split('/').zip(b.split('/')).take(3).all(|(a, b)| a == b)
}

/// The one method that a virtual call can run.
fn only_target(graph: &CallGraph, guarded: &Reach, dispatch: Node) -> Option<Node> {
    let (mut pending, mut seen, mut target) = (vec![dispatch], FxHashSet::default(), None);
    while let Some(node) = pending.pop() {
        if guarded.at(node).is_empty() || !seen.insert(node) {
            continue;
        }
        if !graph.nodes.is_body(node) {
            pending.extend(graph.edges[node.index()].iter().map(|edge| edge.to));
        } else if target.replace(node).is_some() {
            return None;
        }
    }
    target
}
