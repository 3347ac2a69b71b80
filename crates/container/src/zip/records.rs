//! The layout of a zip's records (PKWARE's APPNOTE, section 4.3).

use bytes::Bytes;

use super::Rules;
use crate::raw::{array, slice, u16_at, u32_at, u64_at};
use crate::{ErrorKind, InputFile, ZipFault, limits};

pub const LOCAL_MAGIC: &[u8] = b"PK\x03\x04";
const CENTRAL_MAGIC: &[u8] = b"PK\x01\x02";
const END_MAGIC: &[u8] = b"PK\x05\x06";
const END64_MAGIC: &[u8] = b"PK\x06\x06";
const LOCATOR_MAGIC: &[u8] = b"PK\x06\x07";
const DESCRIPTOR_MAGIC: &[u8] = b"PK\x07\x08";

const LOCAL_SIZE: usize = 30;
const CENTRAL_SIZE: usize = 46;
const END_SIZE: usize = 22;
const END64_SIZE: usize = 56;
const LOCATOR_SIZE: usize = 20;
const DESCRIPTOR_SIZE: usize = 16;

pub const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;

const FLAG_ENCRYPTED: u16 = 1;
const FLAG_DESCRIPTOR: u16 = 8;

/// A 32-bit field with this value has its real one in the zip64 extra field.
const SEE_ZIP64: u64 = u32::MAX as u64;
const ZIP64_TAG: u16 = 1;

/// An offset too large for this machine is out of bounds like any other.
pub fn clamp(value: u64) -> usize {
    value.try_into().unwrap_or(usize::MAX)
}

pub fn has_magic(file: &InputFile, offset: usize, magic: &[u8]) -> bool {
    file.read_unchecked(offset, magic.len()).is_ok_and(|found| found == magic)
}

/// The `size` bytes at `offset`, if they start with `magic`.
fn record_at(file: &InputFile, offset: usize, magic: &[u8], size: usize) -> Option<Bytes> {
    file.read_unchecked(offset, size).ok().filter(|record| record.starts_with(magic))
}

/// The central directory, in memory.
pub struct Directory {
    pub records: Bytes,
    /// Where the records are in the file.
    pub start: usize,
    pub count: usize,
    /// What to add to the archive's own offsets: the length of a prefixed script.
    pub base: usize,
    /// The archive's comment.
    pub comment: Vec<u8>,
}

impl Directory {
    pub fn read(file: &InputFile, rules: Rules) -> Result<Directory, ErrorKind> {
        let End { start, size, count, base, comment } = End::find(file, rules)?;
        if size as u64 > limits::ZIP_DIRECTORY {
            return Err(ErrorKind::TooLarge { limit: limits::ZIP_DIRECTORY });
        }
        Ok(Directory { records: file.read_unchecked(start, size)?, start, count, base, comment })
    }
}

/// What the end record says of the [`Directory`].
struct End {
    start: usize,
    size: usize,
    count: usize,
    base: usize,
    comment: Vec<u8>,
}

impl End {
    fn find(file: &InputFile, rules: Rules) -> Result<End, ErrorKind> {
        const LONGEST: usize = END_SIZE + u16::MAX as usize;
        let tail_start = file.size().saturating_sub(LONGEST);
        let tail = file.read_unchecked(tail_start, LONGEST)?;
        let mut failure = ZipFault::NoEndRecord.at(file.size());
        let Some(last) = tail.len().checked_sub(END_SIZE) else { return Err(failure) };
        for place in (0..=last).rev().filter(|&place| tail[place..].starts_with(END_MAGIC)) {
            let (record, offset) = (&tail[place..], tail_start + place);
            let ends_the_file = u16_at(record, 20).is_some_and(|comment| place + usize::from(comment) == last);
            match End::parse(file, record, offset, rules).ok_or(ZipFault::BadDirectory.at(offset)) {
                end if ends_the_file => return end,
                _ if rules == Rules::Android => return Err(ZipFault::Surrounded.at(offset)),
                // The magic may be part of a comment, or the file may be padded: Java looks where the record points.
                Ok(end) if has_magic(file, end.start, CENTRAL_MAGIC) => return Ok(end),
                _ => failure = ZipFault::BadDirectory.at(offset),
            }
        }
        Err(failure)
    }

    /// `record` is the rest of the file from `offset` on.
    fn parse(file: &InputFile, record: &[u8], offset: usize, rules: Rules) -> Option<End> {
        let comment = slice(record, END_SIZE, u16_at(record, 20)?.into()).unwrap_or_default().to_vec();
        let (end, count, size, stated_start) = match find_end64(file, offset) {
            Some((end, wide)) => (end, u64_at(&wide, 32)?, u64_at(&wide, 40)?, u64_at(&wide, 48)?),
            None => (offset, u16_at(record, 10)?.into(), u32_at(record, 12)?.into(), u32_at(record, 16)?.into()),
        };
        let (size, stated_start) = (clamp(size), clamp(stated_start));
        let slack = end.checked_sub(size)?.checked_sub(stated_start)?;
        let base = if rules == Rules::Android { 0 } else { slack };
        Some(End { start: base + stated_start, size, count: clamp(count).min(size / CENTRAL_SIZE), base, comment })
    }
}

/// The offset and the bytes of the zip64 end record that goes with the plain one at `end`.
fn find_end64(file: &InputFile, end: usize) -> Option<(usize, Bytes)> {
    let locator_offset = end.checked_sub(LOCATOR_SIZE)?;
    let locator = record_at(file, locator_offset, LOCATOR_MAGIC, LOCATOR_SIZE)?;
    // After a prefixed script the stated offset is off, but the record is still just before its locator.
    let places = [clamp(u64_at(&locator, 8)?), locator_offset.checked_sub(END64_SIZE)?];
    places.into_iter().find_map(|offset| Some((offset, record_at(file, offset, END64_MAGIC, END64_SIZE)?)))
}

/// Replaces those of `fields` that overflowed with their values from the zip64 extra field.
fn widen(mut extra: &[u8], fields: &mut [u64]) -> Option<()> {
    if !fields.contains(&SEE_ZIP64) {
        return Some(());
    }
    while u16_at(extra, 0)? != ZIP64_TAG {
        extra = extra.get(4 + usize::from(u16_at(extra, 2)?)..)?;
    }
    for (index, field) in fields.iter_mut().filter(|field| **field == SEE_ZIP64).enumerate() {
        *field = u64_at(extra, 4 + 8 * index)?;
    }
    Some(())
}

/// An entry's record in the central directory.
#[derive(Clone, Copy)]
pub struct Central<'a> {
    pub offset: usize,
    pub name: &'a [u8],
    pub extra: &'a [u8],
    pub comment: &'a [u8],
    pub flags: u16,
    pub method: u16,
    pub dos_time: u32,
    pub crc: u32,
    pub size: u64,
    pub packed_size: u64,
    pub local_offset: u64,
    /// The offset of the record after this one.
    pub next: usize,
}

impl<'a> Central<'a> {
    pub fn parse(bytes: &'a [u8], offset: usize) -> Option<Self> {
        let header = &array::<CENTRAL_SIZE>(bytes, offset).filter(|header| header.starts_with(CENTRAL_MAGIC))?;
        let name = slice(bytes, offset + CENTRAL_SIZE, u16_at(header, 28)?.into())?;
        let extra = slice(bytes, offset + CENTRAL_SIZE + name.len(), u16_at(header, 30)?.into())?;
        let comment_start = offset + CENTRAL_SIZE + name.len() + extra.len();
        let next = comment_start + usize::from(u16_at(header, 32)?);
        let comment = bytes.get(comment_start..next).unwrap_or_default();
        let mut wide = [u32_at(header, 24)?, u32_at(header, 20)?, u32_at(header, 42)?].map(u64::from);
        // Without the extra field the 32-bit values stand, and only reading this entry will fail.
        widen(extra, &mut wide);
        let [size, packed_size, local_offset] = wide;
        let (flags, method) = (u16_at(header, 8)?, u16_at(header, 10)?);
        let (dos_time, crc) = (u32_at(header, 12)?, u32_at(header, 16)?);
        Some(Central {
            offset,
            name,
            extra,
            comment,
            flags,
            method,
            dos_time,
            crc,
            size,
            packed_size,
            local_offset,
            next,
        })
    }

    /// The name in a record that has been parsed before.
    pub fn name_at(bytes: &[u8], offset: usize) -> &[u8] {
        let length = u16::from_le_bytes([bytes[offset + 28], bytes[offset + 29]]);
        &bytes[offset + CENTRAL_SIZE..][..length.into()]
    }

    pub fn is_encrypted(&self) -> bool {
        self.flags & FLAG_ENCRYPTED != 0
    }
}

/// The header in front of an entry's data.
pub struct Local<'a> {
    name: &'a [u8],
    flags: u16,
    crc: u32,
    /// Inflated, then packed.
    sizes: [u64; 2],
}

impl<'a> Local<'a> {
    /// Enough for the header that most tools write for this entry.
    pub fn likely_size(central: &Central) -> usize {
        const SHORT_EXTRA: usize = 32;
        LOCAL_SIZE + central.name.len() + SHORT_EXTRA
    }

    /// The size of the header that `bytes` start with, its name and its extra field included.
    pub fn size(bytes: &[u8]) -> Option<usize> {
        let header = &array::<LOCAL_SIZE>(bytes, 0).filter(|header| header.starts_with(LOCAL_MAGIC))?;
        Some(LOCAL_SIZE + usize::from(u16_at(header, 26)?) + usize::from(u16_at(header, 28)?))
    }

    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let name = slice(bytes, LOCAL_SIZE, u16_at(bytes, 26)?.into())?;
        let extra = slice(bytes, LOCAL_SIZE + name.len(), u16_at(bytes, 28)?.into())?;
        let mut sizes = [u32_at(bytes, 22)?, u32_at(bytes, 18)?].map(u64::from);
        widen(extra, &mut sizes);
        Some(Local { name, flags: u16_at(bytes, 6)?, crc: u32_at(bytes, 14)?, sizes })
    }

    /// `data` is where the entry's content starts in `file`.
    pub fn agrees_with(&self, central: &Central, file: &InputFile, data: usize) -> bool {
        let stated = match self.flags & FLAG_DESCRIPTOR {
            0 => Some((self.crc, self.sizes)),
            _ => descriptor(file, data.saturating_add(clamp(central.packed_size))),
        };
        self.name == central.name && stated == Some((central.crc, [central.size, central.packed_size]))
    }
}

/// The CRC and the sizes that a streaming writer puts after the data.
fn descriptor(file: &InputFile, offset: usize) -> Option<(u32, [u64; 2])> {
    let record = file.read_unchecked(offset, DESCRIPTOR_SIZE).ok()?;
    let fields = record.strip_prefix(DESCRIPTOR_MAGIC).unwrap_or(&record);
    Some((u32_at(fields, 0)?, [u32_at(fields, 8)?, u32_at(fields, 4)?].map(u64::from)))
}
