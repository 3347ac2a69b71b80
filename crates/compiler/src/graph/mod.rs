//! The compiler's IR: basic blocks of typed nodes, in static single assignment form.
//!
//! An operation says what type it wants of each input. An input of another type is taken for its bits, as the
//! interpreter's untyped registers would have it.

mod op;
mod test;

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

pub(crate) use self::op::{Access, Alias, Op};
pub(crate) use self::test::{Comparison, Condition, Test};
use crate::{Cause, Shape, Symbol, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub u32);

/// Blocks are numbered so that only a jump that closes a loop goes to a lower number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StateId(pub u32);

pub(crate) type Inputs = SmallVec<[Value; 4]>;

pub(crate) struct Graph {
    pub shape: Shape,
    /// Whether its one argument is the address of an interpreter's registers.
    pub starts_at_loop: bool,
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    /// Each comes after those that it is inside.
    pub loops: Vec<Loop>,
    /// Whether there is a loop with several entries. Then `loops` says nothing about which blocks are in which.
    pub is_irreducible: bool,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Type,
    pub inputs: Inputs,
    /// A constant is in no block's list, and counts as being in the first.
    pub block: BlockId,
}

#[derive(Debug)]
pub(crate) struct Block {
    /// Each jump to the block gives a value for each.
    pub phis: Vec<Value>,
    pub nodes: Vec<Value>,
    pub end: End,
    /// The nearest block that every path to this one is known to pass.
    pub dominator: BlockId,
    /// How often it runs for each entry of the method.
    pub frequency: f32,
    /// The innermost loop that it is in.
    pub in_loop: Option<usize>,
}

/// A block that a branch or a switch leads to has no other way in.
#[derive(Debug)]
pub(crate) enum End {
    /// Only while the graph is built.
    Open,
    Jump(BlockId, Vec<Value>),
    /// To the first if the condition holds.
    Branch(Condition, [BlockId; 2]),
    /// The keys are in order.
    Switch {
        value: Value,
        cases: Vec<(i32, BlockId)>,
        default: BlockId,
    },
    Return(Option<Value>),
    Exit(StateId, Cause),
}

/// What the interpreter would have in one frame.
#[derive(Debug)]
pub(crate) struct State {
    pub caller: Option<StateId>,
    pub method: Symbol,
    pub position: u32,
    /// By register. A wide value fills the next one too.
    pub values: Vec<(u16, Value)>,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub header: BlockId,
    /// The one block outside that jumps to the header, and the state at its end.
    pub entry: BlockId,
    pub entry_state: StateId,
    /// The blocks inside that jump to the header.
    pub latches: Vec<BlockId>,
    /// The header first. They include those of the loops inside.
    pub blocks: Vec<BlockId>,
    pub parent: Option<usize>,
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn add_block(&mut self, dominator: BlockId, frequency: f32) -> BlockId {
        self.blocks.push(Block {
            phis: Vec::new(),
            nodes: Vec::new(),
            end: End::Open,
            dominator,
            frequency,
            in_loop: None,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// A node that is not in its block's list yet.
    pub fn add_node(&mut self, op: Op, ty: Type, inputs: &[Value], block: BlockId) -> Value {
        self.nodes.push(Node { op, ty, inputs: Inputs::from_slice(inputs), block });
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn append(&mut self, op: Op, ty: Type, inputs: &[Value], block: BlockId) -> Value {
        let value = self.add_node(op, ty, inputs, block);
        self[block].nodes.push(value);
        value
    }

    pub fn add_phi(&mut self, ty: Type, block: BlockId) -> Value {
        let phi = self.add_node(Op::Phi, ty, &[], block);
        self[block].phis.push(phi);
        phi
    }

    /// An `int` is sign-extended.
    pub fn constant_in(&self, value: Value) -> Option<i64> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn dominates(&self, upper: BlockId, mut lower: BlockId) -> bool {
        while lower > upper {
            lower = self[lower].dominator;
        }
        lower == upper
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            (a, b) = (self[a.max(b)].dominator, a.min(b));
        }
        a
    }

    pub fn is_in_loop(&self, block: BlockId, wanted: usize) -> bool {
        std::iter::successors(self[block].in_loop, |&inner| self.loops[inner].parent).any(|outer| outer == wanted)
    }

    /// Each phi with each of the values that it is given.
    pub fn phi_inputs(&self) -> impl Iterator<Item = (Value, Value)> {
        let jumps = self.blocks.iter().filter_map(|block| match &block.end {
            End::Jump(target, arguments) => Some(self[*target].phis.iter().copied().zip(arguments.iter().copied())),
            _ => None,
        });
        jumps.flatten()
    }

    /// Removes the other phis, and the values that jumps give them.
    pub fn retain_phis(&mut self, is_kept: impl Fn(Value) -> bool) {
        for block in self.block_ids() {
            let End::Jump(target, arguments) = &mut self[block].end else { continue };
            let (target, mut arguments) = (*target, std::mem::take(arguments));
            let mut phis = self[target].phis.iter();
            arguments.retain(|_| phis.next().is_some_and(|&phi| is_kept(phi)));
            self[block].end = End::Jump(target, arguments);
        }
        self.blocks.iter_mut().for_each(|block| block.phis.retain(|&phi| is_kept(phi)));
    }

    /// A state and those of its callers.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self[state]), |inner| inner.caller.map(|caller| &self[caller]))
    }

    pub fn values_in(&self, state: StateId) -> impl Iterator<Item = Value> {
        self.frames(state).flat_map(|frame| &frame.values).map(|&(_, value)| value)
    }
}

impl End {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            End::Jump(target, _) => SmallVec::from_slice(&[*target]),
            End::Branch(_, targets) => SmallVec::from_slice(targets),
            End::Switch { cases, default, .. } => cases.iter().map(|&(_, target)| target).chain([*default]).collect(),
            End::Open | End::Return(_) | End::Exit(..) => SmallVec::new(),
        }
    }
}

macro_rules! indices {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}
indices!(Value => nodes: Node, BlockId => blocks: Block, StateId => states: State);
