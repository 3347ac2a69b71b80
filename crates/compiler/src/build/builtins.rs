//! The code for each [`Builtin`]. A case that would throw leaves for the interpreter.

use clinit_heap::{ARRAY_BASE, Kind};
use clinit_ir::IntOp;

use super::calls::{Callee, Outcomes};
use super::{Builder, Step};
use crate::graph::{Access, Alias, Comparison, Condition, Op, Value};
use crate::{Answer, Builtin, Computation, Link, Order, Question, Symbol, Type, class_row};

impl Builder<'_, '_> {
    /// The receiver, if there is one, is not null.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        callee: Callee,
        arguments: &[Value],
        outcomes: &mut Outcomes,
    ) -> Step {
        let zero = self.int(0);
        let value = match (builtin, arguments) {
            (Builtin::Compute(computation), _) => self.compute(computation, callee, arguments),
            (Builtin::Reinterpret, &[bits]) => bits,
            (Builtin::Nothing, _) => zero,
            (Builtin::Construct, &[object]) => {
                self.check_no_finalizer(object)?;
                zero
            }
            (Builtin::GetClass, &[object]) => self.mirror_of(object),
            (Builtin::IdentityHash, &[object]) => self.pure(Op::IdentityHash, Type::Int, &[object]),
            (Builtin::RequireNonNull, &[object]) => self.check_not_null(object).map(|()| object)?,
            (Builtin::CheckIndex, &[index, length, ..]) => {
                self.check(Condition::new(length, Comparison::Ge, zero, Type::Int))?;
                self.check(Condition::new(index, Comparison::Below, length, Type::Int))?;
                index
            }
            (Builtin::Cast, &[mirror, object]) if let Some(class) = self.mirrored(mirror) => {
                self.cast(object, class).map(|()| object)?
            }
            (Builtin::IsInstance, &[mirror, object]) if let Some(class) = self.mirrored(mirror) => {
                self.instance_of(object, class)?
            }
            (Builtin::CurrentThread, _) => {
                let thread = self.append(Op::CurrentThread, Type::Reference, &[]);
                self.check_not_null(thread).map(|()| thread)?
            }
            (Builtin::CallerClass, []) if let Some(mirror) = self.caller_class() => self.link(Link::Object(mirror)),
            (Builtin::CallerClass, _) => {
                self.call_plainly(callee, arguments, outcomes);
                return Ok(());
            }
            (Builtin::StringLength, &[string]) => self.characters_of(string).length,
            (Builtin::StringIsEmpty, &[string]) => {
                let length = self.characters_of(string).length;
                self.truth_of(Condition::new(length, Comparison::Eq, zero, Type::Int))
            }
            (Builtin::StringCharAt, &[string, index]) => self.character_at(string, index)?,
            (Builtin::StringHash, &[string]) => {
                // If it is out of date it is zero, and then the intrinsic looks again.
                let hash = self.load(immutable(Kind::Int, self.target.string.hash), string, None);
                self.end_early(Condition::new(hash, Comparison::Ne, zero, Type::Int), 0.9, hash, outcomes);
                self.call_intrinsic(callee, arguments, outcomes);
                return Ok(());
            }
            (Builtin::StringEquals, &[a, b]) => {
                let one = self.int(1);
                self.end_early(Condition::new(a, Comparison::Eq, b, Type::Reference), 0.3, one, outcomes);
                self.call_intrinsic(callee, arguments, outcomes);
                return Ok(());
            }
            (Builtin::Fence(order), _) => self.append(Op::Fence(order), Type::Int, &[]),
            (_, &[_, object, offset, ref values @ ..]) => self.unsafe_access(builtin, object, offset, values)?,
            _ => {
                self.call_intrinsic(callee, arguments, outcomes);
                return Ok(());
            }
        };
        self.end_with(callee.shape.result.map(|_| value), outcomes);
        Ok(())
    }

    /// Ends the call with `value` where the condition holds, and goes on where it fails.
    fn end_early(&mut self, condition: Condition, share: f32, value: Value, outcomes: &mut Outcomes) {
        let [early, rest] = self.split(condition, share);
        self.flow = early;
        self.end_with(Some(value), outcomes);
        self.flow = rest;
    }

    fn compute(&mut self, computation: Computation, callee: Callee, arguments: &[Value]) -> Value {
        use Computation::*;
        let ty = match computation {
            Magnitude | SquareRoot | Floor | Ceiling => Type::Double,
            _ => callee.shape.parameters().next().unwrap_or(Type::Int),
        };
        let value = self.pure(Op::Compute(computation), ty, arguments);
        let is_count = matches!(computation, BitCount | LeadingZeros | TrailingZeros);
        if is_count && ty.is_wide() { self.unary(clinit_ir::UnaryOp::LongToInt, value) } else { value }
    }

    /// Only the interpreter registers an object that is to be finalized.
    fn check_no_finalizer(&mut self, object: Value) -> Step {
        let (class, zero) = (self.class_of(object), self.int(0));
        match self.class_in(class).and_then(|class| self.ask(Question::Class(class))) {
            Some(Answer::Class { has_finalizer: false, .. }) => Ok(()),
            _ => {
                let has_finalizer = self.pure(Op::Column(class_row::HAS_FINALIZER), Type::Int, &[class]);
                self.check(Condition::new(has_finalizer, Comparison::Eq, zero, Type::Int))
            }
        }
    }

    fn mirror_of(&mut self, object: Value) -> Value {
        let class = self.class_of(object);
        match self.class_in(class).and_then(|class| self.ask_for_symbol(Question::MirrorOf(class))) {
            Some(mirror) => self.link(Link::Object(mirror)),
            // An earlier one may have outlived its class.
            None => self.append(Op::Column(class_row::MIRROR), Type::Reference, &[class]),
        }
    }

    /// It is known if the method that asks has been inlined into its caller.
    fn caller_class(&mut self) -> Option<Symbol> {
        let [.., caller, asker] = &self.scopes[..] else { return None };
        self.ask_for_symbol(Question::CallerClass { asker: asker.symbol, caller: caller.symbol })
    }

    fn mirrored(&mut self, mirror: Value) -> Option<Symbol> {
        self.ask_for_symbol(Question::Mirrored(self.object_in(mirror)?))
    }

    fn characters_of(&mut self, string: Value) -> Characters {
        let fields = self.target.string;
        let array = self.load_field(immutable(Kind::Reference, fields.value), string);
        let coder = fields.coder.map(|coder| self.load_field(immutable(Kind::Byte, coder), string));
        let elements = self.length_of(array);
        let length = coder.map_or(elements, |coder| self.integer(IntOp::Shr, Type::Int, elements, coder));
        Characters { array, coder, length }
    }

    fn character_at(&mut self, string: Value, index: Value) -> Step<Value> {
        let Characters { array, coder, length } = self.characters_of(string);
        self.check(Condition::new(index, Comparison::Below, length, Type::Int))?;
        let Some(coder) = coder else { return Ok(self.load(immutable(Kind::Char, ARRAY_BASE), array, Some(index))) };
        // With no branch: the character's first byte and its last, which in Latin-1 is the same one and is masked out.
        let first = self.integer(IntOp::Shl, Type::Int, index, coder);
        let last = self.integer(IntOp::Add, Type::Int, first, coder);
        let [low, high] = [first, last].map(|at| self.load(immutable(Kind::Boolean, ARRAY_BASE), array, Some(at)));
        let weight = self.with_literal(IntOp::Shl, Type::Int, coder, 8);
        let high = self.integer(IntOp::Mul, Type::Int, high, weight);
        Ok(self.integer(IntOp::Or, Type::Int, low, high))
    }

    fn unsafe_access(&mut self, builtin: Builtin, object: Value, offset: Value, values: &[Value]) -> Step<Value> {
        use Builtin::*;
        let (UnsafeGet(kind, _) | UnsafePut(kind, _) | CompareAndSet(kind) | CompareAndExchange(kind)) = builtin else {
            return Err(self.leave());
        };
        if kind == Kind::Reference {
            self.check_not_null(object)?;
        }
        let is_object = self.is_object(object);
        let in_heap = self.truth_of(is_object);
        let address = self.append(Op::Address, Type::Long, &[object, offset, in_heap]);
        let access = |order| Access { kind, offset: 0, alias: Alias::Raw, order };
        Ok(match (builtin, values) {
            (UnsafeGet(_, order), []) => {
                let (value, zero) = (self.load(access(order), address, None), self.int(0));
                let is_set = Condition::new(value, Comparison::Ne, zero, Type::Int);
                if kind == Kind::Boolean { self.truth_of(is_set) } else { value }
            }
            (UnsafePut(_, order), &[value]) => {
                self.store(access(order), address, None, value);
                value
            }
            (_, &[expected, value]) if kind.size() >= 4 => {
                let found = self.append(Op::Exchange(kind), Type::holding(kind), &[expected, value, address]);
                self.note_effect();
                let is_set = Condition::new(found, Comparison::Eq, expected, Type::holding(kind));
                if matches!(builtin, CompareAndSet(_)) { self.truth_of(is_set) } else { found }
            }
            _ => return Err(self.leave()),
        })
    }
}

struct Characters {
    array: Value,
    /// 0 for Latin-1, and 1 for UTF-16.
    coder: Option<Value>,
    length: Value,
}

/// A `boolean` is loaded as a byte without a sign.
fn immutable(kind: Kind, offset: u32) -> Access {
    Access { kind, offset, alias: Alias::Immutable, order: Order::Plain }
}
