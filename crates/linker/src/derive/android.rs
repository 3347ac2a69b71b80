//! The order in which ART's `ClassLinker::DefineClass` loads and checks supertypes, and the checks that only it makes.

use std::sync::Arc;

use clinit_model::descriptor::java_method;

use super::assemble;
use super::checks::{
    require_accessible, require_class, require_interface, require_no_final_overridden, require_not_final,
};
use crate::class::{Class, Definition, Method};
use crate::error::{Check, ErrorClass, LinkError, Result};
use crate::host::Host;
use crate::load::load;
use crate::platform::Rule;
use crate::search::is_hidden_from;
use crate::view::PlatformView;

pub(super) fn derive<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    let mut supertypes = Supertypes::default();
    let loading = supertypes.load(host, &definition);
    assemble_and_check(host, definition, supertypes, loading)
}

/// Loading recurses through `derive` once for each level of a hierarchy. The checks have a function of their own, so
/// that their locals are not on the stack meanwhile.
#[inline(never)]
fn assemble_and_check<H: Host>(
    host: &mut H,
    definition: Definition,
    supertypes: Supertypes,
    loading: Result<(), H::Error>,
) -> Result<Arc<Class>, H::Error> {
    // `LoadSuperAndInterfaces` checks access to each supertype before it loads the next. So if one failed to load, an
    // inaccessible one before it is reported instead.
    let class = assemble(host, definition, supertypes.superclass, supertypes.interfaces)?;
    for supertype in class.superclass().into_iter().chain(class.interfaces()) {
        require_accessible(host, &class, supertype)?;
    }
    loading?;

    // `LinkSuperClass`.
    if class.is_interface() {
        require_object_as_superclass(host, &class)?;
    }
    if let Some(superclass) = class.superclass() {
        require_not_final(&class, superclass)?;
        require_class(class.name(), &class.location, superclass)?;
    }

    // `LinkMethods`.
    for interface in class.interfaces() {
        require_interface(class.name(), &class.location, interface)?;
    }
    if class.is_interface() {
        // An interface has no vtable, so nothing stops it from declaring a final method of `Object`, such as `notify`.
        require_no_native_default(host, &class)?;
    } else {
        require_no_final_overridden(host, &class)?;
        require_public_implementations(host, &class)?;
    }
    Ok(class)
}

#[derive(Default)]
struct Supertypes {
    superclass: Option<Arc<Class>>,
    interfaces: Vec<Arc<Class>>,
}

impl Supertypes {
    /// Loads the superclass and then the interfaces. On a failure, those that were loaded before it remain.
    fn load<H: Host>(&mut self, host: &mut H, definition: &Definition) -> Result<(), H::Error> {
        if let Some(name) = definition.def.super_name() {
            self.superclass = Some(load_supertype(host, definition, name, Role::Superclass)?);
        }
        for name in definition.def.interface_names() {
            self.interfaces.push(load_supertype(host, definition, name, Role::Interface)?);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Superclass,
    Interface,
}

fn load_supertype<H: Host>(
    host: &mut H,
    definition: &Definition,
    name: &str,
    role: Role,
) -> Result<Arc<Class>, H::Error> {
    // Without its own message, a class that names itself is found out like any longer cycle, by the host.
    let own_message = match role {
        Role::Superclass => Rule::ExtendsItselfMessage,
        Role::Interface => Rule::ImplementsItselfMessage,
    };
    if name == definition.def.name() && host.has(own_message) {
        let (location, as_interface) = (definition.location.clone(), role == Role::Interface);
        return Err(LinkError::OwnSupertype { name: name.into(), location, as_interface }.into());
    }
    load(host, definition.loader, name)
}

/// In a class file this is part of the format check. The dex format allows an interface any superclass.
fn require_object_as_superclass(platform: &impl PlatformView, interface: &Arc<Class>) -> Check {
    let extends_other = interface.superclass().is_some_and(|superclass| superclass.name() != "java/lang/Object");
    if extends_other && platform.has(Rule::InterfaceExtendsObject) {
        return Err(format_error(interface, "Interfaces must have java.lang.Object as superclass".into()));
    }
    Ok(())
}

/// A dex file before version 037 may give an interface a native instance method.
fn require_no_native_default(platform: &impl PlatformView, interface: &Arc<Class>) -> Check {
    let native = interface.declared_methods().find(|method| method.is_virtual() && method.access().is_native());
    if let Some(method) = native
        && platform.has(Rule::NativeDefaultRefused)
    {
        let method = java_method(interface.name(), method.name(), method.descriptor());
        return Err(format_error(interface, format!("Dex file does not support default method '{method}'")));
    }
    Ok(())
}

/// On the levels that match each interface method with its implementation while the class loads, every such
/// implementation must be public.
fn require_public_implementations(platform: &impl PlatformView, class: &Arc<Class>) -> Check {
    if class.is_dex()
        && let Some((resolved, selected)) = find_non_public_implementation(platform, class)
        && platform.has(Rule::NonPublicImplementationFailsLoading)
    {
        return Err(LinkError::ImplementationNotPublic { receiver: class.clone(), selected, resolved });
    }
    Ok(())
}

/// The first method of an interface that `class` implements with one that is not public, and that implementation.
fn find_non_public_implementation(platform: &impl PlatformView, class: &Arc<Class>) -> Option<(Method, Method)> {
    let is_non_public =
        |method: &Method| !method.access().is_public() && !method.access().is_abstract() && method.is_virtual();
    let own_non_public: Vec<Method> = class.declared_methods().filter(is_non_public).collect();
    let superclass = class.superclass()?;

    for interface in class.all_interfaces() {
        for own in &own_non_public {
            if let Some(wanted) = interface.method(own.name(), own.descriptor()).filter(Method::is_virtual)
                && !is_hidden_from(platform, class, &wanted)
            {
                return Some((wanted, own.clone()));
            }
        }
        // Inherited methods were matched with the superclass's own interfaces when it was loaded.
        if superclass.is_subtype_of(interface) {
            continue;
        }
        for wanted in interface.declared_methods().filter(Method::is_virtual) {
            let nearest = class.methods_in_lineage(wanted.name(), wanted.descriptor()).find(Method::is_virtual);
            // The JDK's classes stand in for the device's, whose non-public methods may differ. So of their methods
            // only those of `Object` count.
            let is_on_device = |method: &Method| method.class.is_dex() || method.class.superclass().is_none();
            if let Some(inherited) = nearest.filter(is_non_public).filter(is_on_device)
                && !is_hidden_from(platform, class, &wanted)
            {
                return Some((wanted, inherited));
            }
        }
    }
    None
}

fn format_error(class: &Arc<Class>, message: String) -> LinkError {
    LinkError::Rejected { class: class.clone(), thrown: ErrorClass::ClassFormat.saying(message) }
}
