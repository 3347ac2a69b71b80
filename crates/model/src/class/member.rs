//! Views of one field or method.

use std::fmt;

use super::member_table::MemberRow;
use super::{ClassDef, Storage};
use crate::access::AccessFlags;
use crate::symbols::{Constant, FieldIndex, MethodIndex};
use crate::{descriptor, dex};

/// A field that a class declares.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(super) class: &'a ClassDef,
    pub(super) index: u32,
}

impl<'a> Field<'a> {
    #[inline]
    pub(super) fn row(self) -> MemberRow {
        self.class.fields.rows[self.index as usize]
    }

    pub fn class(self) -> &'a ClassDef {
        self.class
    }

    #[inline]
    pub fn index(self) -> u32 {
        self.index
    }

    #[inline]
    pub fn access(self) -> AccessFlags {
        self.row().access
    }

    /// The field's own id, if it is in a dex file.
    pub fn dex_id(self) -> Option<FieldIndex> {
        self.class.dex().map(|_| FieldIndex(self.row().id))
    }

    /// The field as stored, if it is in a class file.
    pub fn class_file_member(self) -> Option<clinit_classfile::Member<'a>> {
        Some(self.class.class_file()?.field(self.row().id as usize))
    }

    pub fn name(self) -> &'a str {
        match &self.class.storage {
            Storage::ClassFile(file) => self.row().name_in(file),
            Storage::Dex(class) => class.field_name(self.row().id).unwrap_or_default(),
        }
    }

    pub fn descriptor(self) -> &'a str {
        match &self.class.storage {
            Storage::ClassFile(file) => self.row().descriptor_in(file),
            Storage::Dex(class) => class.field_descriptor(self.row().id).unwrap_or_default(),
        }
    }

    /// The value that a static field gets before the initialiser runs. See also [`ClassDef::static_values`].
    pub fn constant(self) -> Option<Constant> {
        if !self.access().is_static() {
            return None;
        }
        match &self.class.storage {
            Storage::ClassFile(file) => {
                self.class.constant(file.field(self.row().id as usize).attributes().constant_value()?)
            }
            Storage::Dex(class) => dex::constant(class.static_values().get(self.row().position_in_dex_class())?),
        }
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&descriptor::java_field(self.class.name(), self.name(), self.descriptor()))
    }
}

/// A method's body in its original form.
#[derive(Clone, Copy, Debug)]
pub enum Code<'a> {
    Jvm(clinit_classfile::Code<'a>),
    Dex(clinit_dex::CodeItem<'a>),
}

/// A method that a class declares.
#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub(super) class: &'a ClassDef,
    pub(super) index: u32,
}

impl<'a> Method<'a> {
    #[inline]
    pub(super) fn row(self) -> MemberRow {
        self.class.methods.rows[self.index as usize]
    }

    pub fn class(self) -> &'a ClassDef {
        self.class
    }

    #[inline]
    pub fn index(self) -> u32 {
        self.index
    }

    #[inline]
    pub fn access(self) -> AccessFlags {
        self.row().access
    }

    /// The method's own id, if it is in a dex file.
    pub fn dex_id(self) -> Option<MethodIndex> {
        self.class.dex().map(|_| MethodIndex(self.row().id))
    }

    /// The method as stored, if it is in a class file.
    pub fn class_file_member(self) -> Option<clinit_classfile::Member<'a>> {
        Some(self.class.class_file()?.method(self.row().id as usize))
    }

    pub fn name(self) -> &'a str {
        match &self.class.storage {
            Storage::ClassFile(file) => self.row().name_in(file),
            Storage::Dex(class) => class.method_name(self.row().id).unwrap_or_default(),
        }
    }

    pub fn descriptor(self) -> &'a str {
        match &self.class.storage {
            Storage::ClassFile(file) => self.row().descriptor_in(file),
            Storage::Dex(class) => class.method_descriptor(self.row().id).unwrap_or_default(),
        }
    }

    pub fn is_constructor(self) -> bool {
        self.name() == "<init>"
    }

    pub fn is_class_initializer(self) -> bool {
        self.name() == "<clinit>"
    }

    /// `None` for an abstract or native method, and for a body that the format check would refuse.
    pub fn code(self) -> Option<Code<'a>> {
        match &self.class.storage {
            Storage::ClassFile(file) => file.method(self.row().id as usize).code().ok()?.map(Code::Jvm),
            Storage::Dex(class) => class.file.code_item(self.row().dex_code_offset()).ok()?.map(Code::Dex),
        }
    }

    /// The source line of the instruction at `pc`, which counts bytes in a class file and 16-bit units in dex.
    pub fn line_of(self, pc: u32) -> Option<u32> {
        let (method, pc) = self.at(pc)?;
        match method.code()? {
            Code::Jvm(code) => code.line_of(pc).map(u32::from),
            Code::Dex(code) => self.class.dex()?.debug_info(&code).ok()??.line_at(pc),
        }
    }
}

impl fmt::Debug for Method<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&descriptor::java_method(self.class.name(), self.name(), self.descriptor()))
    }
}
