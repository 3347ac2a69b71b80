//! Finds which phis, loads and parameters are floating-point, by how they are used. The register IR does not say.
//!
//! It only saves moving their bits between the two kinds of machine register.

use clinit_ir::UnaryOp;

use crate::graph::{End, Graph, Op, Value};
use crate::{Order, Type};

pub(super) fn infer(graph: &mut Graph) {
    let mut floating = Vec::new();
    for block in &graph.blocks {
        for node in block.nodes.iter().map(|&value| &graph[value]) {
            let takes_floats = match node.op {
                Op::Floating(_) | Op::Compute(_) => node.ty.is_floating(),
                Op::Unary(op) => operand_type(op).is_floating(),
                Op::Test(test) | Op::Check { test, .. } => test.ty.is_floating(),
                _ => false,
            };
            floating.extend(node.inputs.iter().filter(|_| takes_floats));
        }
        if let End::Branch(condition, _) = block.end
            && condition.test.ty.is_floating()
        {
            floating.extend([condition.a, condition.b]);
        }
    }
    while !floating.is_empty() {
        floating.into_iter().for_each(|value| retype(graph, value));
        let is_floating = |value: Value| graph[value].ty.is_floating();
        let mixed = graph.phi_inputs().filter(|&(phi, input)| is_floating(phi) != is_floating(input));
        floating = mixed.flat_map(|(phi, input)| [phi, input]).filter(|&value| is_untyped(graph, value)).collect();
    }
}

fn is_untyped(graph: &Graph, value: Value) -> bool {
    let is_bits = match graph[value].op {
        Op::Load(access) => access.kind.size() >= 4 && access.order == Order::Plain,
        op => matches!(op, Op::Phi | Op::Parameter(_) | Op::Register(_) | Op::Call(..)),
    };
    is_bits && matches!(graph[value].ty, Type::Int | Type::Long)
}

fn retype(graph: &mut Graph, value: Value) {
    if is_untyped(graph, value) {
        graph[value].ty = if graph[value].ty.is_wide() { Type::Double } else { Type::Float };
    }
}

pub(crate) fn operand_type(op: UnaryOp) -> Type {
    use UnaryOp::*;
    match op {
        NegFloat | FloatToInt | FloatToLong | FloatToDouble => Type::Float,
        NegDouble | DoubleToInt | DoubleToLong | DoubleToFloat => Type::Double,
        _ => op.operand().into(),
    }
}
