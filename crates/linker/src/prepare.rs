//! The checks of preparation (JVMS §5.4.2): a method and the one that it overrides must mean the same classes by the
//! names in their descriptor, even if they come from different loaders.

use std::sync::Arc;

use clinit_model::{FieldType, MethodDescriptor};

use crate::class::{Class, LoaderId, Method};
use crate::constraints::{constrain, constrainable_names};
use crate::error::{LinkError, Result, Signature};
use crate::host::Host;
use crate::load::load_for;
use crate::search::{find_override, first_abstract, interface_table, only_default, overrides_directly, slot_owner};
use crate::view::PlatformView;

/// In some class, `method` overrides or implements `inherited`.
struct Override {
    method: Method,
    inherited: Method,
}

/// Checks `class` against its supertypes, after it is verified and before it is initialised.
///
/// The JVM loads nothing for this, and adds loader constraints. Android loads the classes of both signatures and
/// compares them, in ART's `ValidateSuperClassDescriptors`.
pub fn check_links<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<(), H::Error> {
    if class.is_interface() || class.loader == LoaderId::BOOT || !has_foreign_supertype(class) {
        return Ok(());
    }
    let mut overrides = overrides_of_superclasses(host, class);
    overrides.extend(implementations_of_interfaces(host, class));

    for Override { method, inherited } in overrides {
        let supertype = slot_owner(host, class, &method, &inherited).unwrap_or_else(|| inherited.class.clone());
        if method.class.loader == supertype.loader {
            continue;
        }
        if host.is_android() {
            compare_signatures(host, class, &method, &inherited)?;
        } else {
            let signature =
                || Signature::Override { class: class.clone(), method: method.clone(), inherited: inherited.clone() };
            constrain(host, method.descriptor(), [method.class.loader, supertype.loader], signature)?;
        }
    }
    Ok(())
}

/// Most classes have only supertypes of their own loader or of `java.*`, whose signatures no loader can disagree on.
fn has_foreign_supertype(class: &Arc<Class>) -> bool {
    let mut supertypes = class.lineage().chain(class.all_interfaces());
    supertypes.any(|supertype| supertype.loader != class.loader && !supertype.name().starts_with("java/"))
}

fn needs_check(method: &Method) -> bool {
    method.is_virtual() && constrainable_names(method.descriptor()).next().is_some()
}

/// Step 1: each method that `class` declares, with the method of its superclass that it overrides.
fn overrides_of_superclasses(platform: &impl PlatformView, class: &Arc<Class>) -> Vec<Override> {
    let mut overrides = Vec::new();
    for method in class.declared_methods().filter(needs_check) {
        if let Some(inherited) = overridden_by(platform, class, &method) {
            overrides.push(Override { method, inherited });
        }
    }
    overrides
}

fn overridden_by(platform: &impl PlatformView, class: &Class, method: &Method) -> Option<Method> {
    let superclass = class.superclass()?;
    let declared_above = || superclass.methods_in_lineage(method.name(), method.descriptor());
    if let Some(inherited) = declared_above().find(|inherited| overrides_directly(platform, class, inherited)) {
        return Some(inherited);
    }
    if platform.is_android() || declared_above().any(|inherited| inherited.is_virtual()) {
        return None;
    }
    // On HotSpot, a method that the superclass has only from an interface counts as one of the superclass too.
    only_default(superclass, method).or_else(|| first_abstract(superclass, method))
}

/// Step 2: each method of a superinterface, with the method that a call of it selects for `class`.
fn implementations_of_interfaces(platform: &impl PlatformView, class: &Arc<Class>) -> Vec<Override> {
    let mut overrides = Vec::new();
    for interface in interface_table(class) {
        for inherited in interface.declared_methods().filter(needs_check) {
            let selected = find_override(platform, class, &inherited).or_else(|| only_default(class, &inherited));
            // A call that selects any other method throws, so no value crosses from one loader to the other.
            let is_callable = |method: &Method| method.access().is_public() && !method.access().is_abstract();
            if let Some(method) = selected.filter(is_callable) {
                overrides.push(Override { method, inherited });
            }
        }
    }
    overrides
}

/// Compares the return types and then the parameters, as ART's `HasSameSignatureWithDifferentClassLoaders` does.
fn compare_signatures<H: Host>(
    host: &mut H,
    class: &Arc<Class>,
    method: &Method,
    inherited: &Method,
) -> Result<(), H::Error> {
    let mut compare = |parameter: Option<usize>, declared: FieldType<'_>| -> Result<(), H::Error> {
        let may_differ = declared.element().class_name().is_some_and(|name| !name.starts_with("java/"));
        let (Some(name), true) = (declared.class_name(), may_differ) else { return Ok(()) };
        let types = [load_for(host, &method.class, name)?, load_for(host, &inherited.class, name)?];
        if types[0] == types[1] {
            return Ok(());
        }
        let (class, method, inherited) = (class.clone(), method.clone(), inherited.clone());
        Err(LinkError::SignatureMismatch { class, method, inherited, parameter, types }.into())
    };
    let Some(descriptor) = MethodDescriptor::parse(method.descriptor()) else { return Ok(()) };
    if let Some(result) = descriptor.result() {
        compare(None, result)?;
    }
    for (index, parameter) in descriptor.parameters().enumerate() {
        compare(Some(index), parameter)?;
    }
    Ok(())
}
