//! What holds along one path through the code, and what is left of that where paths meet.

use clinit_ir::{Label, Reg};
use smallvec::SmallVec;

use super::Builder;
use super::registers::Slot;
use crate::Type;
use crate::graph::{Access, BlockId, End, Graph, StateId, Value};

#[derive(Clone)]
pub(super) struct Flow {
    pub block: BlockId,
    pub frequency: f32,
    /// Those of the innermost scope.
    pub registers: Vec<Slot>,
    pub memory: SmallVec<[Content; 4]>,
    pub anchor: Option<Anchor>,
    /// There has been no collection since this node was made, so the objects of later ones are young.
    pub young_from: Value,
    /// The group of answers that has been checked since the last branch.
    pub group: Option<u32>,
}

/// What a field or an element is known to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Content {
    pub access: Access,
    pub base: Value,
    pub index: Option<Value>,
    pub value: Value,
}

/// A state since which nothing has been changed, so that the interpreter can go on from there. All the checks up to the
/// next change share it, and so share one way out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Anchor {
    pub state: StateId,
    /// The first node after it. The object of a later one can be written to, since the interpreter would make another.
    pub first_node: Value,
}

impl Flow {
    pub fn at_entry(registers: u16) -> Flow {
        Flow {
            block: Graph::ENTRY,
            frequency: 1.0,
            registers: vec![Slot::Unset; registers.into()],
            memory: SmallVec::new(),
            anchor: None,
            young_from: Value(0),
            group: None,
        }
    }

    /// Leaves a flow that is of no use.
    pub fn take(&mut self) -> Flow {
        std::mem::replace(self, Flow::at_entry(0))
    }
}

impl Builder<'_, '_> {
    pub(super) fn next_node(&self) -> Value {
        Value(self.graph.nodes.len() as u32)
    }

    /// The current flow as it goes on in a new block, which gets this share of its runs.
    pub(super) fn fork(&mut self, share: f32) -> Flow {
        let frequency = self.flow.frequency * share;
        Flow { block: self.graph.add_block(self.flow.block, frequency), frequency, group: None, ..self.flow.clone() }
    }

    /// Makes the flows go on as the current one, in a new block. The registers are the first one's.
    pub(super) fn join(&mut self, flows: &[Flow]) {
        let dominator =
            flows.iter().fold(flows[0].block, |common, flow| self.graph.common_dominator(common, flow.block));
        let frequency = flows.iter().map(|flow| flow.frequency).sum();
        let mut joined = Flow { block: self.graph.add_block(dominator, frequency), frequency, ..flows[0].clone() };
        for flow in flows {
            joined.memory.retain(|content| flow.memory.contains(content));
            joined.anchor = joined.anchor.filter(|&anchor| flow.anchor == Some(anchor));
            joined.young_from = joined.young_from.max(flow.young_from);
            joined.group = None;
            self.graph[flow.block].end = End::Jump(joined.block, Vec::new());
        }
        self.flow = joined;
    }

    /// The value that is `values[n]` if control came by `flows[n]`. Those have just been joined.
    pub(super) fn phi(&mut self, flows: &[Flow], values: &[Value], ty: Type) -> Value {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        for (flow, &value) in flows.iter().zip(values) {
            if let End::Jump(_, arguments) = &mut self.graph[flow.block].end {
                arguments.push(value);
            }
        }
        self.graph.add_phi(ty, self.flow.block)
    }

    /// Joins the flows that have come to the current position, with a phi for each register in which they differ.
    pub(super) fn merge(&mut self, mut flows: Vec<Flow>) {
        if flows.len() == 1 {
            self.flow = flows.remove(0);
            return;
        }
        self.join(&flows);
        let mut slot = 0;
        while slot < self.flow.registers.len() {
            let register = Reg(slot as u16);
            let is_wide = flows.iter().all(|flow| flow.wide_in(register).is_some());
            if !self.is_live(register) {
                self.flow.registers[slot] = Slot::Unset;
            } else if flows.iter().any(|flow| flow.registers[slot] != flows[0].registers[slot]) {
                let ty = self.type_of_phi(register, is_wide);
                let values: SmallVec<[Value; 4]> = flows.iter().map(|flow| self.read_in(flow, register, ty)).collect();
                let phi = self.phi(&flows, &values, ty);
                self.write(register, phi);
                slot += usize::from(ty.is_wide());
            }
            slot += 1;
        }
    }

    pub(super) fn is_live(&self, register: Reg) -> bool {
        self.scope().method.outline.liveness.before(Label(self.scope().position), register)
    }

    /// A later pass finds out which numbers are floating-point.
    pub(super) fn type_of_phi(&self, register: Reg, is_wide: bool) -> Type {
        let holds_reference =
            |register| self.scope().method.references.holds_reference(Label(self.scope().position), register);
        match () {
            () if holds_reference(register) => Type::Reference,
            () if is_wide && !holds_reference(Reg(register.0 + 1)) => Type::Long,
            () => Type::Int,
        }
    }
}
