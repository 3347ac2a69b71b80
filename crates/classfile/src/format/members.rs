//! The rules for fields (JVMS 4.5) and methods (JVMS 4.6).

use super::attributes::{Known, Owner, Seen};
use super::code::Variables;
use super::modifiers::{ABSTRACT, NATIVE, STATIC};
use super::{Checker, find_duplicate, names, text};
use crate::pool::tag;
use crate::{CpIndex, ErrorKind, MethodParameter, Result};

const MAX_ARGUMENT_SLOTS: u16 = 255;

/// A member's name and descriptor, after their lengths, which tell most members apart more quickly.
type Identity<'a> = ([usize; 2], &'a [u8], &'a [u8]);

impl<'a> Checker<'a> {
    pub(super) fn fields(&mut self) -> Result<()> {
        let count = self.reader.u16()?;
        let mut identities = Vec::with_capacity(count.into());
        for _ in 0..count {
            let flags = self.field_modifiers()?;
            let name = self.utf8_index(ErrorKind::BadFieldName)?;
            self.legal_field_name(name)?;
            let descriptor = self.utf8_index(ErrorKind::BadFieldDescriptor)?;
            self.legal_field_descriptor(name, descriptor)?;
            self.field_attributes(flags, descriptor)?;
            identities.push(self.identity(name, descriptor));
        }
        self.all_distinct("field", identities)
    }

    fn field_attributes(&mut self, flags: u16, descriptor: CpIndex) -> Result<()> {
        let mut seen = Seen::default();
        for _ in 0..self.reader.u16()? {
            let header = self.attribute_header(Owner::Field)?;
            if header.known == Some(Known::ConstantValue) && flags & STATIC != 0 {
                ensure!(self, !seen.has(Known::ConstantValue), "Duplicate ConstantValue attribute");
                ensure!(self, header.length == 2, "Invalid ConstantValue field attribute length {}", header.length);
                seen.add(Known::ConstantValue);
                self.constant_value(self.utf8(descriptor))?;
            } else {
                self.common_attribute(Owner::Field, header, &mut seen)?;
            }
        }
        Ok(())
    }

    fn constant_value(&mut self, descriptor: &[u8]) -> Result<()> {
        let index = self.reader.index()?;
        let is_in_pool = (1..self.pool.slot_count()).contains(&index.0.into());
        ensure!(self, is_in_pool, "Bad initial value index {index} in ConstantValue attribute");
        let found = self.pool.tag(index);
        let expected = match descriptor {
            b"J" => tag::LONG,
            b"F" => tag::FLOAT,
            b"D" => tag::DOUBLE,
            [_] => tag::INTEGER,
            [b'[', ..] => return Err(self.malformed(format_args!("Unable to set initial value {index}"))),
            _ => {
                ensure!(
                    self,
                    descriptor == b"Ljava/lang/String;" && found == Some(tag::STRING),
                    "Bad string initial value"
                );
                tag::STRING
            }
        };
        ensure!(self, found == Some(expected), "Inconsistent constant value type");
        Ok(())
    }

    pub(super) fn methods(&mut self) -> Result<()> {
        let count = self.reader.u16()?;
        let mut identities = Vec::with_capacity(count.into());
        let mut variables = Variables::default();
        for _ in 0..count {
            let flags = self.reader.u16()?;
            let name = self.utf8_index(ErrorKind::BadMethodName)?;
            self.legal_method_name(name)?;
            let descriptor = self.utf8_index(ErrorKind::BadMethodDescriptor)?;
            let flags = self.method_modifiers(flags, self.utf8(name))?;
            if self.is_interface() && self.utf8(name) == names::CONSTRUCTOR {
                let class = self.name;
                return Err(
                    self.refusal(format_args!("Interface cannot have a method named <init>, class file {class}"))
                );
            }
            let parameters = self.legal_method_descriptor(self.utf8(name), descriptor)?;
            let arguments = parameters.saturating_add((flags & STATIC == 0).into());
            ensure!(self, arguments <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");
            self.method_attributes(flags, arguments, &mut variables)?;
            self.match_variables(&mut variables)?;
            identities.push(self.identity(name, descriptor));
        }
        self.all_distinct("method", identities)
    }

    fn method_attributes(&mut self, flags: u16, arguments: u16, variables: &mut Variables) -> Result<()> {
        let needs_code = flags & (NATIVE | ABSTRACT) == 0;
        let mut seen = Seen::default();
        for _ in 0..self.reader.u16()? {
            let header = self.attribute_header(Owner::Method)?;
            let (length, end) = (header.length, self.reader.offset() + header.length as usize);
            match header.known {
                Some(Known::Code) => {
                    ensure!(self, needs_code, "Code attribute in native or abstract methods");
                    self.once(&mut seen, Known::Code, "")?;
                    self.code(arguments, variables)?;
                    ensure!(self, self.reader.offset() == end, "Code segment has wrong length");
                }
                Some(Known::Exceptions) => {
                    self.once(&mut seen, Known::Exceptions, "")?;
                    for index in self.reader.table::<CpIndex>()? {
                        ensure!(self, self.is_class(index), "Exception name has bad type at constant pool {index}");
                    }
                    ensure!(self, self.reader.offset() == end, "Exceptions attribute has wrong length");
                }
                Some(Known::MethodParameters) => {
                    self.once(&mut seen, Known::MethodParameters, "")?;
                    let count = self.reader.u8()?;
                    if length != 1 + 4 * u32::from(count) {
                        let what = "Invalid MethodParameters method attribute length";
                        return Err(self.refusal(format_args!("{what} {length} in class file")));
                    }
                    self.reader.records::<MethodParameter>(count.into())?;
                }
                _ => self.common_attribute(Owner::Method, header, &mut seen)?,
            }
        }
        let is_complete = !needs_code || seen.has(Known::Code);
        ensure!(self, is_complete, "Absent Code attribute in method that is not native or abstract");
        Ok(())
    }

    #[inline]
    fn utf8_index(&mut self, error: fn(u16) -> ErrorKind) -> Result<CpIndex> {
        let index = self.reader.index()?;
        if self.is_utf8(index) { Ok(index) } else { Err(self.error(error(index.0))) }
    }

    fn identity(&self, name: CpIndex, descriptor: CpIndex) -> Identity<'a> {
        let (name, descriptor) = (self.utf8(name), self.utf8(descriptor));
        ([name.len(), descriptor.len()], name, descriptor)
    }

    fn all_distinct(&self, kind: &str, mut identities: Vec<Identity<'_>>) -> Result<()> {
        let Some((_, name, descriptor)) = find_duplicate(&mut identities) else { return Ok(()) };
        let (name, descriptor) = (text(name), text(descriptor));
        Err(self.malformed(format_args!("Duplicate {kind} name \"{name}\" with signature \"{descriptor}\"")))
    }
}
