//! Access control (JVMS §5.4.4).

use std::sync::Arc;

use clinit_model::AccessFlags;

use super::nest::nest_host;
use crate::class::Class;
use crate::error::Result;
use crate::host::Host;
use crate::modules::ClassDenial;
use crate::platform::Rule;
use crate::view::PlatformView;

/// Whether code in `from` may name `class`.
pub fn can_access_class(host: &impl Host, from: &Class, class: &Class) -> bool {
    check_class_access(host, from, class).is_ok()
}

/// A class is accessible within its run-time package. Elsewhere it must be public, and its module must allow it.
pub(crate) fn check_class_access(
    host: &impl Host,
    from: &Class,
    class: &Class,
) -> std::result::Result<(), ClassDenial> {
    // An array is as accessible as its element.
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
        // Android has no nests. D8 gives nestmates accessor methods instead.
        return Ok(!from.is_dex() && nest_host(host, from)? == nest_host(host, declaring)?);
    }
    if from.is_in_package_of(declaring) {
        return Ok(true);
    }
    Ok(access.is_protected() && can_access_protected(host, from, named, declaring, access))
}

/// From another package, a protected member is accessible only to subclasses.
fn can_access_protected(
    platform: &impl PlatformView,
    from: &Class,
    named: &Class,
    declaring: &Class,
    access: AccessFlags,
) -> bool {
    if !from.is_subclass_of(declaring) {
        return false;
    }
    if from.is_dex() {
        // ART's `Class::CanAccessMember` does not look at the named class.
        return !from.is_interface() || !platform.has(Rule::InterfaceDeniedProtected);
    }
    // An instance member must also be named through `from`, one of its superclasses or one of its subclasses.
    access.is_static() || from.is_subclass_of(named) || named.is_subclass_of(from)
}
