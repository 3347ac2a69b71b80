//! Making a [`ClassDef`] from a class file, or from one definition in a dex file.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use clinit_classfile::{ClassFile, Member};
use clinit_dex::{ClassIdx, DexFile};

use super::member_table::MemberRow;
use super::{ClassDef, Storage};
use crate::access::AccessFlags;
use crate::dex::DexClass;

impl ClassDef {
    /// Reads a class file without checking its format.
    pub fn parse(bytes: Bytes) -> clinit_classfile::Result<ClassDef> {
        ClassFile::parse(bytes).map(ClassDef::from)
    }

    pub fn from_dex(file: Arc<DexFile>, index: ClassIdx) -> clinit_dex::Result<ClassDef> {
        let item = file.class_def(index)?;
        let data = file.class_data(&item)?;
        // `super_name` and `interface_names` have no way to report a bad type index, so it is reported here.
        for supertype in item.superclass.into_iter().chain(file.interfaces(&item)?.iter()) {
            file.type_id(supertype)?;
        }
        let fields = data.fields.iter().enumerate().map(|(position, field)| MemberRow::dex_field(field, position));
        Ok(ClassDef {
            name: file.type_name(item.class)?.into(),
            access: AccessFlags::from_bits_retain(item.access_flags),
            fields: fields.collect(),
            methods: data.methods.iter().map(MemberRow::dex_method).collect(),
            later_constants: Default::default(),
            next_revision: OnceLock::new(),
            storage: Storage::Dex(DexClass { file, index, item, encoded_annotations: OnceLock::new() }),
        })
    }
}

impl From<ClassFile> for ClassDef {
    fn from(file: ClassFile) -> Self {
        let field_row = |(position, field): (usize, Member<'_>)| {
            MemberRow::in_class_file(field, position, field.access_flags().into())
        };
        let method_row = |(position, method)| MemberRow::in_class_file(method, position, method_access(&file, method));
        ClassDef {
            name: file.name().into(),
            access: class_access(&file),
            fields: file.fields().enumerate().map(field_row).collect(),
            methods: file.methods().enumerate().map(method_row).collect(),
            later_constants: Default::default(),
            next_revision: OnceLock::new(),
            storage: Storage::ClassFile(file),
        }
    }
}

/// Every interface is abstract (JVMS §4.1), but compilers before Java 6 could leave that flag out.
fn class_access(file: &ClassFile) -> AccessFlags {
    let access = AccessFlags::from(file.access_flags());
    if access.is_interface() { access | AccessFlags::ABSTRACT } else { access }
}

/// A class initialiser is static whatever its flags say (JVMS §4.6). Before version 51 it need not have that flag.
fn method_access(file: &ClassFile, method: Member<'_>) -> AccessFlags {
    match file.pool().utf8_bytes(method.name_index()) {
        Some(b"<clinit>") => AccessFlags::STATIC,
        _ => method.access_flags().into(),
    }
}
