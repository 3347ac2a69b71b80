//! Field lookup and method lookup, as the JVMS defines them.

use std::sync::Arc;

use crate::class::{Class, Field, LoaderId, Method};

/// Field lookup (JVMS §5.4.3.2).
pub fn find_field(class: &Arc<Class>, name: &str, descriptor: &str) -> Option<Field> {
    for class in class.lineage() {
        // Step 1 searches the class and step 2 its superinterfaces. Step 3 repeats them for the superclass.
        let found = class.field(name, descriptor).or_else(|| find_interface_field(class, name, descriptor));
        if found.is_some() {
            return found;
        }
    }
    None
}

/// Searches the superinterfaces depth first. An interface can be reached along exponentially many paths, so the search
/// enters only the first branch that has the field somewhere.
fn find_interface_field(class: &Class, name: &str, descriptor: &str) -> Option<Field> {
    let declares = |interface: &Arc<Class>| interface.field(name, descriptor).is_some();
    let has_field = |interface: &&Arc<Class>| declares(interface) || interface.all_interfaces().iter().any(declares);
    let branch = class.interfaces().iter().find(has_field)?;
    branch.field(name, descriptor).or_else(|| find_interface_field(branch, name, descriptor))
}

/// Method lookup, in a class (JVMS §5.4.3.3) or in an interface (§5.4.3.4).
pub fn find_method(class: &Arc<Class>, name: &str, descriptor: &str) -> Option<Method> {
    let found = if class.is_interface() {
        // §5.4.3.4, steps 2 and 3.
        class.method(name, descriptor).or_else(|| find_public_in_object(class, name, descriptor))
    } else {
        // §5.4.3.3, step 2.
        class.methods_in_lineage(name, descriptor).next()
    };
    found.or_else(|| find_in_superinterfaces(class, name, descriptor))
}

/// Every interface has `Object` as its superclass, and inherits only its public instance methods.
fn find_public_in_object(interface: &Class, name: &str, descriptor: &str) -> Option<Method> {
    let method = interface.superclass()?.method(name, descriptor)?;
    (method.is_virtual() && method.access().is_public()).then_some(method)
}

/// The last steps of method lookup: §5.4.3.3, step 3, and §5.4.3.4, steps 4 and 5.
pub(crate) fn find_in_superinterfaces(class: &Class, name: &str, descriptor: &str) -> Option<Method> {
    prefer_default(&maximally_specific(class, name, descriptor))
}

/// The first of `candidates` that has a body, or else the first of all.
pub(super) fn prefer_default(candidates: &[Method]) -> Option<Method> {
    let default = candidates.iter().find(|method| !method.access().is_abstract());
    default.or(candidates.first()).cloned()
}

/// The *maximally specific* superinterface methods: those that no subinterface's method overrides (JVMS §5.4.3.3).
pub(super) fn maximally_specific(class: &Class, name: &str, descriptor: &str) -> Vec<Method> {
    let declared = class.all_interfaces().iter().filter_map(|interface| interface.method(name, descriptor));
    let candidates: Vec<Method> = declared.filter(Method::is_virtual).collect();
    let is_overridden =
        |method: &Method| candidates.iter().any(|other| other != method && other.class.is_subtype_of(&method.class));
    candidates.iter().filter(|method| !is_overridden(method)).cloned().collect()
}

/// The *signature polymorphic* method of `class` with this name: one such as `MethodHandle.invoke`, which a call may
/// name with any descriptor (JVMS §2.9.3).
pub(crate) fn find_polymorphic(class: &Arc<Class>, name: &str) -> Option<Method> {
    let is_handle = matches!(class.name(), "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle");
    if !is_handle || class.loader != LoaderId::BOOT {
        return None;
    }
    class.declared_methods().find(|method| {
        method.name() == name && method.access().is_native() && method.descriptor().starts_with("([Ljava/lang/Object;)")
    })
}
