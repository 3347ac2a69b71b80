//! The messages for a violated loader constraint.

use super::{Wording, as_member_of, kind};
use crate::class::{Class, Method};
use crate::error::Signature;
use crate::host::Host;
use crate::platform::Rule;
use crate::search::{holder, slot_owner};
use crate::wording::pretty_method;

impl<H: Host> Wording<'_, H> {
    pub(super) fn constraint(&mut self, signature: &Signature, contested: &str) -> String {
        match signature {
            Signature::Field { from, field } => format!(
                "loader constraint violation: when resolving field \"{}\" of type {contested}, the class loader {} of the \
                 current class, {}, and the class loader {} for the field's defining {}, {}, have different Class objects \
                 for type {contested} ({})",
                field.name(),
                self.loader(from.loader),
                from.java_name(),
                self.loader(field.class.loader),
                if self.host.has(Rule::DescriptiveFieldConstraint) { kind(&field.class) } else { "type" },
                field.class.java_name(),
                self.places_with_parents(from, &field.class)
            ),
            Signature::Method { from, named, method } => {
                let holder = holder(self.host, named, method);
                format!(
                    "loader constraint violation: when resolving {}method '{}' the class loader {} of the current class, {}, and \
                 the class loader {} for the method's defining class, {}, have different Class objects for the type {} used \
                 in the signature ({})",
                    if named.is_interface() { "interface " } else { "" },
                    as_member_of(named, method),
                    self.loader(from.loader),
                    from.name(),
                    self.loader(holder.loader),
                    holder.name(),
                    contested.replace('.', "/"),
                    self.places_with_parents(from, holder)
                )
            }
            Signature::Override { class, method, inherited } => {
                self.override_constraint(class, method, inherited, contested)
            }
        }
    }

    pub(super) fn override_constraint(
        &mut self,
        class: &Class,
        method: &Method,
        inherited: &Method,
        contested: &str,
    ) -> String {
        let slot_owner = slot_owner(self.host, class, method, inherited);
        let supertype = slot_owner.as_ref().unwrap_or(&inherited.class);
        let (name, own, other) = (class.java_name(), method.class.java_name(), supertype.java_name());
        let (own_loader, other_loader) = (self.loader(method.class.loader), self.loader(supertype.loader));
        let verdict = format!("have different Class objects for the type {contested} used in the signature");
        if slot_owner.is_none() {
            format!(
                "loader constraint violation in interface itable initialization for class {name}: when selecting method '{}' \
                 the class loader {other_loader} for super interface {other}, and the class loader {own_loader} of the \
                 selected method's {}, {own} {verdict} ({})",
                pretty_method(inherited),
                kind(&method.class),
                self.places_with_parents(&inherited.class, &method.class)
            )
        } else {
            format!(
                "loader constraint violation for class {name}: when selecting overriding method '{}' the class loader \
                 {own_loader} of the selected method's type {own}, and the class loader {other_loader} for its super type \
                 {other} {verdict} ({})",
                pretty_method(method),
                self.places_with_parents(&method.class, supertype)
            )
        }
    }
}
