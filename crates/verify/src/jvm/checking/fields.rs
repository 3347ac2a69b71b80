//! The type rules of the instructions that get and put fields.

use clinit_classfile::{Constant, CpIndex};

use super::Checker;
use super::report::{Origin, Reason};
use crate::jvm::Step;
use crate::jvm::context::Reference;
use crate::jvm::types::Type;

impl Checker<'_, '_> {
    pub(super) fn get_static(&mut self, index: CpIndex) -> Step {
        let (_, value) = self.field(index)?;
        self.push(value)
    }

    pub(super) fn put_static(&mut self, index: CpIndex) -> Step {
        let (_, value) = self.field(index)?;
        self.pop_declared(value)
    }

    pub(super) fn get_field(&mut self, index: CpIndex) -> Step {
        let (field, value) = self.instance_field(index)?;
        let receiver = self.pop_slot(field.owner)?;
        self.check_protected(field, receiver)?;
        self.push(value)
    }

    pub(super) fn put_field(&mut self, index: CpIndex) -> Step {
        let (field, value) = self.instance_field(index)?;
        self.pop_declared(value)?;
        let receiver = match self.pop_any()? {
            Type::UNINITIALIZED_THIS if self.cx.is_own_field(field) => self.cx.this,
            receiver => receiver,
        };
        if !self.cx.is_assignable(receiver, field.owner)? {
            let reason = Reason::mismatch(self.frame.popped(), (field.owner, Origin::Pool(index)));
            return Err(self.reject(reason, "Bad type on operand stack in putfield"));
        }
        self.check_protected(field, receiver)
    }

    /// The reference, and the type of the field's value.
    #[inline]
    fn field(&mut self, index: CpIndex) -> Step<(Reference, Type)> {
        let Some(Constant::FieldRef { class, name_and_type }) = self.cx.pool.get(index) else {
            return Err(self.bad_constant(index));
        };
        let field = self.cx.reference(Some(class), name_and_type);
        Ok((field, self.cx.field_type(field.descriptor)))
    }

    #[inline]
    fn instance_field(&mut self, index: CpIndex) -> Step<(Reference, Type)> {
        let (field, value) = self.field(index)?;
        if field.owner.is_array() {
            let class = self.cx.class.java_name();
            let message = format_args!("Expecting reference to class in class {class} at constant pool index {index}");
            return Err(self.bad_class(index, field.owner, message));
        }
        Ok((field, value))
    }

    /// JVMS 4.10.1.8, for the `receiver` that was just popped.
    #[inline]
    pub(super) fn check_protected(&mut self, member: Reference, receiver: Type) -> Step {
        let cx = &mut *self.cx;
        if receiver == cx.this
            || !cx.is_protected(member)?
            || cx.is_own_instance(receiver)?
            || cx.is_array_clone(member, receiver)
        {
            return Ok(());
        }
        let reason = Reason::mismatch(self.frame.popped(), (self.cx.this, Origin::Implicit));
        Err(self.reject(reason, format_args!("Bad access to protected data in {}", self.mnemonic(self.pc()))))
    }
}
