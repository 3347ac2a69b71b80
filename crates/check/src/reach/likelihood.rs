//! How likely it is that a run gets to each node, and by which way.
//!
//! In a large program nearly everything is reachable, so that alone says little about a library's code. Here each edge
//! has a [`Doubt`], and a node has the least sum of doubts on any way to it. This is Dijkstra's algorithm, with a bucket
//! for each sum. Within a bucket it goes depth first and in the order of the instructions, as a run would.

use clinit_loaders::LoaderGraph;
use rustc_hash::FxHashMap;

use super::{Entries, Reach};
use crate::code::{Branches, Catches, Doubt};
use crate::limits;
use crate::link::{Aspect, CallGraph, Edge, EdgeKind, Node, Place, Site};

/// A lambda may never be called, and a provider never be chosen.
const LATER: Doubt = 1;
/// The platform or a framework may never call a method that it could.
const CALLBACK: Doubt = 2;
/// A string that is a class's name may be there for another purpose.
const BY_NAME: Doubt = 2;
/// A framework's condition that cannot be decided.
const CONDITION: Doubt = 3;
/// Code that catches linkage errors expects them.
const UNDER_HANDLER: Doubt = 8;

#[derive(Clone, Copy)]
struct Arrival {
    node: Node,
    /// `None` at an entry point.
    from: Option<Node>,
    /// When it comes among all that `from` leads to.
    turn: u32,
    is_deferred: bool,
}

/// One node on the likeliest way to a site.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub node: Node,
    /// When it comes among all that the step before leads to.
    pub turn: u32,
    /// That of the way so far.
    pub doubt: Doubt,
    /// Whether it happens only at some time after the step before.
    pub is_deferred: bool,
}

pub(crate) struct Likelihood<'a> {
    loaders: &'a LoaderGraph,
    calls: &'a CallGraph,
    guarded: &'a Reach,
    entries: &'a Entries,
    /// By node.
    settled: Vec<Option<(Doubt, Arrival)>>,
    /// By doubt.
    buckets: Vec<Vec<Arrival>>,
    /// The calls of methods that wait for an instance of their class.
    waiting: FxHashMap<Node, Vec<Arrival>>,
}

impl<'a> Likelihood<'a> {
    /// It settles only the nodes whose doubt is at most `limit`.
    pub fn compute(
        loaders: &'a LoaderGraph,
        calls: &'a CallGraph,
        entries: &'a Entries,
        guarded: &'a Reach,
        limit: Doubt,
    ) -> Likelihood<'a> {
        let (settled, buckets) = (vec![None; calls.nodes.count()], vec![Vec::new(); usize::from(limit) + 1]);
        let mut search =
            Likelihood { loaders, calls, guarded, entries, settled, buckets, waiting: FxHashMap::default() };
        for (&(node, _), turn) in entries.actual.iter().zip(0..) {
            search.enqueue(entries.doubt_of_entry(node), Arrival { node, from: None, turn, is_deferred: false });
        }
        (0..=limit).for_each(|doubt| search.settle_bucket(doubt));
        search
    }

    fn enqueue(&mut self, doubt: Doubt, arrival: Arrival) {
        self.buckets.get_mut(usize::from(doubt)).into_iter().for_each(|bucket| bucket.push(arrival));
    }

    fn settle_bucket(&mut self, doubt: Doubt) {
        let mut stack = std::mem::take(&mut self.buckets[usize::from(doubt)]);
        stack.reverse();
        while let Some(arrival) = stack.pop() {
            let node = arrival.node;
            if self.doubt(node).is_some() || self.guarded.at(node).is_empty() {
                continue;
            }
            if let Some(instances) = self.receiver_of(node).filter(|&instances| self.doubt(instances).is_none()) {
                self.waiting.entry(instances).or_default().push(arrival);
                continue;
            }
            self.settled[node.index()] = Some((doubt, arrival));
            stack.extend(self.waiting.remove(&node).into_iter().flatten().rev());
            let first_certain = stack.len();
            for (added, next) in self.successors(node) {
                if added == 0 { stack.push(next) } else { self.enqueue(doubt + added, next) }
            }
            stack[first_certain..].sort_by_key(|next| std::cmp::Reverse(next.turn));
        }
    }

    fn receiver_of(&self, body: Node) -> Option<Node> {
        *self.calls.receivers.get(body.index())?
    }

    /// The arrivals that follow from `node` and are not settled, each with the doubt that it adds.
    fn successors(&self, node: Node) -> Vec<(Doubt, Arrival)> {
        let is_open = |edge: &&Edge| !edge.levels.is_empty() && self.doubt(edge.to).is_none();
        let edges: Vec<_> = self.calls.edges[node.index()].iter().filter(is_open).collect();
        let branches = edges.iter().any(|edge| edge.is_placed()).then(|| self.branches_of(node)).flatten();
        let choice = self.doubt_of_dispatch(node);
        let arrive = |edge: &Edge| {
            let in_method = branches.as_ref().filter(|_| edge.is_placed()).map_or(0, |branches| branches.at(edge.pc));
            let turn = match edge.kind {
                EdgeKind::Implied => 0,
                _ => edge.pc.saturating_add(1),
            };
            // A provider or a listed class is made by the code that asks for it.
            let is_deferred = edge.kind == EdgeKind::Deferred && !self.is_by_name(edge);
            (
                in_method + choice + self.doubt_of_edge(edge),
                Arrival { node: edge.to, from: Some(node), turn, is_deferred },
            )
        };
        edges.into_iter().map(arrive).collect()
    }

    fn branches_of(&self, node: Node) -> Option<Branches> {
        let (copy, method) = self.calls.nodes.is_body(node).then(|| self.calls.nodes.method_of(node))?;
        Some(Branches::of(self.loaders.def(copy)?.method(method)))
    }

    /// For a virtual call: the more classes with instances override the method, the less likely is each.
    fn doubt_of_dispatch(&self, node: Node) -> Doubt {
        let nodes = &self.calls.nodes;
        if nodes.is_body(node) || nodes.body_of(node).is_none() {
            return 0;
        }
        let bodies = self.calls.edges[node.index()].iter().filter_map(|edge| nodes.body_of(edge.to));
        let is_live = |&body: &Node| {
            let (copy, method) = nodes.method_of(body);
            let has_code = self.loaders.def(copy).is_some_and(|def| !def.method(method).access().is_abstract());
            has_code && !self.guarded.at(body).is_empty()
        };
        match bodies.filter(is_live).count() {
            0..=1 => 0,
            2..=4 => 1,
            5..=16 => 2,
            _ => 3,
        }
    }

    fn is_by_name(&self, edge: &Edge) -> bool {
        matches!(self.calls.nodes.aspect_of(edge.to), Some((_, Aspect::Reflected)))
    }

    fn doubt_of_edge(&self, edge: &Edge) -> Doubt {
        let is_by_name = self.is_by_name(edge);
        let of_kind = match edge.kind {
            EdgeKind::Deferred if edge.is_placed() || is_by_name => LATER,
            EdgeKind::Deferred => CALLBACK,
            EdgeKind::Use if is_by_name => BY_NAME,
            _ => 0,
        };
        let is_expected = edge.catches.meets(Catches::only("java/lang/NoClassDefFoundError"));
        let is_conditional = self.entries.conditional.contains(&edge.to);
        of_kind + if is_expected { UNDER_HANDLER } else { 0 } + if is_conditional { CONDITION } else { 0 }
    }

    fn doubt(&self, node: Node) -> Option<Doubt> {
        Some(self.settled[node.index()]?.0)
    }

    /// `None` if it is over the limit.
    pub fn doubt_of_site(&self, site: &Site) -> Option<Doubt> {
        let of = |node: Option<Node>| node.map_or(Some(0), |node| self.doubt(node));
        let reached = of(site.node)?;
        let in_method = match (&site.place, site.node.and_then(|node| self.branches_of(node))) {
            (Place::Code { pc, .. }, Some(branches)) => branches.at(*pc),
            _ => 0,
        };
        Some((reached + in_method).max(of(site.receiver)?))
    }

    /// The likeliest way to a site, from an entry point. Its last step is the site itself, which has this `doubt`.
    /// `number` is its place among all sites, which for those of one class is the order in which it is verified.
    pub fn steps(&self, site: &Site, number: u32, doubt: Doubt) -> Vec<Step> {
        let settled = |node: Option<Node>| self.settled[node?.index()];
        let backwards = std::iter::successors(settled(site.node), |(_, later)| settled(later.from));
        let step = |(doubt, Arrival { node, turn, is_deferred, .. })| Step { node, turn, doubt, is_deferred };
        let mut steps: Vec<_> = backwards.take(limits::PATH_STEPS).map(step).collect();
        steps.reverse();
        let turn = match (&site.place, site.node) {
            (Place::Code { pc, .. }, Some(node)) if self.calls.nodes.is_body(node) => pc.saturating_add(1),
            (Place::Code { .. }, _) => number,
            _ => 0,
        };
        steps.extend(site.node.map(|node| Step { node, turn, doubt, is_deferred: false }));
        steps
    }
}
