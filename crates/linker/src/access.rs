//! Access control (JVMS §5.4.4).

use std::sync::Arc;

use clinit_model::AccessFlags;

use crate::{Class, ClassDenial, Host, Module, Result, nest_host};

/// Whether code in `from` may name `class`.
pub fn can_access_class(host: &impl Host, from: &Class, class: &Class) -> bool {
    check_class_access(host, from, class).is_ok()
}

pub(crate) fn check_class_access(
    host: &impl Host,
    from: &Class,
    class: &Class,
) -> std::result::Result<(), ClassDenial> {
    let class = class.element();
    if class.is_primitive() || from.is_magic_accessor || from.is_in_package_of(class) {
        return Ok(());
    }
    if !class.access().is_public() {
        return Err(ClassDenial::NotPublic);
    }
    match host.modules() {
        Some(modules) if !host.is_android() => modules.check_access(from, class),
        _ => Ok(()),
    }
}

pub(crate) fn module_of(host: &impl Host, class: &Class) -> Module {
    host.modules().map_or(Module::unnamed(class.loader), |modules| modules.module_of(class))
}

/// Whether code in `from` may use a member that `declaring` declares with `access`, naming it as a member of `named`.
/// May load nest hosts.
pub fn can_access_member<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    named: &Class,
    declaring: &Arc<Class>,
    access: AccessFlags,
) -> Result<bool, H::Error> {
    if access.is_public() || from == declaring || from.is_magic_accessor {
        return Ok(true);
    }
    if access.is_private() {
        // Android has no nests; D8 gives nestmates accessor methods instead.
        return Ok(!from.is_dex() && nest_host(host, from)? == nest_host(host, declaring)?);
    }
    if from.is_in_package_of(declaring) {
        return Ok(true);
    }
    if !access.is_protected() || !from.is_subclass_of(declaring) {
        return Ok(false);
    }
    if from.is_dex() {
        return Ok(!from.is_interface());
    }
    Ok(access.is_static() || from.is_subclass_of(named) || named.is_subclass_of(from))
}
