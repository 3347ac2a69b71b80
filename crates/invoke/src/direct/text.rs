//! Builds a string from values, converting each as the `+` operator does (JLS §5.1.11).

use std::io::Write;

use clinit_vm::{JavaString, Kind, MethodId, Obj, Result, Thread, Value};

/// Stays one byte a character for as long as it can, as the JDK's strings do.
pub(super) enum Text {
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
}

impl Text {
    pub fn from_units(units: &[u16]) -> Text {
        let mut text = Text::Latin1(Vec::new());
        units.iter().for_each(|&unit| text.push_char(unit));
        text
    }

    pub fn chars(&self) -> JavaString<'_> {
        match self {
            Text::Latin1(bytes) => JavaString::Latin1(bytes),
            Text::Utf16(units) => JavaString::Utf16(units),
        }
    }

    fn push_char(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push(JavaString::Latin1(&[byte])),
            Err(_) => self.push(JavaString::Utf16(&[unit])),
        }
    }

    fn push_integer(&mut self, value: i64) {
        const LONGEST: usize = "-9223372036854775808".len();
        let mut digits = [0; LONGEST];
        let mut unused = &mut digits[..];
        write!(unused, "{value}").expect("there is room for any long");
        let length = LONGEST - unused.len();
        self.push(JavaString::Latin1(&digits[..length]));
    }

    fn push(&mut self, chars: JavaString) {
        match (&mut *self, chars) {
            (Text::Latin1(bytes), JavaString::Latin1(more)) => bytes.extend_from_slice(more),
            (Text::Utf16(units), JavaString::Utf16(more)) => units.extend_from_slice(more),
            (Text::Utf16(units), _) => units.extend(chars.units()),
            (Text::Latin1(_), _) => *self = Text::Utf16(self.chars().units().chain(chars.units()).collect()),
        }
    }
}

/// Fixed text with holes for values.
pub(super) struct Template {
    /// What comes before each hole, with the hole's type.
    holes: Vec<(Text, Kind)>,
    ending: Text,
    string_of_object: MethodId,
    string_of_float: MethodId,
    string_of_double: MethodId,
}

impl Template {
    pub fn new(t: &mut Thread) -> Result<Template> {
        let (helper, string) = (t.boot_class("java/lang/StringConcatHelper")?, t.well_known.string);
        t.initialize(helper)?;
        // JDK 11 has no helper for this.
        let (converter, name) = if t.jdk_release() > 11 { (helper, "stringOf") } else { (string, "valueOf") };
        Ok(Template {
            holes: Vec::new(),
            ending: Text::from_units(&[]),
            string_of_object: t.require_method(converter, name, "(Ljava/lang/Object;)Ljava/lang/String;")?,
            string_of_float: t.require_method(string, "valueOf", "(F)Ljava/lang/String;")?,
            string_of_double: t.require_method(string, "valueOf", "(D)Ljava/lang/String;")?,
        })
    }

    pub fn add_text(&mut self, units: impl IntoIterator<Item = u16>) {
        units.into_iter().for_each(|unit| self.ending.push_char(unit));
    }

    pub fn add_hole(&mut self, kind: Kind) {
        self.holes.push((std::mem::replace(&mut self.ending, Text::from_units(&[])), kind));
    }

    /// A new string, with one of `values` in each hole.
    pub fn fill(&self, t: &mut Thread, values: impl Iterator<Item = Value>) -> Result<Obj> {
        const USUAL_LENGTH: usize = 128;
        let mut text = Text::Latin1(Vec::with_capacity(USUAL_LENGTH));
        for ((before, kind), value) in self.holes.iter().zip(values) {
            text.push(before.chars());
            self.push_value(t, &mut text, *kind, value)?;
        }
        text.push(self.ending.chars());
        t.string_from(text.chars())
    }

    fn push_value(&self, t: &mut Thread, text: &mut Text, kind: Kind, value: Value) -> Result<()> {
        let string = match (kind, value) {
            (_, Value::Reference(Some(object))) if t.heap.class_of(object) == t.well_known.string => object,
            (_, Value::Reference(Some(object))) => {
                t.call::<Option<Obj>>(self.string_of_object, (object,))?.map_or_else(|| t.new_string("null"), Ok)?
            }
            (_, Value::Float(_)) => t.call(self.string_of_float, (value,))?,
            (_, Value::Double(_)) => t.call(self.string_of_double, (value,))?,
            _ => {
                match (kind, value) {
                    (Kind::Boolean, Value::Int(0)) => text.push(JavaString::Latin1(b"false")),
                    (Kind::Boolean, _) => text.push(JavaString::Latin1(b"true")),
                    (Kind::Char, Value::Int(unit)) => text.push_char(unit as u16),
                    (_, Value::Int(value)) => text.push_integer(value.into()),
                    (_, Value::Long(value)) => text.push_integer(value),
                    _ => text.push(JavaString::Latin1(b"null")),
                }
                return Ok(());
            }
        };
        // The text is built outside the heap, so it has to heed the heap's limit by itself.
        match text.chars().len() + t.chars(string).len() {
            length if length > i32::MAX as usize => Err(t.out_of_memory("Overflow: String length out of range")),
            length if length > t.heap.limit() => Err(t.out_of_memory("Java heap space")),
            _ => {
                text.push(t.chars(string));
                Ok(())
            }
        }
    }
}
