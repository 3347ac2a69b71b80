//! `Class`: names, kinds, supertypes, and `forName`.

use clinit_linker::{self as linker, Failure, LinkError};
use clinit_model::descriptor::internal_name;
use clinit_reflect::mirror::{self, class_of};
use clinit_vm::{ClassNatives, Field, Kind, Loaded, Mutator, Obj, Result, Thread};

const SIGNERS: Field<Option<Obj>> = Field::new("java/lang/Class", "signers");

pub fn natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .add("forName0", for_name)
        .with_short_cut(for_name_if_loaded)
        .add("getPrimitiveClass", primitive_class)
        .add("initClassName", mirror::name)
        .add("getName0", mirror::name)
        .leaf("isArray", |t: &mut Mutator, this| mirrored(t, this).is_array())
        .leaf("isHidden", |t: &mut Mutator, this| mirrored(t, this).is_hidden())
        .leaf("isInterface", |t: &mut Mutator, this| mirrored(t, this).is_interface())
        .leaf("isPrimitive", |t: &mut Mutator, this| mirrored(t, this).is_primitive())
        .leaf("isInstance", |t: &mut Mutator, this, object: Option<Obj>| {
            object.is_some_and(|object| t.is_subtype(t.class_of(object), t.mirrored(this)))
        })
        .leaf("isAssignableFrom", |t: &mut Mutator, this, other| t.is_subtype(t.mirrored(other), t.mirrored(this)))
        .leaf("getModifiers", |t: &mut Mutator, this| i32::from(mirrored(t, this).modifiers()))
        .leaf("getClassAccessFlagsRaw0", |t: &mut Mutator, this| mirrored(t, this).access().bits() as i32)
        .add("getClassFileVersion0", class_file_version)
        .leaf("getComponentType", |t: &mut Mutator, this| {
            mirrored(t, this).component().map(|component| t.mirror(component.id))
        })
        .leaf("getSuperclass", |t: &mut Mutator, this| {
            let class = mirrored(t, this);
            class.superclass().filter(|_| !class.is_interface()).map(|parent| t.mirror(parent.id))
        })
        .add("getInterfaces0", |t: &mut Thread, this| {
            let interfaces: Vec<_> = class_of(t, this).interfaces().iter().map(|interface| interface.id).collect();
            mirror::array(t, &interfaces)
        })
        .add("getProtectionDomain0", mirror::protection_domain)
        .add("getSigners", |t: &mut Thread, this| {
            t.get(this, SIGNERS)?.map(|signers| t.clone_object(signers)).transpose()
        })
        .add("setSigners", |t: &mut Thread, this, signers| t.set(this, SIGNERS, signers));
}

#[inline]
fn mirrored(t: &Mutator, mirror: Obj) -> &linker::Class {
    t.linked(t.mirrored(mirror))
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

fn for_name_if_loaded(
    t: &mut Mutator,
    name: Obj,
    initializes: bool,
    loader: Option<Obj>,
    _: Option<Obj>,
) -> Option<Obj> {
    let name = Some(name).filter(|&name| !t.chars(name).units().any(|unit| unit == u16::from(b'/')))?;
    let Loaded::Yes(class) = mirror::look_up(t, loader, name) else { return None };
    (!initializes || t.is_initialized(class)).then(|| t.mirror(class))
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
