//! Run-time annotations in class-file form (JVMS §4.7.16 to §4.7.22), which is what the JDK's own parser reads.

/// What is annotated. A member is given by its index in its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Annotated {
    Class,
    Field(u32),
    Method(u32),
    RecordComponent(u32),
}

/// Which attribute is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnnotationTable {
    /// `RuntimeVisibleAnnotations`.
    Declaration,
    /// `RuntimeVisibleParameterAnnotations`.
    Parameters,
    /// `AnnotationDefault`.
    Default,
    /// `RuntimeVisibleTypeAnnotations`. Dex does not keep them.
    Types,
}

/// An entry of the pool that annotations refer to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnnotationConstant<'a> {
    /// Modified UTF-8.
    Utf8(&'a [u8]),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

impl AnnotationTable {
    pub(crate) fn attribute_name(self) -> &'static str {
        match self {
            Self::Declaration => "RuntimeVisibleAnnotations",
            Self::Parameters => "RuntimeVisibleParameterAnnotations",
            Self::Default => "AnnotationDefault",
            Self::Types => "RuntimeVisibleTypeAnnotations",
        }
    }
}
