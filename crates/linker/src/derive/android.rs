//! The order in which ART's `ClassLinker::DefineClass` loads and checks supertypes, and the checks that only it makes.

use std::sync::Arc;

use clinit_model::descriptor::java_method;

use super::checks::{require_accessible, require_class, require_interface, require_not_final};
use crate::class::{Class, Definition};
use crate::error::{Check, ErrorClass, LinkError, Result};
use crate::host::Host;
use crate::load::load;
use crate::platform::Rule;
use crate::view::PlatformView;

pub(super) fn derive<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    // `LoadSuperAndInterfaces`.
    let mut superclass = None;
    if let Some(name) = definition.def.super_name() {
        superclass = Some(load_supertype(host, &definition, name, Role::Superclass)?);
    }
    let mut interfaces = Vec::new();
    for name in definition.def.interface_names() {
        interfaces.push(load_supertype(host, &definition, name, Role::Interface)?);
    }
    let class = Arc::new(Class::assemble(definition, superclass, interfaces));
    for supertype in class.superclass().into_iter().chain(class.interfaces()) {
        require_accessible(host, &class, supertype)?;
    }

    if class.is_interface() {
        require_object_as_superclass(host, &class)?;
        require_no_native_default(host, &class)?;
    }

    // `LinkSuperClass`.
    if let Some(superclass) = class.superclass() {
        require_not_final(&class, superclass)?;
        require_class(class.name(), &class.location, superclass)?;
    }

    // `LinkMethods`.
    for interface in class.interfaces() {
        require_interface(class.name(), &class.location, interface)?;
    }
    Ok(class)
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
        return Err(LinkError::OwnSupertype { name: name.into(), as_interface: role == Role::Interface }.into());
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

fn format_error(class: &Arc<Class>, message: String) -> LinkError {
    LinkError::Rejected { class: class.clone(), thrown: ErrorClass::ClassFormat.saying(message) }
}
