//! Builds a string from values, converting each as the `+` operator does (JLS §5.1.11).

use clinit_vm::{JavaString, Kind, MethodId, Mutator, Obj, Result, Thread, Value};

use super::plain::{Plain, PlainClasses};

/// A longer string is added only after a look at the heap's limit.
const MAX_SHORT_STRING: usize = 1 << 12;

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
        self.push(JavaString::Latin1(itoa::Buffer::new().format(value).as_bytes()));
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
    plain: PlainClasses,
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
            plain: PlainClasses::new(t)?,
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
        let text = self.text(values, |text, kind, value| match self.push_plain(t.mutator(), text, kind, value) {
            Some(()) => Ok(()),
            None => self.push_converted(t, text, value),
        })?;
        t.string_from(text.chars())
    }

    /// The same, if no Java code is needed to convert a value.
    pub fn fill_quickly(&self, t: &mut Mutator, values: impl Iterator<Item = Value>) -> Option<Obj> {
        let text = self.text(values, |text, kind, value| self.push_plain(t, text, kind, value).ok_or(())).ok()?;
        t.string_from(text.chars())
    }

    fn text<E>(
        &self,
        values: impl Iterator<Item = Value>,
        mut push_value: impl FnMut(&mut Text, Kind, Value) -> Result<(), E>,
    ) -> Result<Text, E> {
        const USUAL_LENGTH: usize = 128;
        let mut text = Text::Latin1(Vec::with_capacity(USUAL_LENGTH));
        for ((before, kind), value) in self.holes.iter().zip(values) {
            text.push(before.chars());
            push_value(&mut text, *kind, value)?;
        }
        text.push(self.ending.chars());
        Ok(text)
    }

    fn push_plain(&self, t: &Mutator, text: &mut Text, kind: Kind, value: Value) -> Option<()> {
        match (kind, value) {
            (Kind::Boolean, Value::Int(0)) => text.push(JavaString::Latin1(b"false")),
            (Kind::Boolean, _) => text.push(JavaString::Latin1(b"true")),
            (Kind::Char, Value::Int(unit)) => text.push_char(unit as u16),
            (_, Value::Int(value)) => text.push_integer(value.into()),
            (_, Value::Long(value)) => text.push_integer(value),
            (_, Value::Reference(object)) => match self.plain.view(t, object)? {
                Plain::Null => text.push(JavaString::Latin1(b"null")),
                Plain::String(chars) if chars.len() <= MAX_SHORT_STRING => text.push(chars),
                Plain::Integer(value) => text.push_integer(value.into()),
                Plain::Long(value) => text.push_integer(value),
                Plain::String(_) | Plain::EnumConstant(_) => return None,
            },
            _ => return None,
        }
        Some(())
    }

    fn push_converted(&self, t: &mut Thread, text: &mut Text, value: Value) -> Result<()> {
        let string = match value {
            Value::Reference(Some(object)) if t.heap.class_of(object) == t.well_known.string => object,
            Value::Float(_) => t.call(self.string_of_float, (value,))?,
            Value::Double(_) => t.call(self.string_of_double, (value,))?,
            _ => t.call::<Option<Obj>>(self.string_of_object, (value,))?.map_or_else(|| t.new_string("null"), Ok)?,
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
