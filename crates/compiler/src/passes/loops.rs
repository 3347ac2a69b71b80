//! Finds which blocks each loop has.

use smallvec::SmallVec;

use crate::graph::{BlockId, Graph, Op, Value};

pub(super) fn find_blocks(graph: &mut Graph) {
    if graph.loops.is_empty() {
        return;
    }
    let mut predecessors = vec![SmallVec::<[BlockId; 2]>::new(); graph.blocks.len()];
    for block in graph.block_ids() {
        graph[block].end.successors().into_iter().for_each(|next| predecessors[next.0 as usize].push(block));
    }
    // An outer loop comes first, so each block ends up with its innermost.
    for number in 0..graph.loops.len() {
        let (header, mut pending) = (graph.loops[number].header, graph.loops[number].latches.clone());
        let parent = graph[header].in_loop.replace(number);
        let mut blocks = vec![header];
        while let Some(block) = pending.pop() {
            if graph[block].in_loop.replace(number) != Some(number) {
                blocks.push(block);
                pending.extend(&predecessors[block.0 as usize]);
            }
        }
        blocks.sort_unstable();
        (graph.loops[number].blocks, graph.loops[number].parent) = (blocks, parent);
    }
}

/// Whether the loop has no loop and no call in it. Around those, a value that was moved out would only be spilled.
pub(super) fn is_tight(graph: &Graph, number: usize) -> bool {
    let found = &graph.loops[number];
    !found.latches.is_empty()
        && found.blocks.iter().all(|&block| graph[block].in_loop == Some(number))
        && !graph.ops_in_loop(number).any(Op::is_call)
}

impl Graph {
    pub fn ops_in_loop(&self, number: usize) -> impl Iterator<Item = Op> {
        self.loops[number].blocks.iter().flat_map(|&block| &self[block].nodes).map(|&value| self[value].op)
    }

    /// For a loop that has none inside it.
    pub(super) fn is_invariant(&self, value: Value, number: usize) -> bool {
        self[self[value].block].in_loop != Some(number)
    }

    /// The blocks that every lap runs, in order.
    pub(super) fn spine_of_loop(&self, number: usize) -> Vec<BlockId> {
        let found = &self.loops[number];
        let is_always_run = |block: &BlockId| found.latches.iter().all(|&latch| self.dominates(*block, latch));
        found.blocks.iter().copied().filter(is_always_run).collect()
    }
}
