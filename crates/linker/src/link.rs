//! The checks made when a class is linked: methods that override each other must mean the same classes.

use std::sync::Arc;

use clinit_model::MethodDescriptor;

use crate::constraints::{constrain, contestable_names};
use crate::member::methods_of;
use crate::select::{find_override, overrides_directly, select_default};
use crate::{Class, Host, LinkError, LoaderId, Method, Platform, Result, Signature, load};

/// Checks `class` against its supertypes, after it is verified and before it is initialised. The JVM adds loader
/// constraints and loads nothing (JVMS §5.4.2); Android loads the classes of both signatures and compares them.
pub fn check_links<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<(), H::Error> {
    if class.is_interface() || class.loader == LoaderId::BOOT {
        return Ok(());
    }
    let platform = host.platform();
    for (method, inherited) in overrides_across_loaders(platform, class) {
        if platform.is_android() {
            compare_signatures(host, class, &method, &inherited)?;
        } else {
            let signature =
                || Signature::Override { class: class.clone(), method: method.clone(), inherited: inherited.clone() };
            constrain(host, method.descriptor(), [method.class.loader, inherited.class.loader], signature)?;
        }
    }
    Ok(())
}

/// Each method of `class` with one from another loader that it overrides or implements.
fn overrides_across_loaders(platform: Platform, class: &Arc<Class>) -> Vec<(Method, Method)> {
    let mut pairs = Vec::new();
    // The usual case: besides its own loader's, the class has only supertypes whose signatures nobody can redefine.
    let is_foreign = |it: &Arc<Class>| it.loader != class.loader && !it.name().starts_with("java/");
    if !class.lineage().chain(class.all_interfaces()).any(is_foreign) {
        return pairs;
    }
    let is_contestable =
        |method: &Method| method.is_virtual() && contestable_names(method.descriptor()).next().is_some();
    for method in methods_of(class).filter(is_contestable) {
        let mut above = class.lineage().skip(1).filter_map(|it| it.method(method.name(), method.descriptor()));
        let inherited = above.find(|inherited| overrides_directly(platform, class, inherited));
        pairs.extend(inherited.map(|inherited| (method.clone(), inherited)));
    }
    for inherited in class.all_interfaces().iter().flat_map(methods_of).filter(is_contestable) {
        let selected = find_override(platform, class, &inherited).or_else(|| select_default(class, &inherited).ok());
        let implementation = selected.filter(|it| it.access().is_public() && !it.access().is_abstract());
        pairs.extend(implementation.map(|method| (method, inherited)));
    }
    pairs.retain(|(method, inherited)| method.class.loader != inherited.class.loader);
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
        let types = [load(host, method.class.loader, name)?, load(host, inherited.class.loader, name)?];
        if types[0] != types[1] {
            let (class, method, inherited) = (class.clone(), method.clone(), inherited.clone());
            return Err(LinkError::SignatureMismatch { class, method, inherited, parameter, types }.into());
        }
    }
    Ok(())
}
