//! Classes as owned trees, which can be compared, edited and written to any dex file.
//!
//! Every index in a tree points into one [`Pool`], whatever file the class came from, so equal indices mean equal
//! things. Members, annotations and their elements are in the format's order, which goes by name alone.

mod code;
mod pool;
mod reader;

use clinit_dex::{FieldIdx, IndexKind, MemberIdx, MethodIdx, ProtoIdx, StringIdx, TypeIdx, Visibility};

pub use code::{Code, Debug, Label, Op, Operand, Payload, Position, Try};
pub use pool::{Pool, Proto, Set};
pub use reader::{Detail, TreeReader};

/// An index into any of the pool's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    pub kind: IndexKind,
    pub index: u32,
}

/// One `T` for each kind of index.
pub type PerKind<T> = [T; 8];

macro_rules! ids_from {
    ($($index:ident => $kind:ident),*) => {$(
        impl From<$index> for Id {
            fn from(index: $index) -> Id {
                Id { kind: IndexKind::$kind, index: index.0 }
            }
        }
    )*};
}

ids_from!(StringIdx => String, TypeIdx => Type, ProtoIdx => Proto, FieldIdx => Field, MethodIdx => Method);

impl From<MemberIdx> for Id {
    fn from(member: MemberIdx) -> Id {
        match member {
            MemberIdx::Field(field) => field.into(),
            MemberIdx::Method(method) => method.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub ty: TypeIdx,
    pub access_flags: u32,
    pub superclass: Option<TypeIdx>,
    pub interfaces: Vec<TypeIdx>,
    pub source_file: Option<StringIdx>,
    pub annotations: Vec<Annotation>,
    pub fields: Vec<Field>,
    /// The first values of the leading static fields.
    pub static_values: Vec<Value>,
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub id: FieldIdx,
    pub access_flags: u32,
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub id: MethodIdx,
    pub access_flags: u32,
    pub is_virtual: bool,
    pub code: Option<Box<Code>>,
    pub annotations: Vec<Annotation>,
    pub parameter_annotations: Vec<Vec<Annotation>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub visibility: Visibility,
    pub record: Record,
}

/// An annotation's type and elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub ty: TypeIdx,
    pub elements: Vec<(StringIdx, Value)>,
}

/// Floats are kept as bits, so that a NaN equals itself and the two zeros differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Id(Id),
    Enum(FieldIdx),
    Array(Vec<Value>),
    Record(Record),
    Null,
    Boolean(bool),
}

impl Class {
    /// A class with no members.
    pub fn new(ty: TypeIdx, access_flags: u32, superclass: Option<TypeIdx>) -> Class {
        Class {
            ty,
            access_flags,
            superclass,
            interfaces: Vec::new(),
            source_file: None,
            annotations: Vec::new(),
            fields: Vec::new(),
            static_values: Vec::new(),
            methods: Vec::new(),
        }
    }

    pub fn supertypes(&self) -> impl Iterator<Item = TypeIdx> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }

    /// Each field and method with its access flags.
    pub fn members(&self) -> impl Iterator<Item = (MemberIdx, u32)> {
        let fields = self.fields.iter().map(|field| (MemberIdx::Field(field.id), field.access_flags));
        fields.chain(self.methods.iter().map(|method| (MemberIdx::Method(method.id), method.access_flags)))
    }

    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        self.methods.iter().filter_map(|method| method.code.as_deref())
    }

    /// Every set of annotations: the class's, its members' and their parameters'.
    pub fn annotation_sets(&self) -> impl Iterator<Item = &Vec<Annotation>> {
        let fields = self.fields.iter().map(|field| &field.annotations);
        let methods = self.methods.iter().flat_map(|m| [&m.annotations].into_iter().chain(&m.parameter_annotations));
        [&self.annotations].into_iter().chain(fields).chain(methods)
    }

    /// Visits every id that the class itself holds, some more than once.
    pub fn visit_ids(&self, visit: &mut impl FnMut(Id)) {
        [self.ty].into_iter().chain(self.supertypes()).for_each(|ty| visit(ty.into()));
        self.source_file.into_iter().for_each(|name| visit(name.into()));
        self.fields.iter().for_each(|field| visit(field.id.into()));
        self.methods.iter().for_each(|method| visit(method.id.into()));
        self.static_values.iter().for_each(|value| value.visit_ids(visit));
        self.annotation_sets().flatten().for_each(|annotation| annotation.record.visit_ids(visit));
        for code in self.codes() {
            code.ids().for_each(&mut *visit);
            code.debug.iter().for_each(|debug| debug.visit_ids(visit));
        }
    }
}

impl Method {
    /// A direct method with no annotations.
    pub fn new(id: MethodIdx, access_flags: u32, code: Option<Code>) -> Method {
        let code = code.map(Box::new);
        Method { id, access_flags, is_virtual: false, code, annotations: Vec::new(), parameter_annotations: Vec::new() }
    }
}

impl Record {
    fn visit_ids(&self, visit: &mut impl FnMut(Id)) {
        visit(self.ty.into());
        for (name, value) in &self.elements {
            visit((*name).into());
            value.visit_ids(visit);
        }
    }
}

impl Value {
    /// Whether a static field starts with this value unless told otherwise.
    pub fn is_default(&self) -> bool {
        use Value::*;
        matches!(self, Byte(0) | Short(0) | Char(0) | Int(0) | Long(0) | Float(0) | Double(0) | Null | Boolean(false))
    }

    fn visit_ids(&self, visit: &mut impl FnMut(Id)) {
        match self {
            Value::Id(id) => visit(*id),
            Value::Enum(field) => visit((*field).into()),
            Value::Array(values) => values.iter().for_each(|value| value.visit_ids(visit)),
            Value::Record(record) => record.visit_ids(visit),
            _ => {}
        }
    }
}
