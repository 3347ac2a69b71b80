//! The rules for the constant pool (JVMS 4.4).

use super::version::{JAVA_1_4, JAVA_7, JAVA_8, JAVA_9, JAVA_11};
use super::{Checker, names};
use crate::pool::tag;
use crate::{Constant, CpIndex, ErrorKind, ReferenceKind, Result, Version, mutf8};

/// What can be said of an entry before the others are read.
#[inline]
pub(super) fn check_entry(tag: u8, body: &[u8], version: Version, class: &str) -> std::result::Result<(), ErrorKind> {
    let what = match tag {
        tag::UTF8 if !mutf8::is_valid(body, version.major < JAVA_1_4) => "Illegal UTF8 string in constant pool".into(),
        tag::MODULE | tag::PACKAGE if version.major < JAVA_9 => return Err(ErrorKind::UnknownConstantTag(tag)),
        tag::METHOD_HANDLE..=tag::INVOKE_DYNAMIC
            if version.major < if tag == tag::DYNAMIC { JAVA_11 } else { JAVA_7 } =>
        {
            format!("Class file version does not support constant tag {tag}")
        }
        _ => return Ok(()),
    };
    Err(ErrorKind::Malformed(format!("{what} in class file {class}").into()))
}

impl Checker<'_> {
    /// Checks that each entry points to entries of the right kinds.
    pub(super) fn pool_references(&mut self) -> Result<()> {
        for (index, constant) in self.pool.iter() {
            match constant {
                Constant::Class(text) | Constant::String(text) | Constant::MethodType(text) => {
                    self.expect_tag(text, tag::UTF8)?;
                }
                Constant::FieldRef { class, name_and_type }
                | Constant::MethodRef { class, name_and_type }
                | Constant::InterfaceMethodRef { class, name_and_type } => {
                    self.expect_tag(class, tag::CLASS)?;
                    self.expect_tag(name_and_type, tag::NAME_AND_TYPE)?;
                }
                Constant::NameAndType { name, descriptor } => {
                    self.expect_tag(name, tag::UTF8)?;
                    self.expect_tag(descriptor, tag::UTF8)?;
                }
                Constant::MethodHandle { kind, reference } => self.handle_reference(index, kind, reference)?,
                Constant::Dynamic { bootstrap, name_and_type }
                | Constant::InvokeDynamic { bootstrap, name_and_type } => {
                    self.expect_tag(name_and_type, tag::NAME_AND_TYPE)?;
                    self.bootstraps_needed = self.bootstraps_needed.max(u32::from(bootstrap) + 1);
                }
                Constant::Module(_) | Constant::Package(_) => {
                    self.module_tag = self.module_tag.or(self.pool.tag(index))
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn expect_tag(&self, index: CpIndex, expected: u8) -> Result<()> {
        ensure!(self, self.pool.tag(index) == Some(expected), "Invalid constant pool index {index}");
        Ok(())
    }

    fn handle_reference(&self, index: CpIndex, kind: u8, reference: CpIndex) -> Result<()> {
        use ReferenceKind::*;
        let is_in_pool = (1..self.pool.slot_count()).contains(&reference.0.into());
        ensure!(self, is_in_pool, "Invalid constant pool index {reference}");
        let found = self.pool.tag(reference).unwrap_or_default();
        let (fits, wanted) = match ReferenceKind::from_number(kind) {
            Some(GetField | GetStatic | PutField | PutStatic) => (found == tag::FIELD_REF, "a field"),
            Some(InvokeStatic | InvokeSpecial) if found == tag::INTERFACE_METHOD_REF => {
                (self.major >= JAVA_8, "a method")
            }
            Some(InvokeInterface) => (found == tag::INTERFACE_METHOD_REF, "an interface method"),
            Some(_) => (found == tag::METHOD_REF, "a method"),
            None => return Err(self.malformed(format_args!("Bad method handle kind at constant pool index {index}"))),
        };
        if fits {
            return Ok(());
        }
        let class = self.name;
        Err(self.refusal(format_args!("Invalid constant pool index {reference} in class file {class} (not {wanted})")))
    }

    /// Checks the names and descriptors that the entries point to.
    pub(super) fn pool_names(&mut self) -> Result<()> {
        for (_, constant) in self.pool.iter() {
            match constant {
                Constant::Class(name) => self.legal_class_name(name)?,
                Constant::NameAndType { name, descriptor } => self.name_and_type(name, descriptor)?,
                Constant::FieldRef { name_and_type, .. } => self.expect_field_type(name_and_type, "Field")?,
                Constant::Dynamic { name_and_type, .. } => self.expect_field_type(name_and_type, "CONSTANT_Dynamic")?,
                Constant::InterfaceMethodRef { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => {
                    self.expect_method_type(name_and_type)?;
                }
                Constant::MethodRef { name_and_type, .. } => {
                    let index = self.expect_method_type(name_and_type)?;
                    let name = self.utf8(index);
                    let is_callable = !name.starts_with(b"<") || name == names::CONSTRUCTOR;
                    ensure!(self, is_callable, "Bad method name at constant pool index {index}");
                }
                Constant::MethodHandle { kind, reference } => self.handle_name(kind, reference)?,
                Constant::MethodType(descriptor) => {
                    self.legal_method_descriptor(b"type", descriptor)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn name_and_type(&mut self, name: CpIndex, descriptor: CpIndex) -> Result<()> {
        if let Some(empty) = [descriptor, name].into_iter().find(|&index| self.utf8(index).is_empty()) {
            let class = self.name;
            return Err(
                self.refusal(format_args!("Illegal zero length constant pool entry at {empty} in class {class}"))
            );
        }
        if self.is_method_type(descriptor) {
            self.legal_method_name(name)?;
            self.legal_method_descriptor(self.utf8(name), descriptor).map(drop)
        } else {
            self.legal_field_name(name)?;
            self.legal_field_descriptor(name, descriptor)
        }
    }

    #[inline]
    fn is_method_type(&self, descriptor: CpIndex) -> bool {
        self.utf8(descriptor).first() == Some(&b'(')
    }

    fn expect_field_type(&self, name_and_type: CpIndex, owner: &str) -> Result<()> {
        let (name, descriptor) = self.pool.name_and_type_indices(name_and_type).unwrap_or_default();
        if self.is_method_type(descriptor) {
            return Err(self.illegal_descriptor(owner, self.utf8(name), descriptor));
        }
        Ok(())
    }

    /// Gives the slot of the name.
    fn expect_method_type(&self, name_and_type: CpIndex) -> Result<CpIndex> {
        let (name, descriptor) = self.pool.name_and_type_indices(name_and_type).unwrap_or_default();
        if !self.is_method_type(descriptor) {
            return Err(self.illegal_descriptor("Method", self.utf8(name), descriptor));
        }
        Ok(name)
    }

    fn handle_name(&self, kind: u8, reference: CpIndex) -> Result<()> {
        let Some(Constant::MethodRef { name_and_type, .. } | Constant::InterfaceMethodRef { name_and_type, .. }) =
            self.pool.get(reference)
        else {
            return Ok(());
        };
        let (name, _) = self.pool.name_and_type_indices(name_and_type).unwrap_or_default();
        let is_constructor = self.utf8(name) == names::CONSTRUCTOR;
        match ReferenceKind::from_number(kind) {
            Some(ReferenceKind::NewInvokeSpecial) => {
                ensure!(self, is_constructor, "Bad constructor name at constant pool index {name}")
            }
            Some(ReferenceKind::InvokeInterface) => {}
            _ => ensure!(self, !is_constructor, "Bad method name at constant pool index {name}"),
        }
        Ok(())
    }
}
