//! Views of one field or method.

use std::fmt;

use crate::class::{Slot, Source};
use crate::{AccessFlags, ClassDef, Constant, descriptor};

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(crate) class: &'a ClassDef,
    pub(crate) index: u32,
}

impl<'a> Field<'a> {
    #[inline]
    pub(crate) fn slot(self) -> Slot {
        self.class.fields.slots[self.index as usize]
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
        self.slot().access
    }

    /// The field as stored, if it is in a class file.
    pub fn class_file_member(self) -> Option<clinit_classfile::Member<'a>> {
        Some(self.class.class_file()?.field(self.slot().id as usize))
    }

    pub fn name(self) -> &'a str {
        match &self.class.source {
            Source::ClassFile(file) => file.field(self.slot().id as usize).name(),
        }
    }

    pub fn descriptor(self) -> &'a str {
        match &self.class.source {
            Source::ClassFile(file) => file.field(self.slot().id as usize).descriptor(),
        }
    }

    /// The value that a static field gets before the initialiser runs. See also [`ClassDef::static_values`].
    pub fn constant(self) -> Option<Constant> {
        if !self.access().is_static() {
            return None;
        }
        match &self.class.source {
            Source::ClassFile(file) => {
                self.class.constant(file.field(self.slot().id as usize).attributes().constant_value()?)
            }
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
}

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub(crate) class: &'a ClassDef,
    pub(crate) index: u32,
}

impl<'a> Method<'a> {
    #[inline]
    pub(crate) fn slot(self) -> Slot {
        self.class.methods.slots[self.index as usize]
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
        self.slot().access
    }

    /// The method as stored, if it is in a class file.
    pub fn class_file_member(self) -> Option<clinit_classfile::Member<'a>> {
        Some(self.class.class_file()?.method(self.slot().id as usize))
    }

    pub fn name(self) -> &'a str {
        match &self.class.source {
            Source::ClassFile(file) => file.method(self.slot().id as usize).name(),
        }
    }

    pub fn descriptor(self) -> &'a str {
        match &self.class.source {
            Source::ClassFile(file) => file.method(self.slot().id as usize).descriptor(),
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
        match &self.class.source {
            Source::ClassFile(file) => file.method(self.slot().id as usize).code().ok()?.map(Code::Jvm),
        }
    }

    /// The source line of the instruction at `pc`, which counts bytes in a class file and 16-bit units in dex.
    pub fn line_of(self, pc: u32) -> Option<u32> {
        match self.code()? {
            Code::Jvm(code) => code.line_of(pc).map(u32::from),
        }
    }
}

impl fmt::Debug for Method<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&descriptor::java_method(self.class.name(), self.name(), self.descriptor()))
    }
}
