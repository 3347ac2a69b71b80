//! Making a Java value from JSON or text, by the parameter's type.

use clinit_model::FieldType;
use clinit_reflect::{box_value, wrapper_name};
use clinit_vm::{ARRAY_BASE, JavaString, Kind, LoaderId, MethodId, Obj, Thread, Value};

use super::target::parameters;
use super::{Caller, Failure, Json, Result, tagged};

const STRING: &str = "java/lang/String";
/// The static methods that make a value from its text, as those of `Uri`, `ComponentName`, `UUID`, `Locale` and `Charset`.
const FACTORIES: &[&str] = &["parse", "unflattenFromString", "fromString", "forLanguageTag", "forName", "valueOf"];

/// Whether a parameter of this type gets the app's `Application`, and takes no argument.
pub fn is_supplied(parameter: FieldType) -> bool {
    let names = ["android/content/Context", "android/content/ContextWrapper", "android/app/Application"];
    parameter.class_name().is_some_and(|name| names.contains(&name))
}

impl Caller {
    pub(super) fn arguments_for(&mut self, t: &mut Thread, method: MethodId, given: &[Json]) -> Result<Vec<Value>> {
        let class = t.class(method.class).clone();
        let declared = class.def().expect("it has a method").method(method.index);
        let (mut values, mut given) = (Vec::new(), given.iter().zip(1..));
        for parameter in parameters(declared) {
            values.push(match (!is_supplied(parameter)).then(|| given.next()).flatten() {
                None => self.application(t)?.into(),
                Some((json, position)) => {
                    convert(t, class.loader(), parameter, json).map_err(|failure| match failure {
                        Failure::Request(why) => Failure::Request(format!("argument {position}: {why}")),
                        thrown => thrown,
                    })?
                }
            });
        }
        Ok(values)
    }
}

fn convert(t: &mut Thread, loader: LoaderId, wanted: FieldType, json: &Json) -> Result<Value> {
    let mismatch = |hint: &str| Failure::Request(format!("{json} is no {wanted}{hint}"));
    let Some(name) = wanted.class_name() else {
        return primitive(Kind::of(&wanted.descriptor()), json).ok_or_else(|| mismatch(""));
    };
    let takes_text = matches!(name, STRING | "java/lang/CharSequence" | "java/lang/Object" | "[C");
    if json.is_null() || json == "null" && !takes_text {
        return Ok(Value::NULL);
    }
    if let Some(kind) = Kind::PRIMITIVES.into_iter().skip(1).find(|&kind| wrapper_name(kind) == name) {
        return Ok(box_value(t, kind, primitive(kind, json).ok_or_else(|| mismatch(""))?)?.into());
    }
    if let Some((tag, content)) = tagged::parts(json) {
        let (object, class) = (tagged::to_object(t, tag, content)?, t.load_class(loader, name)?);
        return if t.is_instance(object, class) { Ok(object.into()) } else { Err(mismatch("")) };
    }
    let object = match (name, json, wanted.component()) {
        ("java/lang/Object", _, _) => return natural(t, json),
        ("[B", Json::String(text), _) if !text.starts_with('[') => {
            t.byte_array_from(&from_hex(text).ok_or_else(|| mismatch("; write it in hex, as 01ff"))?)?
        }
        ("[C", Json::String(text), _) => t.array_from(&text.encode_utf16().collect::<Vec<_>>())?,
        (_, _, Some(component)) => {
            let items = list(json).ok_or_else(|| mismatch("; write it as a JSON array"))?;
            array(t, loader, name, component, &items)?
        }
        (STRING | "java/lang/CharSequence", Json::Array(units), _) => {
            let units: Option<Vec<_>> = units.iter().map(|unit| u16::try_from(unit.as_u64()?).ok()).collect();
            t.string_from(JavaString::Utf16(&units.ok_or_else(|| mismatch(""))?))?
        }
        (STRING | "java/lang/CharSequence", _, _) => t.new_string(&text_of(json))?,
        ("java/util/List" | "java/util/Collection" | "java/util/ArrayList" | "java/lang/Iterable", _, _) => {
            return natural(t, &list(json).ok_or_else(|| mismatch("; write it as a JSON array"))?.into());
        }
        _ => from_text(t, loader, name, &text_of(json))?.ok_or_else(|| mismatch("; only null can be passed for it"))?,
    };
    Ok(object.into())
}

fn text_of(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), str::to_owned)
}

fn list(json: &Json) -> Option<Vec<Json>> {
    json.as_array().cloned().or_else(|| serde_json::from_str(json.as_str()?).ok())
}

fn primitive(kind: Kind, json: &Json) -> Option<Value> {
    let text = text_of(tagged::parts(json).filter(|&(tag, _)| tag == tagged::DOUBLE).map_or(json, |(_, text)| text));
    match kind {
        Kind::Boolean => text.parse::<bool>().ok().map(Value::from),
        Kind::Float => text.parse::<f32>().ok().map(Value::from),
        Kind::Double => text.parse::<f64>().ok().map(Value::from),
        Kind::Char if json.is_string() && text.encode_utf16().count() == 1 => {
            text.encode_utf16().next().map(Value::from)
        }
        Kind::Char => u16::try_from(integer(&text, 17)?).ok().map(Value::from),
        _ => Some(Value::from_bits(kind, integer(&text, kind.size() * 8)? as u64)),
    }
}

/// A signed number of this many bits. In hex, as in Java source, it may also be their pattern.
fn integer(text: &str, bits: u32) -> Option<i128> {
    let (number, limit) = match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => (i128::from_str_radix(&[sign, digits].concat(), 16).ok()?, 1 << bits),
        _ => (text.parse().ok()?, 1 << (bits - 1)),
    };
    (-(1 << (bits - 1))..limit).contains(&number).then_some(number)
}

pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |digit: u8| char::from(digit).to_digit(16);
    let (pairs, []) = text.trim_start_matches("0x").as_bytes().as_chunks() else { return None };
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

fn array(t: &mut Thread, loader: LoaderId, name: &str, component: FieldType, items: &[Json]) -> Result<Obj> {
    let (class, kind) = (t.load_class(loader, name)?, Kind::of(&name[1..]));
    let array = t.new_array(class, items.len().try_into().unwrap_or(i32::MAX))?;
    for (item, index) in items.iter().zip(0..) {
        match convert(t, loader, component, item)? {
            Value::Reference(element) => t.set_element(array, index, element)?,
            element => t.heap.write_bits(array, ARRAY_BASE + index as u32 * kind.size(), kind, element.bits()),
        }
    }
    Ok(array)
}

/// The object that a JSON value is by itself.
pub fn natural(t: &mut Thread, json: &Json) -> Result<Value> {
    if let Some((tag, content)) = tagged::parts(json) {
        return Ok(tagged::to_object(t, tag, content)?.into());
    }
    let (kind, value) = match json {
        Json::Null => return Ok(Value::NULL),
        Json::String(_) | Json::Object(_) => return Ok(t.new_string(&text_of(json))?.into()),
        Json::Array(items) => {
            let list = t.construct("java/util/ArrayList", "()V", ())?;
            for item in items {
                let item = natural(t, item)?;
                t.call_virtual::<bool>(list, "add", "(Ljava/lang/Object;)Z", (item,))?;
            }
            return Ok(list.into());
        }
        Json::Bool(flag) => (Kind::Boolean, Value::from(*flag)),
        Json::Number(number) => match number.as_i64().map(|long| i32::try_from(long).map_err(|_| long)) {
            Some(Ok(int)) => (Kind::Int, int.into()),
            Some(Err(long)) => (Kind::Long, long.into()),
            None => (Kind::Double, number.as_f64().unwrap_or(f64::NAN).into()),
        },
    };
    Ok(box_value(t, kind, value)?.into())
}

/// An enum's constant or a class by its name, or what a constructor or a factory makes of the text.
fn from_text(t: &mut Thread, loader: LoaderId, name: &str, text: &str) -> Result<Option<Obj>> {
    let clinit_linker::Lookup::Found(class) = t.find_class(loader, name) else { return Ok(None) };
    if name == "java/lang/Class" {
        let class = t.load_class(loader, &clinit_model::descriptor::internal_name(text))?;
        return Ok(Some(t.mirror(class)));
    }
    let string = t.new_string(text)?;
    if class.superclass().is_some_and(|superclass| superclass.name() == "java/lang/Enum") {
        let descriptor = "(Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Enum;";
        return match t.call_static("java/lang/Enum", "valueOf", descriptor, (t.mirror(class.id), string)) {
            Err(thrown) if t.is_exception(thrown, "java/lang/IllegalArgumentException") => {
                Err(Failure::Request(format!("{} has no constant {text}", class.java_name())))
            }
            constant => Ok(Some(constant?)),
        };
    }
    if let Some(constructor) = class.method("<init>", "(Ljava/lang/String;)V").filter(|_| !class.access().is_abstract())
    {
        return super::construct(t, constructor.id(), vec![string.into()]).map(Some);
    }
    let descriptors = [STRING, "java/lang/CharSequence"].map(|text| format!("(L{text};)L{name};"));
    let mut factories = FACTORIES
        .iter()
        .flat_map(|factory| descriptors.iter().flat_map(|descriptor| class.method(factory, descriptor)));
    let Some(factory) = factories.find(|factory| factory.access().is_static()) else { return Ok(None) };
    t.initialize(class.id)?;
    Ok(t.call(factory.id(), (string,))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primitives_are_read_as_java_writes_them() {
        let cases = [
            (Kind::Byte, "-128", Some(Value::Int(-128))),
            (Kind::Byte, "128", None),
            (Kind::Byte, "0xff", Some(Value::Int(-1))),
            (Kind::Int, "-0x10", Some(Value::Int(-16))),
            (Kind::Int, "0x100000000", None),
            (Kind::Int, "1.5", None),
            (Kind::Long, "-9223372036854775808", Some(Value::Long(i64::MIN))),
            (Kind::Char, "0", Some(Value::Int(48))),
            (Kind::Char, "0xffff", Some(Value::Int(0xffff))),
            (Kind::Char, "ab", None),
            (Kind::Double, "-Infinity", Some(Value::Double(f64::NEG_INFINITY))),
            (Kind::Boolean, "yes", None),
        ];
        for (kind, text, expected) in cases {
            assert_eq!(primitive(kind, &text.into()), expected, "{text} as {kind:?}");
        }
    }
}
