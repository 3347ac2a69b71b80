//! The order in which HotSpot's `ClassFileParser` loads and checks supertypes.

use std::sync::Arc;

use super::assemble;
use super::checks::{
    require_accessible, require_class, require_interface, require_no_final_overridden, require_not_final,
    require_permitted,
};
use crate::class::{Class, Definition, LoaderId};
use crate::error::Result;
use crate::host::Host;
use crate::load::load;

pub(super) fn derive<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    let Definition { def, loader, location, .. } = &definition;

    // Each interface is loaded as soon as its name has been parsed.
    let mut interfaces = Vec::new();
    for name in def.interface_names() {
        let interface = load(host, *loader, name)?;
        require_interface(def.name(), location, &interface)?;
        interfaces.push(interface);
    }

    // The superclass is loaded once the whole file has been parsed.
    let mut superclass = None;
    if let Some(name) = def.super_name() {
        let loaded = load(host, *loader, name)?;
        require_class(def.name(), location, &loaded)?;
        superclass = Some(loaded);
    }

    // The other checks are made on the finished class: the superclass first, then the interfaces from last to first.
    let class = assemble(host, definition, superclass, interfaces)?;
    if let Some(superclass) = class.superclass() {
        require_not_final(&class, superclass)?;
    }
    for supertype in class.superclass().into_iter().chain(class.interfaces().iter().rev()) {
        require_permitted(host, &class, supertype)?;
        require_accessible(host, &class, supertype)?;
    }
    // The boot classes are consistent with each other, and checking that would slow every start.
    if class.loader != LoaderId::BOOT {
        require_no_final_overridden(host, &class)?;
    }
    Ok(class)
}
