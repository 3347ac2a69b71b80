//! The order in which a run is likely to load classes: that of a depth-first walk of the code, from its entry points.

use std::sync::Arc;

use clinit_loaders::{CopyId, Fault, LoaderGraph};
use clinit_platform::Levels;
use rustc_hash::FxHashMap;

use crate::link::{Aspect, CallGraph, Node, Nodes, Place, Site};

pub(super) struct LoadOrder<'a> {
    nodes: &'a Nodes,
    levels: Levels,
    /// By copy: how many classes come before it, and what first needs it.
    loads: Vec<Option<(usize, Node)>>,
}

impl<'a> LoadOrder<'a> {
    pub fn of(loaders: &LoaderGraph, calls: &'a CallGraph, entries: &[(Node, Levels)]) -> LoadOrder<'a> {
        let nodes = &calls.nodes;
        let (mut loads, mut count) = (vec![None; loaders.copy_count()], 0);
        let mut is_visited = vec![false; calls.edges.len()];
        // By the node of a class's instances: its methods that have been called while there were none.
        let mut waiting = FxHashMap::<Node, Vec<Node>>::default();
        let mut pending: Vec<_> = entries.iter().rev().map(|&(node, _)| node).collect();
        while let Some(node) = pending.pop() {
            let needed = calls.receivers.get(node.index()).copied().flatten();
            if let Some(instances) = needed.filter(|instances| !is_visited[instances.index()]) {
                waiting.entry(instances).or_default().push(node);
                continue;
            }
            if std::mem::replace(&mut is_visited[node.index()], true) {
                continue;
            }
            let class = if nodes.is_body(node) {
                Some(nodes.method_of(node).0)
            } else {
                nodes.aspect_of(node).map(|(copy, _)| copy)
            };
            if let Some(load @ None) = class.and_then(|class| loads.get_mut(class.index())) {
                *load = Some((count, node));
                count += 1;
            }
            pending.extend(waiting.remove(&node).unwrap_or_default());
            let edges = calls.edges[node.index()].iter().filter(|edge| edge.levels.meets(loaders.levels()));
            pending.extend(edges.rev().map(|edge| edge.to));
        }
        LoadOrder { nodes, levels: loaders.levels(), loads }
    }

    /// The classes that nothing needs come last.
    pub fn rank(&self, class: CopyId) -> usize {
        self.loads[class.index()].map_or(usize::MAX, |(rank, _)| rank)
    }

    /// What loads the class.
    pub fn node(&self, class: CopyId) -> Node {
        self.loads[class.index()].map_or(self.nodes.class(class, Aspect::Linked), |(_, node)| node)
    }

    /// The site of what is thrown as the class is loaded.
    pub fn site(&self, fault: Arc<Fault>, class: CopyId) -> Site {
        Site::new(fault, Place::Class(class), Some(self.node(class)), self.levels)
    }
}
