//! A class definition: its names, its flags and its tables of members.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use clinit_classfile::{ClassFile, CpIndex, Member};
use clinit_dex::{ClassIdx, DexFile};

use crate::dex::{self, DexClass};
use crate::name_index::NameIndex;
use crate::{AccessFlags, Constant, Field, Method};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    ClassFile,
    Dex,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    ClassFile(ClassFile),
    Dex(DexClass),
}

/// One member, and where the rest of it is in the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub access: AccessFlags,
    /// Its position in the class file's table, or its id in the dex file.
    pub id: u32,
    /// In dex, a method's code offset or a field's position in its class. In a class file, the pool indices of its
    /// name and descriptor, which would cost two more cache misses to read from there.
    pub detail: u32,
}

impl Slot {
    fn of(member: Member<'_>, id: usize, access: AccessFlags) -> Slot {
        let detail = u32::from(member.name_index().0) << 16 | u32::from(member.descriptor_index().0);
        Slot { access, id: id as u32, detail }
    }

    #[inline]
    pub fn name_in(self, file: &ClassFile) -> &str {
        file.pool().utf8(CpIndex((self.detail >> 16) as u16)).unwrap_or_default()
    }

    #[inline]
    pub fn descriptor_in(self, file: &ClassFile) -> &str {
        file.pool().utf8(CpIndex(self.detail as u16)).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Members {
    pub slots: Box<[Slot]>,
    by_name: OnceLock<NameIndex>,
}

impl FromIterator<Slot> for Members {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        Members { slots: slots.into_iter().collect(), by_name: OnceLock::new() }
    }
}

/// A class as its file defines it, before any name in it is resolved. Members have dense indices in file order.
#[derive(Clone, Debug)]
pub struct ClassDef {
    pub(crate) source: Source,
    name: Box<str>,
    access: AccessFlags,
    pub(crate) fields: Members,
    pub(crate) methods: Members,
}

impl From<ClassFile> for ClassDef {
    fn from(file: ClassFile) -> Self {
        let mut access = AccessFlags::from(file.access_flags());
        // Compilers before Java 6 could leave the flag out.
        if access.is_interface() {
            access |= AccessFlags::ABSTRACT;
        }
        let field = |(id, field): (usize, Member<'_>)| Slot::of(field, id, field.access_flags().into());
        let method = |(id, method)| Slot::of(method, id, method_access(&file, method));
        ClassDef {
            name: file.name().into(),
            access,
            fields: file.fields().enumerate().map(field).collect(),
            methods: file.methods().enumerate().map(method).collect(),
            source: Source::ClassFile(file),
        }
    }
}

/// JVMS 4.6: a class initialiser's flags are ignored, and before version 51 it need not even say `static`.
fn method_access(file: &ClassFile, method: Member<'_>) -> AccessFlags {
    match file.pool().utf8_bytes(method.name_index()) {
        Some(b"<clinit>") => AccessFlags::STATIC,
        _ => method.access_flags().into(),
    }
}

impl ClassDef {
    /// Reads a class file without checking its format.
    pub fn parse(bytes: Bytes) -> clinit_classfile::Result<ClassDef> {
        ClassFile::parse(bytes).map(ClassDef::from)
    }

    pub fn from_dex(file: Arc<DexFile>, index: ClassIdx) -> clinit_dex::Result<ClassDef> {
        let item = file.class_def(index)?;
        let data = file.class_data(&item)?;
        // The accessors for these can't fail, so a damaged file has to fail here.
        for supertype in item.superclass.into_iter().chain(file.interfaces(&item)?.iter()) {
            file.type_id(supertype)?;
        }
        let slot = |flags, id, detail| Slot { access: AccessFlags::from_bits_retain(flags), id, detail };
        Ok(ClassDef {
            name: file.type_name(item.class)?.into(),
            access: AccessFlags::from_bits_retain(item.access_flags),
            fields: data
                .fields
                .iter()
                .zip(0..)
                .map(|(f, position)| slot(f.access_flags, f.field.0, position))
                .collect(),
            methods: data.methods.iter().map(|m| slot(m.access_flags, m.method.0, m.code_offset)).collect(),
            source: Source::Dex(DexClass { file, index, item, encoded_annotations: OnceLock::new() }),
        })
    }

    pub fn format(&self) -> Format {
        match self.source {
            Source::ClassFile(_) => Format::ClassFile,
            Source::Dex(_) => Format::Dex,
        }
    }

    #[inline]
    pub fn class_file(&self) -> Option<&ClassFile> {
        match &self.source {
            Source::ClassFile(file) => Some(file),
            Source::Dex(_) => None,
        }
    }

    #[inline]
    pub(crate) fn dex_class(&self) -> Option<&DexClass> {
        match &self.source {
            Source::ClassFile(_) => None,
            Source::Dex(class) => Some(class),
        }
    }

    /// The dex file that the class is in.
    #[inline]
    pub fn dex(&self) -> Option<&Arc<DexFile>> {
        self.dex_class().map(|class| &class.file)
    }

    /// Which of its dex file's definitions this is.
    pub fn dex_index(&self) -> Option<ClassIdx> {
        self.dex_class().map(|class| class.index)
    }

    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn access(&self) -> AccessFlags {
        self.access
    }

    #[inline]
    pub fn is_interface(&self) -> bool {
        self.access.is_interface()
    }

    pub fn super_name(&self) -> Option<&str> {
        match &self.source {
            Source::ClassFile(file) => file.super_name(),
            Source::Dex(class) => class.file.type_name(class.item.superclass?).ok(),
        }
    }

    pub fn interface_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let count = match &self.source {
            Source::ClassFile(file) => file.interfaces().len(),
            Source::Dex(class) => class.file.interfaces(&class.item).map_or(0, |list| list.len()),
        };
        (0..count).map(|position| self.interface_name(position).unwrap_or_default())
    }

    fn interface_name(&self, position: usize) -> Option<&str> {
        match &self.source {
            Source::ClassFile(file) => file.pool().class(file.interfaces().get(position)?),
            Source::Dex(class) => class.interface(position),
        }
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + DoubleEndedIterator + Clone {
        (0..self.fields.slots.len() as u32).map(|index| self.field(index))
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method<'_>> + DoubleEndedIterator + Clone {
        (0..self.methods.slots.len() as u32).map(|index| self.method(index))
    }

    /// `index` must be that of one of this class's fields.
    #[inline]
    pub fn field(&self, index: u32) -> Field<'_> {
        Field { class: self, index }
    }

    /// `index` must be that of one of this class's methods.
    #[inline]
    pub fn method(&self, index: u32) -> Method<'_> {
        Method { class: self, index }
    }

    fn field_index(&self) -> &NameIndex {
        let build = || NameIndex::new(self.fields().map(Field::name), |index| self.field(index).descriptor());
        self.fields.by_name.get_or_init(build)
    }

    fn method_index(&self) -> &NameIndex {
        let build = || NameIndex::new(self.methods().map(Method::name), |index| self.method(index).descriptor());
        self.methods.by_name.get_or_init(build)
    }

    pub fn fields_named(&self, name: &str) -> impl Iterator<Item = Field<'_>> {
        self.field_index().candidates(name, None).map(|index| self.field(index)).filter(move |it| it.name() == name)
    }

    pub fn methods_named(&self, name: &str) -> impl Iterator<Item = Method<'_>> {
        self.method_index().candidates(name, None).map(|index| self.method(index)).filter(move |it| it.name() == name)
    }

    /// A field that this class itself declares.
    pub fn find_field(&self, name: &str, descriptor: &str) -> Option<Field<'_>> {
        let mut candidates = self.field_index().candidates(name, Some(descriptor)).map(|index| self.field(index));
        candidates.find(|field| field.descriptor() == descriptor && field.name() == name)
    }

    /// A method that this class itself declares.
    pub fn find_method(&self, name: &str, descriptor: &str) -> Option<Method<'_>> {
        let mut candidates = self.method_index().candidates(name, Some(descriptor)).map(|index| self.method(index));
        candidates.find(|method| method.descriptor() == descriptor && method.name() == name)
    }

    /// The static fields that get a value before the initialiser runs.
    pub fn static_values(&self) -> Vec<(Field<'_>, Constant)> {
        let dex_values = self.dex_class().map(DexClass::static_values);
        let value = |field: Field<'_>| match &dex_values {
            Some(values) => dex::constant(values.get(field.slot().detail as usize)?),
            None => field.constant(),
        };
        let statics = self.fields().filter(|field| field.access().is_static());
        statics.filter_map(|field| Some((field, value(field)?))).collect()
    }

    /// Drops the fields that `keep` refuses, and numbers the rest afresh.
    pub fn retain_fields(&mut self, mut keep: impl FnMut(Field<'_>) -> bool) {
        self.fields = self.fields().filter(|&field| keep(field)).map(Field::slot).collect();
        self.forget_indices();
    }

    /// Drops the methods that `keep` refuses, and numbers the rest afresh.
    pub fn retain_methods(&mut self, mut keep: impl FnMut(Method<'_>) -> bool) {
        self.methods = self.methods().filter(|&method| keep(method)).map(Method::slot).collect();
        self.forget_indices();
    }

    fn forget_indices(&mut self) {
        if let Source::Dex(class) = &mut self.source {
            class.encoded_annotations.take();
        }
    }
}
