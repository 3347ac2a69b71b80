//! The chunks and string pools that Android's binary XML and its resource table are made of (`ResourceTypes.h`).

use std::iter;

use clinit_container::raw::{slice, u16_at, u32_at};

use crate::limits;

pub const STRING_POOL: u16 = 0x0001;
const UTF8_FLAG: u32 = 0x100;
const HEADER_SIZE: usize = 8;

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub kind: u16,
    pub bytes: &'a [u8],
    /// What follows the header.
    pub body: &'a [u8],
}

impl<'a> Chunk<'a> {
    pub fn parse(file: &'a [u8], offset: usize) -> Option<Self> {
        let bytes = slice(file, offset, u32_at(file, offset.checked_add(4)?)? as usize)?;
        let header_size = usize::from(u16_at(bytes, 2)?).max(HEADER_SIZE);
        Some(Chunk { kind: u16_at(bytes, 0)?, bytes, body: bytes.get(header_size..)? })
    }

    /// The chunks that fill the body. A damaged one is `None`, and is the last.
    pub fn children(self) -> impl Iterator<Item = Option<Chunk<'a>>> {
        let mut rest = self.body;
        iter::from_fn(move || {
            let child = (!rest.is_empty()).then(|| Chunk::parse(rest, 0))?;
            rest = child.map_or(&[], |child| &rest[child.bytes.len()..]);
            Some(child)
        })
    }

    /// One of the strings of a string pool.
    pub fn string(self, index: u32) -> Option<String> {
        if index >= u32_at(self.bytes, 8)? {
            return None;
        }
        let offset = u32_at(self.body, (index as usize).checked_mul(4)?)?;
        let data = self.bytes.get(u32_at(self.bytes, 20)? as usize..)?.get(offset as usize..)?;
        if u32_at(self.bytes, 16)? & UTF8_FLAG == 0 { utf16_string(data) } else { utf8_string(data) }
    }
}

fn utf16_string(data: &[u8]) -> Option<String> {
    let length = Some(usize::from(u16_at(data, 0)?)).filter(|&length| length <= limits::MANIFEST_STRING)?;
    let units = slice(data, 2, 2 * length)?.as_chunks().0.iter().copied().map(u16::from_le_bytes);
    Some(String::from_utf16_lossy(&units.collect::<Vec<_>>()))
}

/// The length in characters comes first, then that in bytes. Each takes two bytes if its top bit is set.
fn utf8_string(data: &[u8]) -> Option<String> {
    fn length(data: &[u8]) -> Option<(usize, &[u8])> {
        match data {
            [short @ ..0x80, rest @ ..] => Some((usize::from(*short), rest)),
            [high, low, rest @ ..] => Some((usize::from(high & 0x7f) << 8 | usize::from(*low), rest)),
            _ => None,
        }
    }
    let (size, text) = length(length(data)?.1)?;
    Some(String::from_utf8_lossy(text.get(..size)?).into_owned())
}
