//! The rules for the attributes of the class itself (JVMS 4.7).

use super::attributes::{Header, Known, Owner, Seen};
use super::modifiers::FINAL;
use super::version::JAVA_5;
use super::{Checker, find_duplicate};
use crate::pool::tag;
use crate::{CpIndex, Reader, Result};

/// HotSpot looks inside these after it has been through the table, in this order.
const DEFERRED: [Known; 4] = [Known::InnerClasses, Known::NestMembers, Known::Record, Known::PermittedSubclasses];

impl<'a> Checker<'a> {
    pub(super) fn class_attributes(&mut self) -> Result<()> {
        let mut seen = Seen::default();
        let mut deferred: [Option<(Reader<'a>, u32)>; DEFERRED.len()] = Default::default();
        for _ in 0..self.reader.u16()? {
            let header = self.attribute_header(Owner::Class)?;
            if let Some(position) = DEFERRED.iter().position(|&known| header.known == Some(known)) {
                deferred[position] = Some((self.reader, header.length));
            }
            self.class_attribute(header, &mut seen)?;
        }
        let end_of_table = self.reader;
        for (known, body) in DEFERRED.into_iter().zip(deferred) {
            if let Some((reader, length)) = body {
                self.reader = reader;
                self.deferred_attribute(known, reader.offset() + length as usize)?;
            }
        }
        self.reader = end_of_table;
        let has_bootstraps = self.bootstraps_needed == 0 || seen.has(Known::BootstrapMethods);
        ensure!(self, has_bootstraps, "Missing BootstrapMethods attribute");
        Ok(())
    }

    fn class_attribute(&mut self, header: Header, seen: &mut Seen) -> Result<()> {
        use Known::*;
        let Some(
            known @ (SourceFile | SourceDebugExtension | InnerClasses | EnclosingMethod | BootstrapMethods | NestHost
            | NestMembers | Record | PermittedSubclasses),
        ) = header.known
        else {
            return self.common_attribute(Owner::Class, header, seen);
        };
        ensure!(self, known != SourceFile || header.length == 2, "Wrong SourceFile attribute length");
        self.once(seen, known, "")?;
        match known {
            SourceFile => {
                let index = self.reader.index()?;
                ensure!(self, self.is_utf8(index), "Invalid SourceFile attribute at constant pool index {index}");
                return Ok(());
            }
            NestHost => {
                ensure!(self, !seen.has(NestMembers), "Conflicting NestMembers and NestHost attributes");
                ensure!(self, header.length == 2, "Wrong NestHost attribute length");
                let index = self.reader.index()?;
                return self.expect_class(index, "Nest-host");
            }
            EnclosingMethod => return self.enclosing_method(header.length),
            BootstrapMethods => return self.bootstrap_methods(header.length),
            NestMembers => ensure!(self, !seen.has(NestHost), "Conflicting NestHost and NestMembers attributes"),
            PermittedSubclasses if self.access & FINAL != 0 => {
                let class = self.name;
                return Err(self.refusal(format_args!("PermittedSubclasses attribute in final class file {class}")));
            }
            _ => {}
        }
        self.skip(header)
    }

    fn deferred_attribute(&mut self, known: Known, end: usize) -> Result<()> {
        match known {
            Known::InnerClasses => self.inner_classes()?,
            Known::Record => {
                self.record_components()?;
                ensure!(self, self.reader.offset() == end, "Record attribute has wrong length");
            }
            _ => {
                let role = if known == Known::NestMembers { "Nest member" } else { "Permitted subclass" };
                self.reader.table()?.try_for_each(|index| self.expect_class(index, role))?;
            }
        }
        ensure!(self, self.reader.offset() == end || self.major < JAVA_5, "Wrong {known:?} attribute length");
        Ok(())
    }

    fn expect_class(&self, index: CpIndex, role: &str) -> Result<()> {
        ensure!(self, self.is_class(index), "{role} class_info_index {index} has bad constant type");
        Ok(())
    }

    fn enclosing_method(&mut self, length: u32) -> Result<()> {
        ensure!(self, length == 4, "Wrong EnclosingMethod attribute length {length}");
        let (class, method) = (self.reader.index()?, self.reader.index()?);
        ensure!(self, class.0 != 0, "Invalid class index in EnclosingMethod attribute");
        ensure!(self, self.is_class(class), "Invalid or out-of-bounds class index in EnclosingMethod attribute");
        let names_method = method.0 == 0 || self.pool.tag(method) == Some(tag::NAME_AND_TYPE);
        ensure!(self, names_method, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
        Ok(())
    }

    fn bootstrap_methods(&mut self, length: u32) -> Result<()> {
        ensure!(self, length >= 2, "Invalid BootstrapMethods attribute length {length}");
        let end = self.reader.offset() + self.reader.clone().bytes(length as usize)?.len();
        let count = self.reader.u16()?;
        ensure!(self, u32::from(count) >= self.bootstraps_needed, "Short length on BootstrapMethods");
        for _ in 0..count {
            let (handle, arguments) = (self.reader.index()?, usize::from(self.reader.u16()?));
            let is_handle = self.pool.tag(handle) == Some(tag::METHOD_HANDLE);
            ensure!(self, is_handle, "bootstrap_method_index {handle} has bad constant type");
            let fits = self.reader.offset() + 2 * arguments <= end;
            ensure!(self, fits, "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
            for index in self.reader.records::<CpIndex>(arguments)? {
                let is_loadable = matches!(
                    self.pool.tag(index),
                    Some(tag::INTEGER..=tag::STRING | tag::METHOD_HANDLE..=tag::DYNAMIC)
                );
                ensure!(self, is_loadable, "argument_index {index} has bad constant type");
            }
        }
        ensure!(self, self.reader.offset() == end, "Bad length on BootstrapMethods");
        Ok(())
    }

    fn inner_classes(&mut self) -> Result<()> {
        let count = self.reader.u16()?;
        let mut rows = Vec::with_capacity(count.into());
        for _ in 0..count {
            let (inner, outer, name) = (self.reader.index()?, self.reader.index()?, self.reader.index()?);
            ensure!(self, self.is_class(inner), "inner_class_info_index {inner} has bad constant type");
            ensure!(self, outer.0 == 0 || self.is_class(outer), "outer_class_info_index {outer} has bad constant type");
            let is_in_array = self.class_name(outer).is_some_and(|name| name.starts_with(b"["));
            ensure!(self, !is_in_array, "Outer class is an array class");
            ensure!(self, name.0 == 0 || self.is_utf8(name), "inner_name_index {name} has bad constant type");
            ensure!(self, inner != outer, "Class is both outer and inner class");
            rows.push((inner, outer, name, self.inner_class_modifiers()?));
        }
        ensure!(
            self,
            self.major < JAVA_5 || find_duplicate(&mut rows).is_none(),
            "Duplicate entry in InnerClasses attribute"
        );
        Ok(())
    }

    fn record_components(&mut self) -> Result<()> {
        for _ in 0..self.reader.u16()? {
            let (name, descriptor) = (self.reader.index()?, self.reader.index()?);
            ensure!(self, self.is_utf8(name), "Invalid constant pool index {name} for name in Record attribute");
            self.legal_field_name(name)?;
            let is_text = self.is_utf8(descriptor);
            ensure!(self, is_text, "Invalid constant pool index {descriptor} for descriptor in Record attribute");
            self.legal_field_descriptor(name, descriptor)?;
            let mut seen = Seen::default();
            for _ in 0..self.reader.u16()? {
                let header = self.attribute_header(Owner::Component)?;
                self.common_attribute(Owner::Component, header, &mut seen)?;
            }
        }
        Ok(())
    }
}
