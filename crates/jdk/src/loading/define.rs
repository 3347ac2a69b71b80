//! `ClassLoader.defineClass` and its relatives.

use bytes::Bytes;
use clinit_linker::{LinkError, LoaderId};
use clinit_model::ClassDef;
use clinit_model::descriptor::{binary_name, internal_name, package_of};
use clinit_os::{Address, Buffer};
use clinit_reflect::mirror::{PROTECTION_DOMAIN, nest_host};
use clinit_verify::{Acceptance, read_class};
use clinit_vm::{ClassId, ClassNatives, Field, NewClass, Obj, Result, Thread};

use super::agent;
use super::module::is_boot_or_platform;
use crate::state::run_options;

// The flags of `Lookup.defineClass`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;
const STRONG: i32 = 4;

/// What HotSpot gives as the source of a class that was defined without one.
const NO_SOURCE: &str = "__JVM_DefineClass__";

pub fn natives(class: &mut ClassNatives) {
    class
        .add("defineClass0", define_for_lookup)
        .add("defineClass0", |t: &mut Thread, loader, name, bytes, offset, length, domain| {
            from_array(t, loader, name, bytes, offset, length, domain, None)
        })
        .add("defineClass1", from_array)
        .add("defineClass2", from_buffer);
}

#[expect(clippy::too_many_arguments, reason = "the native's signature")]
pub fn from_array(
    t: &mut Thread,
    loader: Option<Obj>,
    name: Option<Obj>,
    array: Obj,
    offset: i32,
    length: i32,
    domain: Option<Obj>,
    source: Option<Obj>,
) -> Result<Obj> {
    let bytes = copy_of_range(t, array, offset, length)?;
    from_bytes(t, loader, name, bytes, domain, source)
}

#[expect(clippy::too_many_arguments, reason = "the native's signature")]
fn from_buffer(
    t: &mut Thread,
    loader: Option<Obj>,
    name: Option<Obj>,
    buffer: Obj,
    offset: i32,
    length: i32,
    domain: Option<Obj>,
    source: Option<Obj>,
) -> Result<Obj> {
    let address: Address = t.get(buffer, Field::new("java/nio/Buffer", "address"))?;
    // SAFETY: `defineClass` passes a direct buffer with its position and what remains of it, and the buffer is rooted.
    #[allow(unsafe_code)]
    let contents = unsafe { Buffer::at(address, offset + length) };
    let bytes = Bytes::from(contents.skip(offset as usize).copy_out(t)?);
    from_bytes(t, loader, name, bytes, domain, source)
}

fn from_bytes(
    t: &mut Thread,
    loader: Option<Obj>,
    name: Option<Obj>,
    bytes: Bytes,
    domain: Option<Obj>,
    source: Option<Obj>,
) -> Result<Obj> {
    let (loader, name) = (t.loader_id(loader), name.map(|name| internal_name(&t.string(name))));
    let bytes = agent::transform(t, loader, name.as_deref(), domain, bytes)?;
    let def = read_named(t, loader, name.as_deref(), bytes)?;
    let location = source.map_or(NO_SOURCE.into(), |source| t.string(source).into());
    define_class(t, NewClass::new(loader, def, location), domain).map(|class| t.mirror(class))
}

#[expect(clippy::too_many_arguments, reason = "the native's signature")]
fn define_for_lookup(
    t: &mut Thread,
    loader: Option<Obj>,
    lookup: Obj,
    name: Option<Obj>,
    array: Obj,
    offset: i32,
    length: i32,
    domain: Option<Obj>,
    initializes: bool,
    flags: i32,
    class_data: Option<Obj>,
) -> Result<Obj> {
    let (loader, name) = (t.loader_id(loader), name.map(|name| internal_name(&t.string(name))));
    let (bytes, is_hidden) = (copy_of_range(t, array, offset, length)?, flags & HIDDEN != 0);
    let bytes = if is_hidden { bytes } else { agent::transform(t, loader, name.as_deref(), domain, bytes)? };
    let def = if is_hidden { read } else { read_named }(t, loader, name.as_deref(), bytes)?;
    let location = t.class(t.mirrored(lookup)).binary_name().into();
    let class = NewClass {
        is_hidden,
        is_strong: flags & STRONG != 0,
        nest_host: (flags & NESTMATE != 0).then(|| nest_host(t, lookup)).transpose()?.map(|host| host.id),
        name: name.filter(|_| is_hidden).map(Into::into),
        ..NewClass::new(loader, def, location)
    };
    let class = define_class(t, class, domain)?;
    let mirror = t.mirror(class);
    t.set(mirror, Field::new("java/lang/Class", "classData"), class_data)?;
    if initializes { t.initialize(class) } else { t.link(class) }.map(|()| mirror)
}

/// Defines a class, and tells its loader as HotSpot does.
pub fn define_class(t: &mut Thread, class: NewClass, domain: Option<Obj>) -> Result<ClassId> {
    let listed_by = t.loader_object(class.loader).filter(|_| !class.is_hidden);
    let class = t.define_class(class)?;
    let mirror = t.mirror(class);
    t.set(mirror, PROTECTION_DOMAIN, domain)?;
    if let Some(loader) = listed_by {
        t.call_special::<()>(loader, "java/lang/ClassLoader", "addClass", "(Ljava/lang/Class;)V", (mirror,))?;
    }
    Ok(class)
}

pub fn copy_of_range(t: &mut Thread, array: Obj, offset: i32, length: i32) -> Result<Bytes> {
    let range = usize::try_from(offset).ok().zip(usize::try_from(length).ok());
    let range = range.map(|(offset, length)| offset..offset + length);
    range
        .filter(|range| range.end <= t.heap.array_length(array))
        .map(|range| Bytes::from(t.heap.elements_in::<u8>(array, range)))
        .ok_or_else(|| t.throw_with("java/lang/ArrayIndexOutOfBoundsException", None, None))
}

/// Parses a class file and checks its format.
pub fn read(t: &mut Thread, loader: LoaderId, name: Option<&str>, bytes: Bytes) -> Result<ClassDef> {
    let built_in_loader = is_boot_or_platform(t, loader);
    let (release, preview) = (t.jdk_release(), run_options(t).enable_preview);
    let acceptance = Acceptance { release: release.into(), preview, built_in_loader };
    let def = t.unlocked(|_| read_class(bytes, name, acceptance));
    def.map_err(|refusal| t.throw_with(refusal.class.name(), refusal.message.as_deref(), None))
}

/// Like [`read`], and checks that the class has the name that was asked for, and one that the loader may use.
pub fn read_named(t: &mut Thread, loader: LoaderId, asked: Option<&str>, bytes: Bytes) -> Result<ClassDef> {
    let def = read(t, loader, asked, bytes)?;
    if let Some(asked) = asked.filter(|&asked| asked != def.name()) {
        return Err(t.throw_link_error(&LinkError::WrongName { asked: asked.into(), found: def.name().into() }, None));
    }
    if def.name().starts_with("java/") && !is_boot_or_platform(t, loader) {
        let package = binary_name(package_of(def.name()));
        return Err(t.throw("java/lang/SecurityException", format_args!("Prohibited package name: {package}")));
    }
    Ok(def)
}
