//! Objects, arrays and their contents. A value that has just been stored or loaded is not loaded again.

use clinit_heap::{ARRAY_BASE, ARRAY_LENGTH, Kind};
use clinit_ir::{Element, IntOp, Reg};

use super::flow::Content;
use super::{Builder, Step};
use crate::graph::{Access, Alias, Comparison, Condition, Inputs, Op, Value};
use crate::{Answer, Link, Literal, Order, Question, Symbol, Type};

/// The most places whose contents are remembered at once.
const MAX_CONTENTS: usize = 24;
/// The size of an array up to this length cannot overflow. The interpreter makes those that are longer.
const MAX_LENGTH: i32 = 1 << 27;

impl Builder<'_, '_> {
    pub(super) fn literal(&mut self, literal: Literal) -> Value {
        match literal {
            Literal::Narrow(bits) => self.int(bits),
            Literal::Wide(bits) => self.number(bits, Type::Long),
            Literal::Object(object) => self.link(Link::Object(object)),
            Literal::StableArray(array) => {
                let array = self.link(Link::Object(array));
                self.stable_arrays.insert(array);
                array
            }
        }
    }

    fn ask_for_literal(&mut self, question: Question) -> Option<Value> {
        let Answer::Constant(literal) = self.ask(question)? else { return None };
        Some(self.literal(literal))
    }

    pub(super) fn new_instance(&mut self, class: Symbol) -> Step<Value> {
        let Some(Answer::Class { instance_size, has_finalizer: false, .. }) = self.ask(Question::Class(class)) else {
            return Err(self.leave());
        };
        let (state, class) = (self.anchor(), self.link(Link::Class(class)));
        Ok(self.append(Op::New { size: instance_size, state }, Type::Reference, &[class]))
    }

    fn element_kind(&mut self, class: Symbol) -> Step<Kind> {
        match self.ask(Question::Class(class)) {
            Some(Answer::Class { element: Some(element), .. }) => Ok(element),
            _ => Err(self.leave()),
        }
    }

    pub(super) fn new_array(&mut self, class: Symbol, length: Value) -> Step<Value> {
        let (element_size, limit) = (self.element_kind(class)?.size() as u8, self.int(MAX_LENGTH));
        self.check(Condition::new(length, Comparison::Below, limit, Type::Int))?;
        let (state, class) = (self.anchor(), self.link(Link::Class(class)));
        Ok(self.append(Op::NewArray { element_size, state }, Type::Reference, &[class, length]))
    }

    pub(super) fn new_filled_array(&mut self, elements: &[Reg]) -> Step<Value> {
        let (class, length) = (self.class_at_site()?, self.int(elements.len() as i32));
        let element = match self.element_kind(class)? {
            Kind::Reference => Element::Reference,
            Kind::Int => Element::Narrow,
            _ => return Err(self.leave()),
        };
        let array = self.new_array(class, length)?;
        for (index, &register) in (0..).zip(elements) {
            let (index, value) = (self.int(index), self.narrow(register));
            self.store_element(element, array, index, value)?;
        }
        Ok(array)
    }

    /// Zero for null.
    pub(super) fn length_of(&mut self, array: Value) -> Value {
        if let Op::NewArray { .. } = self.graph[array].op {
            return self.graph[array].inputs[1];
        }
        let question = self.object_in(array).map(|object| Question::Content { object, offset: ARRAY_LENGTH });
        question
            .and_then(|question| self.ask_for_literal(question))
            .unwrap_or_else(|| self.pure(Op::Length, Type::Int, &[array]))
    }

    /// Null is an array with no elements, so this checks for that too.
    fn check_index(&mut self, array: Value, index: Value) -> Step {
        let length = self.length_of(array);
        self.check(Condition::new(index, Comparison::Below, length, Type::Int))
    }

    pub(super) fn load_element(&mut self, element: Element, array: Value, index: Value) -> Step<Value> {
        self.check_index(array, index)?;
        if let (Some(object), Some(index)) = (self.object_in(array), self.graph.constant_in(index))
            && self.stable_arrays.contains(&array)
            && let Some(value) = self.ask_for_literal(Question::StableElement { array: object, index: index as u32 })
        {
            return Ok(value);
        }
        Ok(self.load(access_to(element), array, Some(index)))
    }

    pub(super) fn store_element(&mut self, element: Element, array: Value, index: Value, value: Value) -> Step {
        self.check_index(array, index)?;
        if element == Element::Reference {
            self.check_storable(value, array)?;
        }
        self.store(access_to(element), array, Some(index), value);
        Ok(())
    }

    /// The current instruction's field, and the object that has it. That of a static one is its class's mirror.
    fn field(&mut self, object: Option<Reg>) -> Step<(Access, Value)> {
        let answer = self.site()?;
        let Some((access, static_in)) = access_in(answer) else { return Err(self.leave()) };
        let base = match (object, static_in) {
            (Some(object), None) => self.narrow(object),
            (None, Some(class)) => {
                self.require_initialized(class)?;
                let mirror = self.ask_for_symbol(Question::MirrorOf(class)).ok_or_else(|| self.leave())?;
                self.link(Link::Object(mirror))
            }
            _ => return Err(self.leave()),
        };
        self.check_not_null(base)?;
        Ok((access, base))
    }

    pub(super) fn get_field(&mut self, object: Option<Reg>) -> Step<Value> {
        let (access, base) = self.field(object)?;
        Ok(self.load_field(access, base))
    }

    pub(super) fn load_field(&mut self, access: Access, base: Value) -> Value {
        let question = self.object_in(base).map(|object| Question::Content { object, offset: access.offset });
        question.and_then(|question| self.ask_for_literal(question)).unwrap_or_else(|| self.load(access, base, None))
    }

    pub(super) fn put_field(&mut self, object: Option<Reg>, src: Reg) -> Step {
        let (access, base) = self.field(object)?;
        let mut value = self.read(src, Type::holding(access.kind));
        if access.kind == Kind::Boolean && !matches!(self.graph[value].op, Op::Test(_)) {
            value = self.with_literal(IntOp::And, Type::Int, value, 1);
        }
        self.store(access, base, None, value);
        Ok(())
    }

    pub(super) fn load(&mut self, access: Access, base: Value, index: Option<Value>) -> Value {
        let is_same_place = |known: &&Content| (known.access, known.base, known.index) == (access, base, index);
        if let Some(known) = self.flow.memory.iter().find(is_same_place) {
            return known.value;
        }
        let inputs = Inputs::from_iter([base].into_iter().chain(index));
        let value = self.append(Op::Load(access), Type::holding(access.kind), &inputs);
        self.note_content(Content { access, base, index, value });
        value
    }

    pub(super) fn store(&mut self, access: Access, base: Value, index: Option<Value>, value: Value) {
        let is_made_since = |first: Value| self.graph[base].op.is_allocation() && base >= first;
        let is_reference = access.kind == Kind::Reference && self.graph.constant_in(value).is_none();
        let dirties = is_reference && !is_made_since(self.flow.young_from);
        let is_private = self.flow.anchor.is_some_and(|anchor| is_made_since(anchor.first_node));
        let inputs = Inputs::from_iter([value, base].into_iter().chain(index));
        self.append(Op::Store { access, dirties }, Type::Int, &inputs);
        if !is_private {
            self.note_effect();
        }
        let graph = &self.graph;
        // A value from before an object was made is not that object.
        let is_apart = |other: Value| graph[base].op.is_allocation() && other < base;
        self.flow.memory.retain(|known| !access.may_change(known.access) || is_apart(known.base));
        // A narrower value is cut short on its way.
        if access.kind.size() >= 4 {
            self.note_content(Content { access, base, index, value });
        }
    }

    fn note_content(&mut self, content: Content) {
        if content.access.order == Order::Plain && content.access.alias != Alias::Raw {
            if self.flow.memory.len() == MAX_CONTENTS {
                self.flow.memory.remove(0);
            }
            self.flow.memory.push(content);
        }
    }
}

/// The field that an answer describes, and its class if it is static.
pub(super) fn access_in(answer: Answer) -> Option<(Access, Option<Symbol>)> {
    let Answer::Field { offset, kind, is_volatile, name, static_in } = answer else { return None };
    let order = if is_volatile { Order::Volatile } else { Order::Plain };
    Some((Access { kind, offset, alias: Alias::Field(name), order }, static_in))
}

fn access_to(element: Element) -> Access {
    let kind = match element {
        Element::Byte => Kind::Byte,
        Element::Char => Kind::Char,
        Element::Short => Kind::Short,
        Element::Narrow => Kind::Int,
        Element::Wide => Kind::Long,
        Element::Reference => Kind::Reference,
    };
    let alias = Alias::Element((kind != Kind::Reference).then_some(kind.size() as u8));
    Access { kind, offset: ARRAY_BASE, alias, order: Order::Plain }
}
