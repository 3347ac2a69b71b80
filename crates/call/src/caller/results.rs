//! Reading what a method returned or threw.

use clinit_reflect::unbox;
use clinit_vm::{ARRAY_BASE, Kind, LoaderId, Obj, Thread, Thrown, Value};

use super::{Exception, Json, Result, Returned, tagged};

/// How a result is written in JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// For one who knows the result's type: bytes are a string, and a collection is its `toString()`.
    Plain,
    /// What JSON has no form for is [tagged], and a collection gives its elements.
    Tagged,
}

impl Form {
    pub(super) fn read(self, t: &mut Thread, kind: Kind, value: Value) -> Result<Returned> {
        let (kind, value) = value.object().and_then(|object| unbox(t, object)).unwrap_or((kind, value));
        let json = self.json_of(t, kind, value)?;
        let is_string = |object| t.heap.class_of(object) == t.well_known.string;
        let text = match (value, &json) {
            (Value::Void, _) => None,
            (Value::Float(_) | Value::Double(_), _) => Some(java_text(t, value)?),
            (Value::Reference(Some(object)), _) if is_string(object) => Some(t.string(object)),
            (_, Json::String(text)) => Some(text.clone()),
            _ => Some(json.to_string()),
        };
        Ok(Returned { json, text })
    }

    fn json_of(self, t: &mut Thread, kind: Kind, value: Value) -> Result<Json> {
        t.check_native_stack()?;
        Ok(match value {
            Value::Void | Value::Reference(None) => Json::Null,
            Value::Int(flag) if kind == Kind::Boolean => (flag != 0).into(),
            Value::Int(unit) if kind == Kind::Char && self == Form::Tagged => self.text_of(&[unit as u16]),
            Value::Int(unit) if kind == Kind::Char => {
                char::from_u32(unit as u32).map_or(unit.into(), |c| c.to_string().into())
            }
            Value::Int(number) => number.into(),
            Value::Long(number) => number.into(),
            // JSON has no number for NaN or an infinity.
            Value::Float(_) | Value::Double(_) => {
                let text = java_text(t, value)?;
                serde_json::from_str(&text).unwrap_or_else(|_| self.tag(tagged::DOUBLE, text.into()))
            }
            Value::Reference(Some(object)) => self.json_of_object(t, object)?,
        })
    }

    fn json_of_object(self, t: &mut Thread, object: Obj) -> Result<Json> {
        if let Some((kind, value)) = unbox(t, object) {
            return self.json_of(t, kind, value);
        }
        Ok(match t.class_of(object).element_kind() {
            Some(Kind::Byte) => {
                let hex: String = t.heap.elements::<u8>(object).iter().map(|byte| format!("{byte:02x}")).collect();
                self.tag(tagged::BYTES, hex.into())
            }
            Some(Kind::Char) => self.text_of(&t.heap.elements(object)),
            Some(kind) => {
                let element = |t: &mut Thread, index| {
                    let bits = t.heap.read_bits(object, ARRAY_BASE + index * kind.size(), kind);
                    let value = Value::from_bits(kind, bits);
                    value.object().map(|element| t.root(element));
                    self.json_of(t, kind, value)
                };
                (0..t.heap.array_length(object) as u32).map(|index| element(t, index)).collect::<Result<_>>()?
            }
            None if self == Form::Tagged && is_a(t, object, "java/util/Collection")? => self.elements_of(t, object)?,
            None if self == Form::Tagged && is_a(t, object, "java/util/Map")? => self.entries_of(t, object)?,
            None => {
                let text: Option<Obj> = t.call_virtual(object, "toString", "()Ljava/lang/String;", ())?;
                text.map_or(Json::Null, |text| self.text_of(&t.chars(text).units().collect::<Vec<_>>()))
            }
        })
    }

    fn elements_of(self, t: &mut Thread, collection: Obj) -> Result<Json> {
        let array: Option<Obj> = t.call_virtual(collection, "toArray", "()[Ljava/lang/Object;", ())?;
        self.json_of(t, Kind::Reference, Value::Reference(array))
    }

    fn entries_of(self, t: &mut Thread, map: Obj) -> Result<Json> {
        const GETTER: &str = "()Ljava/lang/Object;";
        // The copy is of the JDK's own class, so its entries are what they claim to be.
        let copy = t.construct("java/util/LinkedHashMap", "(Ljava/util/Map;)V", (map,))?;
        let entries: Obj = t.call_virtual(copy, "entrySet", "()Ljava/util/Set;", ())?;
        let iterator: Obj = t.call_virtual(entries, "iterator", "()Ljava/util/Iterator;", ())?;
        let mut pairs = Vec::new();
        while t.call_virtual(iterator, "hasNext", "()Z", ())? {
            let entry: Obj = t.call_virtual(iterator, "next", GETTER, ())?;
            let mut part = |getter| {
                let part: Option<Obj> = t.call_virtual(entry, getter, GETTER, ())?;
                self.json_of(t, Kind::Reference, Value::Reference(part))
            };
            pairs.push(Json::from([part("getKey")?, part("getValue")?]));
        }
        Ok(tagged::tag(tagged::MAP, pairs.into()))
    }

    /// Obfuscated text is often not Unicode, and is then given as its UTF-16 units.
    fn text_of(self, units: &[u16]) -> Json {
        String::from_utf16(units).map_or_else(|_| self.tag(tagged::UNITS, units.into()), Json::String)
    }

    fn tag(self, tag: &str, content: Json) -> Json {
        if self == Form::Tagged { tagged::tag(tag, content) } else { content }
    }
}

fn is_a(t: &mut Thread, object: Obj, interface: &str) -> Result<bool> {
    let interface = t.load_class(LoaderId::BOOT, interface)?;
    Ok(t.is_instance(object, interface))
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
