//! The errors of method handles and call sites that the JDK's own Java code words, and not the VM.
//!
//! Source: `MethodHandles.Lookup.checkField`, `MemberName.makeAccessException` and
//! `MethodHandleNatives.linkMethodHandleConstant`, in JDK 8, 11 and 21.

use std::sync::Arc;

use clinit_linker::{
    Class, ClassUse, Failure, Field, FieldAccess, Host, LinkError, Method, PlatformView, can_access_class,
    can_access_member, link_field, resolve_class,
};
use clinit_loaders::{Fault, Probe};
use clinit_model::descriptor::{binary_name, java_type};
use clinit_model::{FieldRef, MethodDescriptor, MethodRef, ReferenceKind};

const ILLEGAL_ACCESS: &str = "java/lang/IllegalAccessError";
const BOOTSTRAP_ERROR: &str = "java/lang/BootstrapMethodError";

/// From this release a message names the caller's class as `Class.toString` does, and not as its `Lookup` does.
const CALLER_AS_CLASS: u32 = 14;

/// Resolves the field of a handle in the method `user`. The VM only finds the field, and `Lookup` checks the rest.
pub(super) fn resolve_field_handle(
    probe: &mut Probe,
    user: Method,
    reference: FieldRef,
    access: FieldAccess,
) -> Result<Field, Failure<Arc<Fault>>> {
    let from = user.class.clone();
    let named = resolve_class(probe, &from, reference.class, ClassUse::Other)?;
    let field = link_field(probe, Some(&from), &named, reference.name, reference.descriptor, access)?;
    let (error, problem) = if field.access().is_static() != access.is_static() {
        let problem = if access.is_static() { "expected a static field" } else { "expected a non-static field" };
        (LinkError::WrongFieldKind { from: from.clone(), named, field: field.clone() }, problem)
    } else if field.access().is_final() && access.is_put() {
        (LinkError::FinalFieldWrite { writer: user, named, field: field.clone() }, "unexpected set of a final field")
    } else if !can_access_member(probe, &from, &named, &field.class, field.access())? {
        (LinkError::InaccessibleField { from: from.clone(), field: field.clone() }, denial(probe, &from, &field))
    } else {
        return Ok(field);
    };
    let fault = probe.fault(error.into(), from.loader);
    if fault.is_unjudged() {
        return Err(Failure::Host(fault));
    }
    let verb = if access.is_put() { "put" } else { "get" };
    let kind = format!("{verb}{}", if field.access().is_static() { "Static" } else { "Field" });
    let member = describe_field(&field.class.java_name(), reference, &kind);
    let message = format!("{problem}: {member}, from {}", describe_caller(probe, &from));
    Err(Failure::Host(fault.surfacing_as(ILLEGAL_ACCESS, message)))
}

fn denial(probe: &Probe, from: &Class, field: &Field) -> &'static str {
    match field.access() {
        _ if !field.class.access().is_public() && !can_access_class(probe, from, &field.class) => "class is not public",
        access if access.is_private() => "member is private",
        access if access.is_protected() => "member is protected",
        _ => "member is private to package",
    }
}

fn describe_caller(probe: &mut Probe, class: &Class) -> String {
    let name = class.java_name();
    let Some(module) = probe.modules().map(|modules| modules.module_of(class)) else { return name };
    let module = match module.name {
        Some(name) => format!("module {name}"),
        None => format!("unnamed module @{:x}", probe.describe_loader(class.loader).unnamed_module_hash),
    };
    match probe.jvm_release() {
        Some(..CALLER_AS_CLASS) => format!("{name} ({module})"),
        _ => format!("{} {name} ({module})", if class.is_interface() { "interface" } else { "class" }),
    }
}

/// JDK 8 leaves it to `Lookup` to resolve a handle's member. That passes on only the VM's errors for a member that is
/// missing, inaccessible or abstract, and reports any other as a failure of access.
pub(super) fn of_member_on_jdk8(fault: &Arc<Fault>, kind: ReferenceKind, member: HandleMember) -> Arc<Fault> {
    let is_replaced = ["java/lang/IncompatibleClassChangeError", "java/lang/LinkageError"].contains(&fault.error);
    let is_about_member = matches!(
        fault.link_error(),
        Some(
            LinkError::WrongMethodKind { .. }
                | LinkError::WrongClassKind { .. }
                | LinkError::WrongConstantKind { .. }
                | LinkError::IndirectSuperinterface { .. }
                | LinkError::ConflictingDefaults { .. }
                | LinkError::Constraint { .. }
        )
    );
    if !is_replaced || !is_about_member {
        return fault.clone();
    }
    let mut kind_name = format!("{kind:?}");
    kind_name[..1].make_ascii_lowercase();
    let message = match member {
        HandleMember::Field(field) => {
            format!("no such field: {}", describe_field(&binary_name(field.class), field, &kind_name))
        }
        HandleMember::Method(MethodRef { class, name, descriptor, .. }) => {
            let what = if name == "<init>" { "constructor" } else { "method" };
            format!("no such {what}: {}.{name}{}/{kind_name}", binary_name(class), describe_type(descriptor))
        }
    };
    fault.surfacing_as(ILLEGAL_ACCESS, message)
}

#[derive(Clone, Copy)]
pub(super) enum HandleMember<'a> {
    Field(FieldRef<'a>),
    Method(MethodRef<'a>),
}

/// JDK 8 wraps each `LinkageError` in the linking of a call site. Later releases let it through.
pub(super) fn of_call_site_on_jdk8(fault: &Arc<Fault>) -> Arc<Fault> {
    let is_linkage_error = fault.error.starts_with("java/lang/") && fault.error.ends_with("Error");
    if is_linkage_error { fault.surfacing_as(BOOTSTRAP_ERROR, fault.thrown()) } else { fault.clone() }
}

/// As `MemberName.toString` has it, with the type as `Class.getName` does.
fn describe_field(class: &str, field: FieldRef, kind: &str) -> String {
    let is_array = field.descriptor.starts_with('[');
    let ty = if is_array { binary_name(field.descriptor) } else { java_type(field.descriptor) };
    format!("{class}.{}/{ty}/{kind}", field.name)
}

/// As `MethodType.toString` has it, with simple names.
fn describe_type(descriptor: &str) -> String {
    let Some(parsed) = MethodDescriptor::parse(descriptor) else { return descriptor.to_owned() };
    let simple = |name: String| name.rsplit(['.', '$']).next().unwrap_or_default().to_owned();
    let parameters: Vec<_> = parsed.parameters().map(|parameter| simple(parameter.to_string())).collect();
    let result = parsed.result().map_or_else(|| "void".to_owned(), |result| simple(result.to_string()));
    format!("({}){result}", parameters.join(","))
}
