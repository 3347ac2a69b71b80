//! How the JDK's `MemberName` words a `Lookup.find*` that fails.

use clinit_linker::Class;
use clinit_model::ReferenceKind;

use super::{MemberKind, Query};

/// Such as `no such method: p.C.m(String,int)void/invokeVirtual`.
pub(super) fn not_found(query: &Query, kind: ReferenceKind) -> String {
    let method_type = || {
        let parameters: Vec<_> = query.parameters.iter().map(|parameter| simple_name(parameter)).collect();
        format!("({}){}", parameters.join(","), query.result.as_deref().map(simple_name).unwrap_or_default())
    };
    let (what, type_text) = match query.finder.kind() {
        MemberKind::Field => {
            ("field", format!("/{}", query.result.as_deref().map(Class::java_name).unwrap_or_default()))
        }
        MemberKind::Method => ("method", method_type()),
        MemberKind::Constructor => ("constructor", method_type()),
    };
    let instruction = match kind {
        ReferenceKind::GetField => "getField",
        ReferenceKind::GetStatic => "getStatic",
        ReferenceKind::PutField => "putField",
        ReferenceKind::PutStatic => "putStatic",
        ReferenceKind::InvokeVirtual if !query.class.is_interface() => "invokeVirtual",
        ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface => "invokeInterface",
        ReferenceKind::InvokeStatic => "invokeStatic",
        ReferenceKind::InvokeSpecial => "invokeSpecial",
        ReferenceKind::NewInvokeSpecial => "newInvokeSpecial",
    };
    format!("no such {what}: {}.{}{type_text}/{instruction}", query.class.java_name(), query.name)
}

/// As `Class.getSimpleName` gives it.
fn simple_name(class: &Class) -> String {
    if let Some(component) = class.component() {
        return simple_name(component) + "[]";
    }
    match class.def().and_then(|def| def.as_inner_class()) {
        Some(nested) => nested.simple_name.unwrap_or_default().to_owned(),
        None => class.java_name().rsplit('.').next().unwrap_or_default().to_owned(),
    }
}
