//! Moves out of a loop what is the same in every lap: arithmetic, loads, and checks.
//!
//! Only what every lap runs is moved. It then runs even if the loop ends early in its first lap, so a check may fail that
//! would never have been made. The VM then has the method compiled without this pass.

use crate::graph::{Access, Alias, End, Graph, Op, Value};
use crate::{Cause, Order, Type};

pub(super) fn invariants(graph: &mut Graph, number: usize) {
    let (entry, entry_state) = (graph.loops[number].entry, graph.loops[number].entry_state);
    let is_settled = !graph.ops_in_loop(number).any(Op::unsettles_memory);
    let stores =
        graph.ops_in_loop(number).filter_map(|op| if let Op::Store { access, .. } = op { Some(access) } else { None });
    let stores = Vec::from_iter(stores);
    let is_steady = |read: Access| match read.alias {
        Alias::Immutable => true,
        Alias::Raw => false,
        _ => is_settled && read.order == Order::Plain && !stores.iter().any(|store| store.may_change(read)),
    };

    let mut objects = Vec::new();
    for block in graph.spine_of_loop(number) {
        for value in std::mem::take(&mut graph[block].nodes) {
            let op = graph[value].op;
            let can_move =
                op.is_pure() || matches!(op, Op::Check { .. }) || matches!(op, Op::Load(read) if is_steady(read));
            if !can_move || !graph[value].inputs.iter().all(|&input| graph.is_invariant(input, number)) {
                graph[block].nodes.push(value);
                continue;
            }
            if let Op::Check { test, .. } = op {
                graph[value].op = Op::Check { test, state: entry_state, cause: Cause::HoistedCheck };
            }
            objects.extend((graph[value].ty == Type::Reference).then_some(value));
            graph[value].block = entry;
            graph[entry].nodes.push(value);
        }
        // Past such a branch, a load may be of a field that the object has only if the branch goes that way.
        if matches!(graph[block].end, End::Branch(test, _) if graph.is_invariant(test.a, number) && graph.is_invariant(test.b, number))
        {
            break;
        }
    }
    keep_alive(graph, number, &objects);
}

/// Another thread may overwrite the place that an object was loaded from, and then have it collected.
fn keep_alive(graph: &mut Graph, number: usize, objects: &[Value]) {
    for latch in graph.loops[number].latches.clone() {
        if let Some(&poll) = graph[latch].nodes.last() {
            graph[poll].inputs.extend_from_slice(objects);
        }
    }
}
