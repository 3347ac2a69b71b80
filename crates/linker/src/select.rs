//! Overriding (JVMS §5.4.5) and selecting the method that a call runs (§5.4.6).

use std::sync::Arc;

use crate::lookup::{maximally_specific, maximally_specific_in_app};
use crate::overpass::{Filling, family, holder};
use crate::{Call, Class, Invoke, LinkError, Method, PlatformView, ResolvedMethod, Rule};

/// The method that `call` runs on an instance of `receiver`. It is never abstract.
pub fn select(platform: &impl PlatformView, receiver: &Arc<Class>, call: &ResolvedMethod) -> Result<Method, LinkError> {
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
    let is_plain = through_interface && platform.has(Rule::PlainInterfaceSelection);
    let private = is_plain.then(|| private_namesake(receiver, resolved)).flatten();
    let selected = private.or_else(|| find_override(platform, receiver, resolved));
    let has_met_platform = platform.is_android() && !selected.as_ref().is_some_and(|method| method.class.is_dex());
    if has_met_platform && platform.hides_member(&resolved.class, receiver, resolved.name(), resolved.descriptor()) {
        return select_in_app(platform, receiver, call);
    }
    let Some(selected) = selected else {
        return select_inherited(platform, receiver, call);
    };
    if through_interface && !selected.access().is_public() {
        let (receiver, resolved) = (receiver.clone(), resolved.clone());
        return Err(LinkError::ImplementationNotPublic { receiver, selected, resolved });
    }
    if selected.access().is_abstract() {
        return Err(unimplemented(platform, receiver, call, Some(selected)));
    }
    Ok(selected)
}

/// Selects among the app's own interfaces, for a method that the JDK has too but the device's API level does not.
fn select_in_app(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    call: &ResolvedMethod,
) -> Result<Method, LinkError> {
    let mut candidates = maximally_specific_in_app(receiver, call.method.name(), call.method.descriptor());
    candidates.retain(|method| !method.access().is_abstract());
    match &candidates[..] {
        [] => Err(unimplemented(platform, receiver, call, None)),
        [default] => Ok(default.clone()),
        _ => Err(LinkError::ConflictingDefaults { receiver: receiver.clone(), candidates }),
    }
}

/// The lowest instance method with the signature of `method`, if that is private and no overpass lies below it.
fn private_namesake(receiver: &Arc<Class>, method: &Method) -> Option<Method> {
    let mut declared = receiver.lineage().filter_map(|class| class.method(method.name(), method.descriptor()));
    let lowest = declared.find(|it| !it.access().is_static()).filter(|it| it.access().is_private())?;
    let overpass = Filling::of(receiver, method).overpass;
    overpass.is_none_or(|class| lowest.class.is_subclass_of(&class)).then_some(lowest)
}

/// Whether a virtual method of `class` with the signature of `inherited` overrides it, with none in between.
pub(crate) fn overrides_directly(platform: &impl PlatformView, class: &Class, inherited: &Method) -> bool {
    let access = inherited.access();
    inherited.is_virtual()
        && (access.is_public()
            || access.is_protected()
            || class.is_in_package_of(&inherited.class)
            || !platform.has(Rule::PackagePrivateOverriding))
}

/// The lowest method of `receiver` and its superclasses that is `resolved` or overrides it.
pub(crate) fn find_override(platform: &impl PlatformView, receiver: &Arc<Class>, resolved: &Method) -> Option<Method> {
    let (name, descriptor) = (resolved.name(), resolved.descriptor());
    let candidates =
        || receiver.lineage().filter_map(|class| class.method(name, descriptor)).filter(Method::is_virtual);
    let lowest = candidates().next();
    let is_open = resolved.access().is_public() || resolved.access().is_protected();
    if resolved.class.is_interface() || is_open && lowest.as_ref().is_none_or(|it| overrides_transitively(platform, it))
    {
        return lowest;
    }
    // A package-private method can be overridden from another package by way of one in between that widens it.
    let below: Vec<Method> = candidates().take_while(|method| method != resolved).collect();
    let mut overriders = vec![resolved.clone()];
    for method in below.into_iter().rev() {
        let reach = if overrides_transitively(platform, &method) { overriders.len() } else { 1 };
        if overriders.iter().rev().take(reach).any(|inherited| overrides_directly(platform, &method.class, inherited)) {
            overriders.push(method);
        }
    }
    overriders.pop()
}

/// Before class-file version 51, HotSpot does not look past an overriding method that is out of reach.
fn overrides_transitively(platform: &impl PlatformView, method: &Method) -> bool {
    platform.is_android() || method.class.major_version().is_none_or(|version| version >= 51)
}

/// The one default method that `class` inherits for `method`, if there is just one.
pub(crate) fn only_default(class: &Class, method: &Method) -> Option<Method> {
    let mut defaults = defaults(class, method);
    defaults.pop().filter(|_| defaults.is_empty())
}

fn defaults(class: &Class, method: &Method) -> Vec<Method> {
    let mut candidates = maximally_specific(class, method.name(), method.descriptor());
    candidates.retain(|method| !method.access().is_abstract());
    candidates
}

/// Selects among the superinterfaces, since no class declares the method.
fn select_inherited(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    call: &ResolvedMethod,
) -> Result<Method, LinkError> {
    let resolved = &call.method;
    let uses_interface_table =
        !platform.is_android() && call.invoke == Invoke::Interface && !platform.has(Rule::PlainInterfaceSelection);
    // There, a private or static method of the same signature can keep HotSpot from finding the default.
    let is_hidden = || {
        receiver.lineage().any(|class| class.method(resolved.name(), resolved.descriptor()).is_some())
            && !matches!(Filling::of(receiver, resolved), Filling { overpass: None, has_default: true })
    };
    let default = only_default(receiver, resolved).filter(|_| !(uses_interface_table && is_hidden()));
    default.ok_or_else(|| {
        let runs_overpass = !uses_interface_table || platform.has(Rule::InterfaceCallRunsOverpass);
        let fault = runs_overpass.then(|| no_single_default(platform, receiver, resolved)).flatten();
        fault.unwrap_or_else(|| unimplemented(platform, receiver, call, None))
    })
}

/// The error of a class that inherits `method` with no single default, if it is more than a missing implementation.
pub(crate) fn no_single_default(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    method: &Method,
) -> Option<LinkError> {
    let class = if platform.is_android() { receiver.clone() } else { Filling::of(receiver, method).overpass? };
    let (receiver, candidates) = (receiver.clone(), defaults(&class, method));
    if candidates.len() > 1 {
        let candidates = if platform.is_android() { candidates } else { family(&class, method) };
        return Some(LinkError::ConflictingDefaults { receiver, candidates });
    }
    (!platform.is_android()).then(|| LinkError::NoDefault { receiver, class, method: method.clone() })
}

fn unimplemented(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    call: &ResolvedMethod,
    selected: Option<Method>,
) -> LinkError {
    let holder = match call.invoke {
        _ if platform.has(Rule::DescriptiveErrors) => holder(platform, &call.named, &call.method),
        Invoke::Interface => receiver,
        _ => &call.named,
    };
    let (receiver, resolved, holder) = (receiver.clone(), call.method.clone(), holder.clone());
    LinkError::AbstractMethod { receiver, resolved, holder, selected }
}
