//! A method's basic blocks and loops, which are worked out once however often it is compiled or inlined.
//!
//! Handlers are left out, since only the interpreter runs them.

use std::ops::Range;

use clinit_ir::{Body, Insn, Liveness};
use smallvec::SmallVec;

pub struct Outline {
    pub(crate) liveness: Liveness,
    /// Where each block starts, and then the end of the last.
    starts: Vec<u32>,
    pub(crate) from_start: BlockOrder,
}

/// The blocks that can be reached from one entry.
#[derive(Clone, Default)]
pub(crate) struct BlockOrder {
    /// Reverse postorder: only a jump that closes a loop goes to an earlier block.
    pub blocks: Vec<usize>,
    /// By block: the loop that it heads.
    pub loops: Vec<Option<BytecodeLoop>>,
    /// For an entry at a loop: that loop's first block.
    ///
    /// The entry is then an empty block, numbered after the others, through which all jumps into the loop go. So the loop
    /// stays one of its own, and does not become part of those around it.
    entered_loop: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct BytecodeLoop {
    /// By slot.
    pub assigns: Vec<bool>,
    /// Whether it can be entered other than through its first block.
    pub is_irreducible: bool,
}

impl Outline {
    pub fn new(body: &Body) -> Outline {
        let mut starts = vec![0, body.insns.len() as u32];
        for (at, insn) in body.insns.iter().enumerate() {
            if !insn.falls_through() || matches!(insn, Insn::If { .. } | Insn::IfLiteral { .. }) {
                starts.push(at as u32 + 1);
                body.for_each_successor(at, |next| starts.push(next as u32));
            }
        }
        starts.sort_unstable();
        starts.dedup();
        let mut outline = Outline { liveness: Liveness::new(body), starts, from_start: BlockOrder::default() };
        outline.from_start = outline.order(body, None);
        outline
    }

    pub(crate) fn block_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The block that starts at this position.
    pub(crate) fn block_at(&self, position: u32) -> usize {
        self.starts.partition_point(|&start| start < position)
    }

    pub(crate) fn positions(&self, order: &BlockOrder, block: usize) -> Range<u32> {
        match order.entered_loop {
            Some(first) if block == self.block_count() => self.starts[first]..self.starts[first],
            _ => self.starts[block]..self.starts[block + 1],
        }
    }

    /// The block that a jump from the block `from` to this position leads to.
    pub(crate) fn successor(&self, order: &BlockOrder, from: usize, position: u32) -> usize {
        let to = self.block_at(position);
        if order.entered_loop == Some(to) && from < to { self.block_count() } else { to }
    }

    pub(crate) fn order(&self, body: &Body, loop_at: Option<u32>) -> BlockOrder {
        let count = self.block_count() + usize::from(loop_at.is_some());
        let entered_loop = loop_at.map(|position| self.block_at(position));
        let mut order = BlockOrder { blocks: Vec::new(), loops: vec![None; count], entered_loop };
        let entry = if loop_at.is_some() { count - 1 } else { 0 };
        let mut successors = vec![SmallVec::<[usize; 2]>::new(); count];
        for (block, successors) in successors.iter_mut().enumerate().take(self.block_count()) {
            let last = self.starts[block + 1] as usize - 1;
            body.for_each_successor(last, |next| successors.push(self.successor(&order, block, next as u32)));
        }
        successors[entry].extend(entered_loop);
        order.blocks = reverse_postorder(&successors, entry);

        let (mut ranks, mut predecessors) = (vec![0; count], vec![SmallVec::<[usize; 2]>::new(); count]);
        for (rank, &block) in order.blocks.iter().enumerate() {
            ranks[block] = rank;
            successors[block].iter().for_each(|&next| predecessors[next].push(block));
        }
        for &header in &order.blocks {
            let latches =
                Vec::from_iter(predecessors[header].iter().copied().filter(|&from| ranks[from] >= ranks[header]));
            if !latches.is_empty() {
                let members = members_of_loop(header, latches, &predecessors);
                let positions = members.iter().flat_map(|&member| self.positions(&order, member));
                let is_irreducible = header != entry && members.contains(&entry);
                order.loops[header] = Some(BytecodeLoop { assigns: assigned_slots(body, positions), is_irreducible });
            }
        }
        order
    }
}

fn reverse_postorder(successors: &[SmallVec<[usize; 2]>], entry: usize) -> Vec<usize> {
    let (mut is_seen, mut order) = (vec![false; successors.len()], Vec::new());
    let mut path = vec![(entry, successors[entry].iter().rev())];
    is_seen[entry] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut is_seen[next], true)) {
            Some(&next) => path.push((next, successors[next].iter().rev())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The header, and all that lead to a latch without passing it.
fn members_of_loop(header: usize, mut pending: Vec<usize>, predecessors: &[SmallVec<[usize; 2]>]) -> Vec<usize> {
    let (mut is_member, mut members) = (vec![false; predecessors.len()], vec![header]);
    is_member[header] = true;
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_member[block], true) {
            members.push(block);
            pending.extend(&predecessors[block]);
        }
    }
    members
}

fn assigned_slots(body: &Body, positions: impl Iterator<Item = u32>) -> Vec<bool> {
    let mut is_assigned = vec![false; body.frame_size.into()];
    for (dst, kind) in positions.filter_map(|position| body.insns[position as usize].result()) {
        is_assigned[dst.index()..][..kind.slots().into()].fill(true);
    }
    is_assigned
}
