//! Checks before a counting loop that all its indices will be within bounds, in place of a check in every lap.

use clinit_ir::{IntOp, UnaryOp};

use crate::graph::{BlockId, Comparison, Condition, End, Graph, Op, Test, Value};
use crate::{Cause, Type};

/// With a step or an offset up to this, no sum of an index and the two can overflow unnoticed.
const MAX_STEP: i64 = 1 << 10;
/// A loop this small that is bounded by an array's length ends soon enough to keep no other thread waiting.
const MAX_NODES_WITHOUT_POLL: usize = 40;

/// A value plus a constant, without overflow.
type Bound = (Value, i64);

/// A phi that changes by a constant in each lap, and a test that ends the loop before it passes a limit.
struct Counter {
    phi: Value,
    step: i64,
    first: Value,
    /// The last value that the test lets through.
    last: Bound,
    /// The block from which on the test has been passed. `None` if it is of the next lap's value, and so holds in all of a lap.
    tested_at: Option<BlockId>,
}

pub(super) fn check_ahead(graph: &mut Graph, number: usize) {
    let spine = graph.spine_of_loop(number);
    let Some(counter) = find_counter(graph, number, &spine) else { return };
    let mut is_bounded = false;
    for &block in spine.iter().filter(|&&block| counter.tested_at.is_none_or(|tested| block >= tested)) {
        for value in std::mem::take(&mut graph[block].nodes) {
            match bounds_check(graph, number, value, counter.phi) {
                Some((offset, length)) => {
                    check_range(graph, number, &counter, offset, length, !is_bounded);
                    is_bounded = true;
                }
                None => graph[block].nodes.push(value),
            }
        }
    }
    if is_bounded && graph.ops_in_loop(number).count() <= MAX_NODES_WITHOUT_POLL {
        let latch = graph.loops[number].latches[0];
        graph[latch].nodes.pop();
    }
}

/// If `value` is `base` plus a small constant, that constant.
fn offset_from(graph: &Graph, value: Value, base: Value) -> Option<i64> {
    match (graph[value].op, &graph[value].inputs[..]) {
        _ if value == base => Some(0),
        (Op::Integer(IntOp::Add), &[a, b]) if a == base => {
            graph.constant_in(b).filter(|offset| offset.abs() <= MAX_STEP)
        }
        _ => None,
    }
}

fn find_counter(graph: &Graph, number: usize, spine: &[BlockId]) -> Option<Counter> {
    let found = &graph.loops[number];
    let &[latch] = &found.latches[..] else { return None };
    let (End::Jump(_, firsts), End::Jump(_, nexts)) = (&graph[found.entry].end, &graph[latch].end) else { return None };
    // Each branch out of the loop, as the condition under which the loop goes on, and the block in which it does.
    let tests = spine.iter().filter_map(|&block| {
        let End::Branch(condition, targets) = graph[block].end else { return None };
        let way = targets.iter().position(|target| spine.contains(target))?;
        Some((condition.being(way == 0), targets[way]))
    });
    let tests =
        tests.flat_map(|(condition, block)| [Some(condition), condition.swapped()].map(|form| Some((form?, block))));
    for (Condition { test, a, b: limit }, block) in tests.flatten() {
        for ((&phi, &first), &next) in graph[found.header].phis.iter().zip(firsts).zip(nexts) {
            let Some(step) = offset_from(graph, next, phi) else { continue };
            let slack = match (test.comparison, step.signum()) {
                (Comparison::Lt, 1) => -1,
                (Comparison::Gt, -1) => 1,
                (Comparison::Le, 1) | (Comparison::Ge, -1) => 0,
                _ => continue,
            };
            if test.ty == Type::Int && (a == phi || a == next) && graph.is_invariant(limit, number) {
                return Some(Counter {
                    phi,
                    step,
                    first,
                    last: (limit, slack),
                    tested_at: (a == phi).then_some(block),
                });
            }
        }
    }
    None
}

/// If the node checks the counter plus a constant against a length that stays the same, those two.
fn bounds_check(graph: &Graph, number: usize, value: Value, counter: Value) -> Option<(i64, Value)> {
    let (Op::Check { test: Test { comparison: Comparison::Below, ty: Type::Int, .. }, .. }, &[index, length]) =
        (graph[value].op, &graph[value].inputs[..])
    else {
        return None;
    };
    offset_from(graph, index, counter).zip(graph.is_invariant(length, number).then_some(length))
}

fn check_range(graph: &mut Graph, number: usize, counter: &Counter, offset: i64, length: Value, is_first: bool) {
    let (first, last) = ((counter.first, 0), counter.last);
    let (lowest, highest) = if counter.step > 0 { (first, last) } else { (last, first) };
    let zero = graph.add_node(Op::Constant(0), Type::Int, &[], Graph::ENTRY);
    require_order(graph, number, (zero, 0), (lowest.0, lowest.1 + offset));
    require_order(graph, number, (highest.0, highest.1 + offset), (length, -1));
    if is_first {
        // The step past the last value must not overflow, and a lap that runs before any test must be in range too.
        require_order(graph, number, (highest.0, highest.1 + counter.step.max(0)), (zero, i32::MAX.into()));
        if counter.tested_at.is_none() {
            require_order(graph, number, lowest, highest);
        }
    }
}

/// Checks before the loop that `low` is at most `high`.
fn require_order(graph: &mut Graph, number: usize, low: Bound, high: Bound) {
    let range = |value: Value| match graph[value].op {
        Op::Constant(bits) => (bits, bits),
        Op::Length => (0, i32::MAX.into()),
        _ => (i32::MIN.into(), i32::MAX.into()),
    };
    if low.0 == high.0 && low.1 <= high.1 || range(low.0).1 + low.1 <= range(high.0).0 + high.1 {
        return;
    }
    let (entry, state) = (graph.loops[number].entry, graph.loops[number].entry_state);
    let sums = [(low.0, 0), (high.0, high.1 - low.1)].map(|(value, addend)| {
        let known = graph.constant_in(value);
        let addend_node = graph.add_node(Op::Constant(known.unwrap_or(0) + addend), Type::Long, &[], Graph::ENTRY);
        if known.is_some() {
            return addend_node;
        }
        let wide = graph.append(Op::Unary(UnaryOp::IntToLong), Type::Long, &[value], entry);
        if addend == 0 { wide } else { graph.append(Op::Integer(IntOp::Add), Type::Long, &[wide, addend_node], entry) }
    });
    let test = Test { comparison: Comparison::Le, ty: Type::Long, if_unordered: false };
    graph.append(Op::Check { test, state, cause: Cause::HoistedCheck }, Type::Int, &sums, entry);
}
