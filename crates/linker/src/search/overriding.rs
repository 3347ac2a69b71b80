//! Which methods override which (JVMS §5.4.5).

use std::sync::Arc;

use crate::class::{Class, Method};
use crate::platform::Rule;
use crate::view::PlatformView;

/// The first class-file version in which HotSpot lets a method override another by way of a third.
const TRANSITIVE_OVERRIDING_VERSION: u16 = 51;

/// Whether a virtual method of `class` that has the name and descriptor of `inherited` overrides it, without the help
/// of a method in between.
pub(crate) fn overrides_directly(platform: &impl PlatformView, class: &Class, inherited: &Method) -> bool {
    inherited.is_virtual()
        && (is_visible_to_all_subclasses(inherited)
            || class.is_in_package_of(&inherited.class)
            || !platform.has(Rule::PackagePrivateOverriding))
}

/// The lowest method in `receiver` and its superclasses that is `resolved` or overrides it (JVMS §5.4.6, step 2).
pub(crate) fn find_override(platform: &impl PlatformView, receiver: &Arc<Class>, resolved: &Method) -> Option<Method> {
    let candidates = || receiver.methods_in_lineage(resolved.name(), resolved.descriptor()).filter(Method::is_virtual);

    // The usual case: any subclass can override the method, so the lowest candidate does.
    let lowest = candidates().next();
    let lowest_is_transitive = || lowest.as_ref().is_none_or(|method| overrides_transitively(platform, method));
    if resolved.class.is_interface() || is_visible_to_all_subclasses(resolved) && lowest_is_transitive() {
        return lowest;
    }

    // A package-private method can be overridden from another package, if a class in between overrides it with a more
    // visible one. So go down from `resolved`, and collect every method that overrides one collected before.
    let below: Vec<Method> = candidates().take_while(|method| method != resolved).collect();
    let mut overriders = vec![resolved.clone()];
    for method in below.into_iter().rev() {
        let first_in_reach = if overrides_transitively(platform, &method) { 0 } else { overriders.len() - 1 };
        let mut in_reach = overriders[first_in_reach..].iter().rev();
        if in_reach.any(|inherited| overrides_directly(platform, &method.class, inherited)) {
            overriders.push(method);
        }
    }
    overriders.pop()
}

fn is_visible_to_all_subclasses(method: &Method) -> bool {
    method.access().is_public() || method.access().is_protected()
}

/// Whether `method` is compared with every overriding method above it. In an old class file, HotSpot compares it only
/// with the nearest.
fn overrides_transitively(platform: &impl PlatformView, method: &Method) -> bool {
    platform.is_android() || method.class.major_version().is_none_or(|version| version >= TRANSITIVE_OVERRIDING_VERSION)
}
