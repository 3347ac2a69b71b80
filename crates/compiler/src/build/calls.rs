//! Calls. One that is dispatched becomes direct if the receiver's class is known, if no class overrides its method, or
//! behind a test for the classes that it has met.

use clinit_ir::{CallResult, Insn, Reg};

use super::control::Outcome;
use super::flow::Flow;
use super::memory::access_in;
use super::{Builder, Ended, Step};
use crate::graph::{Comparison, Condition, Inputs, Op, Value};
use crate::{Answer, ChosenBy, Implementation, Link, Question, Shape, Symbol, Type, Wager, limits};

/// The least share of a call's receivers for which a class is worth a test.
const WORTH_A_TEST: f32 = 0.15;

/// A method that is about to be called.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub symbol: Symbol,
    pub shape: Shape,
    pub implementation: Implementation,
}

/// The ways in which the current instruction can end.
pub(super) type Outcomes = Vec<Outcome>;

impl Builder<'_, '_> {
    pub(super) fn invoke(&mut self, registers: &[Reg], result: CallResult) -> Step {
        let mut outcomes = Outcomes::new();
        match self.target_of_call()? {
            Answer::Call { target, initializes, appendix } => {
                initializes.map_or(Ok(()), |class| self.require_initialized(class))?;
                self.invoke_method(target, registers, appendix, &mut outcomes)?;
            }
            Answer::Dispatch { selector, shape } => {
                let arguments = self.arguments(registers, shape.parameters()).ok_or_else(|| self.leave())?;
                // The classes that it has dealt with by then keep their outcomes.
                let _ = self.dispatch(selector, shape, &arguments, &mut outcomes);
            }
            Answer::Computed(by) => match self.chosen_method(by, registers) {
                Some(target) => self.invoke_method(target, registers, None, &mut outcomes)?,
                None => self.end_with_service(registers, &mut outcomes),
            },
            Answer::Lambda(class) => {
                let lambda = self.new_lambda(class, registers)?;
                self.end_with(Some(lambda), &mut outcomes);
            }
            Answer::Constant(literal) => {
                let lambda = self.literal(literal);
                self.end_with(Some(lambda), &mut outcomes);
            }
            Answer::Service => self.end_with_service(registers, &mut outcomes),
            _ => return Err(self.leave()),
        }
        self.go_on_after_call(outcomes, result)
    }

    fn target_of_call(&mut self) -> Step<Answer> {
        let (method, position) = (self.scope().symbol, self.scope().position);
        let is_plain = matches!(self.scope().method.body.insns[position as usize], Insn::Invoke { .. });
        match if is_plain { self.site()? } else { Answer::Polymorphic } {
            // Linking it would run its bootstrap method.
            Answer::Polymorphic if self.options.is_ahead_of_time => Ok(Answer::Service),
            Answer::Polymorphic => self.ask(Question::CallSite(method, position)).ok_or_else(|| self.leave_unlinked()),
            answer => Ok(answer),
        }
    }

    pub(super) fn end_with(&mut self, value: Option<Value>, outcomes: &mut Outcomes) {
        outcomes.push(Outcome { flow: self.flow.take(), value });
    }

    fn go_on_after_call(&mut self, mut outcomes: Outcomes, result: CallResult) -> Step {
        let Some(kind) = result.kind else {
            outcomes.iter_mut().for_each(|outcome| outcome.value = None);
            return self.join_outcomes(outcomes, result.dst, Type::Int);
        };
        // Where a constant is only tested or passed on, each outcome does so for itself, and most need no test.
        let position = self.scope().position;
        let is_passed_on = match self.scope().method.body.insns[position as usize + 1] {
            Insn::IfLiteral { a, .. } => a == result.dst,
            Insn::Return { src } => src == result.dst && self.scopes.len() > 1,
            _ => false,
        };
        let has_constant =
            outcomes.iter().filter_map(|outcome| outcome.value).any(|value| self.graph[value].op.is_constant());
        if outcomes.len() < 2 || !is_passed_on || !has_constant || !self.scope().has_more_in_block() {
            return self.join_outcomes(outcomes, result.dst, kind.into());
        }
        for outcome in outcomes {
            let _ = self
                .join_outcomes(vec![outcome], result.dst, kind.into())
                .and_then(|()| self.parse_instruction(position + 1));
        }
        Err(Ended)
    }

    fn join_outcomes(&mut self, outcomes: Outcomes, dst: Reg, ty: Type) -> Step {
        let (mut flows, values): (Vec<Flow>, Vec<Option<Value>>) =
            outcomes.into_iter().map(|outcome| (outcome.flow, outcome.value)).unzip();
        match flows.len() {
            0 => return Err(Ended),
            1 => self.flow = flows.remove(0),
            _ => self.join(&flows),
        }
        if let Some(values) = values.into_iter().collect::<Option<Inputs>>() {
            let value = self.phi(&flows, &values, ty);
            self.write(dst, value);
        }
        Ok(())
    }

    fn callee(&mut self, symbol: Symbol) -> Option<Callee> {
        let Answer::Method { shape, implementation } = self.ask(Question::Method(symbol))? else { return None };
        Some(Callee { symbol, shape, implementation })
    }

    fn invoke_method(
        &mut self,
        target: Symbol,
        registers: &[Reg],
        appendix: Option<Symbol>,
        outcomes: &mut Outcomes,
    ) -> Step {
        let callee = self.callee(target).ok_or_else(|| self.leave())?;
        let passed = callee.shape.parameters().take(callee.shape.parameters().len() - usize::from(appendix.is_some()));
        let mut arguments = self.arguments(registers, passed).ok_or_else(|| self.leave())?;
        arguments.extend(appendix.map(|appendix| self.link(Link::Object(appendix))));
        self.call_directly(callee, &arguments, outcomes)
    }

    /// The target of `invokeBasic` or `linkTo*`, if what decides it is a constant.
    fn chosen_method(&mut self, by: ChosenBy, registers: &[Reg]) -> Option<Symbol> {
        let decisive = match by {
            ChosenBy::FirstArgument => registers.first(),
            ChosenBy::LastArgument => registers.last(),
            ChosenBy::Receiver => None,
        };
        let value = self.narrow(*decisive?);
        let (method, position) = (self.scope().symbol, self.scope().position);
        self.ask_for_symbol(Question::Chosen { method, position, by: self.object_in(value)? })
    }

    fn new_lambda(&mut self, class: Symbol, registers: &[Reg]) -> Step<Value> {
        let (mut fields, mut slots) = (Vec::new(), 0);
        while slots < registers.len() {
            let answer = self.ask(Question::Captured { class, index: fields.len() as u32 });
            let (access, _) = answer.and_then(access_in).ok_or_else(|| self.leave())?;
            slots += access.kind.slots();
            fields.push(access);
        }
        let types = fields.iter().map(|access| Type::holding(access.kind));
        let captured = self.arguments(registers, types).ok_or_else(|| self.leave())?;
        let lambda = self.new_instance(class)?;
        fields.into_iter().zip(captured).for_each(|(access, value)| self.store(access, lambda, None, value));
        Ok(lambda)
    }

    fn dispatch(&mut self, selector: Symbol, shape: Shape, arguments: &[Value], outcomes: &mut Outcomes) -> Step {
        let receiver = arguments[0];
        let question = match self.exact_class(receiver) {
            Some(class) => Question::Selected { selector, class },
            None => Question::OnlyTarget(selector),
        };
        if let Some(callee) = self.ask_for_symbol(question).and_then(|target| self.callee(target)) {
            return self.call_directly(callee, arguments, outcomes);
        }
        self.try_usual_receivers(selector, arguments, outcomes)?;
        self.check_not_null(receiver)?;
        let (selector, class) = (self.link(Link::Callee(selector)), self.class_of(receiver));
        let callee = self.append(Op::Lookup, Type::Long, &[selector, class]);
        let value = self.call(callee, shape, arguments);
        self.end_with(value, outcomes);
        Ok(())
    }

    /// Inlines the call for the classes that it has mostly met. Control goes on from here for any others.
    fn try_usual_receivers(&mut self, selector: Symbol, arguments: &[Value], outcomes: &mut Outcomes) -> Step {
        let (method, position) = (self.scope().symbol, self.scope().position);
        let profile = self.runtime.receivers(method, position);
        let total = profile.counts.iter().fold(profile.others, |total, &count| total.saturating_add(count));
        let (mut left, mut tested) = (total, [None; 3]);
        if self.flow.frequency < limits::RARE {
            return Ok(());
        }
        for (rank, &count) in profile.counts.iter().enumerate() {
            if (count as f32) < total as f32 * WORTH_A_TEST {
                break;
            }
            let Some(class) = self.runtime.receiver(method, position, rank) else { break };
            let target = self.ask_for_symbol(Question::Selected { selector, class });
            let Some(callee) = target.and_then(|target| self.callee(target)) else { break };
            let share = count as f32 / left as f32;
            if !self.is_worth_a_direct_call(callee, self.flow.frequency * share) {
                break;
            }
            let has_class = self.has_class(arguments[0], class);
            (tested[rank], left) = (Some(class), left.saturating_sub(count));
            if left == 0 && self.options.speculates && self.outcome_of(has_class) != Some(false) {
                self.bet(Wager::OnlyReceivers(tested));
                self.check(has_class)?;
                return self.call_directly(callee, arguments, outcomes).and(Err(Ended));
            }
            let [usual, other] = self.split(has_class, share.min(0.99));
            self.flow = usual;
            let _ = self.call_directly(callee, arguments, outcomes);
            self.flow = other;
        }
        Ok(())
    }

    fn call_directly(&mut self, callee: Callee, arguments: &[Value], outcomes: &mut Outcomes) -> Step {
        if callee.shape.has_receiver {
            self.check_not_null(arguments[0])?;
        }
        match callee.implementation {
            Implementation::Builtin(builtin) => return self.builtin(builtin, callee, arguments, outcomes),
            Implementation::Intrinsic => self.call_intrinsic(callee, arguments, outcomes),
            _ if self.inline(callee, arguments, outcomes) => {}
            _ => self.call_plainly(callee, arguments, outcomes),
        }
        Ok(())
    }

    pub(super) fn call_plainly(&mut self, callee: Callee, arguments: &[Value], outcomes: &mut Outcomes) {
        let address = self.link(Link::Callee(callee.symbol));
        let value = self.call(address, callee.shape, arguments);
        self.end_with(value, outcomes);
    }

    fn call(&mut self, callee: Value, shape: Shape, arguments: &[Value]) -> Option<Value> {
        let (state, inputs) =
            (self.state_in_call(), Inputs::from_iter([callee].into_iter().chain(arguments.iter().copied())));
        let value = self.append(Op::Call(shape, state), shape.result.unwrap_or(Type::Int), &inputs);
        self.note_call();
        shape.result.map(|_| value)
    }

    /// An intrinsic cannot collect or throw, so it needs no state. The cases that it declines get an ordinary call.
    pub(super) fn call_intrinsic(&mut self, callee: Callee, arguments: &[Value], outcomes: &mut Outcomes) {
        let (address, zero) = (self.link(Link::Callee(callee.symbol)), self.int(0));
        let inputs = Inputs::from_iter([address].into_iter().chain(arguments.iter().copied()));
        let is_done = self.append(Op::Intrinsic, Type::Long, &inputs);
        let value = callee.shape.result.map(|ty| self.append(Op::IntrinsicResult, ty, &[is_done]));
        self.note_effect();
        let [done, declined] = self.split(Condition::new(is_done, Comparison::Ne, zero, Type::Long), 0.9999);
        outcomes.push(Outcome { flow: done, value });
        self.flow = declined;
        self.call_plainly(callee, arguments, outcomes);
    }

    fn end_with_service(&mut self, registers: &[Reg], outcomes: &mut Outcomes) {
        let value = self.service(registers);
        self.end_with(value, outcomes);
    }

    /// Has the VM run the current instruction on these operands.
    pub(super) fn service(&mut self, registers: &[Reg]) -> Option<Value> {
        let scope = self.scope();
        let result = scope.method.body.insns[scope.position as usize].result().map(|(_, kind)| Type::from(kind));
        let mut inputs = self.operands(registers);
        inputs.insert(0, self.link(Link::Callee(self.scope().symbol)));
        // This state keeps the operands alive.
        let state = self.state_before();
        let value = self.append(Op::Service(state), result.unwrap_or(Type::Int), &inputs);
        self.note_call();
        result.map(|_| value)
    }
}
