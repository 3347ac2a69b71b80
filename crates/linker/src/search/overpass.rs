//! What HotSpot puts in a class for a method that it inherits only from interfaces. The JVMS says nothing of this, but
//! it decides which error a call throws, and which class the message names.
//!
//! When HotSpot loads a class that has a default method anywhere among its superinterfaces, it fills a slot for each
//! such method. If the class inherits exactly one default method, the slot gets that. Otherwise it gets an *overpass*:
//! a public method that HotSpot adds to the class, and that only throws. Resolution finds an overpass like any other
//! method of the class, but the table that interface calls use leaves it out.

use std::sync::Arc;

use super::members::maximally_specific;
use crate::class::{Class, LoaderId, Method};
use crate::view::PlatformView;

/// What HotSpot has filled in for one name and descriptor in a class.
#[derive(Default)]
pub(crate) struct InheritedSlot {
    /// The nearest of the class and its superclasses that has an overpass.
    pub overpass: Option<Arc<Class>>,
    /// Whether the slot was given a default method when this very class was loaded.
    pub has_default: bool,
}

impl InheritedSlot {
    /// Replays the loading of each class from `Object` down to `class`, since each starts from its superclass's slots.
    pub fn of(class: &Arc<Class>, method: &Method) -> InheritedSlot {
        let (name, descriptor) = (method.name(), method.descriptor());
        let mut slot = InheritedSlot::default();
        // A subclass fills the slot again if a superclass has a default method, an overpass or a static method for it,
        // unless a private instance method lies in between.
        let mut may_be_refilled = false;
        let mut is_behind_private = false;

        let lineage: Vec<&Arc<Class>> = class.lineage().collect();
        for class in lineage.into_iter().rev() {
            let declared = class.method(name, descriptor);
            if let Some(declared) = &declared {
                if declared.is_virtual() {
                    return InheritedSlot::default();
                }
                is_behind_private = !declared.access().is_static();
            }
            let is_new = slot.overpass.is_none() && own_interfaces_declare(class, name, descriptor);
            let needs_filling = is_new || may_be_refilled && !is_behind_private;

            slot.has_default = false;
            if needs_filling && has_any_default_method(class) {
                let candidates = maximally_specific(class, name, descriptor);
                slot.has_default = candidates.iter().filter(|method| !method.access().is_abstract()).count() == 1;
                if !slot.has_default && !candidates.is_empty() {
                    slot.overpass = Some(class.clone());
                    is_behind_private = false;
                }
            }
            let declares_static = declared.is_some_and(|method| method.access().is_static());
            may_be_refilled |= slot.has_default || slot.overpass.is_some() || declares_static;
        }
        slot
    }
}

/// Whether an interface that `class` itself names, or a superinterface of one, declares such an instance method.
fn own_interfaces_declare(class: &Class, name: &str, descriptor: &str) -> bool {
    let declares =
        |interface: &Arc<Class>| interface.method(name, descriptor).is_some_and(|method| method.is_virtual());
    class.interfaces().iter().any(|direct| declares(direct) || direct.all_interfaces().iter().any(declares))
}

fn has_any_default_method(class: &Class) -> bool {
    class.all_interfaces().iter().any(|interface| interface.declares_default_methods())
        || class.declares_default_methods()
}

/// The class that HotSpot takes to declare `method`, when it is resolved as a member of `named`. That is `named` itself
/// if it has an overpass for the method.
pub(crate) fn holder<'a>(platform: &impl PlatformView, named: &'a Arc<Class>, method: &'a Method) -> &'a Arc<Class> {
    let is_from_superinterface = method.class.is_interface() && method.class != *named;
    let has_overpass = !platform.is_android()
        && is_from_superinterface
        && named.loader != LoaderId::BOOT
        && InheritedSlot::of(named, method).overpass.as_ref() == Some(named);
    if has_overpass { named } else { &method.class }
}

/// The supertype that introduced the slot which `method` takes in the table of virtual methods of `class`, where it
/// overrides `inherited`. `None` if it takes no inherited slot, and implements `inherited` only for interface calls.
pub(crate) fn slot_owner(
    platform: &impl PlatformView,
    class: &Class,
    method: &Method,
    inherited: &Method,
) -> Option<Arc<Class>> {
    if !inherited.class.is_interface() || platform.is_android() {
        return Some(inherited.class.clone());
    }
    // A superclass that implements the interface has a slot for each of its methods, even one that it does not declare.
    let superclass = class.superclass()?;
    if *method.class != *class || !superclass.is_subtype_of(&inherited.class) {
        return None;
    }
    Some(InheritedSlot::of(superclass, method).overpass.unwrap_or_else(|| inherited.class.clone()))
}

/// Where `class` inherits no default for `method`, the JVMS lets resolution choose any superinterface's method. HotSpot
/// chooses the first abstract one in its table, which need not be the most specific.
pub(crate) fn first_abstract(class: &Arc<Class>, method: &Method) -> Option<Method> {
    let interfaces = interface_table(class).into_iter();
    let mut declared = interfaces.filter_map(|interface| interface.method(method.name(), method.descriptor()));
    declared.find(|method| method.access().is_abstract())
}

/// Every superinterface, in HotSpot's order: those that come through a supertype, and then the direct ones.
pub(crate) fn interface_table(class: &Arc<Class>) -> Vec<&Arc<Class>> {
    fn add<'a>(class: &'a Arc<Class>, table: &mut Vec<&'a Arc<Class>>) {
        for supertype in class.superclass().into_iter().chain(class.interfaces()) {
            if !table.contains(&supertype) {
                add(supertype, table);
            }
        }
        for interface in class.interfaces() {
            if !table.contains(&interface) {
                table.push(interface);
            }
        }
    }
    let mut table = Vec::new();
    add(class, &mut table);
    table
}

/// Every interface method that `class` inherits for `method`, overridden or not. The message for conflicting default
/// methods lists them in this order: depth first, with a superclass before the interfaces.
pub(super) fn all_interface_methods(class: &Arc<Class>, method: &Method) -> Vec<Method> {
    let mut pending = vec![class];
    let mut visited = Vec::new();
    while let Some(class) = pending.pop() {
        if !visited.contains(&class) {
            visited.push(class);
            pending.extend(class.interfaces().iter().rev());
            pending.extend(class.superclass());
        }
    }
    visited.retain(|class| class.is_interface());
    let declared = visited.into_iter().filter_map(|interface| interface.method(method.name(), method.descriptor()));
    declared.filter(Method::is_virtual).collect()
}
