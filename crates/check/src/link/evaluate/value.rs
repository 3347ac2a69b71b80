//! What is known of the content of a register.

use clinit_model::{ClassIndex, FieldType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::link) enum Value<'p> {
    Unknown,
    /// Zero is also `false` and `null`.
    Int(i32),
    /// `SDK_INT`.
    Level,
    Text(&'p [u8]),
    /// A `java.lang.Class`.
    Class(ClassName<'p>),
    /// An object that the method has made, of exactly this class.
    New(ClassIndex),
    /// The array of classes, the method type or the reflected member that the instruction at this index gives.
    ResultOf(usize),
    /// Some other object, and so not null.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::link) enum ClassName<'p> {
    /// In internal form.
    Literal(&'p str),
    /// As `Class.forName` takes it.
    Probed(&'p str),
    /// By its letter in descriptors, which may be `V`.
    Primitive(u8),
}

impl<'p> Value<'p> {
    pub fn of_type(ty: FieldType<'p>) -> Value<'p> {
        Value::Class(match ty {
            FieldType::Reference(name) => ClassName::Literal(name),
            FieldType::Primitive(primitive) => ClassName::Primitive(primitive.descriptor().as_bytes()[0]),
        })
    }

    pub fn join(self, other: Value<'p>) -> Value<'p> {
        match self {
            _ if self == other => self,
            _ if self.is_object() && other.is_object() => Value::Object,
            _ => Value::Unknown,
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Value::Int(_) | Value::Level | Value::Text(_))
    }

    pub fn is_object(self) -> bool {
        !matches!(self, Value::Unknown | Value::Int(_) | Value::Level)
    }

    /// What another method can know of it. An index means nothing there.
    pub fn outside_method(self) -> Value<'p> {
        if matches!(self, Value::New(_) | Value::ResultOf(_)) { Value::Object } else { self }
    }
}
