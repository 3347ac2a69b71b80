//! A dependency's uses of a library that the build has left out.
//!
//! A build brings in all that a dependency requires, so a library that is wholly absent is one that it can do without.
//! In an executable jar that has swallowed its dependencies, so is an absent library that the code looks for by name.
//! Such a use is an error only if the loader's own code leads to it with no branch on the way.

use clinit_loaders::{CopyId, LoaderGraph, Smali};
use clinit_model::descriptor::package_of;
use clinit_platform::APP_LOADER;
use rustc_hash::FxHashSet;

use crate::code::{Catches, unconditional_pcs};
use crate::link::{Aspect, CallGraph, EdgeKind, Linkage, Node, Nodes, Place, Site};
use crate::reach::Reach;
use crate::read::{Codebase, Role, Standing};

pub(super) struct OptionalUses<'a> {
    loaders: &'a LoaderGraph,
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
    /// `None` if there can be none.
    pub fn find(codebase: &'a Codebase, linkage: &'a Linkage, guarded: &Reach) -> Option<Self> {
        let (loaders, calls) = (&codebase.loaders, &linkage.calls);
        let package = |copy| package_of(loaders.name(copy));
        let packages: FxHashSet<_> = loaders.copy_ids().map(package).collect();
        let mut is_dependency: Vec<_> =
            loaders.copy_ids().map(|copy| codebase.standing(copy) == Standing::Dependency).collect();
        let mut looked_for = None;
        if !is_dependency.contains(&true) {
            let main =
                codebase.entry_points.iter().find(|entry| entry.role == Role::Main && entry.loader == APP_LOADER)?;
            is_dependency = loaders.copy_ids().map(|copy| package(copy) != package_of(&main.class)).collect();
            let named = linkage.named_packages.iter().map(|package| &**package);
            looked_for = Some(named.filter(|package| !packages.contains(package)).collect());
        }
        let mut uses = OptionalUses {
            loaders,
            nodes: &calls.nodes,
            packages,
            is_dependency,
            looked_for,
            is_certain: vec![false; calls.nodes.count()],
        };
        let own = loaders.copy_ids().filter(|&copy| !uses.is_dependency(copy));
        let nodes_of =
            |copy| calls.nodes.bodies(copy).map(Node).chain(Aspect::ALL.map(|aspect| calls.nodes.class(copy, aspect)));
        let mut pending: Vec<_> = own.flat_map(nodes_of).collect();
        while let Some(node) = pending.pop() {
            if !guarded.at(node).is_empty() && !std::mem::replace(&mut uses.is_certain[node.index()], true) {
                uses.follow(calls, guarded, node, &mut pending);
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
                self.loaders.def(copy).is_some_and(|def| unconditional_pcs(def.method(method)).contains(&pc))
            }
            _ => true,
        };
        site.fault.is_missing_class()
            && self.is_dependency(copy)
            && !self.packages.contains(package_of(missing))
            && !self.loaders.library().contests(missing)
            && self
                .looked_for
                .as_ref()
                .is_none_or(|all| all.iter().any(|named| are_one_library(named, package_of(missing))))
            && !(site.node.is_some_and(|node| self.is_certain[node.index()]) && is_unconditional())
    }

    fn is_dependency(&self, copy: CopyId) -> bool {
        self.is_dependency[copy.index()]
    }

    fn follow(&self, calls: &CallGraph, guarded: &Reach, node: Node, pending: &mut Vec<Node>) {
        let edges = calls.edges[node.index()].iter();
        match calls.nodes.body_of(node) {
            None => pending.extend(edges.filter(|edge| edge.kind == EdgeKind::Implied).map(|edge| edge.to)),
            Some(body) if body == node => {
                let (copy, method) = calls.nodes.method_of(body);
                let def = self.loaders.def(copy).filter(|_| self.is_dependency(copy));
                let pcs = def.map(|def| unconditional_pcs(def.method(method)));
                let runs = edges.filter(|edge| match (&pcs, edge.kind) {
                    (None, _) | (_, EdgeKind::Implied) => true,
                    (_, EdgeKind::Deferred) => false,
                    (Some(pcs), _) => pcs.contains(&edge.pc) && edge.catches == Catches::NONE,
                });
                pending.extend(runs.map(|edge| edge.to));
            }
            Some(_) => pending.extend(only_target(calls, guarded, node)),
        }
    }
}

/// Whether two packages agree in as much as they both have of a name such as `org.apache.log4j`.
fn are_one_library(a: &str, b: &str) -> bool {
    a.split('/').zip(b.split('/')).take(3).all(|(a, b)| a == b)
}

/// The one method that a virtual call can run.
fn only_target(calls: &CallGraph, guarded: &Reach, dispatch: Node) -> Option<Node> {
    let (mut pending, mut seen, mut target) = (vec![dispatch], FxHashSet::default(), None);
    while let Some(node) = pending.pop() {
        if guarded.at(node).is_empty() || !seen.insert(node) {
            continue;
        }
        if !calls.nodes.is_body(node) {
            pending.extend(calls.edges[node.index()].iter().map(|edge| edge.to));
        } else if target.replace(node).is_some() {
            return None;
        }
    }
    target
}
