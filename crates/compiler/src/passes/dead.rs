//! Removes the nodes that nothing needs.
//!
//! A store into a new object is needed only if the object is. Loads from such an object have mostly been replaced by what
//! was stored, so a short-lived one is never made at all.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{End, Graph, Op, StateId, Value};

pub(super) fn remove(graph: &mut Graph) {
    // What a value needs, beside its inputs.
    let mut needs = FxHashMap::<Value, SmallVec<[Value; 4]>>::default();
    graph.phi_inputs().for_each(|(phi, input)| needs.entry(phi).or_default().push(input));
    let mut search = Search { graph, is_state_seen: vec![false; graph.states.len()], pending: Vec::new() };
    for block in &graph.blocks {
        for &value in &block.nodes {
            let node = &graph[value];
            match node.op {
                Op::Store { .. } if graph[node.inputs[1]].op.is_allocation() && !node.op.unsettles_memory() => {
                    needs.entry(node.inputs[1]).or_default().push(value);
                }
                op => search.pending.extend(op.has_effect().then_some(value)),
            }
        }
        match block.end {
            End::Branch(condition, _) => search.pending.extend([condition.a, condition.b]),
            End::Switch { value, .. } | End::Return(Some(value)) => search.pending.push(value),
            End::Exit(state, _) => search.see_state(state),
            End::Open | End::Jump(..) | End::Return(None) => {}
        }
    }

    let mut is_needed = vec![false; graph.nodes.len()];
    while let Some(value) = search.pending.pop() {
        if !std::mem::replace(&mut is_needed[value.0 as usize], true) {
            let node = &graph[value];
            search.pending.extend(&node.inputs);
            if node.op == Op::Phi || node.op.is_allocation() {
                search.pending.extend(needs.get(&value).into_iter().flatten());
            }
            node.op.state().inspect(|&state| search.see_state(state));
        }
    }
    graph.retain_phis(|phi| is_needed[phi.0 as usize]);
    graph.blocks.iter_mut().for_each(|block| block.nodes.retain(|value| is_needed[value.0 as usize]));
}

struct Search<'g> {
    graph: &'g Graph,
    is_state_seen: Vec<bool>,
    pending: Vec<Value>,
}

impl Search<'_> {
    fn see_state(&mut self, state: StateId) {
        let mut next = Some(state);
        while let Some(state) = next.filter(|state| !std::mem::replace(&mut self.is_state_seen[state.0 as usize], true))
        {
            self.pending.extend(self.graph[state].values.iter().map(|&(_, value)| value));
            next = self.graph[state].caller;
        }
    }
}
