//! Searching a class and its supertypes for a member, with no access check and no loading.

use std::sync::Arc;

use crate::{Class, Field, LoaderId, Method, PlatformView};

/// JVMS §5.4.3.2: the class, then its superinterfaces, then its superclass.
pub fn find_field(class: &Arc<Class>, name: &str, descriptor: &str) -> Option<Field> {
    class
        .lineage()
        .find_map(|class| class.field(name, descriptor).or_else(|| find_interface_field(class, name, descriptor)))
}

fn find_interface_field(class: &Class, name: &str, descriptor: &str) -> Option<Field> {
    // Descends only where there is something to find, since diamonds make a blind search exponential.
    let declares = |interface: &Arc<Class>| interface.field(name, descriptor).is_some();
    let interface = class.interfaces().iter().find(|it| declares(it) || it.all_interfaces().iter().any(declares))?;
    interface.field(name, descriptor).or_else(|| find_interface_field(interface, name, descriptor))
}

/// JVMS §5.4.3.3 for a class and §5.4.3.4 for an interface.
pub fn find_method(class: &Arc<Class>, name: &str, descriptor: &str) -> Option<Method> {
    let in_classes = if class.is_interface() {
        let of_object = || class.superclass()?.method(name, descriptor);
        class.method(name, descriptor).or_else(|| of_object().filter(|it| it.is_virtual() && it.access().is_public()))
    } else {
        class.lineage().find_map(|class| class.method(name, descriptor))
    };
    in_classes.or_else(|| find_in_interfaces(class, name, descriptor))
}

/// The method of an interface that ART resolves to instead of `found`, if `class` does not inherit that.
pub(crate) fn find_instead_of_uninherited(class: &Arc<Class>, found: &Method) -> Option<Method> {
    let access = found.access();
    let mut below = class.lineage().take_while(|&it| *it != found.class);
    let is_inherited = access.is_public()
        || access.is_protected()
        || below.all(|it| !access.is_private() && it.is_in_package_of(&found.class));
    if is_inherited {
        return None;
    }
    find_in_interfaces(class, found.name(), found.descriptor()).filter(|it| !found.class.is_subtype_of(&it.class))
}

fn find_in_interfaces(class: &Class, name: &str, descriptor: &str) -> Option<Method> {
    prefer_default(&maximally_specific(class, name, descriptor))
}

fn prefer_default(candidates: &[Method]) -> Option<Method> {
    candidates.iter().find(|method| !method.access().is_abstract()).or(candidates.first()).cloned()
}

/// The superinterface methods that no other one overrides (JVMS §5.4.3.3).
pub(crate) fn maximally_specific(class: &Class, name: &str, descriptor: &str) -> Vec<Method> {
    let declared = class.all_interfaces().iter().filter_map(|interface| interface.method(name, descriptor));
    let all: Vec<Method> = declared.filter(Method::is_virtual).collect();
    let is_overridden = |method: &Method| all.iter().any(|it| it != method && it.class.is_subtype_of(&method.class));
    all.iter().filter(|method| !is_overridden(method)).cloned().collect()
}

/// The method of `class` that takes any descriptor under this name (JVMS §2.9.3).
pub(crate) fn find_polymorphic(class: &Arc<Class>, name: &str) -> Option<Method> {
    let is_handle = matches!(class.name(), "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle");
    if !is_handle || class.loader != LoaderId::BOOT {
        return None;
    }
    crate::member::methods_of(class).find(|method| {
        method.name() == name && method.access().is_native() && method.descriptor().starts_with("([Ljava/lang/Object;)")
    })
}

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
