//! Between the VM's classes and the `java.lang.Class` objects that stand for them.

use std::sync::Arc;

use clinit_linker::{Class, ClassUse};
use clinit_model::descriptor::internal_name;
use clinit_vm::{ClassId, Field, JavaString, Loaded, Mutator, Obj, Result, Thread};

const NAME: Field<Option<Obj>> = Field::new("java/lang/Class", "name");
pub const PROTECTION_DOMAIN: Field<Option<Obj>> = Field::new("java/lang/Class", "protectionDomain");

pub fn class_of(t: &Thread, mirror: Obj) -> Arc<Class> {
    t.class(t.mirrored(mirror)).linked().clone()
}

/// Whether a loader has given the class of this binary name, for a thread that may lack the VM lock.
pub fn look_up(t: &Mutator, loader: Option<Obj>, name: Obj) -> Loaded {
    // The usual name needs no allocation, on which threads would contend.
    let mut room = [0; 256];
    if let JavaString::Latin1(bytes) = t.chars(name)
        && let Some(room) = room.get_mut(..bytes.len()).filter(|_| bytes.is_ascii())
    {
        room.iter_mut().zip(bytes).for_each(|(place, &byte)| *place = if byte == b'.' { b'/' } else { byte });
        return t.loaded_class(loader, str::from_utf8(room).expect("it is ASCII"));
    }
    t.loaded_class(loader, &internal_name(&t.chars(name).to_string()))
}

/// The mirror of that class, if the loader has.
pub fn class_already_given(t: &Mutator, loader: Option<Obj>, name: Obj) -> Option<Obj> {
    if let Loaded::Yes(class) = look_up(t, loader, name) { Some(t.mirror(class)) } else { None }
}

/// A `Class[]`.
pub fn array(t: &mut Thread, classes: &[ClassId]) -> Result<Obj> {
    t.object_array_from(t.well_known.class, classes, |t, &class| Ok(t.mirror(class)))
}

/// Resolves a name in the constant pool of `from`.
pub fn resolve(t: &mut Thread, from: &Arc<Class>, name: &str) -> Result<Arc<Class>> {
    t.linking(|t| clinit_linker::resolve_class(t, from, name, ClassUse::Constant))
}

/// A `String[]`.
pub fn strings<S: AsRef<str>>(t: &mut Thread, texts: &[S]) -> Result<Obj> {
    t.object_array_from(t.well_known.string, texts, |t, text| t.new_string(text.as_ref()))
}

pub fn optional_string(t: &mut Thread, text: Option<impl AsRef<str>>) -> Result<Option<Obj>> {
    text.map(|text| t.new_string(text.as_ref())).transpose()
}

/// `Class.getName`.
pub fn name(t: &mut Thread, mirror: Obj) -> Result<Obj> {
    if let Some(name) = t.get(mirror, NAME)? {
        return Ok(name);
    }
    let name = t.interned(&t.class(t.mirrored(mirror)).binary_name())?;
    t.set(mirror, NAME, Some(name)).map(|()| name)
}

/// That of an array is that of its elements.
pub fn protection_domain(t: &mut Thread, mirror: Obj) -> Result<Option<Obj>> {
    t.get(t.mirror(t.class(t.mirrored(mirror)).linked().element().id), PROTECTION_DOMAIN)
}

pub fn nest_host(t: &mut Thread, mirror: Obj) -> Result<Arc<Class>> {
    let class = class_of(t, mirror);
    t.linking(|t| clinit_linker::nest_host(t, &class))
}
