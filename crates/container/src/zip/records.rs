//! The layout of a zip's records (PKWARE's APPNOTE, section 4.3).

use super::{Rules, ZipFault};
use crate::ErrorKind;
use crate::raw::{array, slice, u16_at, u32_at, u64_at};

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

fn has_magic(bytes: &[u8], offset: usize, magic: &[u8]) -> bool {
    slice(bytes, offset, magic.len()) == Some(magic)
}

/// Where the central directory lies.
pub struct Directory {
    pub start: usize,
    pub end: usize,
    pub count: usize,
    /// What to add to the archive's own offsets: the length of a prefixed script.
    pub base: usize,
    /// Where the archive's comment starts.
    pub comment: usize,
}

impl Directory {
    pub fn find(bytes: &[u8], rules: Rules) -> Result<Directory, ErrorKind> {
        let last = bytes.len().checked_sub(END_SIZE).ok_or(ZipFault::NoEndRecord.at(bytes.len()))?;
        let mut failure = ZipFault::NoEndRecord.at(bytes.len());
        let candidates = (last.saturating_sub(u16::MAX.into())..=last).rev();
        for end in candidates.filter(|&offset| has_magic(bytes, offset, END_MAGIC)) {
            let ends_the_file = u16_at(bytes, end + 20).is_some_and(|comment| end + usize::from(comment) == last);
            let directory = Directory::parse(bytes, end, rules).ok_or(ZipFault::BadDirectory.at(end));
            match directory {
                _ if ends_the_file => return directory,
                _ if rules == Rules::Android => return Err(ZipFault::Surrounded.at(end)),
                // The magic may be part of a comment, or the file may be padded: Java looks where the record points.
                Ok(directory) if has_magic(bytes, directory.start, CENTRAL_MAGIC) => return Ok(directory),
                _ => failure = ZipFault::BadDirectory.at(end),
            }
        }
        Err(failure)
    }

    fn parse(bytes: &[u8], end: usize, rules: Rules) -> Option<Directory> {
        let comment = end + END_SIZE;
        let (end, count, size, offset) = match find_end64(bytes, end) {
            Some(end) => (end, u64_at(bytes, end + 32)?, u64_at(bytes, end + 40)?, u64_at(bytes, end + 48)?),
            None => {
                (end, u16_at(bytes, end + 10)?.into(), u32_at(bytes, end + 12)?.into(), u32_at(bytes, end + 16)?.into())
            }
        };
        let (size, offset) = (clamp(size), clamp(offset));
        let slack = end.checked_sub(size)?.checked_sub(offset)?;
        let base = if rules == Rules::Android { 0 } else { slack };
        let start = base + offset;
        Some(Directory { start, end: start + size, count: clamp(count).min(size / CENTRAL_SIZE), base, comment })
    }
}

fn find_end64(bytes: &[u8], end: usize) -> Option<usize> {
    let locator = end.checked_sub(LOCATOR_SIZE).filter(|&offset| has_magic(bytes, offset, LOCATOR_MAGIC))?;
    // After a prefixed script the stated offset is off, but the record is still just before its locator.
    let places = [clamp(u64_at(bytes, locator + 8)?), locator.checked_sub(END64_SIZE)?];
    places.into_iter().find(|&offset| has_magic(bytes, offset, END64_MAGIC))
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
    /// The offset of the data.
    pub data: usize,
}

impl<'a> Local<'a> {
    pub fn parse(bytes: &'a [u8], offset: usize) -> Option<Self> {
        let header = &array::<LOCAL_SIZE>(bytes, offset).filter(|header| header.starts_with(LOCAL_MAGIC))?;
        let name = slice(bytes, offset + LOCAL_SIZE, u16_at(header, 26)?.into())?;
        let extra = slice(bytes, offset + LOCAL_SIZE + name.len(), u16_at(header, 28)?.into())?;
        let mut sizes = [u32_at(header, 22)?, u32_at(header, 18)?].map(u64::from);
        widen(extra, &mut sizes);
        let data = offset + LOCAL_SIZE + name.len() + extra.len();
        Some(Local { name, flags: u16_at(header, 6)?, crc: u32_at(header, 14)?, sizes, data })
    }

    pub fn agrees_with(&self, central: &Central, bytes: &[u8]) -> bool {
        let stated = match self.flags & FLAG_DESCRIPTOR {
            0 => Some((self.crc, self.sizes)),
            _ => descriptor(bytes, self.data.saturating_add(clamp(central.packed_size))),
        };
        self.name == central.name && stated == Some((central.crc, [central.size, central.packed_size]))
    }
}

/// The CRC and the sizes that a streaming writer puts after the data.
fn descriptor(bytes: &[u8], offset: usize) -> Option<(u32, [u64; 2])> {
    let fields = bytes.get(offset..)?;
    let fields = fields.strip_prefix(DESCRIPTOR_MAGIC).unwrap_or(fields);
    Some((u32_at(fields, 0)?, [u32_at(fields, 8)?, u32_at(fields, 4)?].map(u64::from)))
}
