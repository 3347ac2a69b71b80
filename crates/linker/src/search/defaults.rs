//! Choosing among the default methods that a class inherits (JVMS §5.4.6, step 3).

use std::sync::Arc;

use super::members::maximally_specific;
use super::overpass::{InheritedSlot, all_interface_methods};
use crate::class::{Class, Method};
use crate::error::LinkError;
use crate::view::PlatformView;

/// The default method that `class` inherits for `method`, if there is exactly one.
pub(crate) fn only_default(class: &Class, method: &Method) -> Option<Method> {
    let mut defaults = defaults(class, method);
    if defaults.len() == 1 { defaults.pop() } else { None }
}

/// The maximally specific superinterface methods that are not abstract.
fn defaults(class: &Class, method: &Method) -> Vec<Method> {
    let mut candidates = maximally_specific(class, method.name(), method.descriptor());
    candidates.retain(|method| !method.access().is_abstract());
    candidates
}

/// The error for a call of `method` on a `receiver` that inherits several default methods for it, or none. `None` if
/// the platform has no special error for the case, and reports an abstract method as usual.
pub(crate) fn no_single_default(
    platform: &impl PlatformView,
    receiver: &Arc<Class>,
    method: &Method,
) -> Option<LinkError> {
    if platform.is_android() {
        let candidates = defaults(receiver, method);
        return (candidates.len() > 1)
            .then(|| LinkError::ConflictingDefaults { receiver: receiver.clone(), candidates });
    }
    // On HotSpot the call runs an overpass, whose message was fixed when the class that has it was loaded.
    let class = InheritedSlot::of(receiver, method).overpass?;
    let receiver = receiver.clone();
    Some(if defaults(&class, method).len() > 1 {
        LinkError::ConflictingDefaults { receiver, candidates: all_interface_methods(&class, method) }
    } else {
        LinkError::NoDefault { receiver, class, method: method.clone() }
    })
}
