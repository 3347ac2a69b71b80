//! Each instruction of the register IR, as nodes.

use clinit_ir::{FloatOp, Insn, IntOp, Reg};

use super::{Builder, Step};
use crate::graph::{Comparison, Condition, Op, Value};
use crate::{Answer, Question, Type};

impl Builder<'_, '_> {
    pub(super) fn parse_instruction(&mut self, position: u32) -> Step {
        self.scope_mut().position = position;
        self.size += 1;
        if self.is_too_large() {
            return Err(self.leave());
        }
        let insn = self.scope().method.body.insns[position as usize];
        if self.options.exits_at_random && insn.can_throw() {
            self.exit_at_random();
        }
        if let Some(value) = self.value_of_instruction(insn)?
            && let Some((dst, _)) = insn.result()
        {
            self.write(dst, value);
        }
        Ok(())
    }

    /// `None` if the instruction has no result, or has written it.
    fn value_of_instruction(&mut self, insn: Insn) -> Step<Option<Value>> {
        let body = self.scope().method.body;
        let nothing = |()| None;
        Ok(Some(match insn {
            Insn::Move { dst, src } => {
                self.flow.registers[dst.index()] = self.flow.registers[src.index()];
                return Ok(None);
            }
            Insn::MoveWide { dst, src } => {
                self.flow.registers.copy_within(src.index()..src.index() + 2, dst.index());
                return Ok(None);
            }
            Insn::Const { value, .. } => self.int(value),
            Insn::ConstWide { value, .. } => self.number(value, Type::Long),
            Insn::LoadConstant { .. } => match self.site()? {
                Answer::Constant(literal) => self.literal(literal),
                _ => return Err(self.leave()),
            },

            Insn::Unary { op, src, .. } => {
                let operand = self.read(src, op.operand().into());
                self.unary(op, operand)
            }
            Insn::Compare { op, a, b, .. } => {
                let operands = [a, b].map(|register| self.read(register, op.operand().into()));
                self.pure(Op::Compare(op), Type::Int, &operands)
            }
            Insn::Int { op, a, b, .. } => self.on_integers(op, Type::Int, a, b)?,
            Insn::Long { op, a, b, .. } => self.on_integers(op, Type::Long, a, b)?,
            Insn::Float { op, a, b, .. } => self.on_floats(op, Type::Float, a, b),
            Insn::Double { op, a, b, .. } => self.on_floats(op, Type::Double, a, b),
            Insn::IntLiteral { op, a, literal, .. } => {
                let a = self.narrow(a);
                self.with_literal(op, Type::Int, a, literal.into())
            }
            Insn::LongLiteral { op, a, literal, .. } => {
                let a = self.wide(a);
                self.with_literal(op, Type::Long, a, literal.into())
            }
            Insn::SubtractFrom { a, literal, .. } => {
                let (literal, a) = (self.int(literal), self.narrow(a));
                self.integer(IntOp::Sub, Type::Int, literal, a)
            }

            Insn::Goto { target } => return Err(self.go_to(target)),
            Insn::If { condition, a, b, target } => {
                let (a, b) = (self.narrow(a), self.narrow(b));
                let condition = self.condition(a, condition.into(), b);
                return self.branch(condition, target).map(nothing);
            }
            Insn::IfLiteral { condition, a, literal, target } => {
                let (a, b) = (self.narrow(a), self.int(literal));
                let condition = self.condition(a, condition.into(), b);
                return self.branch(condition, target).map(nothing);
            }
            Insn::Switch { src, table } => {
                let value = self.narrow(src);
                return Err(self.switch(value, &body.switches[table.0 as usize]));
            }
            Insn::ReturnVoid | Insn::Return { .. } | Insn::ReturnWide { .. } | Insn::ReturnLiteral { .. } => {
                let value = match insn {
                    Insn::Return { src } => Some(self.narrow(src)),
                    Insn::ReturnWide { src } => Some(self.wide(src)),
                    Insn::ReturnLiteral { value } => Some(self.int(value)),
                    _ => None,
                };
                return Err(self.return_with(value));
            }
            Insn::Throw { .. } => return Err(self.leave()),

            Insn::New { .. } => {
                let class = self.class_at_site()?;
                self.require_initialized(class)?;
                self.new_instance(class)?
            }
            Insn::NewArray { length, .. } => {
                let (class, length) = (self.class_at_site()?, self.narrow(length));
                self.new_array(class, length)?
            }
            Insn::NewFilledArray { elements, .. } => self.new_filled_array(body.args(elements))?,
            Insn::NewMultiArray { lengths, .. } => return Ok(self.service(body.args(lengths))),
            Insn::FillArray { array, .. } => {
                let object = self.narrow(array);
                self.check_not_null(object)?;
                return Ok(self.service(&[array]));
            }
            Insn::ArrayLength { array, .. } => {
                let array = self.narrow(array);
                self.check_not_null(array)?;
                self.length_of(array)
            }
            Insn::ArrayLoad { element, array, index, .. } => {
                let (array, index) = (self.narrow(array), self.narrow(index));
                self.load_element(element, array, index)?
            }
            Insn::ArrayStore { element, src, array, index } => {
                let (array, index, value) =
                    (self.narrow(array), self.narrow(index), self.read(src, element.kind().into()));
                return self.store_element(element, array, index, value).map(nothing);
            }

            Insn::GetField { object, .. } => self.get_field(Some(object))?,
            Insn::GetStatic { .. } => self.get_field(None)?,
            Insn::PutField { src, object, .. } => return self.put_field(Some(object), src).map(nothing),
            Insn::PutStatic { src, .. } => return self.put_field(None, src).map(nothing),

            Insn::CheckCast { src, .. } | Insn::Assume { src, .. } => {
                let object = self.narrow(src);
                if let Some(class) = self.class_to_test(object)? {
                    self.cast(object, class)?;
                }
                object
            }
            Insn::InstanceOf { src, .. } => {
                let object = self.narrow(src);
                match self.class_to_test(object)? {
                    Some(class) => self.instance_of(object, class)?,
                    None => self.int(0),
                }
            }
            Insn::MonitorEnter { object } => return self.monitor(object, true).map(nothing),
            Insn::MonitorExit { object } => return self.monitor(object, false).map(nothing),

            Insn::Invoke { args, result, .. }
            | Insn::InvokePolymorphic { args, result, .. }
            | Insn::InvokeDynamic { args, result, .. } => return self.invoke(body.args(args), result).map(nothing),
        }))
    }

    /// What the current instruction's symbol resolves to.
    pub(super) fn site(&mut self) -> Step<Answer> {
        self.ask_of_site().ok_or_else(|| self.leave_unlinked())
    }

    pub(super) fn ask_of_site(&mut self) -> Option<Answer> {
        self.ask(Question::Site(self.scope().symbol, self.scope().position))
    }

    fn on_integers(&mut self, op: IntOp, ty: Type, a: Reg, b: Reg) -> Step<Value> {
        let (a, b) = (self.read(a, ty), self.read(b, if op.is_shift() { Type::Int } else { ty }));
        if op.divides() {
            let zero = self.number(0, ty);
            self.check(Condition::new(b, Comparison::Ne, zero, ty))?;
        }
        Ok(self.integer(op, ty, a, b))
    }

    fn on_floats(&mut self, op: FloatOp, ty: Type, a: Reg, b: Reg) -> Value {
        let operands = [a, b].map(|register| self.read(register, ty));
        self.pure(Op::Floating(op), ty, &operands)
    }

    fn monitor(&mut self, object: Reg, enters: bool) -> Step {
        let object = self.narrow(object);
        self.check_not_null(object)?;
        let state = self.anchor();
        self.append(Op::Monitor { enters, state }, Type::Int, &[object]);
        self.note_effect();
        Ok(())
    }
}
