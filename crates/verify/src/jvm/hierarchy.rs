//! The questions about types that need loaded classes. If a class cannot be loaded and verification goes on, the answer
//! is the one that reports no further fault.

use std::sync::Arc;

use clinit_linker::{Class, find_field};

use super::context::{Context, Reference};
use super::types::Type;
use super::{Step, Stop};

impl Context<'_> {
    /// The class that a type other than an array names.
    pub fn load(&mut self, named: Type) -> Step<Option<Arc<Class>>> {
        if named == self.this {
            return Ok(Some(self.class.clone()));
        }
        let name = &mut self.names[named.element_name().expect("only classes are loaded")];
        if name.class.is_none() {
            let outcome = self.surroundings.load(self.class.loader, &name.text, self.place);
            name.class = Some(outcome.map_err(|_| Stop::Enough)?);
        }
        Ok(name.class.clone().flatten())
    }

    /// The type of a class that was reached through the hierarchy rather than by its name.
    pub fn type_of(&mut self, class: &Arc<Class>) -> Step<Type> {
        let named = self.named(class.name().to_owned());
        // A type is only a name. If this loader gives another class for that name, the type would be wrong, and
        // `Object` is used instead.
        let is_same = class.loader == self.class.loader || class.name().starts_with("java/");
        Ok(if is_same || self.load(named)?.is_none_or(|found| found == *class) { named } else { Type::OBJECT })
    }

    /// JVMS 4.10.1.2: whether a value of type `from` may be used where `to` is wanted.
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Step<bool> {
        if from == to {
            return Ok(true);
        }
        Ok(match to {
            Type::TOP => true,
            Type::ANY_REFERENCE => from.is_object() || from.is_uninitialized(),
            Type::ANY_NARROW => from.is_narrow(),
            Type::ANY_WIDE => from.is_wide(),
            Type::OBJECT => from.is_object(),
            _ => return self.is_subtype(from, to),
        })
    }

    fn is_subtype(&mut self, from: Type, to: Type) -> Step<bool> {
        if !from.is_object() || !to.is_object() || to == Type::NULL {
            return Ok(false);
        }
        if from == Type::NULL {
            return Ok(true);
        }
        if to.is_array() {
            return Ok(from.is_array() && self.is_assignable(from.component(), to.component())?);
        }
        let Some(target) = self.load(to)? else { return Ok(true) };
        if target.is_interface() {
            // Any class passes for an interface, because `invokeinterface` checks its receiver when it runs. An array
            // passes only for the two that it implements, except on JDK 8.
            return Ok(!from.is_array() || self.release <= 8 || matches!(to, Type::CLONEABLE | Type::SERIALIZABLE));
        }
        Ok(!from.is_array() && self.load(from)?.is_none_or(|class| class.is_subclass_of(&target)))
    }

    /// Whether `receiver` is surely an instance of the class being verified, as a protected member needs it to be.
    pub fn is_own_instance(&mut self, receiver: Type) -> Step<bool> {
        Ok(!(receiver == Type::OBJECT && self.class.is_interface()) && self.is_assignable(receiver, self.this)?)
    }

    /// JVMS 4.10.1.8: whether `member` is protected, and inherited from a class in another run-time package.
    #[inline]
    pub fn is_protected(&mut self, member: Reference) -> Step<bool> {
        if self.superclasses.contains(&member.owner) { self.is_protected_in_superclass(member) } else { Ok(false) }
    }

    fn is_protected_in_superclass(&mut self, member: Reference) -> Step<bool> {
        let Some(owner) = self.load(member.owner)?.filter(|owner| self.class.is_subclass_of(owner)) else {
            return Ok(false);
        };
        self.spend(self.superclasses.len())?;
        let (name, descriptor) = (self.text(member.name), self.text(member.descriptor));
        let found = if descriptor.starts_with('(') {
            owner
                .lineage()
                .find_map(|class| class.method(name, descriptor))
                .map(|method| (method.access(), method.class))
        } else {
            find_field(&owner, name, descriptor).map(|field| (field.access(), field.class))
        };
        Ok(found.is_some_and(|(access, holder)| access.is_protected() && !holder.is_in_package_of(self.class)))
    }

    /// An array's `clone` is public, though `Object`'s is not.
    pub fn is_array_clone(&self, method: Reference, receiver: Type) -> bool {
        receiver.is_array() && method.owner == Type::OBJECT && self.bytes(method.name) == b"clone"
    }

    /// Whether this class declares `field`. A constructor may set such a field before it has called `super(...)` or
    /// `this(...)`.
    pub fn is_own_field(&self, field: Reference) -> bool {
        field.owner == self.this && self.class.field(self.text(field.name), self.text(field.descriptor)).is_some()
    }

    /// Whether `owner` is this class or its direct superclass, whose constructors are the ones that `this` may be given
    /// to.
    pub fn is_this_or_superclass(&self, owner: Type) -> bool {
        owner == self.this || self.superclasses.first() == Some(&owner)
    }
}
