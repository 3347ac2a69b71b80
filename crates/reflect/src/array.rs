//! `java.lang.reflect.Array`.

use clinit_vm::{ARRAY_BASE, ClassNatives, JavaType, Kind, Obj, Result, Thread, Thrown, Value};

use super::{box_value, unbox, widen};

const MISMATCH: &str = "argument type mismatch";

pub fn natives(class: &mut ClassNatives) {
    class
        .add("getLength", |t: &mut Thread, array| element_kind(t, array).map(|_| t.heap.array_length(array) as i32))
        .add("newArray", |t: &mut Thread, component, length: i32| {
            if length < 0 {
                return Err(t.throw_bare_on_jdk8("java/lang/NegativeArraySizeException", length));
            }
            t.new_object_array(t.mirrored(component), length)
        })
        .add("multiNewArray", new_multi_array)
        .add("get", |t: &mut Thread, array, index| {
            let (kind, value) = read(t, array, index)?;
            box_value(t, kind, value)
        })
        .add("set", set_boxed);
    typed::<bool>(class, "getBoolean", "setBoolean");
    typed::<i8>(class, "getByte", "setByte");
    typed::<u16>(class, "getChar", "setChar");
    typed::<i16>(class, "getShort", "setShort");
    typed::<i32>(class, "getInt", "setInt");
    typed::<i64>(class, "getLong", "setLong");
    typed::<f32>(class, "getFloat", "setFloat");
    typed::<f64>(class, "getDouble", "setDouble");
}

fn typed<T: JavaType + Into<Value>>(class: &mut ClassNatives, getter: &'static str, setter: &'static str) {
    class
        .add(getter, |t: &mut Thread, array, index| {
            require_primitive(t, array)?;
            let value = widen(read(t, array, index)?, T::KIND).and_then(|value| T::from_bits(value.bits()));
            value.ok_or_else(|| illegal(t, MISMATCH))
        })
        .add(setter, |t: &mut Thread, array, index, value: T| {
            require_primitive(t, array)?;
            write(t, array, index, Some((T::KIND, value.into())))
        });
}

fn illegal(t: &mut Thread, message: &str) -> Thrown {
    t.throw("java/lang/IllegalArgumentException", message)
}

fn element_kind(t: &mut Thread, array: Obj) -> Result<Kind> {
    t.class_of(array).element_kind().ok_or_else(|| illegal(t, "Argument is not an array"))
}

fn require_primitive(t: &mut Thread, array: Obj) -> Result<()> {
    match element_kind(t, array)? {
        Kind::Reference => Err(illegal(t, "Argument is not an array of primitive type")),
        _ => Ok(()),
    }
}

fn place(t: &mut Thread, array: Obj, index: i32) -> Result<(u32, Kind)> {
    let kind = element_kind(t, array)?;
    if index as usize >= t.heap.array_length(array) {
        return Err(t.throw_with("java/lang/ArrayIndexOutOfBoundsException", None, None));
    }
    Ok((ARRAY_BASE + index as u32 * kind.size(), kind))
}

fn read(t: &mut Thread, array: Obj, index: i32) -> Result<(Kind, Value)> {
    let (offset, kind) = place(t, array, index)?;
    Ok((kind, Value::from_bits(kind, t.heap.read_bits(array, offset, kind))))
}

fn write(t: &mut Thread, array: Obj, index: i32, value: Option<(Kind, Value)>) -> Result<()> {
    let (offset, kind) = place(t, array, index)?;
    let value = value.and_then(|value| widen(value, kind)).ok_or_else(|| illegal(t, MISMATCH))?;
    t.heap.write_bits(array, offset, kind, value.bits());
    Ok(())
}

fn set_boxed(t: &mut Thread, array: Obj, index: i32, element: Option<Obj>) -> Result<()> {
    match (place(t, array, index)?.1, element) {
        (Kind::Reference, Some(element)) if !t.can_store(array, element) => {
            Err(illegal(t, "array element type mismatch"))
        }
        (Kind::Reference, _) => t.set_element(array, index, element),
        (_, Some(element)) => write(t, array, index, unbox(t, element)),
        (_, None) => Err(t.throw_with("java/lang/IllegalArgumentException", None, None)),
    }
}

fn new_multi_array(t: &mut Thread, element: Obj, lengths: Obj) -> Result<Obj> {
    let lengths = t.heap.elements::<i32>(lengths);
    if lengths.is_empty() {
        return Err(illegal(t, "Wrong number of dimensions"));
    }
    let class = lengths.iter().try_fold(t.mirrored(element), |class, _| t.array_class(class))?;
    t.new_multi_array(class, &lengths)
}
