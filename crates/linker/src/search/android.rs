//! Where a search on Android finds something else than it would on the JVM.

use std::sync::Arc;

use super::members::{find_field, find_in_superinterfaces, find_method, maximally_specific, prefer_default};
use crate::class::{Class, Field, Method};
use crate::view::PlatformView;

/// [`find_field`] for the code of `user`, which on Android finds only what the device's API level has.
pub(crate) fn find_field_for(
    platform: &impl PlatformView,
    user: &Class,
    class: &Arc<Class>,
    name: &str,
    descriptor: &str,
) -> Option<Field> {
    let found = find_field(class, name, descriptor);
    let is_apps_own = found.as_ref().is_some_and(|field| field.class.is_dex());
    if platform.is_android() && !is_apps_own && platform.hides_member(user, class, name, descriptor) {
        return None;
    }
    found
}

/// [`find_method`] for the code of `user`, which on Android finds only what the device's API level has.
pub(crate) fn find_method_for(
    platform: &impl PlatformView,
    user: &Class,
    class: &Arc<Class>,
    name: &str,
    descriptor: &str,
) -> Option<Method> {
    let found = find_method(class, name, descriptor);
    // A search reaches the interfaces only after the platform's superclasses.
    let ends_in_app =
        |method: &Method| method.class.is_dex() && (!method.class.is_interface() || method.class == *class);
    let has_met_platform = platform.is_android() && !found.as_ref().is_some_and(ends_in_app);
    if has_met_platform && platform.hides_member(user, class, name, descriptor) {
        return prefer_default(&maximally_specific_in_app(class, name, descriptor));
    }
    found
}

/// Whether `method` is one that the JDK has and the device's API level lacks, so that `user` knows nothing of it.
pub(crate) fn is_hidden_from(platform: &impl PlatformView, user: &Class, method: &Method) -> bool {
    platform.is_android()
        && !method.class.is_dex()
        && platform.hides_member(user, &method.class, method.name(), method.descriptor())
}

/// [`maximally_specific`] among the app's own interfaces.
pub(crate) fn maximally_specific_in_app(class: &Class, name: &str, descriptor: &str) -> Vec<Method> {
    let mut candidates = maximally_specific(class, name, descriptor);
    candidates.retain(|method| method.class.is_dex());
    candidates
}

/// Whether `class` declares `method` or inherits it, by the rules of the Java language (JLS §8.4.8).
pub(crate) fn is_member_of(class: &Arc<Class>, method: &Method) -> bool {
    let access = method.access();
    if access.is_public() || access.is_protected() {
        return true;
    }
    let mut classes_below = class.lineage().take_while(|&subclass| *subclass != method.class);
    classes_below.all(|subclass| !access.is_private() && subclass.is_in_package_of(&method.class))
}

/// A method like `found` in an interface that `class` implements and the class of `found` does not.
pub(crate) fn find_in_interfaces_added_below(class: &Class, found: &Method) -> Option<Method> {
    let method = find_in_superinterfaces(class, found.name(), found.descriptor())?;
    (!found.class.is_subtype_of(&method.class)).then_some(method)
}
