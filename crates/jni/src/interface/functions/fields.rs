//! Fields. One pair of functions serves instance and static ones, since a field's id says which it is.

use clinit_vm::{ClassId, FieldId, Kind, Obj, Result, Thread};

use super::{Register, Returned};
use crate::interface::convert::{self, FromC};
use crate::interface::env::Jni;
use crate::interface::table::{Entry, Function};

pub fn get_field_id(t: &mut Jni, class: ClassId, name: String, descriptor: String) -> Result<FieldId> {
    field_id(t, class, &name, &descriptor, false)
}

pub fn get_static_field_id(t: &mut Jni, class: ClassId, name: String, descriptor: String) -> Result<FieldId> {
    field_id(t, class, &name, &descriptor, true).inspect(|&field| t.expect_writes(field))
}

fn field_id(t: &mut Thread, class: ClassId, name: &str, descriptor: &str, is_static: bool) -> Result<FieldId> {
    t.initialize(class)?;
    let found = t.find_field(class, name, descriptor).filter(|&field| t.field(field).access().is_static() == is_static);
    found.ok_or_else(|| {
        let class = t.class(class);
        let message = match (t.platform.is_android(), is_static) {
            (true, _) => {
                format!("no \"{descriptor}\" field \"{name}\" in class \"L{};\" or its superclasses", class.name())
            }
            (false, true) => name.to_owned(),
            (false, false) => format!("{}.{name} {descriptor}", class.binary_name()),
        };
        t.throw("java/lang/NoSuchFieldError", message)
    })
}

pub fn getter(kind: &Kind) -> Entry {
    match kind {
        Kind::Float => get::<f32>.entry(),
        Kind::Double => get::<f64>.entry(),
        _ => get::<u64>.entry(),
    }
}

pub fn setter(kind: &Kind) -> Entry {
    match kind {
        Kind::Float => set::<f32>.entry(),
        Kind::Double => set::<f64>.entry(),
        _ => set::<u64>.entry(),
    }
}

/// A static field may be named through a subclass, or with no class at all.
fn holder(t: &mut Thread, subject: Option<Obj>, field: FieldId) -> Result<Obj> {
    let holder = if t.field(field).access().is_static() { Some(t.mirror(field.class)) } else { subject };
    holder.ok_or_else(|| t.null_pointer())
}

fn get<R: Register>(t: &mut Jni, subject: Option<Obj>, field: FieldId) -> Result<Returned<R>> {
    let holder = holder(t, subject, field)?;
    Ok(t.get_field(holder, field).into())
}

fn set<R: Register + FromC>(t: &mut Jni, subject: Option<Obj>, field: FieldId, value: R) -> Result<()> {
    let (holder, (_, kind)) = (holder(t, subject, field)?, t.field_slot(field));
    let value = convert::value(t, kind, value.bits());
    t.set_field(holder, field, value);
    Ok(())
}
