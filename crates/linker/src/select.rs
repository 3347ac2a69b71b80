//! Selecting the method that a virtual or interface call runs (JVMS §5.4.6), and the run-time checks of those calls
//! (§6.5, `invokevirtual` and `invokeinterface`).

use std::sync::Arc;

use crate::class::{Class, Method};
use crate::error::{Check, LinkError};
use crate::instruction::Invoke;
use crate::platform::Rule;
use crate::resolve::{Call, ResolvedMethod};
use crate::search::{InheritedSlot, find_override, holder, maximally_specific_in_app, no_single_default, only_default};
use crate::view::PlatformView;

/// The method that `call` runs on an instance of `receiver`. It is never abstract.
pub fn select(platform: &impl PlatformView, receiver: &Arc<Class>, call: &ResolvedMethod) -> Result<Method, LinkError> {
    let resolved = &call.method;
    if call.invoke == Invoke::Interface {
        require_implements(platform, receiver, call)?;
    }

    // Step 1: a private method is selected as it is, and so is any other that cannot be overridden.
    if call.call != Call::Select || !resolved.is_virtual() {
        return Ok(resolved.clone());
    }

    // Step 2: the receiver's class and its superclasses.
    let in_classes = find_in_classes(platform, receiver, call);
    let has_met_platform = platform.is_android() && !in_classes.as_ref().is_some_and(|method| method.class.is_dex());
    if has_met_platform && platform.hides_member(&resolved.class, receiver, resolved.name(), resolved.descriptor()) {
        return select_default_in_app(platform, receiver, call);
    }
    match in_classes {
        Some(selected) => require_callable(platform, receiver, call, selected),
        // Step 3: the receiver's superinterfaces.
        None => select_default(platform, receiver, call),
    }
}

/// The verifier lets any object pass for an interface, so the call has to check.
fn require_implements(platform: &impl PlatformView, receiver: &Arc<Class>, call: &ResolvedMethod) -> Check {
    // The JVM requires the interface that the call names. Android requires only the one that declares the method.
    let interface = if platform.is_android() { &call.method.class } else { &call.named };
    if receiver.is_subtype_of(interface) {
        return Ok(());
    }
    let (receiver, interface) = (receiver.clone(), interface.clone());
    Err(LinkError::DoesNotImplement { receiver, interface, method: call.method.clone(), from: None })
}

fn find_in_classes(platform: &impl PlatformView, receiver: &Arc<Class>, call: &ResolvedMethod) -> Option<Method> {
    if call.invoke == Invoke::Interface
        && platform.has(Rule::PlainInterfaceSelection)
        && let Some(private) = nearest_if_private(receiver, &call.method)
    {
        return Some(private);
    }
    find_override(platform, receiver, &call.method)
}

/// The nearest instance method with the name and descriptor of `method`, if it is private. An overpass counts as an
/// instance method too, so there must be none that is nearer.
fn nearest_if_private(receiver: &Arc<Class>, method: &Method) -> Option<Method> {
    let mut declared = receiver.methods_in_lineage(method.name(), method.descriptor());
    let nearest = declared.find(|method| !method.access().is_static())?;
    if !nearest.access().is_private() {
        return None;
    }
    let overpass = InheritedSlot::of(receiver, method).overpass;
    overpass.is_none_or(|class| nearest.class.is_subclass_of(&class)).then_some(nearest)
}

/// The selected method must have a body, and for an interface call it must be public.
fn require_callable(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    call: &ResolvedMethod,
    selected: Method,
) -> Check<Method> {
    if call.invoke == Invoke::Interface && !selected.access().is_public() {
        let (receiver, resolved) = (receiver.clone(), call.method.clone());
        return Err(LinkError::ImplementationNotPublic { receiver, selected, resolved });
    }
    if selected.access().is_abstract() {
        return Err(abstract_method(platform, receiver, call, Some(selected)));
    }
    Ok(selected)
}

/// No class declares the method, so there must be exactly one default method.
fn select_default(platform: &impl PlatformView, receiver: &Arc<Class>, call: &ResolvedMethod) -> Check<Method> {
    let resolved = &call.method;
    let uses_interface_table =
        !platform.is_android() && call.invoke == Invoke::Interface && !platform.has(Rule::PlainInterfaceSelection);
    if let Some(default) = only_default(receiver, resolved)
        && (!uses_interface_table || interface_table_has_default(receiver, resolved))
    {
        return Ok(default);
    }
    let runs_overpass = !uses_interface_table || platform.has(Rule::InterfaceCallRunsOverpass);
    if runs_overpass && let Some(error) = no_single_default(platform, receiver, resolved) {
        return Err(error);
    }
    let uses_virtual_table = !platform.is_android() && call.invoke != Invoke::Interface;
    Err(abstract_method(platform, receiver, call, uses_virtual_table.then(|| miranda(receiver, resolved)).flatten()))
}

/// The interface's abstract method that HotSpot puts in the virtual table of a class that declares none. The highest
/// class that needs one takes the first that it finds. Source: `klassVtable::get_mirandas`, JDK 17.
fn miranda(receiver: &Arc<Class>, method: &Method) -> Option<Method> {
    let first_in = |class: &Arc<Class>| {
        let mut interfaces = class.interfaces().iter().flat_map(|own| [own].into_iter().chain(own.all_interfaces()));
        interfaces.find_map(|interface| interface.method(method.name(), method.descriptor()).filter(Method::is_virtual))
    };
    receiver.lineage().filter_map(first_in).last().filter(|miranda| miranda.access().is_abstract())
}

/// Whether HotSpot put the one default for `method` in the table that interface calls on `receiver` use. A private or
/// static method of the same name and descriptor, in the class or a superclass, can keep it from doing so.
fn interface_table_has_default(receiver: &Arc<Class>, method: &Method) -> bool {
    if receiver.methods_in_lineage(method.name(), method.descriptor()).next().is_none() {
        return true;
    }
    let slot = InheritedSlot::of(receiver, method);
    slot.has_default && slot.overpass.is_none()
}

/// Step 3 among the app's own interfaces, for a method that the JDK has too but the device's API level does not.
fn select_default_in_app(platform: &impl PlatformView, receiver: &Arc<Class>, call: &ResolvedMethod) -> Check<Method> {
    let mut candidates = maximally_specific_in_app(receiver, call.method.name(), call.method.descriptor());
    candidates.retain(|method| !method.access().is_abstract());
    match &candidates[..] {
        [] => Err(abstract_method(platform, receiver, call, None)),
        [default] => Ok(default.clone()),
        _ => Err(LinkError::ConflictingDefaults { receiver: receiver.clone(), candidates }),
    }
}

/// The error for a call that selects an abstract method, or none at all.
fn abstract_method(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    call: &ResolvedMethod,
    selected: Option<Method>,
) -> LinkError {
    // The class that the message puts before the method's name.
    let holder = if platform.has(Rule::DescriptiveErrors) {
        holder(platform, &call.named, &call.method)
    } else if call.invoke == Invoke::Interface {
        receiver
    } else {
        &call.named
    };
    let (receiver, resolved, holder) = (receiver.clone(), call.method.clone(), holder.clone());
    LinkError::AbstractMethod { receiver, resolved, holder, selected }
}
