//! Reading what a method returned or threw.

use clinit_reflect::unbox;
use clinit_vm::{ARRAY_BASE, Kind, Obj, Thread, Thrown, Value};

use super::{Exception, Json, Result, Returned};

pub fn read(t: &mut Thread, kind: Kind, value: Value) -> Result<Returned> {
    let (kind, value) = value.object().and_then(|object| unbox(t, object)).unwrap_or((kind, value));
    let json = to_json(t, kind, value)?;
    let text = match (value, &json) {
        (Value::Void, _) => None,
        (Value::Float(_) | Value::Double(_), _) => Some(java_text(t, value)?),
        (Value::Reference(Some(object)), _) if t.heap.class_of(object) == t.well_known.string => Some(t.string(object)),
        (_, Json::String(text)) => Some(text.clone()),
        _ => Some(json.to_string()),
    };
    Ok(Returned { json, text })
}

fn to_json(t: &mut Thread, kind: Kind, value: Value) -> Result<Json> {
    t.check_native_stack()?;
    Ok(match value {
        Value::Void | Value::Reference(None) => Json::Null,
        Value::Int(flag) if kind == Kind::Boolean => (flag != 0).into(),
        Value::Int(unit) if kind == Kind::Char => {
            char::from_u32(unit as u32).map_or(unit.into(), |c| c.to_string().into())
        }
        Value::Int(number) => number.into(),
        Value::Long(number) => number.into(),
        // JSON has no number for NaN or an infinity.
        Value::Float(_) | Value::Double(_) => {
            let text = java_text(t, value)?;
            serde_json::from_str(&text).unwrap_or(Json::String(text))
        }
        Value::Reference(Some(object)) => object_to_json(t, object)?,
    })
}

fn object_to_json(t: &mut Thread, object: Obj) -> Result<Json> {
    if let Some((kind, value)) = unbox(t, object) {
        return to_json(t, kind, value);
    }
    Ok(match t.class_of(object).element_kind() {
        Some(Kind::Byte) => {
            t.heap.elements::<u8>(object).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
        }
        Some(Kind::Char) => from_units(t.heap.elements(object)),
        Some(kind) => {
            let element = |t: &mut Thread, index| {
                let value = Value::from_bits(kind, t.heap.read_bits(object, ARRAY_BASE + index * kind.size(), kind));
                value.object().map(|element| t.root(element));
                to_json(t, kind, value)
            };
            (0..t.heap.array_length(object) as u32).map(|index| element(t, index)).collect::<Result<_>>()?
        }
        None => {
            let text: Option<Obj> = t.call_virtual(object, "toString", "()Ljava/lang/String;", ())?;
            text.map_or(Json::Null, |text| from_units(&t.chars(text).units().collect::<Vec<_>>()))
        }
    })
}

/// Obfuscated text is often not Unicode, and is then given as its UTF-16 units.
fn from_units(units: &[u16]) -> Json {
    String::from_utf16(units).map_or_else(|_| units.into(), Json::String)
}

fn java_text(t: &mut Thread, number: Value) -> Result<String> {
    let descriptor = format!("({})Ljava/lang/String;", number.kind().letter());
    let text = t.call_static("java/lang/String", "valueOf", &descriptor, (number,))?;
    Ok(t.string(text))
}

/// The exception's own methods may throw in their turn. What the VM knows of it then stands in.
pub fn describe(t: &mut Thread, exception: Obj) -> Exception {
    let message = t.call_virtual::<Option<Obj>>(exception, "getMessage", "()Ljava/lang/String;", ());
    let message = message.ok().flatten().map(|message| t.string(message));
    let trace = trace_of(t, exception).unwrap_or_else(|_| clinit_jdk::describe(t, Thrown::Exception(exception)));
    Exception { class: t.class_of(exception).binary_name(), message, trace }
}

fn trace_of(t: &mut Thread, exception: Obj) -> Result<String> {
    let text = t.construct("java/io/StringWriter", "()V", ())?;
    let writer = t.construct("java/io/PrintWriter", "(Ljava/io/Writer;)V", (text,))?;
    t.call_virtual::<()>(exception, "printStackTrace", "(Ljava/io/PrintWriter;)V", (writer,))?;
    let text = t.call_virtual(text, "toString", "()Ljava/lang/String;", ())?;
    Ok(t.string(text))
}
