//! The `Code` attribute (JVMS 4.7.3) and the tables inside it.

use crate::reader::{index_at, u16_at};
use crate::{Attributes, ConstantPool, CpIndex, Instructions, Reader, Record, Result, Table};

#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    pub handlers: Table<'a, ExceptionHandler>,
    pub attributes: Attributes<'a>,
}

impl<'a> Code<'a> {
    pub(crate) fn read(mut reader: Reader<'a>, pool: &'a ConstantPool) -> Result<Self> {
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        let (bytecode, handlers) = (reader.bytes(length as usize)?, reader.table()?);
        Ok(Code { max_stack, max_locals, bytecode, handlers, attributes: Attributes::read(&mut reader, pool)? })
    }

    /// Each instruction with its offset.
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.bytecode)
    }

    pub fn line_numbers(&self) -> impl Iterator<Item = LineNumber> + use<'a> {
        self.entries("LineNumberTable")
    }

    pub fn local_variables(&self) -> impl Iterator<Item = LocalVariable> + use<'a> {
        self.entries("LocalVariableTable")
    }

    /// The rows of a table that may be spread over several attributes.
    fn entries<T: Record>(&self, name: &'static str) -> impl Iterator<Item = T> + use<'a, T> {
        self.attributes.named(name).flat_map(|attribute| attribute.reader().table().unwrap_or_default())
    }

    /// The source line of the instruction at `pc`: as in HotSpot, the first exact entry, or else the last nearest.
    pub fn line_of(&self, pc: u32) -> Option<u16> {
        let exact = self.line_numbers().find(|entry| u32::from(entry.start) == pc);
        let before = self.line_numbers().filter(|entry| u32::from(entry.start) < pc);
        exact.or_else(|| before.max_by_key(|entry| entry.start)).map(|entry| entry.line)
    }
}

/// Catches exceptions thrown in `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    pub start: u16,
    pub end: u16,
    pub handler: u16,
    /// `None` catches everything.
    pub catch_type: Option<CpIndex>,
}

impl Record for ExceptionHandler {
    const SIZE: usize = 8;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        let (start, end, handler) = (u16_at(bytes, 0), u16_at(bytes, 2), u16_at(bytes, 4));
        ExceptionHandler { start, end, handler, catch_type: index_at(bytes, 6).non_zero() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    pub start: u16,
    pub line: u16,
}

impl Record for LineNumber {
    const SIZE: usize = 4;

    fn decode(bytes: &[u8]) -> Self {
        LineNumber { start: u16_at(bytes, 0), line: u16_at(bytes, 2) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    pub start: u16,
    pub length: u16,
    pub name: CpIndex,
    pub descriptor: CpIndex,
    pub slot: u16,
}

impl Record for LocalVariable {
    const SIZE: usize = 10;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        LocalVariable {
            start: u16_at(bytes, 0),
            length: u16_at(bytes, 2),
            name: index_at(bytes, 4),
            descriptor: index_at(bytes, 6),
            slot: u16_at(bytes, 8),
        }
    }
}
