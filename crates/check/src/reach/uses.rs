//! What the inputs' own code uses, whether or not that code can run.

use rayon::prelude::*;

use crate::link::{CallGraph, Edge, EdgeKind, Node};

/// By node.
pub(super) struct Uses(Vec<bool>);

impl Uses {
    pub fn of(calls: &CallGraph) -> Uses {
        let nodes = &calls.nodes;
        let mut uses = Uses(vec![false; nodes.count()]);
        let mut used_classes = Vec::new();
        for method in nodes.all_bodies().map(Node) {
            let is_use = |edge: &&Edge| edge.kind != EdgeKind::Implied && nodes.body_of(edge.to) != Some(method);
            for edge in calls.edges[method.index()].iter().filter(is_use) {
                if uses.insert(edge.to) && nodes.aspect_of(edge.to).is_some() {
                    used_classes.push(edge.to);
                }
            }
        }
        // A use of a class is a use of its supertypes.
        while let Some(class) = used_classes.pop() {
            for edge in &calls.edges[class.index()] {
                if nodes.aspect_of(edge.to).is_some() && uses.insert(edge.to) {
                    used_classes.push(edge.to);
                }
            }
        }
        uses
    }

    /// Gives whether it is new.
    fn insert(&mut self, node: Node) -> bool {
        !std::mem::replace(&mut self.0[node.index()], true)
    }

    pub fn has(&self, node: Node) -> bool {
        self.0[node.index()]
    }

    /// If no code makes a class's instances, reflection or native code does, and a call shows that there is one.
    pub fn assume_instances(&self, calls: &mut CallGraph) {
        let CallGraph { nodes, edges, receivers } = calls;
        let instance_for = |call: &Edge| {
            let receiver = receivers[nodes.body_of(call.to)?.index()].filter(|&instances| !self.has(instances))?;
            Some(Edge { to: receiver, kind: EdgeKind::Use, ..*call })
        };
        edges[..receivers.len()].par_iter_mut().for_each(|edges| {
            let calls = edges.iter().filter(|edge| edge.kind == EdgeKind::Call);
            let instances: Vec<_> = calls.filter_map(instance_for).collect();
            edges.reserve_exact(instances.len());
            edges.extend(instances);
        });
    }
}
