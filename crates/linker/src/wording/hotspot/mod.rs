//! HotSpot's messages, from JDK 11 on.

mod abstract_methods;
mod access;
mod constraints;
mod places;

use std::sync::Arc;

use clinit_model::AccessFlags;
use clinit_model::descriptor::{binary_name, java_method, java_type};

use self::abstract_methods::not_implemented;
pub(super) use self::abstract_methods::render_from_table;
use super::{field_name, pretty_method, pretty_symbol, raw_method};
use crate::class::{Class, Method};
use crate::error::ErrorClass::{self, *};
use crate::error::{LinkError, Symbol, Thrown};
use crate::host::Host;
use crate::instruction::Invoke;
use crate::platform::Rule;

pub(super) fn render(error: &LinkError, host: &mut impl Host) -> Thrown {
    Wording { host }.render(error)
}

struct Wording<'a, H> {
    host: &'a mut H,
}

impl<H: Host> Wording<'_, H> {
    fn render(&mut self, error: &LinkError) -> Thrown {
        use LinkError as E;
        match error {
            E::NoClassDef { name } => NoClassDefFound.saying(&**name),
            E::WrongName { asked, found } => NoClassDefFound.saying(format!("{asked} (wrong name: {found})")),
            E::Circularity { name } | E::OwnSupertype { name, .. } => ClassCircularity.saying(&**name),
            E::RejectedSupertype { supertype, .. } => NoClassDefFound.saying(supertype.java_name()),
            E::Rejected { thrown, .. } => thrown.clone(),
            E::FalseAccessor { class } => IllegalAccess.saying(format!(
                "class {} loaded by {} cannot access jdk/internal/reflect superclass {}",
                class.java_name(),
                self.loader(class.loader),
                class.superclass().map(|superclass| superclass.java_name()).unwrap_or_default()
            )),
            E::HierarchyTooDeep { .. } => StackOverflow.bare(),
            E::DuplicateDefinition { loader, existing } => Linkage.saying(format!(
                "loader {} attempted duplicate {} definition for {}. ({})",
                self.loader(*loader),
                kind(existing),
                existing.java_name(),
                self.place_with_parent(existing)
            )),
            E::FailedInitializer { class } => {
                NoClassDefFound.saying(format!("Could not initialize class {}", class.java_name()))
            }
            E::ClassCast { from, to } => ClassCast.saying(format!(
                "class {} cannot be cast to class {} ({})",
                from.java_name(),
                to.java_name(),
                self.places(from, to)
            )),

            E::SuperclassIsInterface { name, superclass, .. } => IncompatibleClassChange.saying(format!(
                "class {} has interface {} as super class",
                binary_name(name),
                superclass.java_name()
            )),
            E::NotAnInterface { name, interface, .. } => IncompatibleClassChange.saying(format!(
                "class {} can not implement {}, because it is not an interface ({})",
                binary_name(name),
                interface.java_name(),
                self.place(interface)
            )),
            E::FinalSuperclass { class, superclass } => {
                let error = self.verify_error_if(Rule::FinalSuperclassFailsVerification);
                if !self.host.has(Rule::DescriptiveFinalSuperclass) {
                    return error.saying("Cannot inherit from final class");
                }
                error.saying(format!(
                    "class {} cannot inherit from final class {}",
                    class.java_name(),
                    superclass.java_name()
                ))
            }
            E::SealedSupertype { class, supertype, why } => {
                IncompatibleClassChange.saying(self.sealed(class, supertype, *why))
            }
            E::InaccessibleSupertype { class, supertype, why } => {
                IllegalAccess.saying(self.supertype_denied(class, supertype, why))
            }
            E::OverridesFinal { method, inherited } => {
                let text =
                    format!("class {} overrides final method {}", method.class.java_name(), raw_method(inherited));
                self.verify_error_if(Rule::FinalOverrideFailsVerification).saying(text)
            }

            E::InaccessibleClass { from, class, why, .. } => {
                IllegalAccess.saying(self.class_denied(from, class.element(), why))
            }
            E::Instantiation { class } => Instantiation.saying(class.java_name()),
            E::ForgedMirror => IllegalAccess.saying("java.lang.Class"),
            E::Preverified { .. } => {
                IllegalAccess.saying("Class ref in pre-verified class resolved to unexpected implementation")
            }

            E::NoSuchField { symbol, .. } if self.host.has(Rule::DescriptiveMissingField) => {
                NoSuchField.saying(format!(
                    "Class {} does not have member field '{} {}'",
                    symbol.class.java_name(),
                    java_type(&symbol.descriptor),
                    symbol.name
                ))
            }
            E::NoSuchField { symbol, .. } => NoSuchField.saying(&*symbol.name),
            E::InaccessibleField { from, field } => {
                let member = format!("field {}", field_name(field));
                self.member_denied(from, &field.class, field.access(), &member)
            }
            E::WrongFieldKind { named, field, .. } => IncompatibleClassChange.saying(format!(
                "Expected {} field {}.{}",
                staticness(!field.access().is_static()),
                named.java_name(),
                field.name()
            )),
            E::FinalFieldWrite { writer, named, field } => {
                let is_static = field.access().is_static();
                let culprit = if writer.class == field.class {
                    let initializer = if is_static { "<clinit>" } else { "<init>" };
                    format!("method ({}) than the initializer method {initializer} ", writer.name())
                } else {
                    format!("class ({}) than the field's declaring class", writer.class.java_name())
                };
                let (kind, class, name) = (staticness(is_static), named.java_name(), field.name());
                IllegalAccess
                    .saying(format!("Update to {kind} final field {class}.{name} attempted from a different {culprit}"))
            }

            E::NoSuchMethod { symbol, .. } => NoSuchMethod.saying(format!("'{}'", pretty_symbol(symbol))),
            E::InheritedConstructor { symbol } => NoSuchMethod.saying(format!(
                "{}: method '{}' not found",
                symbol.class.java_name(),
                unqualified(&symbol.name, &symbol.descriptor)
            )),
            E::InaccessibleMethod { from, method } => {
                let member = format!("method '{}'", pretty_method(method));
                self.member_denied(from, &method.class, method.access(), &member)
            }
            E::WrongClassKind { named } => IncompatibleClassChange.saying(wrong_class_kind(named)),
            E::WrongConstantKind { symbol } => {
                let needed = if symbol.class.is_interface() { "InterfaceMethodref" } else { "Methodref" };
                IncompatibleClassChange.saying(format!("Method '{}' must be {needed} constant", pretty_symbol(symbol)))
            }
            E::WrongHandleKind { symbol: Symbol { class, name, descriptor }, index } => {
                let [found, needed] = if class.is_interface() { ["", "Interface"] } else { ["Interface", ""] };
                IncompatibleClassChange.saying(format!(
                    "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {index} is \
                     CONSTANT_{found}MethodRef and should be CONSTANT_{needed}MethodRef",
                    class.name(),
                    unqualified(name, descriptor)
                ))
            }
            E::WrongMethodKind { named, method, invoke, .. } => {
                let method = if named.is_interface() && *invoke != Invoke::Static {
                    as_member_of(named, method)
                } else {
                    pretty_method(method)
                };
                IncompatibleClassChange.saying(format!("{} '{method}'", expected_method(named, *invoke)))
            }
            E::IndirectSuperinterface { from, symbol } => IncompatibleClassChange.saying(format!(
                "Interface method reference: '{}', is in an indirect superinterface of {}",
                pretty_symbol(symbol),
                from.java_name()
            )),

            E::DoesNotImplement { receiver, interface, .. } => IncompatibleClassChange.saying(format!(
                "Class {} does not implement the requested interface {}",
                receiver.java_name(),
                interface.java_name()
            )),
            E::ForeignReceiver { receiver, interface } => IllegalAccess.saying(format!(
                "Receiver class {} must be the current class or a subtype of interface {}",
                receiver.java_name(),
                interface.java_name()
            )),
            E::AbstractMethod { receiver, resolved, holder, selected } => {
                AbstractMethod.saying(not_implemented(receiver, resolved, holder, selected.as_ref()))
            }
            E::AbstractTarget { named, method } => AbstractMethod.saying(format!("'{}'", as_member_of(named, method))),
            E::NoDefault { class, method, .. } => AbstractMethod.saying(format!(
                "Method {}.{}{} is abstract",
                class.name(),
                method.name(),
                method.descriptor()
            )),
            E::ConflictingDefaults { candidates, .. } => {
                let qualified = |method: &Method| format!("{}.{}", method.class.name(), method.name());
                let names: Vec<String> = candidates.iter().map(qualified).collect();
                IncompatibleClassChange.saying(format!("Conflicting default methods: {}", names.join(" ")))
            }
            E::ImplementationNotPublic { receiver, selected, .. } => {
                IllegalAccess.saying(format!("'{}'", as_member_of(receiver, selected)))
            }

            E::Constraint { signature, name } => Linkage.saying(self.constraint(signature, &binary_name(name))),
            E::SignatureMismatch { class, method, inherited, types, .. } => {
                Linkage.saying(self.override_constraint(class, method, inherited, &types[0].java_name()))
            }
            E::ConstrainedLoad { loader, class, existing } => Linkage.saying(format!(
                "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was \
                 previously loaded by {}. ({})",
                self.loader(*loader),
                kind(class),
                class.java_name(),
                kind(existing),
                self.loader(existing.loader),
                self.place_with_parent(existing)
            )),
        }
    }

    /// The class of an error that some releases count as a failure of verification.
    fn verify_error_if(&self, rule: Rule) -> ErrorClass {
        if self.host.has(rule) { Verify } else { IncompatibleClassChange }
    }
}

fn kind(class: &Class) -> &'static str {
    match class.access() {
        access if access.is_interface() => "interface",
        access if access.is_abstract() => "abstract class",
        _ => "class",
    }
}

fn staticness(is_static: bool) -> &'static str {
    if is_static { "static" } else { "non-static" }
}

/// The keywords for those of `shown` that `access` has, each followed by a space.
fn modifiers(access: AccessFlags, shown: AccessFlags) -> String {
    let keywords = [
        (AccessFlags::ABSTRACT, "abstract "),
        (AccessFlags::PROTECTED, "protected "),
        (AccessFlags::PRIVATE, "private "),
    ];
    let present = keywords.into_iter().filter(|&(flag, _)| (access & shown).contains(flag));
    present.map(|(_, keyword)| keyword).collect()
}

fn as_member_of(class: &Arc<Class>, method: &Method) -> String {
    pretty_symbol(&Symbol::new(class, method.name(), method.descriptor()))
}

/// `void m(int)`
fn unqualified(name: &str, descriptor: &str) -> String {
    java_method("", name, descriptor).replacen(" .", " ", 1)
}

pub(super) fn wrong_class_kind(named: &Class) -> String {
    let (found, expected) = if named.is_interface() { ("interface", "class") } else { ("class", "interface") };
    format!("Found {found} {}, but {expected} was expected", named.java_name())
}

pub(super) fn expected_method(named: &Class, invoke: Invoke) -> &'static str {
    match invoke {
        Invoke::Static => "Expected static method",
        _ if named.is_interface() => "Expected instance not static method",
        _ => "Expecting non-static method",
    }
}
