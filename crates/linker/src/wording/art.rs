//! ART's messages, from API 21 on. They are those of `runtime/common_throws.cc` and `runtime/class_linker.cc`.

use std::sync::Arc;

use clinit_model::descriptor::{binary_name, java_type};

use super::{field_name, pretty_method};
use crate::class::{Class, LoaderId, Method};
use crate::error::ErrorClass::{self, *};
use crate::error::{LinkError, Symbol, Thrown};
use crate::instruction::{FieldAccess, Invoke};
use crate::platform::Rule;
use crate::view::PlatformView;

const CORE_LIBRARY: &str = "/system/framework/core-libart.jar";

pub(super) fn render(error: &LinkError, platform: &impl PlatformView) -> Option<Thrown> {
    use LinkError as E;
    Some(match error {
        E::NoClassDef { name } if name.starts_with('[') => {
            NoClassDefFound.saying(format!("Failed resolution of: {name}"))
        }
        E::NoClassDef { name } => NoClassDefFound.saying(format!("Failed resolution of: L{name};")),
        E::Circularity { name } => ClassCircularity.saying(binary_name(name)),
        E::OwnSupertype { name, location, as_interface } => {
            let verb = if *as_interface { "implements" } else { "extends" };
            let name = binary_name(name);
            ClassCircularity.saying(format!("Class {name} {verb} itself{}", declaration(&name, location)))
        }
        E::FailedInitializer { class } => NoClassDefFound.saying(pretty(class)),
        E::ClassCast { from, to } => ClassCast.saying(format!("{} cannot be cast to {}", pretty(from), pretty(to))),

        E::SuperclassIsInterface { name, location, superclass } => {
            let text = format!("Superclass {} of {} is an interface", pretty(superclass), binary_name(name));
            IncompatibleClassChange.saying(text + &declaration(&binary_name(name), location))
        }
        E::NotAnInterface { name, location, interface } => {
            let text = format!("Class {} implements non-interface class {}", binary_name(name), pretty(interface));
            IncompatibleClassChange.saying(text + &declaration(&binary_name(name), location))
        }
        E::FinalSuperclass { class, superclass } => {
            let error =
                if platform.has(Rule::FinalSuperclassFailsVerification) { Verify } else { IncompatibleClassChange };
            blame(error, class, format!("Superclass {} of {} is declared final", pretty(superclass), pretty(class)))
        }
        E::InaccessibleSupertype { class, supertype, .. } => {
            let (kind, verb) =
                if supertype.is_interface() { ("Interface", "implemented") } else { ("Class", "extended") };
            blame(
                IllegalAccess,
                class,
                format!("{kind} {} {verb} by class {} is inaccessible", pretty(supertype), pretty(class)),
            )
        }
        E::OverridesFinal { method, inherited } => {
            let text = format!(
                "Method {} overrides final method in class {}",
                pretty_method(method),
                inherited.class.descriptor()
            );
            blame(Linkage, &method.class, text)
        }

        E::RejectedSupertype { class, supertype } => {
            let verb = if platform.has(Rule::DefaultMethods) { "sub-type" } else { "sub-class" };
            let (name, supertype) = (pretty(class), pretty(supertype));
            blame(Verify, class, format!("Rejecting class {name} that attempts to {verb} erroneous class {supertype}"))
        }
        E::Rejected { class, thrown } => blame(thrown.class, class, thrown.message.clone()?),

        E::InaccessibleClass { from, class, call, .. } => {
            let attempt = format!("'{}' attempting to access '{}'", pretty(from), pretty(class));
            let text = match call {
                None => format!("Illegal class access: {attempt}"),
                Some((invoke, method)) => {
                    let kind = invoke_type(*invoke, method.name());
                    format!(
                        "Illegal class access ({attempt}) in attempt to invoke {kind} method {}",
                        pretty_method(method)
                    )
                }
            };
            blame(IllegalAccess, from, text)
        }
        E::ForgedMirror => IllegalAccess.saying("Class java.lang.Class<java.lang.Class> is inaccessible"),
        E::Instantiation { class } => Instantiation.saying(pretty(class)),

        E::NoSuchField { from, symbol, access } => no_such_field(platform, from.as_deref(), symbol, *access),
        E::InaccessibleField { from, field } => blame(
            IllegalAccess,
            from,
            format!("Field '{}' is inaccessible to class '{}'", field_name(field), pretty(from)),
        ),
        E::WrongFieldKind { from, field, .. } => {
            let is_static = field.access().is_static();
            let (expected, found) = (staticness(!is_static), staticness(is_static));
            let field = format!("{} {}", java_type(field.descriptor()), field_name(field));
            let text = format!("Expected '{field}' to be a {expected} field rather than a {found} field");
            blame_caller(platform, IncompatibleClassChange, from, text)
        }
        E::FinalFieldWrite { writer, field, .. } => {
            let text = format!(
                "Final field '{}' cannot be written to by method '{}'",
                field_name(field),
                pretty_method(writer)
            );
            blame_caller(platform, IllegalAccess, &writer.class, text)
        }

        E::NoSuchMethod { symbol, invoke } => no_such_method(symbol, *invoke),
        E::InheritedConstructor { symbol } => no_such_method(symbol, Invoke::Direct),
        E::InaccessibleMethod { from, method } => blame(
            IllegalAccess,
            from,
            format!("Method '{}' is inaccessible to class '{}'", pretty_method(method), pretty(from)),
        ),
        E::WrongClassKind { named } => blame(IncompatibleClassChange, named, super::hotspot::wrong_class_kind(named)),
        E::WrongMethodKind { from, named, method, invoke } => {
            let (expected, found) = (invoke_type(*invoke, method.name()), found_type(platform, named, *invoke, method));
            let text = format!(
                "The method '{}' was expected to be of type {expected} but instead was found to be of type {found}",
                pretty_method(method)
            );
            blame_caller(platform, IncompatibleClassChange, from.as_ref().unwrap_or(&method.class), text)
        }

        E::DoesNotImplement { receiver, interface, method, from } => {
            let (receiver, interface, method) = (pretty(receiver), pretty(interface), pretty_method(method));
            let text = format!("Class '{receiver}' does not implement interface '{interface}' in call to '{method}'");
            match from {
                Some(from) => blame_caller(platform, IncompatibleClassChange, from, text),
                None => IncompatibleClassChange.saying(text),
            }
        }
        E::AbstractMethod { selected: Some(method), .. }
        | E::AbstractMethod { resolved: method, .. }
        | E::AbstractTarget { method, .. }
        | E::NoDefault { method, .. } => {
            AbstractMethod.saying(format!("abstract method \"{}\"", pretty_method(method)))
        }
        E::ConflictingDefaults { candidates, .. } => IncompatibleClassChange
            .saying(format!("Conflicting default method implementations {}", pretty_method(candidates.last()?))),
        E::ImplementationNotPublic { receiver, selected, resolved } => {
            let (selected, resolved) = (pretty_method(selected), pretty_method(resolved));
            blame(
                IllegalAccess,
                receiver,
                format!("Method '{selected}' implementing interface method '{resolved}' is not public"),
            )
        }
        E::SignatureMismatch { class, method, inherited, parameter, types } => {
            let role = if inherited.class.is_interface() { "interface" } else { "superclass" };
            let what = parameter.map_or("Return types".into(), |index| format!("Parameter {index} type"));
            // ART tells the two apart by address. The class's id stands in for it.
            let with_address = |class: &Arc<Class>| format!("java.lang.Class<{}>({:#x})", pretty(class), class.id.0);
            let [own, other] = types.each_ref().map(with_address);
            let (name, supertype, method) = (pretty(class), pretty(&inherited.class), pretty_method(method));
            let mut text = format!("Class {name} method {method} resolves differently in {role} {supertype}");
            if platform.has(Rule::DescriptiveSignatureMismatch) {
                text += &format!(": {what} mismatch: {own} vs {other}");
            }
            blame(Linkage, class, text)
        }
        _ => return None,
    })
}

/// `a.B`, or `int[]`.
pub(super) fn pretty(class: &Class) -> String {
    java_type(&class.descriptor())
}

fn declaration(name: &str, location: &str) -> String {
    if location.is_empty() { String::new() } else { format!(" (declaration of '{name}' appears in {location})") }
}

/// An error that ends by saying which file `class` came from, as ART's `AddReferrerLocation` does.
fn blame(error: ErrorClass, class: &Class, text: String) -> Thrown {
    error.saying(text + &declaration(&pretty(class), location_on_device(class)))
}

/// The JDK stands in for Android's Java library, so its classes are said to be where a device has them.
fn location_on_device(class: &Class) -> &str {
    let is_built_in = class.loader == LoaderId::BOOT || class.location.starts_with("jrt:/");
    match class.def() {
        None => "",
        Some(_) if is_built_in && !class.is_dex() && !class.name().starts_with("android/") => CORE_LIBRARY,
        Some(_) => &class.location,
    }
}

/// The same, for the errors that ART words from the calling method rather than from its class.
fn blame_caller(platform: &impl PlatformView, error: ErrorClass, caller: &Class, text: String) -> Thrown {
    if platform.has(Rule::CallerMistakenForArtMethod) {
        return error.saying(text + &declaration("java.lang.reflect.ArtMethod", "/system/framework/core-libart.jar"));
    }
    blame(error, caller, text)
}

/// With access checks ART looks for a field of either kind, and so its message gives none.
fn no_such_field(platform: &impl PlatformView, from: Option<&Class>, symbol: &Symbol, access: FieldAccess) -> Thrown {
    let Symbol { class, name, descriptor } = symbol;
    let has_access_checks = from.is_some_and(|from| {
        let is_put_elsewhere = access.is_put() && *from != **class;
        if is_put_elsewhere {
            platform.has(Rule::MissingFieldPutNeedsAccessChecks)
        } else {
            platform.has(Rule::MissingFieldNeedsAccessChecks)
        }
    });
    let field = if has_access_checks { "field".into() } else { format!("{} field", staticness(access.is_static())) };
    let owner = class.descriptor();
    blame(NoSuchField, class, format!("No {field} {name} of type {descriptor} in class {owner} or its superclasses"))
}

fn no_such_method(Symbol { class, name, descriptor }: &Symbol, invoke: Invoke) -> Thrown {
    let (kind, owner) = (invoke_type(invoke, name), class.descriptor());
    blame(NoSuchMethod, class, format!("No {kind} method {name}{descriptor} in class {owner} or its super classes"))
}

fn staticness(is_static: bool) -> &'static str {
    if is_static { "static" } else { "instance" }
}

fn invoke_type(invoke: Invoke, name: &str) -> &'static str {
    match invoke {
        Invoke::Static => "static",
        Invoke::Virtual => "virtual",
        Invoke::Interface => "interface",
        Invoke::Direct => "direct",
        Invoke::Special if name == "<init>" => "direct",
        Invoke::Special | Invoke::Super => "super",
    }
}

/// The kind of method that ART says it found, where `invoke` on `named` cannot call it.
fn found_type(platform: &impl PlatformView, named: &Class, invoke: Invoke, method: &Method) -> &'static str {
    let is_static = method.access().is_static();
    // A search by kind reports which of its searches found the method, not what the method is.
    let by_search = match invoke {
        Invoke::Virtual | Invoke::Super | Invoke::Interface if is_static => Some("direct"),
        Invoke::Static | Invoke::Direct if method.is_virtual() && method.class.is_interface() => {
            (*method.class == *named || !named.is_interface()).then_some("virtual")
        }
        _ => None,
    };
    match by_search {
        Some(kind) if platform.has(Rule::MethodsSearchedByKind) => kind,
        _ if is_static => "static",
        _ if method.class.is_interface() => "interface",
        _ if method.is_virtual() => "virtual",
        _ => "direct",
    }
}
