//! Where the value in a register comes from, as far as the straight code before its use shows.

use clinit_ir::{Body, Constant, Insn, Reg, lower};
use clinit_model::{FieldType, Method, MethodDescriptor};

use crate::limits;

pub(crate) struct Sources<'a> {
    pub method: Method<'a>,
    pub body: Body,
    /// By instruction: whether a jump or an exception can lead there.
    is_join: Vec<bool>,
    /// By register.
    is_written: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Instruction(Insn),
    /// The argument in this slot, the receiver first.
    Argument(usize),
}

impl<'a> Sources<'a> {
    pub fn of(method: Method<'a>) -> Option<Sources<'a>> {
        let body = lower(method.class(), method.index()).ok()?;
        let (mut is_join, mut is_written) = (vec![false; body.insns.len()], vec![false; body.frame_size.into()]);
        for (at, insn) in body.insns.iter().enumerate() {
            body.for_each_successor(at, |next| is_join[next] |= next != at + 1);
            insn.result().into_iter().for_each(|(register, _)| is_written[register.index()] = true);
        }
        for handler in &body.handlers {
            (is_join[handler.target.index()], is_written[handler.exception.index()]) = (true, true);
        }
        Some(Sources { method, body, is_join, is_written })
    }

    /// The places of the instructions that the one at `pc` has been lowered to.
    pub fn places_of(&self, pc: u32) -> impl Iterator<Item = usize> {
        let first = self.body.pcs.partition_point(|&other| other < pc);
        (first..self.body.pcs.len()).take_while(move |&at| self.body.pcs[at] == pc)
    }

    /// What has given `register` the value that the instruction at `place` reads.
    pub fn source(&self, place: usize, mut register: Reg) -> Option<Origin> {
        let straight = (0..place).rev().take(limits::VALUE_LOOKBACK).take_while(|&at| !self.is_join[at + 1]);
        for insn in straight.map(|at| self.body.insns[at]) {
            match insn {
                _ if insn.result().is_none_or(|(written, _)| written != register) => {}
                Insn::Move { src, .. } => register = src,
                _ => return Some(Origin::Instruction(insn)),
            }
        }
        let slot = register.index().checked_sub(self.body.first_arg.index())?;
        (slot < self.body.arg_slots.into() && !self.is_written[register.index()]).then_some(Origin::Argument(slot))
    }

    /// The constants among the arguments of the call at `pc`.
    pub fn constant_arguments(&self, pc: u32) -> Vec<Constant> {
        let mut constants = Vec::new();
        for place in self.places_of(pc) {
            let Insn::Invoke { args, .. } = self.body.insns[place] else { continue };
            for &register in self.body.args(args) {
                if let Some(Origin::Instruction(Insn::LoadConstant { constant, .. })) = self.source(place, register) {
                    constants.push(constant);
                }
            }
        }
        constants
    }

    /// The class that a value is declared to have.
    pub fn declared_class(&self, source: Origin) -> Option<&'a str> {
        let def = self.method.class();
        match source {
            Origin::Instruction(Insn::New { class, .. } | Insn::CheckCast { class, .. }) => def.class_ref(class),
            Origin::Instruction(Insn::GetField { field, .. } | Insn::GetStatic { field, .. }) => {
                FieldType::parse(def.field_ref(field)?.descriptor)?.class_name()
            }
            Origin::Instruction(Insn::Invoke { method, .. }) => {
                MethodDescriptor::parse(def.method_ref(method)?.descriptor)?.result()?.class_name()
            }
            Origin::Instruction(_) => None,
            Origin::Argument(slot) => {
                let Some(slot) = slot.checked_sub((!self.method.access().is_static()).into()) else {
                    return Some(def.name());
                };
                let parameters = MethodDescriptor::parse(self.method.descriptor())?.parameters();
                parameters
                    .flat_map(|parameter| std::iter::repeat_n(parameter, parameter.slots()))
                    .nth(slot)?
                    .class_name()
            }
        }
    }
}
