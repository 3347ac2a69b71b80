//! The messages of JDK 8 that later releases changed.

use super::hotspot::expected_method;
use super::{field_name, raw_method};
use crate::class::{Class, LoaderId, Method};
use crate::error::ErrorClass::*;
use crate::error::{LinkError, Signature, Symbol, Thrown};
use crate::host::Host;
use crate::search::slot_owner;

pub(super) fn render(error: &LinkError, host: &mut impl Host) -> Option<Thrown> {
    use LinkError as E;
    Some(match error {
        E::DuplicateDefinition { loader: id, existing } => Linkage.saying(format!(
            "loader (instance of  {}): attempted  duplicate class definition for name: \"{}\"",
            loader(host, *id),
            existing.name()
        )),
        E::ClassCast { from, to } => ClassCast.saying(format!("{} cannot be cast to {}", from.java_name(), to.java_name())),
        E::NotAnInterface { .. } => IncompatibleClassChange.saying("Implementing class"),
        E::InaccessibleSupertype { class, supertype, .. } => {
            let role = if supertype.is_interface() { "superinterface" } else { "superclass" };
            IllegalAccess.saying(format!("class {} cannot access its {role} {}", class.java_name(), supertype.java_name()))
        }
        E::OverridesFinal { method, .. } => Verify.saying(format!(
            "class {} overrides final method {}.{}",
            method.class.java_name(),
            method.name(),
            method.descriptor()
        )),
        E::InaccessibleClass { from, class, .. } => denied(from, format!("class {}", class.element().java_name())),
        E::InaccessibleField { from, field } => denied(from, format!("field {}", field_name(field))),
        E::InaccessibleMethod { from, method } => denied(from, format!("method {}", raw_method(method))),
        E::FinalFieldWrite { .. } => IllegalAccess.bare(),
        E::NoSuchMethod { symbol, .. } => NoSuchMethod.saying(raw_symbol(symbol)),
        E::InheritedConstructor { symbol: Symbol { class, name, descriptor } } => {
            NoSuchMethod.saying(format!("{}: method {name}{descriptor} not found", class.java_name()))
        }
        E::WrongMethodKind { named, method, invoke, .. } => {
            IncompatibleClassChange.saying(format!("{} {}", expected_method(named, *invoke), as_member_of(named, method)))
        }
        E::IndirectSuperinterface { from, symbol } => IncompatibleClassChange.saying(format!(
            "Interface method reference: {}, is in an indirect superinterface of {}",
            raw_symbol(symbol),
            from.java_name()
        )),
        E::AbstractMethod { holder: class, resolved: method, .. } | E::AbstractTarget { named: class, method } => {
            AbstractMethod.saying(as_member_of(class, method))
        }
        E::ImplementationNotPublic { receiver, selected, .. } => IllegalAccess.saying(as_member_of(receiver, selected)),
        E::Constraint { signature, name } => Linkage.saying(constraint(host, signature, name)),
        E::ConstrainedLoad { loader: id, class, .. } => Linkage.saying(format!(
            "loader constraint violation: loader (instance of {}) previously initiated loading for a different type with \
             name \"{}\"",
            loader(host, *id),
            class.name()
        )),
        _ => return None,
    })
}

/// A call that has worked before goes through the receiver's table of methods. What it throws then has no message.
pub(super) fn render_from_table(error: &LinkError) -> Option<Thrown> {
    match error {
        LinkError::AbstractMethod { .. } => Some(AbstractMethod.bare()),
        LinkError::ImplementationNotPublic { .. } => Some(IllegalAccess.bare()),
        LinkError::DoesNotImplement { .. } => Some(IncompatibleClassChange.bare()),
        _ => None,
    }
}

fn loader(host: &mut impl Host, loader: LoaderId) -> String {
    if loader == LoaderId::BOOT { "<bootloader>".into() } else { host.describe_loader(loader).class_name }
}

fn denied(from: &Class, what: String) -> Thrown {
    IllegalAccess.saying(format!("tried to access {what} from class {}", from.java_name()))
}

fn raw_symbol(symbol: &Symbol) -> String {
    format!("{}.{}{}", symbol.class.java_name(), symbol.name, symbol.descriptor)
}

fn as_member_of(class: &Class, method: &Method) -> String {
    format!("{}.{}{}", class.java_name(), method.name(), method.descriptor())
}

fn constraint(host: &mut impl Host, signature: &Signature, contested: &str) -> String {
    let is_through_interface_table = matches!(signature, Signature::Override { class, method, inherited }
        if slot_owner(host, class, method, inherited).is_none());
    let mut loader_of = |class: &Class| format!("loader (instance of {})", loader(host, class.loader));
    let verdict = format!("have different Class objects for the type {contested} used in the signature");
    match signature {
        Signature::Field { from, field } => format!(
            "loader constraint violation: when resolving field \"{}\" the class {} of the referring class, {}, and the class \
             {} for the field's resolved type, {contested}, have different Class objects for that type",
            field.name(),
            loader_of(from),
            field.class.name(),
            loader_of(&field.class)
        ),
        Signature::Method { from, named, method } => format!(
            "loader constraint violation: when resolving {}method \"{}\" the class {} of the current class, {}, and the class \
             {} for the method's defining class, {}, {verdict}",
            if named.is_interface() { "interface " } else { "" },
            as_member_of(named, method),
            loader_of(from),
            from.name(),
            loader_of(&method.class),
            method.class.name()
        ),
        Signature::Override { class, method, inherited } if is_through_interface_table => {
            format!(
                "loader constraint violation in interface itable initialization: when resolving method \"{}\" the class {} of the \
             current class, {}, and the class {} for interface {} {verdict}",
                raw_method(method),
                loader_of(&method.class),
                class.name(),
                loader_of(&inherited.class),
                inherited.class.name()
            )
        }
        Signature::Override { class, method, inherited } => format!(
            "loader constraint violation: when resolving overridden method \"{}\" the class {} of the current class, {}, and \
             its superclass {}, {verdict}",
            raw_method(method),
            loader_of(&method.class),
            class.name(),
            loader_of(&inherited.class)
        ),
    }
}
