//! Annotations on classes, fields, methods and parameters.

use crate::reader::{Reader, u32_at};
use crate::value::read_annotation;
use crate::{ClassDefItem, DexErrorKind, DexFile, EncodedAnnotation, FieldIdx, MethodIdx, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Build,
    Runtime,
    /// `dalvik.annotation.*`, which stand for the attributes of a class file.
    System,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub visibility: Visibility,
    pub value: EncodedAnnotation,
}

impl Annotation {
    pub(crate) fn read(reader: &mut Reader) -> Result<Annotation> {
        let visibility = match reader.u8()? {
            0 => Visibility::Build,
            1 => Visibility::Runtime,
            2 => Visibility::System,
            other => return Err(reader.error(DexErrorKind::BadVisibility(other))),
        };
        Ok(Annotation { visibility, value: read_annotation(reader, 0)? })
    }
}

/// The annotations on one thing, sorted by type.
#[derive(Clone, Copy, Debug)]
pub struct AnnotationSet<'a> {
    dex: &'a DexFile,
    items: &'a [[u8; 4]],
}

impl<'a> AnnotationSet<'a> {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Where the annotations lie in the file. Sets often share them.
    pub fn offsets(&self) -> impl ExactSizeIterator<Item = u32> + use<'a> {
        self.items.iter().map(|&offset| u32::from_le_bytes(offset))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<Annotation>> + use<'a> {
        let dex = self.dex;
        self.offsets().map(move |offset| dex.annotation(offset))
    }

    /// The annotation whose type has this descriptor, without decoding the others.
    pub fn find(&self, descriptor: &str) -> Result<Option<EncodedAnnotation>> {
        for offset in self.offsets() {
            if self.dex.type_descriptor(self.dex.annotation_type(offset)?)? == descriptor {
                return Ok(Some(self.dex.annotation(offset)?.value));
            }
        }
        Ok(None)
    }
}

/// Pairs of a field or method index and the offset of its annotations, sorted by index.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemberAnnotations<'a>(&'a [[u8; 8]]);

impl<'a> MemberAnnotations<'a> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, u32)> + use<'a> {
        self.0.iter().map(|record| (u32_at(record, 0), u32_at(record, 4)))
    }

    fn offset_for(&self, member: u32) -> u32 {
        self.0.binary_search_by_key(&member, |record| u32_at(record, 0)).map_or(0, |found| u32_at(&self.0[found], 4))
    }
}

/// All the annotations in one class.
#[derive(Clone, Copy, Debug)]
pub struct AnnotationsDirectory<'a> {
    dex: &'a DexFile,
    pub class_offset: u32,
    pub fields: MemberAnnotations<'a>,
    pub methods: MemberAnnotations<'a>,
    pub parameters: MemberAnnotations<'a>,
}

impl<'a> AnnotationsDirectory<'a> {
    pub(crate) fn read(dex: &'a DexFile, reader: &mut Reader<'a>) -> Result<Self> {
        let head = reader.array::<16>()?;
        let mut members = |at| reader.records(u32_at(head, at)).map(MemberAnnotations);
        let (fields, methods, parameters) = (members(4)?, members(8)?, members(12)?);
        Ok(AnnotationsDirectory { dex, class_offset: u32_at(head, 0), fields, methods, parameters })
    }

    pub fn of_class(&self) -> Result<AnnotationSet<'a>> {
        self.dex.annotation_set(self.class_offset)
    }

    pub fn of_field(&self, field: FieldIdx) -> Result<AnnotationSet<'a>> {
        self.dex.annotation_set(self.fields.offset_for(field.0))
    }

    pub fn of_method(&self, method: MethodIdx) -> Result<AnnotationSet<'a>> {
        self.dex.annotation_set(self.methods.offset_for(method.0))
    }

    /// A set for each parameter, or nothing if no parameter is annotated.
    pub fn of_parameters(&self, method: MethodIdx) -> Result<Vec<AnnotationSet<'a>>> {
        let sets = self.dex.offset_list(self.parameters.offset_for(method.0))?;
        sets.iter().map(|&offset| self.dex.annotation_set(u32::from_le_bytes(offset))).collect()
    }
}

impl DexFile {
    /// A class with no annotations has an empty directory.
    pub fn annotations(&self, class: &ClassDefItem) -> Result<AnnotationsDirectory<'_>> {
        let none = MemberAnnotations::default();
        match class.annotations_offset {
            0 => Ok(AnnotationsDirectory { dex: self, class_offset: 0, fields: none, methods: none, parameters: none }),
            offset => AnnotationsDirectory::read(self, &mut self.reader(offset)),
        }
    }

    /// The set at `offset`, where zero means the empty set.
    pub fn annotation_set(&self, offset: u32) -> Result<AnnotationSet<'_>> {
        Ok(AnnotationSet { dex: self, items: self.offset_list(offset)? })
    }

    pub fn annotation(&self, offset: u32) -> Result<Annotation> {
        Annotation::read(&mut self.reader(offset))
    }

    pub(crate) fn annotation_type(&self, offset: u32) -> Result<crate::TypeIdx> {
        let mut reader = self.reader(offset);
        reader.u8()?;
        reader.uleb128().map(crate::TypeIdx)
    }

    fn offset_list(&self, offset: u32) -> Result<&[[u8; 4]]> {
        if offset == 0 { Ok(&[]) } else { self.reader(offset).list() }
    }
}
