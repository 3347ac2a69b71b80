//! Deriving a class from its definition (JVMS §5.3.5). Each platform loads and checks supertypes in its own order,
//! which decides the error when several things are wrong.

use std::sync::Arc;

use clinit_model::ClassDef;
use clinit_model::descriptor::java_method;

use crate::access::{check_class_access, module_of};
use crate::limits::MAX_HIERARCHY_DEPTH;
use crate::lookup::is_hidden_from;
use crate::member::methods_of;
use crate::select::overrides_directly;
use crate::{
    Class, ClassId, ErrorClass, Host, LinkError, LoaderId, Method, PlatformView, Result, Rule, SealedDenial, load,
};

/// A class that is about to be derived.
pub struct Definition {
    pub id: ClassId,
    pub loader: LoaderId,
    pub location: Arc<str>,
    pub def: ClassDef,
    /// Makes the class hidden, under this name: the one in its bytes, a `+` and a unique suffix.
    pub hidden_name: Option<Box<str>>,
    /// The host of the nest that a hidden class joins.
    pub nest_host: Option<Arc<Class>>,
}

impl Definition {
    pub fn new(id: ClassId, loader: LoaderId, location: Arc<str>, def: ClassDef) -> Definition {
        Definition { id, loader, location, def, hidden_name: None, nest_host: None }
    }
}

/// Loads the supertypes of a definition and checks that it may extend them.
pub fn derive<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    let class = if host.is_android() && definition.loader != LoaderId::BOOT {
        derive_as_android(host, definition)?
    } else {
        derive_as_hotspot(host, definition)?
    };
    if class.depth > MAX_HIERARCHY_DEPTH {
        return Err(LinkError::HierarchyTooDeep { name: class.name().into() }.into());
    }
    // Such a class is not verified and may touch anything, so only the JDK's own loaders for them may define one.
    if class.is_magic_accessor && class.loader != LoaderId::BOOT {
        let loader = host.describe_loader(class.loader).class_name;
        if !matches!(&*loader, "jdk/internal/reflect/DelegatingClassLoader" | "sun/reflect/DelegatingClassLoader") {
            return Err(LinkError::FalseAccessor { class }.into());
        }
    }
    // The JDK agrees with itself, and start-up should not pay to find that out.
    if class.loader != LoaderId::BOOT {
        check_final_methods(host, &class)?;
    }
    Ok(class)
}

/// HotSpot loads interfaces as it parses their names, and the superclass only afterwards.
fn derive_as_hotspot<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    let mut interfaces = Vec::new();
    for name in definition.def.interface_names() {
        let interface = load(host, definition.loader, name)?;
        require_interface(&definition.def, &definition.location, &interface)?;
        interfaces.push(interface);
    }
    let superclass = definition.def.super_name().map(|name| load(host, definition.loader, name)).transpose()?;
    if let Some(superclass) = &superclass {
        require_class(&definition.def, &definition.location, superclass)?;
    }
    let class = Arc::new(Class::assemble(definition, superclass, interfaces));
    if let Some(superclass) = class.superclass() {
        require_not_final(&class, superclass)?;
    }
    for supertype in class.superclass().into_iter().chain(class.interfaces().iter().rev()) {
        require_permitted(host, &class, supertype)?;
        require_accessible(host, &class, supertype)?;
    }
    Ok(class)
}

/// ART loads the superclass and then the interfaces, checks access, and only then looks at what kind each one is.
fn derive_as_android<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    let def = &definition.def;
    let mut load_supertype = |name: &str, as_interface| {
        let rule = if as_interface { Rule::ImplementsItselfMessage } else { Rule::ExtendsItselfMessage };
        if name == def.name() && host.has(rule) {
            return Err(LinkError::OwnSupertype { name: name.into(), as_interface }.into());
        }
        load(host, definition.loader, name)
    };
    let superclass = def.super_name().map(|name| load_supertype(name, false)).transpose()?;
    let interfaces = def.interface_names().map(|name| load_supertype(name, true)).collect::<Result<_, _>>()?;
    let class = Arc::new(Class::assemble(definition, superclass, interfaces));
    for supertype in class.superclass().into_iter().chain(class.interfaces()) {
        require_accessible(host, &class, supertype)?;
    }
    let def = class.def().expect("it was assembled from a definition");
    check_interface_format(host, &class)?;
    if let Some(superclass) = class.superclass() {
        require_not_final(&class, superclass)?;
        require_class(def, &class.location, superclass)?;
    }
    for interface in class.interfaces() {
        require_interface(def, &class.location, interface)?;
    }
    Ok(class)
}

type Check = std::result::Result<(), LinkError>;

/// What the dex format lets an interface have, and ART does not.
fn check_interface_format(platform: &impl PlatformView, class: &Arc<Class>) -> Check {
    if !class.is_interface() {
        return Ok(());
    }
    let refuse = |text| Err(LinkError::Rejected { class: class.clone(), thrown: ErrorClass::ClassFormat.saying(text) });
    if class.superclass().is_some_and(|it| it.name() != "java/lang/Object")
        && platform.has(Rule::InterfaceExtendsObject)
    {
        return refuse("Interfaces must have java.lang.Object as superclass".into());
    }
    match methods_of(class).find(|method| method.is_virtual() && method.access().is_native()) {
        Some(method) if platform.has(Rule::NativeDefaultRefused) => {
            let method = java_method(class.name(), method.name(), method.descriptor());
            refuse(format!("Dex file does not support default method '{method}'"))
        }
        _ => Ok(()),
    }
}

fn require_interface(def: &ClassDef, location: &Arc<str>, interface: &Arc<Class>) -> Check {
    if interface.is_interface() {
        return Ok(());
    }
    Err(LinkError::NotAnInterface { name: def.name().into(), location: location.clone(), interface: interface.clone() })
}

fn require_class(def: &ClassDef, location: &Arc<str>, superclass: &Arc<Class>) -> Check {
    if !superclass.is_interface() {
        return Ok(());
    }
    let (name, location) = (def.name().into(), location.clone());
    Err(LinkError::SuperclassIsInterface { name, location, superclass: superclass.clone() })
}

fn require_not_final(class: &Arc<Class>, superclass: &Arc<Class>) -> Check {
    if superclass.access().is_final() {
        return Err(LinkError::FinalSuperclass { class: class.clone(), superclass: superclass.clone() });
    }
    Ok(())
}

fn require_accessible(host: &impl Host, class: &Arc<Class>, supertype: &Arc<Class>) -> Check {
    check_class_access(host, class, supertype).map_err(|why| LinkError::InaccessibleSupertype {
        class: class.clone(),
        supertype: supertype.clone(),
        why,
    })
}

fn require_permitted(host: &impl Host, class: &Arc<Class>, supertype: &Arc<Class>) -> Check {
    let Some(permitted) = supertype.def().and_then(ClassDef::permitted_subclasses) else { return Ok(()) };
    let why = if module_of(host, class) != module_of(host, supertype) {
        SealedDenial::OtherModule
    } else if !class.access().is_public() && !class.is_in_package_of(supertype) {
        SealedDenial::OtherPackage
    } else if !permitted.contains(&class.name()) {
        SealedDenial::NotListed
    } else {
        return Ok(());
    };
    Err(LinkError::SealedSupertype { class: class.clone(), supertype: supertype.clone(), why })
}

fn check_final_methods(host: &impl Host, class: &Arc<Class>) -> Check {
    // ART builds no vtable for an interface, so one may redeclare `notify`.
    if class.is_interface() && host.is_android() {
        return Ok(());
    }
    for method in methods_of(class).filter(|method| method.is_virtual()) {
        let (name, descriptor) = (method.name(), method.descriptor());
        let mut inherited = class.lineage().skip(1).filter_map(|ancestor| ancestor.method(name, descriptor));
        let forbids_override = |inherited: &Method| {
            inherited.access().is_final()
                && overrides_directly(host, class, inherited)
                && !is_hidden_from(host, class, inherited)
        };
        if let Some(inherited) = inherited.find(forbids_override) {
            return Err(LinkError::OverridesFinal { method: method.clone(), inherited });
        }
    }
    Ok(())
}
