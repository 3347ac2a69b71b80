//! Classes in compiled code: their initialisation, and the tests of an object's class.

use clinit_ir::IntOp;

use super::{Builder, Known, Step};
use crate::graph::{Comparison, Condition, Op, Value};
use crate::{Answer, Link, Question, Symbol, Type, TypeTest, Wager};

impl Builder<'_, '_> {
    /// The class that the current instruction names.
    pub(super) fn class_at_site(&mut self) -> Step<Symbol> {
        if let Answer::Is(class) = self.site()? { Ok(class) } else { Err(self.leave()) }
    }

    /// The class that the current instruction tests for. `None` if it has met only null, for which none is resolved.
    pub(super) fn class_to_test(&mut self, object: Value) -> Step<Option<Symbol>> {
        match self.ask_of_site() {
            Some(Answer::Is(class)) => Ok(Some(class)),
            Some(Answer::OnlyNull) => {
                self.bet(Wager::NeverLinked);
                let is_null = self.is_object(object).negated();
                self.check(is_null).map(|()| None)
            }
            Some(_) => Err(self.leave()),
            None => Err(self.leave_unlinked()),
        }
    }

    /// A class that is still being initialised is checked at each use, since only one thread may use it (JVMS §5.5).
    pub(super) fn require_initialized(&mut self, class: Symbol) -> Step {
        if self.ask_whether(Question::IsInitialized(class)) == Some(true) {
            return Ok(());
        }
        let (word, zero) = (self.link(Link::OpenTo(class)), self.int(0));
        let is_open = self.pure(Op::IsOpen, Type::Int, &[word]);
        self.check(Condition::new(is_open, Comparison::Ne, zero, Type::Int))
    }

    /// The id of an object's class, or zero for null.
    pub(super) fn class_of(&mut self, object: Value) -> Value {
        if self.graph[object].op.is_allocation() {
            return self.graph[object].inputs[0];
        }
        match self.object_in(object).and_then(|object| self.ask_for_symbol(Question::ClassOf(object))) {
            Some(class) => self.link(Link::Class(class)),
            None => self.pure(Op::ClassOf, Type::Int, &[object]),
        }
    }

    /// The class of an object, if that is known exactly. It is then not null.
    pub(super) fn exact_class(&mut self, object: Value) -> Option<Symbol> {
        let class = self.class_of(object);
        self.class_in(class)
    }

    pub(super) fn has_class(&mut self, object: Value, class: Symbol) -> Condition {
        Condition::new(self.class_of(object), Comparison::Eq, self.link(Link::Class(class)), Type::Int)
    }

    /// It fails for null.
    fn is_instance(&mut self, object: Value, class: Symbol) -> Step<Condition> {
        let (found, wanted, zero) = (self.class_of(object), self.link(Link::Class(class)), self.int(0));
        let is_subtype =
            self.class_in(found).and_then(|from| self.ask_whether(Question::IsSubtype { from, to: class }));
        if let Some(holds) = is_subtype {
            return Ok(Condition::new(zero, Comparison::Eq, zero, Type::Int).being(holds));
        }
        let Some(Answer::Class { test, .. }) = self.ask(Question::Class(class)) else { return Err(self.leave()) };
        let (a, comparison, b) = match test {
            TypeTest::Always => return Ok(self.is_object(object)),
            TypeTest::Exact => (found, Comparison::Eq, wanted),
            TypeTest::Ancestor(column) => (self.pure(Op::Column(column), Type::Int, &[found]), Comparison::Eq, wanted),
            TypeTest::Search => (self.pure(Op::Search, Type::Int, &[found, wanted]), Comparison::Ne, zero),
        };
        Ok(Condition::new(a, comparison, b, Type::Int))
    }

    pub(super) fn instance_of(&mut self, object: Value, class: Symbol) -> Step<Value> {
        let condition = self.is_instance(object, class)?;
        Ok(self.truth_of(condition))
    }

    pub(super) fn cast(&mut self, object: Value, class: Symbol) -> Step {
        if self.recall(&Known::Cast(object, class)).is_none() {
            let condition = self.is_instance(object, class)?;
            if condition != self.is_object(object) {
                self.check_unless_null(object, condition)?;
            }
            self.remember(Known::Cast(object, class), object);
        }
        Ok(())
    }

    /// Checks that an array, which is not null, may hold a value (JVMS §6.5, `aastore`).
    pub(super) fn check_storable(&mut self, value: Value, array: Value) -> Step {
        let node = &self.graph[value];
        let is_from_array = matches!(node.op, Op::Load(_)) && node.inputs.len() == 2 && node.inputs[0] == array;
        if is_from_array || self.graph.constant_in(value).is_some() {
            return Ok(());
        }
        let (value_class, array_class) = (self.class_of(value), self.class_of(array));
        if let Some(array) = self.class_in(array_class)
            && self.ask_whether(Question::IsStorable { value: self.class_in(value_class), array }) == Some(true)
        {
            return Ok(());
        }
        let (target, zero) = (self.with_literal(IntOp::Xor, Type::Int, array_class, -1), self.int(0));
        let is_storable = self.pure(Op::Search, Type::Int, &[value_class, target]);
        self.check(Condition::new(is_storable, Comparison::Ne, zero, Type::Int))
    }
}
