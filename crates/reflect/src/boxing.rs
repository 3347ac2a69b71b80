//! Primitive values in and out of their wrappers.

use clinit_vm::{FieldId, Kind, LoaderId, Obj, Result, Thread, Value};

/// Each kind's wrapper, and the descriptor of its `valueOf`.
const WRAPPERS: [(Kind, &str, &str); 8] = [
    (Kind::Int, "java/lang/Integer", "(I)Ljava/lang/Integer;"),
    (Kind::Long, "java/lang/Long", "(J)Ljava/lang/Long;"),
    (Kind::Boolean, "java/lang/Boolean", "(Z)Ljava/lang/Boolean;"),
    (Kind::Double, "java/lang/Double", "(D)Ljava/lang/Double;"),
    (Kind::Char, "java/lang/Character", "(C)Ljava/lang/Character;"),
    (Kind::Float, "java/lang/Float", "(F)Ljava/lang/Float;"),
    (Kind::Byte, "java/lang/Byte", "(B)Ljava/lang/Byte;"),
    (Kind::Short, "java/lang/Short", "(S)Ljava/lang/Short;"),
];

/// For a kind that has no wrapper, `Object`.
pub fn wrapper_name(kind: Kind) -> &'static str {
    WRAPPERS.iter().find(|wrapper| wrapper.0 == kind).map_or("java/lang/Object", |wrapper| wrapper.1)
}

/// A reference stays as it is, and `void` becomes null.
pub fn box_value(t: &mut Thread, kind: Kind, value: Value) -> Result<Option<Obj>> {
    match WRAPPERS.iter().find(|wrapper| wrapper.0 == kind) {
        Some((_, class, descriptor)) => t.call_static(class, "valueOf", descriptor, (value,)),
        None => Ok(value.object()),
    }
}

/// `None` unless the object is a wrapper.
pub fn unbox(t: &Thread, object: Obj) -> Option<(Kind, Value)> {
    let class = Some(t.class_of(object)).filter(|class| class.loader() == LoaderId::BOOT)?;
    let &(kind, ..) = WRAPPERS.iter().find(|wrapper| wrapper.1 == class.name())?;
    let index = class.def()?.fields_named("value").next()?.index();
    let (offset, _) = t.field_slot(FieldId { class: class.id(), index });
    Some((kind, Value::from_bits(kind, t.heap.read_bits(object, offset, kind))))
}

/// An identity or widening primitive conversion (JLS §5.1.2), if there is one.
pub fn widen((from, value): (Kind, Value), to: Kind) -> Option<Value> {
    use Kind::*;
    Some(match (from, value, to) {
        _ if from == to => value,
        (Boolean, ..) => return None,
        (Byte, _, Short) | (_, Value::Int(_), Int) => value,
        (_, Value::Int(value), Long) => Value::Long(value.into()),
        (_, Value::Int(value), Float) => Value::Float(value as f32),
        (_, Value::Int(value), Double) => Value::Double(value.into()),
        (_, Value::Long(value), Float) => Value::Float(value as f32),
        (_, Value::Long(value), Double) => Value::Double(value as f64),
        (_, Value::Float(value), Double) => Value::Double(value.into()),
        _ => return None,
    })
}
