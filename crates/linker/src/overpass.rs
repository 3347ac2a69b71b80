//! How HotSpot fills in a method that a class inherits only from interfaces, which shows in its errors.
//!
//! Where there is no single default to inherit, and the hierarchy has default methods at all, HotSpot gives the class
//! an *overpass*: a public method of its own that throws. Resolution finds it, but an interface's table leaves it out.

use std::sync::Arc;

use crate::lookup::maximally_specific;
use crate::{Class, LoaderId, Method, PlatformView};

/// What a class has for one name and descriptor.
#[derive(Default)]
pub(crate) struct Filling {
    /// The nearest of the class and its superclasses to have an overpass.
    pub overpass: Option<Arc<Class>>,
    /// Whether the class itself lists a default method.
    pub has_default: bool,
}

impl Filling {
    /// Goes down from `Object`, since each class fills in only what its superclasses or its own interfaces left open.
    pub fn of(class: &Arc<Class>, method: &Method) -> Filling {
        let (name, descriptor) = (method.name(), method.descriptor());
        let mut filling = Filling::default();
        let (mut is_open_above, mut is_hidden) = (false, false);
        for class in class.lineage().collect::<Vec<_>>().into_iter().rev() {
            let own = class.method(name, descriptor);
            if own.as_ref().is_some_and(Method::is_virtual) {
                return Filling::default();
            }
            is_hidden = own.as_ref().map_or(is_hidden, |own| !own.access().is_static());
            let declares = |it: &Arc<Class>| it.method(name, descriptor).is_some_and(|it| it.is_virtual());
            let is_new = filling.overpass.is_none()
                && class.interfaces().iter().any(|it| declares(it) || it.all_interfaces().iter().any(declares));
            let has_defaults = class.all_interfaces().iter().chain([class]).any(|it| it.declares_default_methods());
            filling.has_default = false;
            if has_defaults && (is_new || is_open_above && !is_hidden) {
                let candidates = maximally_specific(class, name, descriptor);
                filling.has_default = candidates.iter().filter(|it| !it.access().is_abstract()).count() == 1;
                if !filling.has_default && !candidates.is_empty() {
                    (filling.overpass, is_hidden) = (Some(class.clone()), false);
                }
            }
            is_open_above |= filling.has_default || filling.overpass.is_some() || own.is_some() && !is_hidden;
        }
        filling
    }
}

/// The class that HotSpot takes to declare `method`, when it is resolved as a member of `named`.
pub(crate) fn holder<'a>(platform: &impl PlatformView, named: &'a Arc<Class>, method: &'a Method) -> &'a Arc<Class> {
    let may_differ = !platform.is_android() && method.class.is_interface() && method.class != *named;
    let is_own =
        may_differ && named.loader != LoaderId::BOOT && Filling::of(named, method).overpass.as_ref() == Some(named);
    if is_own { named } else { &method.class }
}

/// Of the abstract methods that `class` inherits for `method`, resolution takes the first, not the most specific.
pub(crate) fn first_abstract(class: &Arc<Class>, method: &Method) -> Option<Method> {
    let mut declared =
        interface_table(class).into_iter().filter_map(|it| it.method(method.name(), method.descriptor()));
    declared.find(|it| it.access().is_abstract())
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

/// Every interface method that `class` inherits for `method`, overridden or not, from the bottom up.
pub(crate) fn family(class: &Arc<Class>, method: &Method) -> Vec<Method> {
    let (mut pending, mut seen) = (vec![class], Vec::new());
    while let Some(class) = pending.pop() {
        if !seen.contains(&class) {
            seen.push(class);
            pending.extend(class.interfaces().iter().rev().chain(class.superclass()));
        }
    }
    let declared = seen.into_iter().filter_map(|it| it.method(method.name(), method.descriptor()));
    declared.filter(|it| it.is_virtual() && it.class.is_interface()).collect()
}
