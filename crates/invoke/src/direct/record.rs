//! `ObjectMethods`: a record's `equals`, `hashCode` and `toString`.

use clinit_model::{Constant, ReferenceKind};
use clinit_vm::{CallTarget, ClassId, FieldId, JavaType, Kind, MethodId, Obj, Result, Thread, Value};

use super::text::Template;
use super::{Site, linked_to};
use crate::constant::Handle;
use crate::member::Member;

pub(super) fn link(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    let [Constant::Class(record), names, getters @ ..] = site.arguments else { return Ok(None) };
    let record = site.class(t, *record)?;
    let Some(names) = site.string(*names).filter(|_| record == site.from.id()) else { return Ok(None) };
    let Some(fields) = fields(t, site, getters)? else { return Ok(None) };
    let known = &t.well_known;
    match site.name {
        "equals" if site.has_type(&[record, known.object], known.primitive(Kind::Boolean)) => {
            link_equals(t, record, fields)
        }
        "hashCode" if site.has_type(&[record], known.primitive(Kind::Int)) => link_hash_code(t, fields),
        "toString" if site.has_type(&[record], known.string) => link_to_string(t, record, &names, fields),
        _ => Ok(None),
    }
}

/// `None` unless each getter reads an instance field of the calling class.
fn fields(t: &mut Thread, site: &Site, getters: &[Constant]) -> Result<Option<Vec<FieldId>>> {
    let field = |getter: &Constant| {
        let Constant::MethodHandle(index) = *getter else { return Ok(None) };
        let Handle { reference, member: Member::Field(field), .. } = Handle::resolve(t, site.from, index)? else {
            return Ok(None);
        };
        let reads_own_field = reference.kind == ReferenceKind::GetField && field.class == site.from.id();
        Ok((reads_own_field && !t.field(field).access().is_static()).then_some(field))
    };
    getters.iter().map(field).collect()
}

fn link_equals(t: &mut Thread, record: ClassId, fields: Vec<FieldId>) -> Result<Option<CallTarget>> {
    let objects_equal = objects_method(t, "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z")?;
    linked_to(move |t, arguments| {
        if arguments[0] == arguments[1] {
            return Ok(true.into());
        }
        let Some(other) = Obj::from_bits(arguments[1]).filter(|&other| t.is_instance(other, record)) else {
            return Ok(false.into());
        };
        let this = receiver(t, arguments)?;
        // The JDK starts from the last field, which shows if an `equals` has effects.
        for &field in fields.iter().rev() {
            let (a, b) = (t.get_field(this, field), t.get_field(other, field));
            let is_equal = canonical_bits(a) == canonical_bits(b)
                || a.object().is_some() && t.call::<bool>(objects_equal, (a, b))?;
            if !is_equal {
                return Ok(false.into());
            }
        }
        Ok(true.into())
    })
}

fn link_hash_code(t: &mut Thread, fields: Vec<FieldId>) -> Result<Option<CallTarget>> {
    let hash_of_object = objects_method(t, "hashCode", "(Ljava/lang/Object;)I")?;
    linked_to(move |t, arguments| {
        let this = receiver(t, arguments)?;
        let mut hash = 0i32;
        for &field in &fields {
            let value = t.get_field(this, field);
            let bits = canonical_bits(value);
            let own = match t.field_slot(field).1 {
                Kind::Boolean if bits == 0 => 1237,
                Kind::Boolean => 1231,
                Kind::Long | Kind::Double => (bits ^ bits >> 32) as i32,
                Kind::Reference => t.call(hash_of_object, (value,))?,
                _ => bits as i32,
            };
            hash = hash.wrapping_mul(31).wrapping_add(own);
        }
        Ok(hash.into_bits())
    })
}

fn link_to_string(t: &mut Thread, record: ClassId, names: &[u16], fields: Vec<FieldId>) -> Result<Option<CallTarget>> {
    let names: Vec<&[u16]> = names.split(|&unit| unit == u16::from(b';')).filter(|name| !name.is_empty()).collect();
    if names.len() != fields.len() {
        return Ok(None);
    }
    let mut template = Template::new(t)?;
    let simple_name = t.call_virtual(t.mirror(record), "getSimpleName", "()Ljava/lang/String;", ())?;
    template.add_text(t.chars(simple_name).units().chain("[".encode_utf16()));
    for (position, (name, &field)) in names.into_iter().zip(&fields).enumerate() {
        let separator = if position == 0 { "" } else { ", " };
        template.add_text(separator.encode_utf16().chain(name.iter().copied()).chain("=".encode_utf16()));
        template.add_hole(t.field_slot(field).1);
    }
    template.add_text("]".encode_utf16());
    linked_to(move |t, arguments| {
        let this = receiver(t, arguments)?;
        let values: Vec<Value> = fields.iter().map(|&field| t.get_field(this, field)).collect();
        template.fill(t, values.into_iter()).map(JavaType::into_bits)
    })
}

fn objects_method(t: &mut Thread, name: &str, descriptor: &str) -> Result<MethodId> {
    let objects = t.boot_class("java/util/Objects")?;
    t.initialize(objects)?;
    t.require_method(objects, name, descriptor)
}

fn receiver(t: &mut Thread, arguments: &[u32]) -> Result<Obj> {
    Obj::from_bits(arguments[0]).ok_or_else(|| t.null_pointer())
}

/// All NaNs are one, as in `Double.doubleToLongBits`.
fn canonical_bits(value: Value) -> u64 {
    match value {
        Value::Float(value) if value.is_nan() => 0x7fc0_0000,
        Value::Double(value) if value.is_nan() => 0x7ff8_0000_0000_0000,
        _ => value.bits(),
    }
}
