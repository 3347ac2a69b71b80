//! The rules for the `Code` attribute (JVMS 4.7.3), other than those for instructions, which are the verifier's.

use super::attributes::{Known, Owner, Seen};
use super::version::JAVA_5;
use super::{Checker, find_duplicate, text};
use crate::{CpIndex, ExceptionHandler, LineNumber, LocalVariable, Record, Result, Table};

/// What identifies a local variable: its start, length, slot and name, in one number for quick sorting.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Variable(u64);

impl Variable {
    fn of(LocalVariable { start, length, slot, name, .. }: LocalVariable) -> Variable {
        Variable([start, length, slot, name.0].into_iter().fold(0, |key, part| key << 16 | u64::from(part)))
    }

    fn name(self) -> CpIndex {
        CpIndex(self.0 as u16)
    }
}

/// The rows of one method's `LocalVariableTable`s and `LocalVariableTypeTable`s.
#[derive(Default)]
pub(super) struct Variables {
    declared: Vec<Variable>,
    generic: Vec<Variable>,
}

impl<'a> Checker<'a> {
    pub(super) fn code(&mut self, arguments: u16, variables: &mut Variables) -> Result<()> {
        let (_max_stack, max_locals, length) = (self.reader.u16()?, self.reader.u16()?, self.reader.u32()?);
        ensure!(self, arguments <= max_locals, "Arguments can't fit into locals");
        let Ok(length @ 1..) = u16::try_from(length) else {
            return Err(self.malformed(format_args!("Invalid method Code length {length}")));
        };
        self.reader.bytes(length.into())?;
        for ExceptionHandler { start, end, handler, catch_type } in self.reader.table()? {
            ensure!(self, start < end && end <= length, "Illegal exception table range");
            ensure!(self, handler < length, "Illegal exception table handler");
            let catches_class = catch_type.is_none_or(|index| self.is_class(index));
            ensure!(self, catches_class, "Catch type in exception table has bad constant type");
        }
        let mut seen = Seen::default();
        for _ in 0..self.reader.u16()? {
            let header = self.attribute_header(Owner::Code)?;
            match header.known {
                Some(Known::LineNumberTable) => {
                    for LineNumber { start, .. } in self.rows(header.length, "LineNumberTable attribute")? {
                        ensure!(self, start < length, "Invalid pc in LineNumberTable");
                    }
                }
                Some(table @ Known::LocalVariableTable) => {
                    for variable in self.rows(header.length, "LocalVariableTable")? {
                        self.variable(table, variable, length, max_locals)?;
                        variables.declared.push(Variable::of(variable));
                    }
                }
                Some(table @ Known::LocalVariableTypeTable) => {
                    for variable in self.rows(header.length, "LocalVariableTypeTable")? {
                        self.variable(table, variable, length, max_locals)?;
                        variables.generic.push(Variable::of(variable));
                    }
                }
                Some(Known::StackMapTable) => {
                    self.once(&mut seen, Known::StackMapTable, "")?;
                    self.skip(header)?;
                }
                _ => self.skip(header)?,
            }
        }
        Ok(())
    }

    /// A table that must fill its attribute.
    #[inline]
    fn rows<T: Record>(&mut self, length: u32, what: &str) -> Result<Table<'a, T>> {
        let count = usize::from(self.reader.u16()?);
        ensure!(self, length as usize == 2 + count * T::SIZE, "{what} has wrong length");
        self.reader.records(count)
    }

    #[inline]
    fn variable(&mut self, table: Known, variable: LocalVariable, code_length: u16, max_locals: u16) -> Result<()> {
        let LocalVariable { start, length, name, descriptor, slot } = variable;
        ensure!(self, start < code_length, "Invalid start_pc {start} in {table:?}");
        ensure!(self, length <= code_length - start, "Invalid length {length} in {table:?}");
        ensure!(self, self.is_utf8(name), "Name index {name} in {table:?} has bad constant type");
        ensure!(self, self.is_utf8(descriptor), "Signature index {descriptor} in {table:?} has bad constant type");
        self.legal_field_name(name)?;
        let mut is_wide = false;
        if table == Known::LocalVariableTable {
            self.legal_field_descriptor(name, descriptor)?;
            is_wide = matches!(self.utf8(descriptor), b"J" | b"D");
        }
        ensure!(self, slot.saturating_add(is_wide.into()) < max_locals, "Invalid index {slot} in {table:?}");
        Ok(())
    }

    /// Checks a method's two tables of variables against each other, and empties them.
    pub(super) fn match_variables(&self, Variables { declared, generic }: &mut Variables) -> Result<()> {
        let name = |variable: Variable| text(self.utf8(variable.name()));
        let duplicated = |table: &str, variable| {
            self.malformed(format_args!("Duplicated {table} attribute entry for '{}'", name(variable)))
        };
        if self.major >= JAVA_5 && !declared.is_empty() {
            if let Some(variable) = find_duplicate(declared) {
                return Err(duplicated("LocalVariableTable", variable));
            }
            if let Some(&stray) = generic.iter().find(|variable| declared.binary_search(variable).is_err()) {
                let (name, class) = (name(stray), self.name);
                let message = format!("LVTT entry for '{name}' in class file {class} does not match any LVT entry");
                return Err(self.refusal(format_args!("{message}")));
            }
            if let Some(variable) = find_duplicate(generic) {
                return Err(duplicated("LocalVariableTypeTable", variable));
            }
        }
        declared.clear();
        generic.clear();
        Ok(())
    }
}
