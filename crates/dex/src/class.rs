//! Class definitions and the members that they list.

use crate::reader::{Reader, u32_at};
use crate::{DexFile, EncodedValue, FieldIdx, MethodIdx, NO_INDEX, Result, StringIdx, TypeIdx, TypeList};

/// A `class_def_item`. An offset of zero means that there is no such data.
#[derive(Clone, Copy, Debug)]
pub struct ClassDefItem {
    pub class: TypeIdx,
    pub access_flags: u32,
    pub superclass: Option<TypeIdx>,
    pub interfaces_offset: u32,
    pub source_file: Option<StringIdx>,
    pub annotations_offset: u32,
    pub class_data_offset: u32,
    pub static_values_offset: u32,
}

impl ClassDefItem {
    #[inline]
    pub(crate) fn from_record(record: &[u8; 32]) -> Self {
        let optional = |at| Some(u32_at(record, at)).filter(|&index| index != NO_INDEX);
        ClassDefItem {
            class: TypeIdx(u32_at(record, 0)),
            access_flags: u32_at(record, 4),
            superclass: optional(8).map(TypeIdx),
            interfaces_offset: u32_at(record, 12),
            source_file: optional(16).map(StringIdx),
            annotations_offset: u32_at(record, 20),
            class_data_offset: u32_at(record, 24),
            static_values_offset: u32_at(record, 28),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodedField {
    pub field: FieldIdx,
    pub access_flags: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodedMethod {
    pub method: MethodIdx,
    /// With dex's own `ACC_CONSTRUCTOR` (0x10000) and `ACC_DECLARED_SYNCHRONIZED` (0x20000).
    pub access_flags: u32,
    /// For [`DexFile::code_item`]; zero in an abstract or native method.
    pub code_offset: u32,
}

/// A class's members. Each of the four groups is sorted by index, and so by name.
#[derive(Clone, Debug, Default)]
pub struct ClassData {
    /// Static fields, then instance fields.
    pub fields: Vec<EncodedField>,
    /// Direct methods, then virtual methods.
    pub methods: Vec<EncodedMethod>,
    pub static_field_count: usize,
    pub direct_method_count: usize,
}

impl ClassData {
    pub fn static_fields(&self) -> &[EncodedField] {
        &self.fields[..self.static_field_count]
    }

    pub fn instance_fields(&self) -> &[EncodedField] {
        &self.fields[self.static_field_count..]
    }

    pub fn direct_methods(&self) -> &[EncodedMethod] {
        &self.methods[..self.direct_method_count]
    }

    pub fn virtual_methods(&self) -> &[EncodedMethod] {
        &self.methods[self.direct_method_count..]
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<ClassData> {
        let [statics, instances, directs, virtuals] =
            [reader.count()?, reader.count()?, reader.count()?, reader.count()?];
        let mut fields = Vec::with_capacity(statics + instances);
        for count in [statics, instances] {
            let mut index = 0u32;
            for _ in 0..count {
                index = index.wrapping_add(reader.uleb128()?);
                fields.push(EncodedField { field: FieldIdx(index), access_flags: reader.uleb128()? });
            }
        }
        let mut methods = Vec::with_capacity(directs + virtuals);
        for count in [directs, virtuals] {
            let mut index = 0u32;
            for _ in 0..count {
                index = index.wrapping_add(reader.uleb128()?);
                let (access_flags, code_offset) = (reader.uleb128()?, reader.uleb128()?);
                methods.push(EncodedMethod { method: MethodIdx(index), access_flags, code_offset });
            }
        }
        Ok(ClassData { fields, methods, static_field_count: statics, direct_method_count: directs })
    }
}

impl DexFile {
    pub fn interfaces(&self, class: &ClassDefItem) -> Result<TypeList<'_>> {
        self.type_list(class.interfaces_offset)
    }

    pub fn class_data(&self, class: &ClassDefItem) -> Result<ClassData> {
        match class.class_data_offset {
            0 => Ok(ClassData::default()),
            offset => ClassData::read(&mut self.reader(offset)),
        }
    }

    /// The first static fields' initial values, in order. The rest start as zero or null.
    pub fn static_values(&self, class: &ClassDefItem) -> Result<Vec<EncodedValue>> {
        match class.static_values_offset {
            0 => Ok(Vec::new()),
            offset => self.encoded_array(offset),
        }
    }
}
