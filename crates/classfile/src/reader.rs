//! Big-endian reads that know their place in the file, and tables of fixed-size records.

use std::marker::PhantomData;

use crate::{CpIndex, ErrorKind, Result};

/// A cursor over part of a class file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader<'a> {
    rest: &'a [u8],
    /// The file offset at which `rest` ends.
    end: usize,
}

impl<'a> Reader<'a> {
    /// Reads `file` from `offset` to its end.
    #[inline]
    pub fn new(file: &'a [u8], offset: usize) -> Self {
        Reader { rest: file.get(offset..).unwrap_or_default(), end: file.len() }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        let (head, rest) = self.rest.split_at_checked(length).ok_or_else(|| ErrorKind::Truncated.at(self.offset()))?;
        self.rest = rest;
        Ok(head)
    }

    /// Splits off a reader for the next `length` bytes.
    #[inline]
    pub fn take(&mut self, length: usize) -> Result<Reader<'a>> {
        Ok(Reader { rest: self.bytes(length)?, end: self.offset() })
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.rest.split_first_chunk().ok_or_else(|| ErrorKind::Truncated.at(self.offset()))?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn index(&mut self) -> Result<CpIndex> {
        self.u16().map(CpIndex)
    }

    /// A two-byte count and that many records.
    #[inline]
    pub fn table<T: Record>(&mut self) -> Result<Table<'a, T>> {
        let count = self.u16()?;
        self.records(count.into())
    }

    #[inline]
    pub fn records<T: Record>(&mut self, count: usize) -> Result<Table<'a, T>> {
        Ok(Table { bytes: self.bytes(count.saturating_mul(T::SIZE))?, record: PhantomData })
    }
}

/// A structure of fixed size.
pub trait Record {
    const SIZE: usize;

    /// Decodes exactly [`Self::SIZE`] bytes.
    fn decode(bytes: &[u8]) -> Self;
}

/// A run of records, which is also an iterator over them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Table<'a, T> {
    bytes: &'a [u8],
    record: PhantomData<T>,
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Table { bytes: &[], record: PhantomData }
    }
}

impl<T: Record> Table<'_, T> {
    pub fn get(&self, index: usize) -> Option<T> {
        self.bytes.chunks_exact(T::SIZE).nth(index).map(T::decode)
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }
}

impl<T: Record> Iterator for Table<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.bytes.split_off(..T::SIZE).map(T::decode)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.bytes.len() / T::SIZE;
        (count, Some(count))
    }
}

impl<T: Record> DoubleEndedIterator for Table<'_, T> {
    fn next_back(&mut self) -> Option<T> {
        self.bytes.split_off(self.bytes.len().checked_sub(T::SIZE)?..).map(T::decode)
    }
}

impl<T: Record> ExactSizeIterator for Table<'_, T> {}

impl Record for i32 {
    const SIZE: usize = 4;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        u32_at(bytes, 0) as i32
    }
}

/// Reads at an offset whose bounds were checked when the enclosing structure was measured.
#[inline]
pub(crate) fn u16_at(bytes: &[u8], offset: usize) -> u16 {
    let pair = &bytes[offset..offset + 2];
    u16::from_be_bytes([pair[0], pair[1]])
}

#[inline]
pub(crate) fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from(u16_at(bytes, offset)) << 16 | u32::from(u16_at(bytes, offset + 2))
}

#[inline]
pub(crate) fn index_at(bytes: &[u8], offset: usize) -> CpIndex {
    CpIndex(u16_at(bytes, offset))
}
