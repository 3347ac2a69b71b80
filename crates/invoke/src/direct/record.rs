//! `ObjectMethods`: a record's `equals`, `hashCode` and `toString`.

use std::sync::atomic::Ordering::Relaxed;

use clinit_model::{Constant, ReferenceKind};
use clinit_vm::{CallTarget, ClassId, JavaType, Kind, MethodId, Mutator, Obj, Result, Thread, Value};

use super::plain::PlainClasses;
use super::text::Template;
use super::{Site, linked_to};
use crate::constant::Handle;
use crate::member::Member;

/// A field of the record.
#[derive(Clone, Copy)]
struct Component {
    offset: u32,
    kind: Kind,
}

impl Component {
    #[inline]
    fn of(self, t: &Mutator, record: Obj) -> Value {
        Value::from_bits(self.kind, t.read_ordered(record, self.offset, self.kind, Relaxed))
    }
}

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
fn fields(t: &mut Thread, site: &Site, getters: &[Constant]) -> Result<Option<Vec<Component>>> {
    let field = |getter: &Constant| {
        let Constant::MethodHandle(index) = *getter else { return Ok(None) };
        let Handle { reference, member: Member::Field(field), .. } = Handle::resolve(t, site.from, index)? else {
            return Ok(None);
        };
        let reads_own_field = reference.kind == ReferenceKind::GetField && field.class == site.from.id();
        let (offset, kind) = t.field_slot(field);
        Ok((reads_own_field && !t.field(field).access().is_static()).then_some(Component { offset, kind }))
    };
    getters.iter().map(field).collect()
}

fn link_equals(t: &mut Thread, record: ClassId, fields: Vec<Component>) -> Result<Option<CallTarget>> {
    let objects_equal = objects_method(t, "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z")?;
    let other_record =
        move |t: &Mutator, bits| Obj::from_bits(bits).filter(|&other| t.is_subtype(t.class_of(other), record));
    linked_to(
        (fields, PlainClasses::new(t)?),
        move |(fields, plain), t, arguments| {
            let this = Obj::from_bits(arguments[0])?;
            let Some(other) = other_record(t, arguments[1]) else { return Some(false.into()) };
            let are_equal = |t: &mut Mutator, a, b| plain.are_equal(t, a, b).ok_or(());
            equals(t, |t| t, fields, [this, other], are_equal).ok().map(u64::from)
        },
        move |(fields, _), t, arguments| {
            let Some(other) = other_record(t.mutator(), arguments[1]) else {
                return Ok((arguments[0] == arguments[1]).into());
            };
            let this = receiver(t, arguments)?;
            equals(t, Thread::mutator, fields, [this, other], |t, a, b| t.call(objects_equal, (a, b))).map(u64::from)
        },
    )
}

/// `T` is a [`Mutator`] or a [`Thread`].
fn equals<T, E>(
    t: &mut T,
    mutator: impl Fn(&mut T) -> &mut Mutator,
    fields: &[Component],
    records: [Obj; 2],
    are_equal: impl Fn(&mut T, Option<Obj>, Option<Obj>) -> Result<bool, E>,
) -> Result<bool, E> {
    // The JDK starts from the last field, which shows if an `equals` has effects.
    for field in fields.iter().rev() {
        let [a, b] = records.map(|record| field.of(mutator(t), record));
        if canonical_bits(a) != canonical_bits(b) && (a.object().is_none() || !are_equal(t, a.object(), b.object())?) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn link_hash_code(t: &mut Thread, fields: Vec<Component>) -> Result<Option<CallTarget>> {
    let hash_of_object = objects_method(t, "hashCode", "(Ljava/lang/Object;)I")?;
    let combine = |hash: i32, own| hash.wrapping_mul(31).wrapping_add(own);
    linked_to(
        (fields, PlainClasses::new(t)?),
        move |(fields, plain), t, arguments| {
            let this = Obj::from_bits(arguments[0])?;
            let add = |hash, field: &Component| match field.of(t, this) {
                Value::Reference(object) => Some(combine(hash, plain.hash_code(t, object)?)),
                value => Some(combine(hash, primitive_hash(field.kind, value))),
            };
            fields.iter().try_fold(0, add).map(JavaType::into_bits)
        },
        move |(fields, _), t, arguments| {
            let this = receiver(t, arguments)?;
            let add = |hash, field: &Component| match field.of(t.mutator(), this) {
                Value::Reference(object) => Ok(combine(hash, t.call(hash_of_object, (object,))?)),
                value => Ok(combine(hash, primitive_hash(field.kind, value))),
            };
            fields.iter().try_fold(0, add).map(JavaType::into_bits)
        },
    )
}

fn primitive_hash(kind: Kind, value: Value) -> i32 {
    match (kind, canonical_bits(value)) {
        (Kind::Boolean, 0) => 1237,
        (Kind::Boolean, _) => 1231,
        (Kind::Long | Kind::Double, bits) => (bits ^ bits >> 32) as i32,
        (_, bits) => bits as i32,
    }
}

fn link_to_string(
    t: &mut Thread,
    record: ClassId,
    names: &[u16],
    fields: Vec<Component>,
) -> Result<Option<CallTarget>> {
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
        template.add_hole(field.kind);
    }
    template.add_text("]".encode_utf16());
    let values = |t: &Mutator, fields: &[Component], this| Vec::from_iter(fields.iter().map(|field| field.of(t, this)));
    linked_to(
        (template, fields),
        move |(template, fields), t, arguments| {
            let values = values(t, fields, Obj::from_bits(arguments[0])?);
            template.fill_quickly(t, values.into_iter()).map(JavaType::into_bits)
        },
        move |(template, fields), t, arguments| {
            let this = receiver(t, arguments)?;
            let values = values(t.mutator(), fields, this);
            template.fill(t, values.into_iter()).map(JavaType::into_bits)
        },
    )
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
