//! A method's code, free of addresses, so that instructions can grow, come and go.

use clinit_dex::{DebugEvent, MethodIdx, Opcode, ProtoIdx, StringIdx, SwitchKind, TypeIdx};

use super::Id;

/// A place in [`Code::ops`]. The end of a range may be just past the last.
pub type Label = u32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub registers: u16,
    pub ins: u16,
    pub outs: u16,
    pub ops: Vec<Op>,
    pub tries: Vec<Try>,
    pub debug: Option<Debug>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    /// The instruction's code units, with zeros in place of its operand.
    pub units: [u16; 5],
    pub operand: Operand,
}

/// The part of an instruction that depends on the file or on the layout.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    None,
    Id(Id),
    Polymorphic(MethodIdx, ProtoIdx),
    Branch(Label),
    /// Payloads follow the code, by rank.
    Payload {
        rank: u32,
        payload: Box<Payload>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Payload {
    Switch { kind: SwitchKind, cases: Vec<(i32, Label)> },
    Array { element_width: u16, count: u32, data: Vec<u8> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Try {
    pub start: Label,
    pub end: Label,
    /// A catch of everything has no type, and comes last.
    pub catches: Vec<(Option<TypeIdx>, Label)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Debug {
    pub line_start: u32,
    pub parameter_names: Vec<Option<StringIdx>>,
    pub events: Vec<(Position, DebugEvent)>,
    /// How many more lines follow, one a code unit, past the end of the code. R8 shares one such table among methods.
    pub overrun: u32,
}

/// So many units past an instruction's start: R8 gives every code unit a line of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub op: Label,
    pub unit: u32,
}

impl Op {
    /// An instruction whose only other field, if it has one, is the high byte of its first unit.
    pub fn new(opcode: Opcode, high_byte: u8, operand: Operand) -> Op {
        Op { units: [u16::from_le_bytes([opcode.0, high_byte]), 0, 0, 0, 0], operand }
    }

    pub fn opcode(&self) -> Opcode {
        Opcode(self.units[0] as u8)
    }

    pub fn set_opcode(&mut self, opcode: Opcode) {
        self.units[0] = self.units[0] & 0xff00 | u16::from(opcode.0);
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        let ids = match self.operand {
            Operand::Id(id) => [Some(id), None],
            Operand::Polymorphic(method, proto) => [Some(method.into()), Some(proto.into())],
            _ => [None, None],
        };
        ids.into_iter().flatten()
    }
}

impl Code {
    /// What the instructions and handlers name.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let caught = self.tries.iter().flat_map(|item| &item.catches).filter_map(|&(ty, _)| ty.map(Id::from));
        self.ops.iter().flat_map(Op::ids).chain(caught)
    }

    /// Removes the instructions at the places that `keep` refuses. Their labels pass to what follows.
    pub fn retain(&mut self, keep: impl Fn(usize, &Op) -> bool) {
        let (mut labels, mut kept) = (Vec::with_capacity(self.ops.len() + 1), 0);
        self.ops.retain(|op| {
            let stays = keep(labels.len(), op);
            labels.push(kept);
            kept += Label::from(stays);
            stays
        });
        labels.push(kept);
        self.relabel(|label| labels[label as usize]);
    }

    /// Puts `ops` in front. Their own labels count from the new start.
    pub fn prepend(&mut self, ops: &[Op]) {
        self.relabel(|label| label + ops.len() as Label);
        self.ops.splice(..0, ops.iter().cloned());
    }

    fn relabel(&mut self, new: impl Fn(Label) -> Label) {
        let change = |label: &mut Label| *label = new(*label);
        for op in &mut self.ops {
            match &mut op.operand {
                Operand::Branch(target) => change(target),
                Operand::Payload { payload, .. } => {
                    if let Payload::Switch { cases, .. } = &mut **payload {
                        cases.iter_mut().for_each(|(_, target)| change(target));
                    }
                }
                _ => {}
            }
        }
        for item in &mut self.tries {
            let handlers = item.catches.iter_mut().map(|(_, handler)| handler);
            [&mut item.start, &mut item.end].into_iter().chain(handlers).for_each(change);
        }
        self.tries.retain(|item| item.start < item.end);
        self.debug.iter_mut().flat_map(|debug| &mut debug.events).for_each(|(position, _)| change(&mut position.op));
    }
}

impl Debug {
    pub(super) fn visit_ids(&self, visit: &mut impl FnMut(Id)) {
        self.parameter_names.iter().flatten().for_each(|&name| visit(name.into()));
        for &(_, event) in &self.events {
            match event {
                DebugEvent::StartLocal(local) => {
                    [local.name, local.signature].into_iter().flatten().for_each(|text| visit(text.into()));
                    local.ty.into_iter().for_each(|ty| visit(ty.into()));
                }
                DebugEvent::SourceFile(Some(name)) => visit(name.into()),
                _ => {}
            }
        }
    }
}
