//! What a class says about its source: nesting, generic signatures, records and the like.

use clinit_classfile::{ClassFile, CpIndex, Table};

use crate::class::Source;
use crate::{AccessFlags, ClassDef, Field, Method};

/// One row of an `InnerClasses` attribute (JVMS 4.7.6).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    pub inner: &'a str,
    /// `None` for a local or anonymous class.
    pub outer: Option<&'a str>,
    /// `None` for an anonymous class.
    pub simple_name: Option<&'a str>,
    pub access: AccessFlags,
}

/// Where a local or anonymous class is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    pub class: &'a str,
    /// Name and descriptor; `None` inside an initialiser.
    pub method: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordComponent<'a> {
    pub name: &'a str,
    pub descriptor: &'a str,
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    pub name: Option<&'a str>,
    pub access: AccessFlags,
}

impl ClassDef {
    pub fn source_file(&self) -> Option<&str> {
        match &self.source {
            Source::ClassFile(file) => file.attributes().source_file(),
            Source::Dex(class) => class.file.string(class.item.source_file?).ok(),
        }
    }

    /// The generic signature.
    pub fn signature(&self) -> Option<String> {
        match &self.source {
            Source::ClassFile(file) => file.attributes().signature().map(String::from),
            Source::Dex(class) => class.signature(class.class_set()),
        }
    }

    pub fn nest_host(&self) -> Option<&str> {
        match &self.source {
            Source::ClassFile(file) => file.pool().class(since(file, NESTS)?.nest_host()?),
            Source::Dex(class) => class.nest_host(),
        }
    }

    pub fn nest_members(&self) -> Vec<&str> {
        match &self.source {
            Source::ClassFile(file) => {
                class_names(file, since(file, NESTS).and_then(|found| found.nest_members()).unwrap_or_default())
            }
            Source::Dex(class) => class.class_names(class.class_set(), "NestMembers", "classes").unwrap_or_default(),
        }
    }

    /// `None` unless the class is sealed.
    pub fn permitted_subclasses(&self) -> Option<Vec<&str>> {
        match &self.source {
            Source::ClassFile(file) => Some(class_names(file, since(file, SEALED_CLASSES)?.permitted_subclasses()?)),
            Source::Dex(class) => class.class_names(class.class_set(), "PermittedSubclasses", "value"),
        }
    }

    /// In dex, the rows for member classes have no flags: ask each member with [`Self::as_inner_class`].
    pub fn inner_classes(&self) -> Vec<InnerClass<'_>> {
        match &self.source {
            Source::ClassFile(file) => {
                file.attributes().inner_classes().filter_map(|row| inner_class(file, row)).collect()
            }
            Source::Dex(class) => class.inner_classes(self.name()),
        }
    }

    /// The row of [`Self::inner_classes`] about this class itself; `None` for a top-level class.
    pub fn as_inner_class(&self) -> Option<InnerClass<'_>> {
        self.inner_classes().into_iter().find(|row| row.inner == self.name())
    }

    pub fn enclosing_method(&self) -> Option<EnclosingMethod<'_>> {
        match &self.source {
            Source::ClassFile(file) => {
                let (pool, found) = (file.pool(), file.attributes().enclosing_method()?);
                let method = found.method.and_then(|method| pool.name_and_type(method));
                Some(EnclosingMethod { class: pool.class(found.class)?, method })
            }
            Source::Dex(class) => class.enclosing_method(),
        }
    }

    /// `None` unless the class has a `Record` attribute.
    pub fn record_components(&self) -> Option<Vec<RecordComponent<'_>>> {
        match &self.source {
            Source::ClassFile(file) => since(file, RECORDS)?
                .record_components()?
                .map(|component| {
                    Some(RecordComponent {
                        name: file.pool().utf8(component.name)?,
                        descriptor: file.pool().utf8(component.descriptor)?,
                        signature: component.attributes.signature().map(String::from),
                    })
                })
                .collect(),
            Source::Dex(class) => class.record_components(),
        }
    }
}

impl Field<'_> {
    /// The generic signature.
    pub fn signature(self) -> Option<String> {
        match &self.class.source {
            Source::ClassFile(_) => self.class_file_member()?.attributes().signature().map(String::from),
            Source::Dex(class) => class.signature(class.field_set(self.slot().id)),
        }
    }
}

impl<'a> Method<'a> {
    /// The generic signature.
    pub fn signature(self) -> Option<String> {
        match &self.class.source {
            Source::ClassFile(_) => self.class_file_member()?.attributes().signature().map(String::from),
            Source::Dex(class) => class.signature(class.method_set(self.slot().id)),
        }
    }

    /// The classes in the `throws` clause.
    pub fn exceptions(self) -> Vec<&'a str> {
        match &self.class.source {
            Source::ClassFile(file) => {
                class_names(file, file.method(self.slot().id as usize).attributes().exceptions())
            }
            Source::Dex(class) => {
                class.class_names(class.method_set(self.slot().id), "Throws", "value").unwrap_or_default()
            }
        }
    }

    /// `None` unless the compiler recorded the parameters' names and flags.
    pub fn parameters(self) -> Option<Vec<Parameter<'a>>> {
        match &self.class.source {
            Source::ClassFile(file) => {
                let rows = file.method(self.slot().id as usize).attributes().method_parameters()?;
                let name = |index: Option<CpIndex>| file.pool().utf8(index?);
                Some(rows.map(|row| Parameter { name: name(row.name), access: row.access_flags.into() }).collect())
            }
            Source::Dex(class) => class.parameters(self.slot().id),
        }
    }
}

// The major versions that gave these attributes a meaning; in an older file they are ignored (JVMS table 4.7-B).
const NESTS: u16 = 55;
const RECORDS: u16 = 60;
const SEALED_CLASSES: u16 = 61;

fn since(file: &ClassFile, major: u16) -> Option<clinit_classfile::Attributes<'_>> {
    (file.version().major >= major).then(|| file.attributes())
}

fn class_names<'a>(file: &'a ClassFile, indices: Table<'a, CpIndex>) -> Vec<&'a str> {
    indices.filter_map(|index| file.pool().class(index)).collect()
}

fn inner_class(file: &ClassFile, row: clinit_classfile::InnerClass) -> Option<InnerClass<'_>> {
    let pool = file.pool();
    Some(InnerClass {
        inner: pool.class(row.inner)?,
        outer: row.outer.and_then(|outer| pool.class(outer)),
        simple_name: row.name.and_then(|name| pool.utf8(name)),
        access: row.access_flags.into(),
    })
}
