//! Removes the phis that have only one value. A loop's phis are made before it is known which registers really change.

use crate::graph::{End, Graph, Value};

pub(super) fn remove_trivial(graph: &mut Graph) {
    if graph.loops.is_empty() {
        return;
    }
    let mut inputs = vec![Vec::new(); graph.nodes.len()];
    for (phi, input) in graph.phi_inputs() {
        inputs[phi.0 as usize].push(input);
    }
    let mut stand_ins = Vec::from_iter((0..graph.nodes.len() as u32).map(Value));
    let resolve = |stand_ins: &[Value], mut value: Value| {
        while stand_ins[value.0 as usize] != value {
            value = stand_ins[value.0 as usize];
        }
        value
    };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &phi in graph.blocks.iter().flat_map(|block| &block.phis) {
            let others = inputs[phi.0 as usize].iter().map(|&input| resolve(&stand_ins, input));
            let mut others = others.filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            if let Some(only) = only.filter(|_| stand_ins[phi.0 as usize] == phi) {
                (stand_ins[phi.0 as usize], has_changed) = (only, true);
            }
        }
    }
    graph.retain_phis(|phi| stand_ins[phi.0 as usize] == phi);

    let replace = |value: &mut Value| *value = resolve(&stand_ins, *value);
    graph.nodes.iter_mut().flat_map(|node| &mut node.inputs).for_each(replace);
    graph.states.iter_mut().flat_map(|state| &mut state.values).for_each(|(_, value)| replace(value));
    for block in &mut graph.blocks {
        match &mut block.end {
            End::Jump(_, arguments) => arguments.iter_mut().for_each(replace),
            End::Branch(condition, _) => [&mut condition.a, &mut condition.b].into_iter().for_each(replace),
            End::Switch { value, .. } | End::Return(Some(value)) => replace(value),
            End::Open | End::Return(None) | End::Exit(..) => {}
        }
    }
}
