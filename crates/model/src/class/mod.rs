//! A class definition: its names, its flags and its tables of members.

mod annotations;
mod member;
mod member_table;
mod metadata;
mod name_index;
mod read;
mod revised_annotations;
mod revision;
mod symbols;

use std::sync::{Arc, OnceLock};

use clinit_classfile::ClassFile;
use clinit_dex::{ClassIdx, DexFile};

pub use self::member::{Code, Field, Method};
use self::member_table::MemberTable;
use self::name_index::NameIndex;
use self::revised_annotations::LaterConstants;
pub use self::revision::Revision;
use crate::access::AccessFlags;
use crate::dex::{self, DexClass};
use crate::symbols::Constant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    ClassFile,
    Dex,
}

/// The file that holds a class, from which everything else is read on demand.
#[derive(Clone, Debug)]
enum Storage {
    ClassFile(ClassFile),
    Dex(DexClass),
}

/// A class as its file defines it, before any name in it is resolved.
///
/// Its fields are numbered from zero in the file's order, and so are its methods.
#[derive(Clone, Debug)]
pub struct ClassDef {
    storage: Storage,
    name: Box<str>,
    access: AccessFlags,
    fields: MemberTable,
    methods: MemberTable,
    next_revision: OnceLock<Box<ClassDef>>,
    later_constants: OnceLock<LaterConstants>,
}

impl ClassDef {
    pub fn format(&self) -> Format {
        match self.storage {
            Storage::ClassFile(_) => Format::ClassFile,
            Storage::Dex(_) => Format::Dex,
        }
    }

    #[inline]
    pub fn class_file(&self) -> Option<&ClassFile> {
        match &self.storage {
            Storage::ClassFile(file) => Some(file),
            Storage::Dex(_) => None,
        }
    }

    #[inline]
    fn dex_class(&self) -> Option<&DexClass> {
        match &self.storage {
            Storage::ClassFile(_) => None,
            Storage::Dex(class) => Some(class),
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

    /// `None` for `java.lang.Object`.
    pub fn super_name(&self) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(file) => file.super_name(),
            Storage::Dex(class) => class.file.type_name(class.item.superclass?).ok(),
        }
    }

    pub fn interface_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let count = match &self.storage {
            Storage::ClassFile(file) => file.interfaces().len(),
            Storage::Dex(class) => class.file.interfaces(&class.item).map_or(0, |list| list.len()),
        };
        (0..count).map(|position| self.interface_name(position).unwrap_or_default())
    }

    fn interface_name(&self, position: usize) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(file) => file.pool().class(file.interfaces().get(position)?),
            Storage::Dex(class) => class.interface(position),
        }
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + DoubleEndedIterator + Clone {
        (0..self.fields.rows.len() as u32).map(|index| self.field(index))
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method<'_>> + DoubleEndedIterator + Clone {
        (0..self.methods.rows.len() as u32).map(|index| self.method(index))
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

    fn fields_by_name(&self) -> &NameIndex {
        let build = || NameIndex::new(self.fields().map(Field::name), |index| self.field(index).descriptor());
        self.fields.by_name.get_or_init(build)
    }

    fn methods_by_name(&self) -> &NameIndex {
        let build = || NameIndex::new(self.methods().map(Method::name), |index| self.method(index).descriptor());
        self.methods.by_name.get_or_init(build)
    }

    pub fn fields_named(&self, name: &str) -> impl Iterator<Item = Field<'_>> {
        let candidates = self.fields_by_name().candidates(name, None).map(|index| self.field(index));
        candidates.filter(move |field| field.name() == name)
    }

    pub fn methods_named(&self, name: &str) -> impl Iterator<Item = Method<'_>> {
        let candidates = self.methods_by_name().candidates(name, None).map(|index| self.method(index));
        candidates.filter(move |method| method.name() == name)
    }

    /// A field that this class itself declares.
    pub fn find_field(&self, name: &str, descriptor: &str) -> Option<Field<'_>> {
        let mut candidates = self.fields_by_name().candidates(name, Some(descriptor)).map(|index| self.field(index));
        candidates.find(|field| field.descriptor() == descriptor && field.name() == name)
    }

    /// A method that this class itself declares.
    pub fn find_method(&self, name: &str, descriptor: &str) -> Option<Method<'_>> {
        let mut candidates = self.methods_by_name().candidates(name, Some(descriptor)).map(|index| self.method(index));
        candidates.find(|method| method.descriptor() == descriptor && method.name() == name)
    }

    /// The static fields that get a value before the initialiser runs (JVMS §5.5, step 6).
    pub fn static_values(&self) -> Vec<(Field<'_>, Constant)> {
        // Dex keeps all the values in one list, which is decoded once here rather than for each field.
        let dex_values = self.dex_class().map(DexClass::static_values);
        let value = |field: Field<'_>| match &dex_values {
            Some(values) => dex::constant(values.get(field.row().position_in_dex_class())?),
            None => field.constant(),
        };
        let statics = self.fields().filter(|field| field.access().is_static());
        statics.filter_map(|field| Some((field, value(field)?))).collect()
    }

    /// Drops the fields that `keep` refuses, and numbers the rest afresh.
    pub fn retain_fields(&mut self, mut keep: impl FnMut(Field<'_>) -> bool) {
        self.fields = self.fields().filter(|&field| keep(field)).map(Field::row).collect();
        self.forget_encoded_annotations();
    }

    /// Drops the methods that `keep` refuses, and numbers the rest afresh.
    pub fn retain_methods(&mut self, mut keep: impl FnMut(Method<'_>) -> bool) {
        self.methods = self.methods().filter(|&method| keep(method)).map(Method::row).collect();
        self.forget_encoded_annotations();
    }

    /// The encoded annotations are keyed by the members' old numbers.
    fn forget_encoded_annotations(&mut self) {
        if let Storage::Dex(class) = &mut self.storage {
            class.encoded_annotations.take();
        }
    }
}
