//! Conditions: what is known of them already, and checking those that are not.

use clinit_ir::{CompareOp, IntOp};

use super::{Builder, Known, Step};
use crate::graph::{Comparison, Condition, Inputs, Op, Test, Value};
use crate::{Cause, Link, Type, class_row};

impl Builder<'_, '_> {
    /// What an `If` of the register IR tests. It looks through a comparison whose result is only compared again.
    pub(super) fn condition(&mut self, a: Value, comparison: Comparison, b: Value) -> Condition {
        let node = &self.graph[a];
        match (node.op, self.graph.constant_in(b)) {
            (Op::Compare(op), Some(0)) => {
                let (ty, for_nan) = match op {
                    CompareOp::Long => (Type::Long, None),
                    CompareOp::FloatLess => (Type::Float, Some(-1)),
                    CompareOp::FloatGreater => (Type::Float, Some(1)),
                    CompareOp::DoubleLess => (Type::Double, Some(-1)),
                    CompareOp::DoubleGreater => (Type::Double, Some(1)),
                };
                let if_unordered = for_nan.is_some_and(|result| comparison.holds(result, 0));
                Condition { test: Test { comparison, ty, if_unordered }, a: node.inputs[0], b: node.inputs[1] }
            }
            (Op::Test(test), Some(literal)) if comparison.holds(0, literal) != comparison.holds(1, literal) => {
                Condition { test, a: node.inputs[0], b: node.inputs[1] }.being(comparison.holds(1, literal))
            }
            _ => {
                let is_reference = [a, b].iter().any(|&value| self.graph[value].ty == Type::Reference);
                Condition::new(a, comparison, b, if is_reference { Type::Reference } else { Type::Int })
            }
        }
    }

    pub(super) fn is_object(&mut self, value: Value) -> Condition {
        Condition::new(value, Comparison::Ne, self.int(0), Type::Reference)
    }

    /// 1 if the condition holds, and otherwise 0.
    pub(super) fn truth_of(&mut self, condition: Condition) -> Value {
        match self.outcome_of(condition) {
            Some(holds) => self.int(holds.into()),
            None => self.pure(Op::Test(condition.test), Type::Int, &[condition.a, condition.b]),
        }
    }

    /// Whether the condition holds, if that is sure.
    pub(super) fn outcome_of(&self, condition: Condition) -> Option<bool> {
        let Condition { test: Test { comparison, ty, .. }, a, b } = condition;
        if ty.is_floating() {
            return None;
        }
        let constants = [a, b].map(|value| self.graph.constant_in(value));
        match (constants, comparison) {
            ([Some(a), Some(b)], _) => return Some(comparison.holds(a, b)),
            _ if a == b => return Some(comparison.holds(0, 0)),
            (_, Comparison::Eq | Comparison::Ne) if self.differ(a, b) || self.differ(b, a) => {
                return Some(comparison == Comparison::Ne);
            }
            ([None, Some(limit)], Comparison::Below) if self.most_in(a).is_some_and(|most| most < limit) => {
                return Some(true);
            }
            ([None, Some(0)], Comparison::Ge | Comparison::Lt) if self.most_in(a).is_some() => {
                return Some(comparison == Comparison::Ge);
            }
            _ => {}
        }
        let is_known = |condition: Condition| {
            [Some(condition), condition.swapped()]
                .into_iter()
                .flatten()
                .any(|form| self.recall(&Known::Holds(form)).is_some())
        };
        [true, false].into_iter().find(|&holds| is_known(condition.being(holds)))
    }

    /// Whether two different nodes are sure to have different values.
    fn differ(&self, a: Value, b: Value) -> bool {
        let is_symbol = |op| matches!(op, Op::Link(Link::Object(_) | Link::Class(_)));
        let (a, b) = (self.graph[a].op, self.graph[b].op);
        (is_symbol(a) || a.is_allocation()) && (is_symbol(b) || b == Op::Constant(0))
    }

    /// The most that an integer can be, if it is sure not to be negative.
    fn most_in(&self, value: Value) -> Option<i64> {
        let node = &self.graph[value];
        let literal = || self.graph.constant_in(node.inputs[1]);
        match node.op {
            Op::Integer(IntOp::And) => literal().filter(|&mask| mask >= 0),
            Op::Integer(IntOp::Ushr) if node.ty == Type::Int => {
                literal().filter(|by| by & 31 != 0).map(|by| i64::from(u32::MAX >> (by & 31)))
            }
            Op::Length => Some(i32::MAX.into()),
            _ => None,
        }
    }

    /// Notes that the condition holds from here on, with all that follows from it.
    pub(super) fn learn(&mut self, condition: Condition) {
        let Condition { test, a, b } = condition;
        self.remember(Known::Holds(condition), a);
        let is_class = self.class_in(b).is_some();
        let first_input = |value: Value| self.graph[value].inputs[0];
        let class_tested = match (self.graph[a].op, test.comparison) {
            (Op::ClassOf, Comparison::Eq) if is_class => Some(a),
            (Op::Column(..class_row::ANCESTORS), Comparison::Eq) if is_class => Some(first_input(a)),
            _ => None,
        };
        let object = match (class_tested, self.graph[b].op) {
            (Some(class), _) if self.graph[class].op == Op::ClassOf => first_input(class),
            (_, Op::Length) if test.comparison == Comparison::Below => first_input(b),
            _ => return,
        };
        if class_tested == Some(a) {
            self.remember(Known::Node(Op::ClassOf, Type::Int, Inputs::from_slice(&[object])), b);
        }
        let is_object = self.is_object(object);
        self.remember(Known::Holds(is_object), object);
    }

    /// Leaves for the interpreter unless the condition holds.
    pub(super) fn check(&mut self, condition: Condition) -> Step {
        match self.outcome_of(condition) {
            Some(true) => return Ok(()),
            Some(false) => return Err(self.fail()),
            None => self.add_check(condition, None),
        }
        self.learn(condition);
        Ok(())
    }

    /// As [`check`](Self::check), but it also passes if `object` is null.
    pub(super) fn check_unless_null(&mut self, object: Value, condition: Condition) -> Step {
        let is_object = self.is_object(object);
        match (self.outcome_of(is_object), self.outcome_of(condition)) {
            (Some(false), _) | (_, Some(true)) => Ok(()),
            (Some(true), _) => self.check(condition),
            (None, Some(false)) => self.check(is_object.negated()),
            (None, None) => {
                self.add_check(condition, Some(object));
                Ok(())
            }
        }
    }

    pub(super) fn check_not_null(&mut self, value: Value) -> Step {
        let is_object = self.is_object(value);
        self.check(is_object)
    }

    pub(super) fn add_check(&mut self, Condition { test, a, b }: Condition, unless_null: Option<Value>) {
        let (state, inputs) = (self.anchor(), Inputs::from_iter([a, b].into_iter().chain(unless_null)));
        self.append(Op::Check { test, state, cause: Cause::Check }, Type::Int, &inputs);
    }

    /// For tests: fails at one check in so many.
    pub(super) fn exit_at_random(&mut self) {
        const PERIOD: i32 = 61;
        let (counter, period, zero) = (self.link(Link::Countdown), self.int(PERIOD), self.int(0));
        let count = self.append(Op::CountDown, Type::Int, &[counter]);
        let phase = self.append(Op::Integer(IntOp::Rem), Type::Int, &[count, period]);
        self.add_check(Condition::new(phase, Comparison::Ne, zero, Type::Int), None);
    }
}
