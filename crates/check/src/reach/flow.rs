//! Spreading sets of levels from the entry points over the call graph.
//!
//! The passes mostly reach the same nodes. So a pass can go on from a stricter one, along the edges that held that one back.

use std::collections::VecDeque;
use std::sync::Arc;

use clinit_platform::Levels;

use crate::code::Catches;
use crate::limits;
use crate::link::{Aspect, CallGraph, Edge, EdgeKind, Node};

#[derive(Clone, Copy)]
pub(crate) enum Pass<'a> {
    /// Follows every edge, whatever the code tests.
    Unguarded,
    /// Follows an edge only at the levels that run its instruction.
    Guarded,
    /// Like `Guarded`, whose result it needs, but stops at a handler for any of these exceptions.
    Uncaught(Catches, &'a Reach),
}

/// The levels at which each node is reached, and by what way.
#[derive(Clone)]
pub(crate) struct Reach {
    levels: Vec<Levels>,
    /// By node: its latest arrival. The arrivals are numbered through `inherited` and then `arrivals`.
    latest: Vec<u32>,
    /// Those of the pass that this one has gone on from.
    inherited: Arc<Vec<Arrival>>,
    arrivals: Vec<Arrival>,
}

/// A node is reached at levels at which it was not before.
#[derive(Clone, Copy)]
struct Arrival {
    levels: Levels,
    from: Origin,
    /// The node's arrival before this one.
    previous: u32,
}

#[derive(Clone, Copy)]
enum Origin {
    Entry,
    Node(Node),
    /// The way to this node is that of the guarded pass.
    Deferred(Node),
}

const NO_ARRIVAL: u32 = u32::MAX;

/// One pass over the graph.
pub(crate) struct Flow<'a> {
    calls: &'a CallGraph,
    pass: Pass<'a>,
    reach: Reach,
    /// By method: the levels at which it is called, be there a receiver or not, and its first caller.
    called: Vec<(Levels, Origin)>,
    queue: VecDeque<(Node, Levels)>,
    /// The edges that have not let every level pass, each with its start.
    held_back: Vec<(Node, &'a Edge)>,
}

impl Reach {
    pub fn compute(calls: &CallGraph, entries: &[(Node, Levels)], pass: Pass) -> Reach {
        Flow::run(calls, entries, pass).reach
    }

    /// Keeps only the levels.
    pub fn without_ways(self) -> Reach {
        Reach { levels: self.levels, latest: Vec::new(), inherited: Arc::default(), arrivals: Vec::new() }
    }

    pub fn at(&self, node: Node) -> Levels {
        self.levels[node.index()]
    }

    /// The nodes from an entry point to `node` at `level`, both included.
    pub fn path<'a>(mut self: &'a Self, guarded: &'a Reach, mut node: Node, level: u32) -> Vec<Node> {
        let (mut path, mut before) = (vec![node], NO_ARRIVAL);
        while let Some((index, arrival)) = self.arrival(node, level, before).filter(|_| path.len() < limits::PATH_STEPS)
        {
            (self, node, before) = match arrival.from {
                Origin::Entry => break,
                Origin::Node(from) => (self, from, index),
                Origin::Deferred(from) => (guarded, from, NO_ARRIVAL),
            };
            path.push(node);
        }
        path.reverse();
        path
    }

    /// Of the arrivals at `node` that came before another, the one that brought `level`, or else the first.
    fn arrival(&self, node: Node, level: u32, before: u32) -> Option<(u32, Arrival)> {
        let get = |index: u32| {
            let own = || self.arrivals.get(index as usize - self.inherited.len());
            Some((index, *self.inherited.get(index as usize).or_else(own)?))
        };
        let arrivals = std::iter::successors(get(*self.latest.get(node.index())?), |(_, later)| get(later.previous));
        arrivals
            .filter(|&(index, _)| index < before)
            .min_by_key(|(index, arrival)| (!arrival.levels.contains(level), *index))
    }
}

impl Pass<'_> {
    /// Which of the levels at an edge's start get to its end.
    fn passing(self, edge: &Edge, levels: Levels) -> Levels {
        match self {
            Pass::Unguarded => levels,
            Pass::Uncaught(exceptions, _) if edge.catches.meets(exceptions) => Levels::NONE,
            Pass::Guarded | Pass::Uncaught(..) => levels & edge.levels,
        }
    }
}

impl<'a> Flow<'a> {
    pub fn run(calls: &'a CallGraph, entries: &[(Node, Levels)], pass: Pass<'a>) -> Flow<'a> {
        let (levels, latest) = (vec![Levels::NONE; calls.nodes.count()], vec![NO_ARRIVAL; calls.nodes.count()]);
        let reach = Reach { levels, latest, inherited: Arc::default(), arrivals: Vec::new() };
        let called = vec![(Levels::NONE, Origin::Entry); calls.receivers.len()];
        let mut flow = Flow { calls, pass, reach, called, queue: VecDeque::new(), held_back: Vec::new() };
        entries.iter().for_each(|&(node, levels)| flow.arrive(node, levels, Origin::Entry));
        flow.drain();
        if let Pass::Uncaught(_, guarded) = pass {
            for (node, &levels) in guarded.levels.iter().enumerate().filter(|(_, levels)| !levels.is_empty()) {
                for edge in calls.edges[node].iter().filter(|edge| edge.kind == EdgeKind::Deferred) {
                    flow.arrive(edge.to, levels & edge.levels, Origin::Deferred(Node(node as u32)));
                }
            }
            flow.drain();
        }
        flow.reach.inherited = Arc::new(std::mem::take(&mut flow.reach.arrivals));
        flow
    }

    /// What `pass` reaches from the same entry points. It must let through all that this flow's own pass does.
    pub fn relax(&self, pass: Pass<'a>) -> Reach {
        let (reach, called) = (self.reach.clone(), self.called.clone());
        let mut flow = Flow { calls: self.calls, pass, reach, called, queue: VecDeque::new(), held_back: Vec::new() };
        for &(node, edge) in &self.held_back {
            flow.arrive(edge.to, pass.passing(edge, self.reach.at(node)), Origin::Node(node));
        }
        flow.drain();
        flow.reach
    }

    pub fn into_reach(self) -> Reach {
        self.reach
    }

    fn drain(&mut self) {
        while let Some((node, levels)) = self.queue.pop_front() {
            for edge in &self.calls.edges[node.index()] {
                let passing = self.pass.passing(edge, levels);
                if !(levels - passing - self.reach.at(edge.to)).is_empty() {
                    self.held_back.push((node, edge));
                }
                self.arrive(edge.to, passing, Origin::Node(node));
            }
            if let Some((copy, Aspect::Instantiated)) = self.calls.nodes.aspect_of(node) {
                for method in self.calls.nodes.bodies(copy) {
                    let (called, from) = self.called[method as usize];
                    self.arrive(Node(method), called, from);
                }
            }
        }
    }

    #[inline]
    fn arrive(&mut self, node: Node, levels: Levels, from: Origin) {
        let mut new = levels - self.reach.at(node);
        if new.is_empty() {
            return;
        }
        if let Some(&Some(receiver)) = self.calls.receivers.get(node.index()) {
            let called = &mut self.called[node.index()];
            *called = (called.0 | levels, if called.0.is_empty() { from } else { called.1 });
            new &= match self.pass {
                Pass::Uncaught(_, guarded) => guarded.at(receiver),
                _ => self.reach.at(receiver),
            };
        }
        if !new.is_empty() {
            let reach = &mut self.reach;
            reach.levels[node.index()] |= new;
            let number = reach.inherited.len() + reach.arrivals.len();
            let previous = std::mem::replace(&mut reach.latest[node.index()], number as u32);
            reach.arrivals.push(Arrival { levels: new, from, previous });
            self.queue.push_back((node, new));
        }
    }
}
