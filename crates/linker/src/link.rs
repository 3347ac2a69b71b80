//! The checks made when a class is linked: methods that override each other must mean the same classes.

use std::sync::Arc;

use clinit_model::MethodDescriptor;

use crate::constraints::{constrain, contestable_names};
use crate::member::methods_of;
use crate::overpass::{Filling, first_abstract, interface_table};
use crate::select::{find_override, only_default, overrides_directly};
use crate::{Class, Host, LinkError, LoaderId, Method, PlatformView, Result, Signature, load_for};

/// Checks `class` against its supertypes, after it is verified and before it is initialised. The JVM adds loader
/// constraints and loads nothing (JVMS §5.4.2); Android loads the classes of both signatures and compares them.
pub fn check_links<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<(), H::Error> {
    if class.is_interface() || class.loader == LoaderId::BOOT {
        return Ok(());
    }
    for (method, inherited) in overrides_across_loaders(host, class) {
        let owner = slot_owner(host, class, &method, &inherited).unwrap_or_else(|| inherited.class.clone());
        if method.class.loader == owner.loader {
            continue;
        }
        if host.is_android() {
            compare_signatures(host, class, &method, &inherited)?;
        } else {
            let signature =
                || Signature::Override { class: class.clone(), method: method.clone(), inherited: inherited.clone() };
            constrain(host, method.descriptor(), [method.class.loader, owner.loader], signature)?;
        }
    }
    Ok(())
}

/// The supertype whose slot in HotSpot's table of virtual methods `method` takes. `None` if it only implements
/// `inherited`, through the table of an interface.
pub(crate) fn slot_owner(
    platform: &impl PlatformView,
    class: &Class,
    method: &Method,
    inherited: &Method,
) -> Option<Arc<Class>> {
    if !inherited.class.is_interface() || platform.is_android() {
        return Some(inherited.class.clone());
    }
    let superclass = class.superclass().filter(|it| *method.class == *class && it.is_subtype_of(&inherited.class))?;
    Some(Filling::of(superclass, method).overpass.unwrap_or_else(|| inherited.class.clone()))
}

/// Each method of `class` with one that it overrides or implements, if any may be of another loader.
fn overrides_across_loaders(platform: &impl PlatformView, class: &Arc<Class>) -> Vec<(Method, Method)> {
    let mut pairs = Vec::new();
    // The usual case: besides its own loader's, the class has only supertypes whose signatures nobody can redefine.
    let is_foreign = |it: &Arc<Class>| it.loader != class.loader && !it.name().starts_with("java/");
    if !class.lineage().chain(class.all_interfaces()).any(is_foreign) {
        return pairs;
    }
    let is_contestable =
        |method: &Method| method.is_virtual() && contestable_names(method.descriptor()).next().is_some();
    for method in methods_of(class).filter(is_contestable) {
        let above = || class.lineage().skip(1).filter_map(|it| it.method(method.name(), method.descriptor()));
        let inherited = above().find(|inherited| overrides_directly(platform, class, inherited));
        // A superclass has a slot, too, for each method that it leaves to an interface.
        let inherited = inherited.or_else(|| {
            let superclass =
                class.superclass().filter(|_| !platform.is_android() && !above().any(|it| it.is_virtual()))?;
            only_default(superclass, &method).or_else(|| first_abstract(superclass, &method))
        });
        pairs.extend(inherited.map(|inherited| (method.clone(), inherited)));
    }
    for inherited in interface_table(class).into_iter().flat_map(methods_of).filter(is_contestable) {
        let selected = find_override(platform, class, &inherited).or_else(|| only_default(class, &inherited));
        let implementation = selected.filter(|it| it.access().is_public() && !it.access().is_abstract());
        pairs.extend(implementation.map(|method| (method, inherited)));
    }
    pairs
}

fn compare_signatures<H: Host>(
    host: &mut H,
    class: &Arc<Class>,
    method: &Method,
    inherited: &Method,
) -> Result<(), H::Error> {
    let Some(descriptor) = MethodDescriptor::parse(method.descriptor()) else { return Ok(()) };
    let parameters = descriptor.parameters().enumerate().map(|(index, it)| (Some(index), it));
    for (parameter, declared) in descriptor.result().map(|it| (None, it)).into_iter().chain(parameters) {
        let is_contestable = declared.element().class_name().is_some_and(|name| !name.starts_with("java/"));
        let Some(name) = declared.class_name().filter(|_| is_contestable) else { continue };
        let types = [load_for(host, &method.class, name)?, load_for(host, &inherited.class, name)?];
        if types[0] != types[1] {
            let (class, method, inherited) = (class.clone(), method.clone(), inherited.clone());
            return Err(LinkError::SignatureMismatch { class, method, inherited, parameter, types }.into());
        }
    }
    Ok(())
}
