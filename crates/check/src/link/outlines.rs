//! An outline is a method into which D8 has moved a call of a newer API, or R8 a few instructions that many methods had.
//! A fault there is reported where the source has the code.

use clinit_loaders::LoaderGraph;
use clinit_model::{AccessFlags, Method};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{EdgeKind, Linkage, Node, Place, Site};

pub(super) fn move_to_callers(loaders: &LoaderGraph, linkage: &mut Linkage) {
    if !loaders.is_android() {
        return;
    }
    let is_outline = |&node: &Node| {
        let (copy, method) = linkage.calls.nodes.method_of(node);
        loaders.def(copy).is_some_and(|def| has_outline_flags(def.method(method)))
    };
    let outlines = linkage.sites.iter().filter_map(|site| site.node).filter(|&node| linkage.calls.nodes.is_body(node));
    let mut calls: FxHashMap<_, _> = outlines.filter(is_outline).map(|node| (node, Vec::new())).collect();
    if calls.is_empty() {
        return;
    }
    let calls_in = |caller: Node| {
        let edges = linkage.calls.edges[caller.index()].iter();
        edges
            .filter(|edge| edge.kind == EdgeKind::Call && calls.contains_key(&edge.to))
            .map(move |&edge| (caller, edge))
    };
    let found: Vec<_> = linkage.calls.nodes.all_bodies().into_par_iter().map(Node).flat_map_iter(calls_in).collect();
    for (caller, edge) in found {
        calls.entry(edge.to).or_default().push((caller, edge));
    }
    for site in std::mem::take(&mut linkage.sites) {
        let Some(calls) = site.node.and_then(|node| calls.get(&node)).filter(|calls| !calls.is_empty()) else {
            linkage.sites.push(site);
            continue;
        };
        linkage.sites.extend(calls.iter().map(|&(caller, edge)| {
            let (copy, method) = linkage.calls.nodes.method_of(caller);
            let (runs, caught) = (site.runs & edge.levels, site.caught | edge.catches);
            let outlined = Some(Box::new(site.place.clone()));
            Site {
                place: Place::Code { copy, method, pc: edge.pc },
                outlined,
                node: Some(caller),
                runs,
                caught,
                ..site.clone()
            }
        }));
    }
}

/// An outline starts as a static method of a synthetic class. Most are bridges too, which tells them even once R8 has
/// merged their class into another.
fn has_outline_flags(method: Method) -> bool {
    let class = method.class();
    // The bodies of lambdas and of an interface's methods are moved to synthetic classes as well.
    let is_users_code = method.name().starts_with("lambda$") || class.name().ends_with("$-CC");
    let is_in_own_class = class.access().is_synthetic() && !is_users_code && !method.is_class_initializer();
    method.access().is_static()
        && (is_in_own_class || method.access().contains(AccessFlags::SYNTHETIC | AccessFlags::BRIDGE))
}
