//! The instructions that name a field or a method.

use clinit_classfile::{CpIndex, Instruction, InvokeKind, decode};

use super::{Change, Inference};
use crate::jvm::Step;
use crate::jvm::context::{CONSTRUCTOR, Reference};
use crate::jvm::types::Type;

const BAD_VALUE: &str = "Bad type in putfield/putstatic";
const WRONG_CONSTRUCTOR: &str = "Call to wrong initialization method";

impl Inference<'_, '_> {
    pub(super) fn get_static(&mut self, index: CpIndex) -> Step<Type> {
        let field = self.field(index)?;
        Ok(self.cx.field_type(field.descriptor))
    }

    pub(super) fn put_static(&mut self, index: CpIndex) -> Step {
        let wanted = self.get_static(index)?;
        let value = self.pop_like(wanted)?;
        self.require_fit(value, wanted, BAD_VALUE)
    }

    pub(super) fn get_field(&mut self, index: CpIndex) -> Step<Type> {
        let (field, receiver) = (self.field(index)?, self.pop_like(Type::OBJECT)?);
        self.check_field_receiver(field, receiver)?;
        Ok(self.cx.field_type(field.descriptor))
    }

    pub(super) fn put_field(&mut self, index: CpIndex) -> Step {
        let field = self.field(index)?;
        let wanted = self.cx.field_type(field.descriptor);
        let value = self.pop_for_put(field, wanted)?;
        let receiver = self.pop_for_put(field, Type::OBJECT)?;
        self.check_field_receiver(field, receiver)?;
        self.require_fit(value, wanted, BAD_VALUE)
    }

    /// Pops an operand of `putfield`. A constructor may set the fields of its own class before it has called
    /// `super(...)` or `this(...)`, so there an uninitialised `this` is accepted.
    fn pop_for_put(&mut self, field: Reference, wanted: Type) -> Step<Type> {
        let is_early =
            |top: &mut Type| *top == Type::UNINITIALIZED_THIS && wanted.is_object() && self.cx.is_own_field(field);
        if self.state.stack.pop_if(is_early).is_some() { Ok(self.cx.this) } else { self.pop_like(wanted) }
    }

    fn check_field_receiver(&mut self, field: Reference, receiver: Type) -> Step {
        self.require_fit(receiver, field.owner, "Incompatible type for getting or setting field")?;
        self.check_protected(field, receiver)
    }

    fn check_protected(&mut self, member: Reference, receiver: Type) -> Step {
        if !self.marks[self.cx.place.pc as usize].is_protected || self.cx.is_array_clone(member, receiver) {
            return Ok(());
        }
        self.require_fit(receiver, self.cx.this, "Bad access to protected data")
    }

    pub(super) fn invoke(&mut self, kind: InvokeKind, index: CpIndex) -> Step<Change> {
        let method = self.method(kind, index)?;
        let signature = self.cx.signature(method.descriptor)?;
        // The order decides which error is reported. HotSpot pops the arguments from last to first, checking only that
        // each is a number or an object. It then checks their classes, starting with the receiver.
        let popped = signature.parameters().rev().map(|position| self.pop_like(self.cx.parameter(position)));
        let arguments = popped.collect::<Step<Vec<Type>>>()?;
        let mut change = Change::None;
        if self.cx.bytes(method.name) == CONSTRUCTOR {
            change = self.construct(method)?;
        } else if kind != InvokeKind::Static {
            let receiver = self.pop_like(Type::OBJECT)?;
            self.require_fit(receiver, method.owner, "Incompatible object argument for function call")?;
            if kind == InvokeKind::Special {
                self.require_fit(receiver, self.cx.this, "Incompatible object argument for invokespecial")?;
            }
            self.check_protected(method, receiver)?;
        }
        for (position, &argument) in signature.parameters().zip(arguments.iter().rev()) {
            self.require_fit(argument, self.cx.parameter(position), "Incompatible argument to function")?;
        }
        if signature.result != Type::TOP {
            self.push(signature.result)?;
        }
        Ok(change)
    }

    fn construct(&mut self, constructor: Reference) -> Step<Change> {
        let otherwise = match self.cx.release {
            ..21 => "Expecting to find unitialized object on stack",
            21.. => "Expecting to find uninitialized object on stack",
        };
        let receiver = self.pop_if(Type::is_uninitialized, otherwise)?;
        let Some(Ok((Instruction::New(index), _))) = receiver.made_at().map(|pc| decode(self.code.bytecode, pc)) else {
            self.require(self.cx.is_this_or_superclass(constructor.owner), WRONG_CONSTRUCTOR)?;
            return Ok(Change::Replace(receiver, self.cx.this));
        };
        let made = self.class(index)?;
        self.require(made == constructor.owner, WRONG_CONSTRUCTOR)?;
        self.check_protected(constructor, made)?;
        Ok(Change::Replace(receiver, made))
    }
}
