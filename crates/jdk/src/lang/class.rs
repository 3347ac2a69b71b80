//! `Class`: names, kinds, supertypes, and `forName`.

use clinit_linker::{self as linker, Failure, LinkError};
use clinit_model::AccessFlags;
use clinit_model::descriptor::internal_name;
use clinit_reflect::mirror::{self, class_of};
use clinit_vm::{ClassNatives, Field, Kind, Obj, Result, Thread};

const SIGNERS: Field<Option<Obj>> = Field::new("java/lang/Class", "signers");

pub fn natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .add("forName0", for_name)
        .add("getPrimitiveClass", primitive_class)
        .add("initClassName", mirror::name)
        .add("getName0", mirror::name)
        .add("isArray", |t: &mut Thread, this| Ok(linked(t, this).is_array()))
        .add("isHidden", |t: &mut Thread, this| Ok(linked(t, this).is_hidden()))
        .add("isInterface", |t: &mut Thread, this| Ok(linked(t, this).is_interface()))
        .add("isPrimitive", |t: &mut Thread, this| Ok(linked(t, this).is_primitive()))
        .add("isInstance", |t: &mut Thread, this, object: Option<Obj>| {
            Ok(object.is_some_and(|object| t.is_instance(object, t.mirrored(this))))
        })
        .add("isAssignableFrom", |t: &mut Thread, this, other| Ok(t.is_subtype(t.mirrored(other), t.mirrored(this))))
        .add("getModifiers", |t: &mut Thread, this| Ok(i32::from(modifiers(linked(t, this)))))
        .add("getClassAccessFlagsRaw0", |t: &mut Thread, this| Ok(linked(t, this).access().bits() as i32))
        .add("getClassFileVersion0", class_file_version)
        .add("getComponentType", |t: &mut Thread, this| {
            Ok(linked(t, this).component().map(|component| t.mirror(component.id)))
        })
        .add("getSuperclass", |t: &mut Thread, this| {
            let class = linked(t, this);
            Ok(class.superclass().filter(|_| !class.is_interface()).map(|parent| t.mirror(parent.id)))
        })
        .add("getInterfaces0", |t: &mut Thread, this| {
            let interfaces: Vec<_> = linked(t, this).interfaces().iter().map(|interface| interface.id).collect();
            mirror::array(t, &interfaces)
        })
        .add("getProtectionDomain0", mirror::protection_domain)
        .add("getSigners", |t: &mut Thread, this| {
            t.get(this, SIGNERS)?.map(|signers| t.clone_object(signers)).transpose()
        })
        .add("setSigners", |t: &mut Thread, this, signers| t.set(this, SIGNERS, signers));
}

#[inline]
fn linked(t: &Thread, mirror: Obj) -> &linker::Class {
    t.class(t.mirrored(mirror)).linked()
}

/// `Class.getModifiers`: those in the source, which for a nested class are not those that linking goes by.
pub fn modifiers(class: &linker::Class) -> u16 {
    let element = class.element();
    let nested = element.def().filter(|_| !element.is_hidden()).and_then(|def| def.as_inner_class());
    let access = nested.map_or(element.access(), |nested| nested.access) - AccessFlags::SUPER - AccessFlags::MODULE;
    let visibility = AccessFlags::PUBLIC | AccessFlags::PROTECTED | AccessFlags::PRIVATE;
    let access =
        if class.is_array() { access & visibility | AccessFlags::ABSTRACT | AccessFlags::FINAL } else { access };
    access.bits() as u16
}

fn class_file_version(t: &mut Thread, this: Obj) -> Result<i32> {
    let version = class_of(t, this).element().def().and_then(|def| Some(def.class_file()?.version()));
    let newest = i32::from(t.jdk_release()) + 44;
    Ok(version.map_or(newest, |version| i32::from(version.minor) << 16 | i32::from(version.major)))
}

fn primitive_class(t: &mut Thread, name: Obj) -> Result<Obj> {
    let name = t.string(name);
    let mut primitives = Kind::PRIMITIVES.into_iter().map(|kind| t.class(t.well_known.primitive(kind)));
    let mirror = primitives.find(|class| class.name() == name).map(|class| class.mirror());
    mirror.ok_or_else(|| t.throw("java/lang/ClassNotFoundException", name))
}

fn for_name(t: &mut Thread, name: Obj, initializes: bool, loader: Option<Obj>, _caller: Option<Obj>) -> Result<Obj> {
    const NOT_FOUND: &str = "java/lang/ClassNotFoundException";
    let (given, loader) = (t.string(name), t.loader_id(loader));
    if given.contains('/') {
        return Err(t.throw(NOT_FOUND, given));
    }
    let name = internal_name(&given);
    let is_malformed = !name.starts_with('[') && (name.contains([';', '[']) || name.split('/').any(str::is_empty));
    let loaded = if is_malformed {
        Err(LinkError::NoClassDef { name: name.as_str().into() }.into())
    } else {
        linker::load(t, loader, &name)
    };
    let class = loaded.map_err(|failure| match failure {
        Failure::Link { error, cause } if matches!(*error, LinkError::NoClassDef { .. }) => {
            cause.unwrap_or_else(|| t.throw(NOT_FOUND, if t.platform.is_android() { &given } else { &name }))
        }
        failure => t.throw_failure(failure),
    })?;
    let mirror = t.root(t.mirror(class.id));
    if initializes {
        t.initialize(class.id)?;
    }
    Ok(mirror)
}
