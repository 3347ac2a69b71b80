//! `setAccessible(true)` on a member of a named module, as the JDK's `checkCanSetAccessible` judges it.

use std::sync::Arc;

use clinit_linker::{Class, Host, Module, PlatformView, Rule};
use clinit_loaders::{Cause, Fault, Probe, member_symbol};
use clinit_model::descriptor::{binary_name, java_type};
use clinit_model::{AccessFlags, MethodDescriptor};

use super::Member;

const INACCESSIBLE: &str = "java/lang/reflect/InaccessibleObjectException";

pub(in crate::link) fn make_accessible(probe: &mut Probe, caller: &Class, member: &Member) -> Result<(), Arc<Fault>> {
    let Some(modules) = probe.graph.library().modules().filter(|_| probe.has(Rule::StrongEncapsulation)) else {
        return Ok(());
    };
    let (class, access) = (member.class(), member.access());
    let (from, to) = (modules.module_of(caller), modules.module_of(class));
    let class_access = class.def().and_then(|def| def.as_inner_class()).map_or(class.access(), |nested| nested.access);
    let is_inherited = access.is_protected() && access.is_static() && caller.is_subclass_of(class);
    let needs_only_export = class_access.is_public() && (access.is_public() || is_inherited);
    if modules.is_open_to(class, &from) || needs_only_export && modules.is_exported_to(class, &from) {
        return Ok(());
    }

    let directive = if class_access.is_public() && access.is_public() { "exports" } else { "opens" };
    let package = binary_name(class.package());
    let message = format!(
        "Unable to make {} accessible: {} does not \"{directive} {package}\" to {}",
        describe_member(member),
        describe_module(probe, &to),
        describe_module(probe, &from)
    );
    let (owner, reader) = (to.name.as_deref().unwrap_or_default(), from.name.as_deref().unwrap_or("ALL-UNNAMED"));
    let cause = Cause::Encapsulated { option: format!("--add-{directive} {owner}/{package}={reader}") };
    let (name, descriptor) = member.name_and_descriptor();
    Err(Arc::new(Fault { symbol: member_symbol(class.name(), name, descriptor), error: INACCESSIBLE, message, cause }))
}

/// As `Module.toString` gives it.
fn describe_module(probe: &mut Probe, module: &Module) -> String {
    match &module.name {
        Some(name) => format!("module {name}"),
        None => format!("unnamed module @{:x}", probe.describe_loader(module.loader).unnamed_module_hash),
    }
}

/// As the `toString` of a `Method` or a `Constructor` gives it, and that of a `Field` after the word "field".
fn describe_member(member: &Member) -> String {
    let (owner, modifiers) = (member.class().java_name(), modifiers(member));
    let (name, descriptor) = member.name_and_descriptor();
    let (Member::Method(method), Some(signature)) = (member, MethodDescriptor::parse(descriptor)) else {
        return format!("field {modifiers}{} {owner}.{name}", java_type(descriptor));
    };
    let result = signature.result().map_or("void".into(), |result| result.to_string());
    let head = if method.is_constructor() { owner } else { format!("{result} {owner}.{name}") };
    let parameters: Vec<_> = signature.parameters().map(|parameter| parameter.to_string()).collect();
    let exceptions = method.class.def().map(|def| def.method(method.index).exceptions()).unwrap_or_default();
    let exceptions: Vec<_> = exceptions.into_iter().map(binary_name).collect();
    let throws = if exceptions.is_empty() { String::new() } else { format!(" throws {}", exceptions.join(",")) };
    format!("{modifiers}{head}({}){throws}", parameters.join(","))
}

/// In the order of `Modifier.toString`, each with a space after it.
fn modifiers(member: &Member) -> String {
    let (access, is_field) = (member.access(), matches!(member, Member::Field(_)));
    let has_body = !is_field && !access.is_abstract() && !access.is_static();
    let words = [
        ("public ", access.is_public()),
        ("protected ", access.is_protected()),
        ("private ", access.is_private()),
        ("default ", has_body && access.is_public() && member.class().is_interface()),
        ("abstract ", access.is_abstract()),
        ("static ", access.is_static()),
        ("final ", access.is_final()),
        ("transient ", is_field && access.contains(AccessFlags::TRANSIENT)),
        ("volatile ", is_field && access.contains(AccessFlags::VOLATILE)),
        ("synchronized ", access.contains(AccessFlags::SYNCHRONIZED)),
        ("native ", access.contains(AccessFlags::NATIVE)),
        ("strictfp ", access.contains(AccessFlags::STRICT)),
    ];
    words.into_iter().filter(|&(_, applies)| applies).map(|(word, _)| word).collect()
}
