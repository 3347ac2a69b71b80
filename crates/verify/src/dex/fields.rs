//! The instructions on fields. A field that is missing or out of reach is an error only when its instruction runs.

use clinit_dex::{AccessKind, FieldId, FieldIdx, Reg};
use clinit_linker::{Field, find_field};
use clinit_model::descriptor::java_field;

use super::Check;
use super::hierarchy::{Fit, Name};
use super::method::MethodVerifier;
use super::types::Type;

impl MethodVerifier<'_, '_> {
    pub fn field_get(&mut self, kind: AccessKind, dst: Reg, object: Option<Reg>, field: FieldIdx) -> Check {
        let id = self.dex.field_id(field)?;
        object.map_or(Ok(()), |object| self.check_holder(object, id))?;
        let ty = self.hierarchy.declared(id.ty);
        if !ty.is_moved_by(kind) {
            return self.wrong_instruction(if kind == AccessKind::Object { "get-object" } else { "get" }, kind, id);
        }
        self.set(dst, ty);
        Ok(())
    }

    pub fn field_put(&mut self, kind: AccessKind, src: Reg, object: Option<Reg>, field: FieldIdx) -> Check {
        let id = self.dex.field_id(field)?;
        object.map_or(Ok(()), |object| self.check_holder(object, id))?;
        match self.hierarchy.declared(id.ty) {
            ty if kind != AccessKind::Object => self.put_primitive(kind, src, ty),
            // ART loads the field's type to check a store, and throws if that class is missing. So the store is checked
            // at run time even then, unlike an argument or a result.
            Type::Reference { name, .. } if self.hierarchy.fit(self.get(src), name) == Fit::Unproven => {
                self.assume(src, name);
                Ok(())
            }
            ty if ty.is_reference() => self.expect(src, ty),
            _ => self.wrong_instruction("put-object", kind, id),
        }
    }

    /// Checks a store into a field or an array element of the type `target`. Any `int` is accepted for a smaller type,
    /// because the store truncates it.
    pub fn put_primitive(&mut self, kind: AccessKind, src: Reg, target: Type) -> Check {
        if !target.is_moved_by(kind) {
            reject!("put insn has type '{}' but expected type '{}'", self.show(kind.into()), self.show(target));
        }
        let ty = self.get(src);
        let fits = ty.fits(if target.is_integral() { Type::Integer } else { target });
        if !fits || target.is_low_half() && !ty.pairs_with(self.get_high(src)) {
            reject!("unexpected value in v{src} of type {} but expected {} for put", self.show(ty), self.show(target));
        }
        Ok(())
    }

    /// Requires that `object` has the instance field.
    #[inline]
    fn check_holder(&mut self, object: Reg, id: FieldId) -> Check {
        let (ty, named) = (self.get(object), Name::from(id.class));
        let fit = self.hierarchy.fit(ty, named);
        if fit == Fit::Yes {
            return Ok(());
        }
        if !ty.is_reference() {
            reject!("instance field access on object that has non-reference type {}", self.show(ty));
        }
        if ty.is_uninitialized() {
            // A constructor may use the fields of its own class before it has called `super(...)` or `this(...)`.
            let (name, descriptor) = (self.dex.string(id.name)?, self.dex.type_descriptor(id.ty)?);
            let is_own = named == self.hierarchy.own && self.method.class().find_field(name, descriptor).is_some();
            if ty == Type::UninitializedThis && is_own {
                return Ok(());
            }
            let (field, method) = (self.show_field(id)?, self.method);
            reject!(
                "cannot access instance field {field} of a not fully initialized object within the context of {method:?}"
            );
        }
        // The object need not be an instance of the named class, if it is one of the superclass that declares the
        // field.
        match (fit, self.find_field(id)?) {
            (Fit::No, Some(field)) if self.is_instance(ty, &field.class) => {}
            (Fit::No, Some(_)) => {
                reject!("cannot access instance field {} from object of type {}", self.show_field(id)?, self.show(ty))
            }
            _ => self.assume(object, named),
        }
        Ok(())
    }

    fn find_field(&mut self, id: FieldId) -> Check<Option<Field>> {
        let (name, descriptor) = (self.dex.string(id.name)?, self.dex.type_descriptor(id.ty)?);
        Ok(self.hierarchy.class(id.class.into()).and_then(|class| find_field(&class, name, descriptor)))
    }

    fn show_field(&mut self, id: FieldId) -> Check<String> {
        let found = self.find_field(id)?;
        let class = found.as_ref().map_or(self.dex.type_name(id.class)?, |field| field.class.name());
        Ok(java_field(class, self.dex.string(id.name)?, self.dex.type_descriptor(id.ty)?))
    }

    fn wrong_instruction(&mut self, instruction: &str, kind: AccessKind, id: FieldId) -> Check {
        let relation = if kind == AccessKind::Object { "compatible with" } else { "of" };
        let field = self.show_field(id)?;
        let (wanted, found) = (self.show(kind.into()), self.show(self.hierarchy.declared(id.ty)));
        reject!("expected field {field} to be {relation} type '{wanted}' but found type '{found}' in {instruction}")
    }
}
