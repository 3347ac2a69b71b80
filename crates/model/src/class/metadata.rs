//! Reading a class's nesting, generic signatures and records: from attributes in a class file, and from system
//! annotations in dex.

use clinit_classfile::{ClassFile, CpIndex, Table};

use super::{ClassDef, Field, Method, Storage};
use crate::metadata::{EnclosingMethod, InnerClass, Parameter, RecordComponent};

impl ClassDef {
    pub fn source_file(&self) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(file) => file.attributes().source_file(),
            Storage::Dex(class) => class.file.string(class.item.source_file?).ok(),
        }
    }

    /// The generic signature.
    pub fn signature(&self) -> Option<String> {
        match &self.storage {
            Storage::ClassFile(file) => file.attributes().signature().map(String::from),
            Storage::Dex(class) => class.signature(class.class_set()),
        }
    }

    /// The class that this one names as the host of its nest (JVMS §4.7.28).
    pub fn nest_host(&self) -> Option<&str> {
        match &self.storage {
            Storage::ClassFile(file) => file.pool().class(attributes_since(file, NESTS)?.nest_host()?),
            Storage::Dex(class) => class.nest_host(),
        }
    }

    /// The classes that this one lists as members of its nest (JVMS §4.7.29).
    pub fn nest_members(&self) -> Vec<&str> {
        match &self.storage {
            Storage::ClassFile(file) => {
                let members = attributes_since(file, NESTS).and_then(|attributes| attributes.nest_members());
                class_names(file, members.unwrap_or_default())
            }
            Storage::Dex(class) => class.class_names(class.class_set(), "NestMembers", "classes").unwrap_or_default(),
        }
    }

    /// The classes that may extend a sealed class (JVMS §4.7.31). `None` if the class is not sealed.
    pub fn permitted_subclasses(&self) -> Option<Vec<&str>> {
        match &self.storage {
            Storage::ClassFile(file) => {
                Some(class_names(file, attributes_since(file, SEALED_CLASSES)?.permitted_subclasses()?))
            }
            Storage::Dex(class) => class.class_names(class.class_set(), "PermittedSubclasses", "value"),
        }
    }

    /// The nested classes that this one knows of, itself included. Dex keeps a member class's flags only in that
    /// class, so its row here has none: ask the member with [`Self::as_inner_class`].
    pub fn inner_classes(&self) -> Vec<InnerClass<'_>> {
        match &self.storage {
            Storage::ClassFile(file) => {
                file.attributes().inner_classes().filter_map(|row| inner_class(file, row)).collect()
            }
            Storage::Dex(class) => class.inner_classes(self.name()),
        }
    }

    /// The row of [`Self::inner_classes`] about this class itself; `None` for a top-level class.
    pub fn as_inner_class(&self) -> Option<InnerClass<'_>> {
        self.inner_classes().into_iter().find(|row| row.inner == self.name())
    }

    pub fn enclosing_method(&self) -> Option<EnclosingMethod<'_>> {
        match &self.storage {
            Storage::ClassFile(file) => {
                let (pool, found) = (file.pool(), file.attributes().enclosing_method()?);
                let method = found.method.and_then(|method| pool.name_and_type(method));
                Some(EnclosingMethod { class: pool.class(found.class)?, method })
            }
            Storage::Dex(class) => class.enclosing_method(),
        }
    }

    /// `None` unless the class has a `Record` attribute.
    pub fn record_components(&self) -> Option<Vec<RecordComponent<'_>>> {
        match &self.storage {
            Storage::ClassFile(file) => record_components(file),
            Storage::Dex(class) => class.record_components(),
        }
    }
}

impl Field<'_> {
    /// The generic signature.
    pub fn signature(self) -> Option<String> {
        match &self.class.storage {
            Storage::ClassFile(_) => self.class_file_member()?.attributes().signature().map(String::from),
            Storage::Dex(class) => class.signature(class.field_set(self.row().id)),
        }
    }
}

impl<'a> Method<'a> {
    /// The generic signature.
    pub fn signature(self) -> Option<String> {
        match &self.class.storage {
            Storage::ClassFile(_) => self.class_file_member()?.attributes().signature().map(String::from),
            Storage::Dex(class) => class.signature(class.method_set(self.row().id)),
        }
    }

    /// The classes in the `throws` clause.
    pub fn exceptions(self) -> Vec<&'a str> {
        match &self.class.storage {
            Storage::ClassFile(file) => {
                class_names(file, file.method(self.row().id as usize).attributes().exceptions())
            }
            Storage::Dex(class) => {
                class.class_names(class.method_set(self.row().id), "Throws", "value").unwrap_or_default()
            }
        }
    }

    /// `None` unless the compiler recorded the parameters' names and flags.
    pub fn parameters(self) -> Option<Vec<Parameter<'a>>> {
        match &self.class.storage {
            Storage::ClassFile(file) => {
                let rows = file.method(self.row().id as usize).attributes().method_parameters()?;
                let parameter = |row: clinit_classfile::MethodParameter| {
                    let name = row.name.map(|index| file.pool().utf8(index));
                    Parameter {
                        name: name.flatten(),
                        has_bad_name: name == Some(None),
                        access: row.access_flags.into(),
                    }
                };
                Some(rows.map(parameter).collect())
            }
            Storage::Dex(class) => class.parameters(self.row().id),
        }
    }
}

// The major versions that gave these attributes a meaning; in an older file they are ignored (JVMS table 4.7-B).
const NESTS: u16 = 55;
const RECORDS: u16 = 60;
const SEALED_CLASSES: u16 = 61;

/// The class's attributes, unless the file is older than the version `major`.
fn attributes_since(file: &ClassFile, major: u16) -> Option<clinit_classfile::Attributes<'_>> {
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

fn record_components(file: &ClassFile) -> Option<Vec<RecordComponent<'_>>> {
    let mut components = Vec::new();
    for component in attributes_since(file, RECORDS)?.record_components()? {
        components.push(RecordComponent {
            name: file.pool().utf8(component.name)?,
            descriptor: file.pool().utf8(component.descriptor)?,
            signature: component.attributes.signature().map(String::from),
        });
    }
    Some(components)
}
