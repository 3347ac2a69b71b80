//! Imposing and checking loader constraints (JVMS §5.3.4).
//!
//! When classes of two loaders share a field or a method, both loaders must give the same class for each name in its
//! descriptor. Otherwise an instance of one class could be used as one of the other.
//!
//! Android has no such rule, and does take one loader's class for the other's. A VM keeps the table there all the same,
//! to learn which classes it must [distrust](Host::distrust).

use std::sync::Arc;

use crate::class::{Class, LoaderId};
use crate::constraint_table::{AgreedClass, Rivals};
use crate::error::{Check, LinkError, Signature};
use crate::host::Host;

/// Checks that no constraint forbids `loader` to give `class`, be it by defining it or by delegation. Call this before
/// recording that it does, and on an error record nothing.
pub fn record_load(host: &mut impl Host, loader: LoaderId, class: &Arc<Class>) -> Result<(), LinkError> {
    let Some(table) = host.constraints() else { return Ok(()) };
    match table.record(loader, class) {
        Err(existing) if !tolerate(host, [class.id, existing]) => {
            Err(LinkError::ConstrainedLoad { loader, class: class.clone(), existing: host.class(existing) })
        }
        _ => Ok(()),
    }
}

/// On Android, code may use a member on an instance of a rival class, and then gets that class's member instead: its
/// *stand-in*. This constrains the loaders on the two sides of such a use.
pub fn constrain_stand_in(host: &mut impl Host, signature: Signature) -> Result<(), LinkError> {
    let (descriptor, classes) = match &signature {
        Signature::Field { from, field } => (field.descriptor(), [from, &field.class]),
        Signature::Method { from, method, .. } => (method.descriptor(), [from, &method.class]),
        Signature::Override { method, inherited, .. } => (method.descriptor(), [&method.class, &inherited.class]),
    };
    constrain(host, descriptor, classes.map(|class| class.loader), || signature.clone())
}

/// Binds two loaders to agree on every class in `descriptor`. `signature` is called only to describe a violation.
pub(crate) fn constrain(
    host: &mut impl Host,
    descriptor: &str,
    loaders: [LoaderId; 2],
    signature: impl FnOnce() -> Signature,
) -> Check {
    if loaders[0] == loaders[1] || host.is_android() && host.constraints().is_none() {
        return Ok(());
    }
    for name in constrainable_names(descriptor) {
        if let Err(rivals) = constrain_name(host, name, loaders)
            && !tolerate(host, rivals)
        {
            return Err(LinkError::Constraint { signature: signature(), name: name.into() });
        }
    }
    Ok(())
}

fn constrain_name(host: &mut impl Host, name: &str, loaders: [LoaderId; 2]) -> Result<(), Rivals> {
    let loaded = match loaders.map(|loader| host.loaded_class(loader, name)) {
        // Both loaders have answered and neither answer can change, so there is nothing to remember.
        [Some(first), Some(second)] => return if first == second { Ok(()) } else { Err([first, second]) },
        [first, second] => first.or(second).map(|id| AgreedClass::of(&host.class(id))),
    };
    match host.constraints() {
        Some(table) => table.add(name, loaders, loaded),
        None => Ok(()),
    }
}

/// On Android, lets instances of two rival classes pass for each other, and says whether it did.
///
/// The host can guard the app's classes against such instances, but not the boot classes. So the rivals are tolerated
/// only if they extend the same boot class.
fn tolerate(host: &mut impl Host, rivals: Rivals) -> bool {
    let [first, second] = rivals.map(|id| host.class(id));
    if !host.is_android() || nearest_boot_class(&first) != nearest_boot_class(&second) {
        return false;
    }
    for class in first.lineage().chain(second.lineage()) {
        if class.loader != LoaderId::BOOT {
            host.distrust(class);
        }
    }
    true
}

fn nearest_boot_class(class: &Arc<Class>) -> Option<&Arc<Class>> {
    class.lineage().find(|class| class.loader == LoaderId::BOOT)
}

/// The classes in a descriptor that two loaders could disagree on. They cannot on `java.*`, which only the JDK defines.
pub(crate) fn constrainable_names(descriptor: &str) -> impl Iterator<Item = &str> {
    // Each name ends at a semicolon. Between that and the `L` of the next name, there are only primitive types.
    let names = descriptor.split_terminator(';').filter_map(|part| Some(part.split_once('L')?.1));
    names.filter(|name| !name.starts_with("java/"))
}
