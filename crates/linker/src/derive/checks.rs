//! What steps 3 and 4 of JVMS §5.3.5 require of a class's direct supertypes.

use std::sync::Arc;

use clinit_model::ClassDef;

use crate::class::{Class, Method};
use crate::error::{Check, LinkError, SealedDenial};
use crate::host::{Host, module_of};
use crate::resolve::check_class_access;
use crate::search::{is_hidden_from, overrides_directly};
use crate::view::PlatformView;

/// The superclass of the class `name` may not be an interface.
pub(super) fn require_class(name: &str, location: &Arc<str>, superclass: &Arc<Class>) -> Check {
    if superclass.is_interface() {
        let (name, location) = (name.into(), location.clone());
        return Err(LinkError::SuperclassIsInterface { name, location, superclass: superclass.clone() });
    }
    Ok(())
}

/// What the class `name` implements must be an interface.
pub(super) fn require_interface(name: &str, location: &Arc<str>, interface: &Arc<Class>) -> Check {
    if !interface.is_interface() {
        let (name, location) = (name.into(), location.clone());
        return Err(LinkError::NotAnInterface { name, location, interface: interface.clone() });
    }
    Ok(())
}

pub(super) fn require_not_final(class: &Arc<Class>, superclass: &Arc<Class>) -> Check {
    if superclass.access().is_final() {
        return Err(LinkError::FinalSuperclass { class: class.clone(), superclass: superclass.clone() });
    }
    Ok(())
}

/// A supertype is resolved like any class that is named, so it must be accessible (§5.4.3.1).
pub(super) fn require_accessible(host: &impl Host, class: &Arc<Class>, supertype: &Arc<Class>) -> Check {
    check_class_access(host, class, supertype).map_err(|why| LinkError::InaccessibleSupertype {
        class: class.clone(),
        supertype: supertype.clone(),
        why,
    })
}

/// A sealed supertype must list `class`, and be in its module. If `class` is not public, also in its package.
pub(super) fn require_permitted(host: &impl Host, class: &Arc<Class>, supertype: &Arc<Class>) -> Check {
    let Some(permitted) = supertype.def().and_then(ClassDef::permitted_subclasses) else { return Ok(()) };
    let why = if module_of(host, class) != module_of(host, supertype) {
        SealedDenial::OtherModule
    } else if !class.access().is_public() && !class.is_in_package_of(supertype) {
        SealedDenial::OtherPackage
    } else if !permitted.contains(&class.name()) {
        SealedDenial::NotListed
    } else {
        return Ok(());
    };
    Err(LinkError::SealedSupertype { class: class.clone(), supertype: supertype.clone(), why })
}

/// No method of `class` may override a final method of a superclass.
pub(super) fn require_no_final_overridden(platform: &impl PlatformView, class: &Arc<Class>) -> Check {
    let Some(superclass) = class.superclass() else { return Ok(()) };
    let forbids_override = |inherited: &Method| {
        inherited.access().is_final()
            && overrides_directly(platform, class, inherited)
            && !is_hidden_from(platform, class, inherited)
    };
    for method in class.declared_methods().filter(Method::is_virtual) {
        let mut declared_above = superclass.methods_in_lineage(method.name(), method.descriptor());
        if let Some(inherited) = declared_above.find(forbids_override) {
            return Err(LinkError::OverridesFinal { method: method.clone(), inherited });
        }
    }
    Ok(())
}
