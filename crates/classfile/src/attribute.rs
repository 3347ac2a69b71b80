//! Attribute tables (JVMS 4.7), raw and typed.
//!
//! The typed accessors treat a malformed attribute as absent: rejecting it is the format check's job.

use crate::reader::{index_at, u16_at};
use crate::{ConstantPool, CpIndex, Reader, Record, Result, Table};

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: CpIndex,
    body: Reader<'a>,
}

impl<'a> Attribute<'a> {
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (name, length) = (reader.index()?, reader.u32()?);
        Ok(Attribute { name, body: reader.take(length as usize)? })
    }

    /// The bytes after the name and the length.
    pub fn data(self) -> &'a [u8] {
        self.body.rest()
    }

    pub fn reader(self) -> Reader<'a> {
        self.body
    }
}

/// The attributes of a class, a member, a record component or a method's code.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    pool: &'a ConstantPool,
    reader: Reader<'a>,
    remaining: u16,
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    #[inline]
    fn next(&mut self) -> Option<Attribute<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        Attribute::read(&mut self.reader).ok()
    }
}

impl<'a> Attributes<'a> {
    /// Measures a table and steps over it.
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>, pool: &'a ConstantPool) -> Result<Self> {
        let remaining = reader.u16()?;
        let table = Attributes { pool, reader: *reader, remaining };
        for _ in 0..remaining {
            Attribute::read(reader)?;
        }
        Ok(table)
    }

    /// A table that was measured before.
    #[inline]
    pub(crate) fn at(pool: &'a ConstantPool, offset: usize) -> Self {
        Attributes { pool, reader: Reader::new(pool.file(), offset + 2), remaining: u16_at(pool.file(), offset) }
    }

    #[inline]
    pub fn named(self, name: &'static str) -> impl Iterator<Item = Attribute<'a>> + Clone {
        self.filter(move |attribute| self.pool.utf8_bytes(attribute.name) == Some(name.as_bytes()))
    }

    /// The first attribute with this name.
    #[inline]
    pub fn get(self, name: &'static str) -> Option<Attribute<'a>> {
        self.named(name).next()
    }

    fn index(self, name: &'static str) -> Option<CpIndex> {
        self.get(name)?.reader().index().ok()
    }

    fn table<T: Record>(self, name: &'static str) -> Option<Table<'a, T>> {
        self.get(name)?.reader().table().ok()
    }

    pub fn constant_value(self) -> Option<CpIndex> {
        self.index("ConstantValue")
    }

    pub fn signature(self) -> Option<&'a str> {
        self.pool.utf8(self.index("Signature")?)
    }

    pub fn source_file(self) -> Option<&'a str> {
        self.pool.utf8(self.index("SourceFile")?)
    }

    pub fn nest_host(self) -> Option<CpIndex> {
        self.index("NestHost")
    }

    pub fn nest_members(self) -> Option<Table<'a, CpIndex>> {
        self.table("NestMembers")
    }

    pub fn permitted_subclasses(self) -> Option<Table<'a, CpIndex>> {
        self.table("PermittedSubclasses")
    }

    pub fn exceptions(self) -> Table<'a, CpIndex> {
        self.table("Exceptions").unwrap_or_default()
    }

    pub fn inner_classes(self) -> Table<'a, InnerClass> {
        self.table("InnerClasses").unwrap_or_default()
    }

    pub fn enclosing_method(self) -> Option<EnclosingMethod> {
        let mut reader = self.get("EnclosingMethod")?.reader();
        Some(EnclosingMethod { class: reader.index().ok()?, method: reader.index().ok()?.non_zero() })
    }

    pub fn method_parameters(self) -> Option<Table<'a, MethodParameter>> {
        let mut reader = self.get("MethodParameters")?.reader();
        let count = reader.u8().ok()?;
        reader.records(count.into()).ok()
    }

    pub fn bootstrap_methods(self) -> impl Iterator<Item = BootstrapMethod<'a>> {
        let mut reader = self.get("BootstrapMethods").map(Attribute::reader).unwrap_or_default();
        (0..reader.u16().unwrap_or(0))
            .map_while(move |_| Some(BootstrapMethod { handle: reader.index().ok()?, arguments: reader.table().ok()? }))
    }

    pub fn record_components(self) -> Option<impl Iterator<Item = RecordComponent<'a>>> {
        let mut reader = self.get("Record")?.reader();
        Some((0..reader.u16().ok()?).map_while(move |_| {
            let (name, descriptor) = (reader.index().ok()?, reader.index().ok()?);
            Some(RecordComponent { name, descriptor, attributes: Attributes::read(&mut reader, self.pool).ok()? })
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InnerClass {
    pub inner: CpIndex,
    /// `None` for a local or anonymous class.
    pub outer: Option<CpIndex>,
    /// `None` for an anonymous class.
    pub name: Option<CpIndex>,
    pub access_flags: u16,
}

impl Record for InnerClass {
    const SIZE: usize = 8;

    fn decode(bytes: &[u8]) -> Self {
        InnerClass {
            inner: index_at(bytes, 0),
            outer: index_at(bytes, 2).non_zero(),
            name: index_at(bytes, 4).non_zero(),
            access_flags: u16_at(bytes, 6),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod {
    pub class: CpIndex,
    /// A `NameAndType`; `None` inside an initialiser.
    pub method: Option<CpIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter {
    pub name: Option<CpIndex>,
    pub access_flags: u16,
}

impl Record for MethodParameter {
    const SIZE: usize = 4;

    fn decode(bytes: &[u8]) -> Self {
        MethodParameter { name: index_at(bytes, 0).non_zero(), access_flags: u16_at(bytes, 2) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BootstrapMethod<'a> {
    pub handle: CpIndex,
    pub arguments: Table<'a, CpIndex>,
}

#[derive(Clone, Copy, Debug)]
pub struct RecordComponent<'a> {
    pub name: CpIndex,
    pub descriptor: CpIndex,
    pub attributes: Attributes<'a>,
}
