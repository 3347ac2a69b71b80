//! Lowers the bytecodes that transfer control.

use clinit_classfile::{self as classfile, Instruction};

use super::{Flow, Lowerer};
use crate::body::{Switch, SwitchKeys};
use crate::error::Result;
use crate::insn::{Insn, Reg};
use crate::operator::{Condition, Element, IntOp, Kind, Primitive, UnaryOp};
use crate::signature::Signature;

impl Lowerer<'_> {
    pub(super) fn branch_on_zero(&mut self, condition: Condition, target: u32) -> Result<()> {
        self.stack.push_const(0)?;
        self.branch(condition, target)
    }

    pub(super) fn branch(&mut self, condition: Condition, target: u32) -> Result<()> {
        let literal = self.stack.pop_literal(Kind::Narrow, |_| true);
        let top = self.pop(Kind::Narrow)?;
        let insn = if let Some(literal) = literal {
            Insn::IfLiteral { condition, a: top, literal, target: self.leave_for(target)?.id }
        } else if let Some(literal) = self.stack.pop_literal(Kind::Narrow, |_| true) {
            Insn::IfLiteral { condition: condition.swapped(), a: top, literal, target: self.leave_for(target)?.id }
        } else {
            Insn::If { condition, a: self.pop(Kind::Narrow)?, b: top, target: self.leave_for(target)?.id }
        };
        self.out.emit(insn);
        Ok(())
    }

    pub(super) fn goto(&mut self, target: u32) -> Result<Flow> {
        // `return c ? x : y` jumps to a return.
        if let (Instruction::Return(kind), _) = self.decode(target)? {
            return self.return_value(kind.map(Kind::from));
        }
        let target = self.leave_for(target)?.id;
        self.out.emit(Insn::Goto { target });
        Ok(Flow::Ends)
    }

    pub(super) fn switch(&mut self, switch: classfile::Switch) -> Result<Flow> {
        let src = self.pop(Kind::Narrow)?;
        let default = self.leave_for(switch.default)?.id;
        let targets = switch.cases().map(|(_, target)| Ok(self.leave_for(target)?.id)).collect::<Result<_>>()?;
        let sorted = || SwitchKeys::Sorted(switch.cases().map(|(key, _)| key).collect());
        let keys = switch.low.map_or_else(sorted, SwitchKeys::From);
        let table = self.out.add_switch(Switch { keys, targets, default })?;
        self.out.emit(Insn::Switch { src, table });
        Ok(Flow::Ends)
    }

    pub(super) fn call_subroutine(&mut self, entry: u32, return_pc: u32) -> Result<Flow> {
        let address_local = match self.decode(entry)?.0 {
            Instruction::Store(_, local) => Some(Reg(local)),
            _ => None,
        };
        // The return address is never read, but takes up a slot.
        self.stack.push_const(0)?;
        let context = self.blocks.call(self.context, entry, return_pc, address_local)?;
        self.jump_to_context(entry, context)
    }

    pub(super) fn return_from_subroutine(&mut self, local: Reg) -> Result<Flow> {
        let (pc, context) = self.blocks.return_point(self.context, local)?;
        self.jump_to_context(pc, context)
    }

    fn jump_to_context(&mut self, pc: u32, context: super::Context) -> Result<Flow> {
        self.stack.flush(&mut self.out);
        let target = self.blocks.reach(pc, context, self.stack.depth())?.id;
        self.out.emit(Insn::Goto { target });
        Ok(Flow::Ends)
    }

    pub(super) fn return_value(&mut self, kind: Option<Kind>) -> Result<Flow> {
        let insn = match kind {
            None => Insn::ReturnVoid,
            Some(Kind::Wide) => Insn::ReturnWide { src: self.pop(Kind::Wide)? },
            Some(_) => self.narrow_return()?,
        };
        if let Some(object) = self.lock {
            self.out.emit(Insn::MonitorExit { object });
        }
        self.out.emit(insn);
        Ok(Flow::Ends)
    }

    /// JVMS 6.5, `ireturn`: the value is cut down to the method's return type.
    fn narrow_return(&mut self) -> Result<Insn> {
        let ty = self.signature.primitive_result();
        if let Some(value) = self.stack.pop_literal(Kind::Narrow, |_| true) {
            return Ok(Insn::ReturnLiteral { value: truncate(value, ty) });
        }
        let fits = |ty: &Primitive| self.stack.producer(&self.out).and_then(|insn| self.small_type(insn)) == Some(*ty);
        let ty = ty.filter(|ty| ty.size() < 4 && !fits(ty));
        let (src, dst) = (self.pop(Kind::Narrow)?, self.scratch);
        let narrowing = match ty {
            Some(Primitive::Boolean) => Insn::IntLiteral { op: IntOp::And, dst, a: src, literal: 1 },
            Some(Primitive::Byte) => Insn::Unary { op: UnaryOp::IntToByte, dst, src },
            Some(Primitive::Char) => Insn::Unary { op: UnaryOp::IntToChar, dst, src },
            Some(Primitive::Short) => Insn::Unary { op: UnaryOp::IntToShort, dst, src },
            _ => return Ok(Insn::Return { src }),
        };
        self.out.emit(narrowing);
        Ok(Insn::Return { src: dst })
    }

    /// A primitive type whose range the result of `insn` is sure to lie in.
    fn small_type(&self, insn: Insn) -> Option<Primitive> {
        let slot = |index: u32| classfile::CpIndex(index as u16);
        match insn {
            Insn::InstanceOf { .. } => Some(Primitive::Boolean),
            Insn::Unary { op: UnaryOp::IntToByte, .. } => Some(Primitive::Byte),
            Insn::Unary { op: UnaryOp::IntToChar, .. } => Some(Primitive::Char),
            Insn::Unary { op: UnaryOp::IntToShort, .. } => Some(Primitive::Short),
            Insn::ArrayLoad { element: Element::Byte, .. } => Some(Primitive::Byte),
            Insn::ArrayLoad { element: Element::Char, .. } => Some(Primitive::Char),
            Insn::ArrayLoad { element: Element::Short, .. } => Some(Primitive::Short),
            Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => {
                Primitive::from_descriptor(self.member_descriptor(slot(field.0)).ok()?.bytes().next()?)
            }
            Insn::Invoke { method, .. } => {
                Signature::parse(self.member_descriptor(slot(method.0)).ok()?, true).ok()?.primitive_result()
            }
            _ => None,
        }
    }
}

fn truncate(value: i32, ty: Option<Primitive>) -> i32 {
    match ty {
        Some(Primitive::Boolean) => value & 1,
        Some(Primitive::Byte) => (value as i8).into(),
        Some(Primitive::Char) => (value as u16).into(),
        Some(Primitive::Short) => (value as i16).into(),
        _ => value,
    }
}
