//! The `ClassFile` structure (JVMS 4.1) and its fields and methods.

use std::fmt;

use bytes::Bytes;

use crate::reader::{index_at, u16_at};
use crate::{Attributes, Code, ConstantPool, CpIndex, ErrorKind, Reader, Result, Table};

const MAGIC: u32 = 0xCAFE_BABE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// Reads the magic number and the version, and nothing more.
    pub fn of(bytes: &[u8]) -> Result<Version> {
        let mut reader = Reader::new(bytes, 0);
        let (magic, minor, major) = (reader.u32()?, reader.u16()?, reader.u16()?);
        if magic != MAGIC {
            return Err(ErrorKind::BadMagic(magic).at(0));
        }
        Ok(Version { major, minor })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A class file whose tables lie within its bytes and whose own names and members' names are present.
#[derive(Clone, Debug)]
pub struct ClassFile {
    version: Version,
    pool: ConstantPool,
    /// Where `access_flags` is, with `this_class`, `super_class` and the interfaces after it.
    header: u32,
    /// Where each field starts, and then each method.
    members: Box<[u32]>,
    field_count: u16,
    attributes: u32,
}

impl ClassFile {
    /// Finds the pool's entries, the members and the attributes. Any version is accepted here.
    pub fn parse(bytes: Bytes) -> Result<ClassFile> {
        let version = Version::of(&bytes)?;
        let (pool, header) = ConstantPool::parse(bytes, |_, _| Ok(()))?;
        ClassFile::after_pool(version, pool, header)
    }

    pub(crate) fn after_pool(version: Version, pool: ConstantPool, header: usize) -> Result<ClassFile> {
        if u32::try_from(pool.file().len()).is_err() {
            return Err(ErrorKind::ExtraBytes.at(u32::MAX as usize));
        }
        let mut reader = Reader::new(pool.file(), header);
        skip_header(&mut reader, &pool)?;
        let mut members = Vec::new();
        let field_errors = [ErrorKind::BadFieldName, ErrorKind::BadFieldDescriptor];
        let field_count = find_members(&mut reader, &pool, field_errors, &mut members)?;
        find_members(&mut reader, &pool, [ErrorKind::BadMethodName, ErrorKind::BadMethodDescriptor], &mut members)?;
        let attributes = reader.offset() as u32;
        Attributes::read(&mut reader, &pool)?;
        if !reader.rest().is_empty() {
            return Err(ErrorKind::ExtraBytes.at(reader.offset()));
        }
        Ok(ClassFile { version, pool, header: header as u32, members: members.into(), field_count, attributes })
    }

    #[inline]
    pub fn bytes(&self) -> &Bytes {
        self.pool.file()
    }

    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }

    #[inline]
    pub fn pool(&self) -> &ConstantPool {
        &self.pool
    }

    pub fn access_flags(&self) -> u16 {
        u16_at(self.bytes(), self.header as usize)
    }

    pub fn this_class(&self) -> CpIndex {
        index_at(self.bytes(), self.header as usize + 2)
    }

    pub fn super_class(&self) -> Option<CpIndex> {
        index_at(self.bytes(), self.header as usize + 4).non_zero()
    }

    pub fn interfaces(&self) -> Table<'_, CpIndex> {
        Reader::new(self.bytes(), self.header as usize + 6).table().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.pool.class(self.this_class()).unwrap_or_default()
    }

    pub fn super_name(&self) -> Option<&str> {
        self.pool.class(self.super_class()?)
    }

    pub fn interface_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.interfaces().map(|index| self.pool.class(index).unwrap_or_default())
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Member<'_>> + Clone {
        self.members[..self.field_count.into()].iter().map(|&offset| Member { pool: &self.pool, offset })
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = Member<'_>> + Clone {
        self.members[self.field_count.into()..].iter().map(|&offset| Member { pool: &self.pool, offset })
    }

    /// Panics if there is no such field.
    #[inline]
    pub fn field(&self, index: usize) -> Member<'_> {
        Member { pool: &self.pool, offset: self.members[..self.field_count.into()][index] }
    }

    /// Panics if there is no such method.
    #[inline]
    pub fn method(&self, index: usize) -> Member<'_> {
        Member { pool: &self.pool, offset: self.members[usize::from(self.field_count) + index] }
    }

    pub fn attributes(&self) -> Attributes<'_> {
        Attributes::at(&self.pool, self.attributes as usize)
    }
}

fn skip_header(reader: &mut Reader<'_>, pool: &ConstantPool) -> Result<()> {
    let is_class = |index| pool.class_name_index(index).and_then(|name| pool.utf8_bytes(name)).is_some();
    reader.u16()?;
    expect_index(reader, is_class, ErrorKind::BadThisClass)?;
    expect_index(reader, |index| index.0 == 0 || is_class(index), ErrorKind::BadSuperclass)?;
    (0..reader.u16()?).try_for_each(|_| expect_index(reader, is_class, ErrorKind::BadInterface))
}

/// Appends where each member of one table starts, and returns their count.
fn find_members<'a>(
    reader: &mut Reader<'a>,
    pool: &'a ConstantPool,
    [bad_name, bad_descriptor]: [fn(u16) -> ErrorKind; 2],
    offsets: &mut Vec<u32>,
) -> Result<u16> {
    let is_utf8 = |index| pool.utf8_bytes(index).is_some();
    let count = reader.u16()?;
    offsets.reserve_exact(count.into());
    for _ in 0..count {
        offsets.push(reader.offset() as u32);
        reader.u16()?;
        expect_index(reader, is_utf8, bad_name)?;
        expect_index(reader, is_utf8, bad_descriptor)?;
        Attributes::read(reader, pool)?;
    }
    Ok(count)
}

#[inline]
fn expect_index(reader: &mut Reader<'_>, valid: impl Fn(CpIndex) -> bool, error: fn(u16) -> ErrorKind) -> Result<()> {
    let offset = reader.offset();
    let index = reader.index()?;
    if valid(index) { Ok(()) } else { Err(error(index.0).at(offset)) }
}

/// A field or a method (JVMS 4.5, 4.6).
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pool: &'a ConstantPool,
    offset: u32,
}

impl<'a> Member<'a> {
    pub fn offset(self) -> usize {
        self.offset as usize
    }

    #[inline]
    pub fn access_flags(self) -> u16 {
        u16_at(self.pool.file(), self.offset())
    }

    #[inline]
    pub fn name_index(self) -> CpIndex {
        index_at(self.pool.file(), self.offset() + 2)
    }

    #[inline]
    pub fn descriptor_index(self) -> CpIndex {
        index_at(self.pool.file(), self.offset() + 4)
    }

    #[inline]
    pub fn name(self) -> &'a str {
        self.pool.utf8(self.name_index()).unwrap_or_default()
    }

    #[inline]
    pub fn descriptor(self) -> &'a str {
        self.pool.utf8(self.descriptor_index()).unwrap_or_default()
    }

    #[inline]
    pub fn attributes(self) -> Attributes<'a> {
        Attributes::at(self.pool, self.offset() + 6)
    }

    /// The `Code` attribute; `None` for an abstract or native method.
    pub fn code(self) -> Result<Option<Code<'a>>> {
        self.attributes().get("Code").map(|attribute| Code::read(attribute.reader(), self.pool)).transpose()
    }
}
