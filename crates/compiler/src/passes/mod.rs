//! What is done to a graph once it is whole. Each pass is a file.

mod dead;
mod floats;
mod hoist;
mod loops;
mod phis;
mod ranges;

pub(crate) use self::floats::operand_type;
use crate::Options;
use crate::graph::Graph;

pub(crate) fn optimize(graph: &mut Graph, options: Options) {
    phis::remove_trivial(graph);
    if !graph.is_irreducible {
        loops::find_blocks(graph);
        for number in 0..graph.loops.len() {
            if options.hoists_checks && loops::is_tight(graph, number) {
                hoist::invariants(graph, number);
                ranges::check_ahead(graph, number);
            }
        }
    }
    dead::remove(graph);
    floats::infer(graph);
}
