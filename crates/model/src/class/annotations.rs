//! Reading a class's run-time annotations, in class-file form whatever the class's own format.

use clinit_classfile::{Attributes, ClassFile, Constant, CpIndex};

use super::{ClassDef, Storage};
use crate::annotations::{Annotated, AnnotationConstant, AnnotationTable};
use crate::dex::{DexClass, EncodedAnnotations};

impl ClassDef {
    /// The body of one attribute; `None` if there is none. Its indices are for [`Self::annotation_constant`].
    pub fn annotations(&self, owner: Annotated, table: AnnotationTable) -> Option<&[u8]> {
        match &self.storage {
            Storage::ClassFile(file) => Some(self.attributes_of(file, owner)?.get(table.attribute_name())?.data()),
            Storage::Dex(class) => self.encoded_annotations(class).table(owner, table),
        }
    }

    pub fn annotation_constant(&self, index: u16) -> Option<AnnotationConstant<'_>> {
        match &self.storage {
            Storage::ClassFile(file) if let Some(later) = usize::from(index).checked_sub(file.pool().slot_count()) => {
                self.later_constant(later)
            }
            Storage::ClassFile(file) => Some(match file.pool().get(CpIndex(index))? {
                Constant::Utf8(bytes) => AnnotationConstant::Utf8(bytes),
                Constant::Integer(value) => AnnotationConstant::Int(value),
                Constant::Long(value) => AnnotationConstant::Long(value),
                Constant::Float(value) => AnnotationConstant::Float(value),
                Constant::Double(value) => AnnotationConstant::Double(value),
                _ => return None,
            }),
            Storage::Dex(class) => self.encoded_annotations(class).constant(&class.file, index),
        }
    }

    /// One more than the largest index that [`Self::annotation_constant`] takes.
    pub fn annotation_pool_size(&self) -> usize {
        match &self.storage {
            Storage::ClassFile(file) => file.pool().slot_count() + self.later_constant_count(),
            Storage::Dex(class) => self.encoded_annotations(class).pool_size(),
        }
    }

    /// A dex class is encoded whole at the first call, because all its annotations share one pool.
    fn encoded_annotations<'a>(&self, class: &'a DexClass) -> &'a EncodedAnnotations {
        class.encoded_annotations.get_or_init(|| {
            let field_ids: Vec<u32> = self.fields.rows.iter().map(|row| row.id).collect();
            let method_ids: Vec<u32> = self.methods.rows.iter().map(|row| row.id).collect();
            Box::new(EncodedAnnotations::of(class, &field_ids, &method_ids))
        })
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
