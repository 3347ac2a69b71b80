//! Resolving a class (JVMS §5.4.3.1).

use std::sync::Arc;

use super::access::check_class_access;
use crate::class::{Class, LoaderId};
use crate::error::{Check, LinkError, Result};
use crate::host::Host;
use crate::instruction::ClassUse;
use crate::load::{load, load_for};
use crate::platform::Rule;

/// Resolves the class that an instruction of `from` names.
pub fn resolve_class<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    name: &str,
    usage: ClassUse,
) -> Result<Arc<Class>, H::Error> {
    // Steps 1 and 2 load the class, and step 3 checks access to it.
    let class = if from.is_dex() {
        let class = load_for_dex(host, from, name, usage)?;
        require_access(host, from, &class)?;
        class
    } else {
        host.resolve_once(from, name, |host| {
            let class = load_for(host, from, name)?;
            require_access(host, from, &class)?;
            Ok(class)
        })?
    };
    if usage == ClassUse::New {
        require_instantiable(&class)?;
    }
    Ok(class)
}

/// Resolves a class in the descriptor of a method type of `from` (JVMS §5.4.3.5).
///
/// Such a name has no entry of its own in the constant pool. So a failure is not remembered, and if `from` is hidden,
/// its own name means whatever class its loader has by that name.
pub fn resolve_descriptor_class<H: Host>(host: &mut H, from: &Arc<Class>, name: &str) -> Result<Arc<Class>, H::Error> {
    let class = load(host, from.loader, name)?;
    require_access(host, from, &class)?;
    Ok(class)
}

/// Resolves the class that a reference to a member names. ART checks access to that class only once it has found the
/// member, so there the check is left to the caller. Dalvik checks at once, in `dvmOptResolveClass`.
pub(super) fn resolve_named_class<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    name: &str,
) -> Result<Arc<Class>, H::Error> {
    if from.is_dex() && !host.has(Rule::Dalvik) {
        load_for(host, from, name)
    } else {
        resolve_class(host, from, name, ClassUse::Other)
    }
}

/// Loads a class for dex code, with the check of Dalvik's `dvmResolveClass`.
///
/// dexopt marks a class as pre-verified if it found all that the class names in the same dex file or among the boot
/// classes. If one of those names now means a class from another dex file, the verification proved nothing.
fn load_for_dex<H: Host>(host: &mut H, from: &Arc<Class>, name: &str, usage: ClassUse) -> Result<Arc<Class>, H::Error> {
    let class = load_for(host, from, name)?;
    if host.has(Rule::Dalvik)
        && usage != ClassUse::Constant
        && is_in_another_dex(class.element(), from)
        && host.is_preverified(from)
    {
        return Err(LinkError::Preverified { from: from.clone(), class }.into());
    }
    Ok(class)
}

fn is_in_another_dex(class: &Class, from: &Class) -> bool {
    let is_app_class = class.loader != LoaderId::BOOT && class.is_dex();
    is_app_class && (class.loader != from.loader || class.location != from.location)
}

pub(super) fn require_access(host: &impl Host, from: &Arc<Class>, class: &Arc<Class>) -> Check {
    check_class_access(host, from, class).map_err(|why| LinkError::InaccessibleClass {
        from: from.clone(),
        class: class.clone(),
        why,
        call: None,
    })
}

/// The linking checks of `new` (JVMS §6.5).
fn require_instantiable(class: &Arc<Class>) -> Check {
    if class.is_interface() || class.access().is_abstract() {
        return Err(LinkError::Instantiation { class: class.clone() });
    }
    if class.loader == LoaderId::BOOT && class.name() == "java/lang/Class" {
        return Err(LinkError::ForgedMirror);
    }
    Ok(())
}
