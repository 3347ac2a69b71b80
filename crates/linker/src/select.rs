//! Overriding (JVMS §5.4.5) and selecting the method that a call runs (§5.4.6).

use std::sync::Arc;

use crate::lookup::maximally_specific;
use crate::{Call, Class, Invoke, LinkError, Method, Platform, ResolvedMethod, Rule};

/// The method that `call` runs on an instance of `receiver`. It is never abstract.
pub fn select(platform: Platform, receiver: &Arc<Class>, call: &ResolvedMethod) -> Result<Method, LinkError> {
    let resolved = &call.method;
    let through_interface = call.invoke == Invoke::Interface;
    if through_interface {
        // ART looks only for the interface that declares the method.
        let interface = if platform.is_android() { &resolved.class } else { &call.named };
        if !receiver.is_subtype_of(interface) {
            let (receiver, interface) = (receiver.clone(), interface.clone());
            return Err(LinkError::DoesNotImplement { receiver, interface, method: resolved.clone() });
        }
    }
    if call.call != Call::Select || !resolved.is_virtual() {
        return Ok(resolved.clone());
    }
    let Some(selected) = find_override(platform, receiver, resolved) else {
        return select_default(receiver, resolved);
    };
    let (receiver, resolved) = (receiver.clone(), resolved.clone());
    if through_interface && !selected.access().is_public() {
        return Err(LinkError::ImplementationNotPublic { receiver, selected, resolved });
    }
    if selected.access().is_abstract() {
        return Err(LinkError::AbstractMethod { receiver, resolved, selected: Some(selected) });
    }
    Ok(selected)
}

/// Whether a virtual method of `class` with the signature of `inherited` overrides it, with none in between.
pub(crate) fn overrides_directly(platform: Platform, class: &Class, inherited: &Method) -> bool {
    let access = inherited.access();
    inherited.is_virtual()
        && (access.is_public()
            || access.is_protected()
            || class.is_in_package_of(&inherited.class)
            || !platform.has(Rule::PackagePrivateOverriding))
}

/// The lowest method of `receiver` and its superclasses that is `resolved` or overrides it.
pub(crate) fn find_override(platform: Platform, receiver: &Arc<Class>, resolved: &Method) -> Option<Method> {
    let (name, descriptor) = (resolved.name(), resolved.descriptor());
    let mut candidates =
        receiver.lineage().filter_map(|class| class.method(name, descriptor)).filter(Method::is_virtual);
    if resolved.access().is_public() || resolved.access().is_protected() {
        return candidates.next();
    }
    // A package-private method can be overridden from another package by way of one in between that widens it.
    let below: Vec<Method> = candidates.take_while(|method| method != resolved).collect();
    let mut overriders = vec![resolved.clone()];
    for method in below.into_iter().rev() {
        if overriders.iter().any(|inherited| overrides_directly(platform, &method.class, inherited)) {
            overriders.push(method);
        }
    }
    overriders.pop()
}

/// The one default method that `class` inherits for `resolved`.
pub(crate) fn select_default(class: &Arc<Class>, resolved: &Method) -> Result<Method, LinkError> {
    let candidates = maximally_specific(class, resolved.name(), resolved.descriptor());
    let mut defaults = candidates.iter().filter(|method| !method.access().is_abstract());
    let receiver = || class.clone();
    match (defaults.next(), defaults.next()) {
        (Some(only), None) => Ok(only.clone()),
        (Some(_), Some(_)) => Err(LinkError::ConflictingDefaults { receiver: receiver(), candidates }),
        _ if class.all_interfaces().iter().any(|interface| interface.declares_default_methods()) => {
            Err(LinkError::NoDefault { receiver: receiver(), class: class.clone(), method: resolved.clone() })
        }
        _ => Err(LinkError::AbstractMethod { receiver: receiver(), resolved: resolved.clone(), selected: None }),
    }
}
