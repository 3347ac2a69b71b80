//! The interpreter's registers, as values of the graph.

use clinit_ir::{IntOp, Reg, UnaryOp};

use super::Builder;
use super::flow::Flow;
use crate::graph::{BlockId, Graph, Inputs, Op, Value};
use crate::{Shape, Type};

/// What one 32-bit register holds. The halves of a wide value can be moved apart, though they hardly ever are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Unset,
    Narrow(Value),
    Low(Value),
    High(Value),
}

impl Flow {
    /// The wide value whose two halves are in this register and the next.
    pub fn wide_in(&self, register: Reg) -> Option<Value> {
        match self.registers.get(register.index()..register.index() + 2)? {
            &[Slot::Low(low), Slot::High(high)] if low == high => Some(low),
            _ => None,
        }
    }
}

impl Builder<'_, '_> {
    pub(super) fn write(&mut self, register: Reg, value: Value) {
        if self.graph[value].ty.is_wide() {
            self.flow.registers[register.index()..][..2].copy_from_slice(&[Slot::Low(value), Slot::High(value)]);
        } else {
            self.flow.registers[register.index()] = Slot::Narrow(value);
        }
    }

    pub(super) fn narrow(&mut self, register: Reg) -> Value {
        self.value_of(self.flow.block, &[self.flow.registers[register.index()]])
    }

    pub(super) fn wide(&mut self, register: Reg) -> Value {
        let halves = [0, 1].map(|half| self.flow.registers[register.index() + half]);
        self.value_of(self.flow.block, &halves)
    }

    pub(super) fn read(&mut self, register: Reg, ty: Type) -> Value {
        if ty.is_wide() { self.wide(register) } else { self.narrow(register) }
    }

    /// As [`read`](Self::read), at the end of another flow.
    pub(super) fn read_in(&mut self, flow: &Flow, register: Reg, ty: Type) -> Value {
        self.value_of(flow.block, &flow.registers[register.index()..][..1 + usize::from(ty.is_wide())])
    }

    /// The values in a call's registers, one for each type.
    pub(super) fn arguments(&mut self, mut registers: &[Reg], types: impl Iterator<Item = Type>) -> Option<Inputs> {
        let read = |ty: Type| {
            let own = registers.split_off(..1 + usize::from(ty.is_wide()))?;
            let slots = [own[0], own[own.len() - 1]].map(|register| self.flow.registers[register.index()]);
            Some(self.value_of(self.flow.block, &slots[..own.len()]))
        };
        types.map(read).collect()
    }

    /// The values in some registers, where their types do not matter.
    pub(super) fn operands(&mut self, registers: &[Reg]) -> Inputs {
        let slots = Vec::from_iter(registers.iter().map(|register| self.flow.registers[register.index()]));
        let (mut rest, mut operands) = (&slots[..], Inputs::new());
        while !rest.is_empty() {
            let is_wide = matches!(*rest, [Slot::Low(low), Slot::High(high), ..] if low == high);
            let own;
            (own, rest) = rest.split_at(1 + usize::from(is_wide));
            operands.push(self.value_of(self.flow.block, own));
        }
        operands
    }

    pub(super) fn set_arguments(&mut self, arguments: &[Value], shape: Shape) {
        let mut register = self.scope().method.body.first_arg;
        for (&argument, ty) in arguments.iter().zip(shape.parameters()) {
            self.write(register, argument);
            register.0 += 1 + u16::from(ty.is_wide());
        }
    }

    /// The value that one slot holds, or two together. Any nodes that this takes go at the end of `block`.
    fn value_of(&mut self, block: BlockId, slots: &[Slot]) -> Value {
        let [thirty_two, low_bits] = [(32, Type::Int), (u32::MAX.into(), Type::Long)];
        let add = |graph: &mut Graph, op, ty, inputs: &[Value]| graph.append(op, ty, inputs, block);
        match *slots {
            [Slot::Narrow(value)] => value,
            [Slot::Low(low), Slot::High(high)] if low == high => low,
            [Slot::Low(value)] => add(&mut self.graph, Op::Unary(UnaryOp::LongToInt), Type::Int, &[value]),
            [Slot::High(value)] => {
                let by = self.number(thirty_two.0, thirty_two.1);
                let shifted = add(&mut self.graph, Op::Integer(IntOp::Shr), Type::Long, &[value, by]);
                self.value_of(block, &[Slot::Low(shifted)])
            }
            [low, high] => {
                let [low, high] = [low, high].map(|half| {
                    let half = self.value_of(block, &[half]);
                    add(&mut self.graph, Op::Unary(UnaryOp::IntToLong), Type::Long, &[half])
                });
                let [by, mask] = [thirty_two, low_bits].map(|(bits, ty)| self.number(bits, ty));
                let low = add(&mut self.graph, Op::Integer(IntOp::And), Type::Long, &[low, mask]);
                let high = add(&mut self.graph, Op::Integer(IntOp::Shl), Type::Long, &[high, by]);
                add(&mut self.graph, Op::Integer(IntOp::Or), Type::Long, &[low, high])
            }
            // Verified code reads no register that is not set.
            _ => self.int(0),
        }
    }
}
