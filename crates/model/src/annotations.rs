//! Run-time annotations in class-file form (JVMS 4.7.16 to 4.7.22), which is what the JDK's own parser reads.

use clinit_classfile::{Attributes, ClassFile, Constant, CpIndex};

use crate::ClassDef;
use crate::class::Source;

/// What is annotated, by dense index.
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

impl ClassDef {
    /// The body of one attribute; `None` if there is none. Its indices are for [`Self::annotation_constant`].
    pub fn annotations(&self, owner: Annotated, table: AnnotationTable) -> Option<&[u8]> {
        match &self.source {
            Source::ClassFile(file) => Some(self.attributes_of(file, owner)?.get(table.attribute_name())?.data()),
            Source::Dex(class) => class.encoded_annotations(self).table(owner, table),
        }
    }

    pub fn annotation_constant(&self, index: u16) -> Option<AnnotationConstant<'_>> {
        match &self.source {
            Source::ClassFile(file) => Some(match file.pool().get(CpIndex(index))? {
                Constant::Utf8(bytes) => AnnotationConstant::Utf8(bytes),
                Constant::Integer(value) => AnnotationConstant::Int(value),
                Constant::Long(value) => AnnotationConstant::Long(value),
                Constant::Float(value) => AnnotationConstant::Float(value),
                Constant::Double(value) => AnnotationConstant::Double(value),
                _ => return None,
            }),
            Source::Dex(class) => class.encoded_annotations(self).constant(&class.file, index),
        }
    }

    /// One more than the largest index that [`Self::annotation_constant`] takes.
    pub fn annotation_pool_size(&self) -> usize {
        match &self.source {
            Source::ClassFile(file) => file.pool().slot_count(),
            Source::Dex(class) => class.encoded_annotations(self).pool_size(),
        }
    }

    fn attributes_of<'a>(&'a self, file: &'a ClassFile, owner: Annotated) -> Option<Attributes<'a>> {
        Some(match owner {
            Annotated::Class => file.attributes(),
            Annotated::Field(index) => self.field(index).class_file_member()?.attributes(),
            Annotated::Method(index) => self.method(index).class_file_member()?.attributes(),
            Annotated::RecordComponent(index) => file.attributes().record_components()?.nth(index as usize)?.attributes,
        })
    }
}

impl AnnotationTable {
    fn attribute_name(self) -> &'static str {
        match self {
            Self::Declaration => "RuntimeVisibleAnnotations",
            Self::Parameters => "RuntimeVisibleParameterAnnotations",
            Self::Default => "AnnotationDefault",
            Self::Types => "RuntimeVisibleTypeAnnotations",
        }
    }
}
