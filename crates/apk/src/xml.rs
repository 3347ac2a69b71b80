//! Android's binary XML (`ResourceTypes.h`), read as leniently as a device reads it.

use std::cell::Cell;

use clinit_container::raw::{slice, u16_at, u32_at};

use crate::element::{self, Name, Value};
use crate::{ManifestFault, limits};

const STRING_POOL: u16 = 0x0001;
const START_ELEMENT: u16 = 0x0102;
const END_ELEMENT: u16 = 0x0103;
const RESOURCE_MAP: u16 = 0x0180;
const UTF8_FLAG: u32 = 0x100;
const CHUNK_HEADER_SIZE: usize = 8;
const ATTRIBUTE_SIZE: usize = 20;

#[derive(Clone, Copy)]
struct Chunk<'a> {
    kind: u16,
    bytes: &'a [u8],
    body: &'a [u8],
}

impl<'a> Chunk<'a> {
    fn parse(file: &'a [u8], offset: usize) -> Option<Self> {
        let bytes = slice(file, offset, u32_at(file, offset + 4)? as usize)?;
        let header_size = usize::from(u16_at(bytes, 2)?).max(CHUNK_HEADER_SIZE);
        Some(Chunk { kind: u16_at(bytes, 0)?, bytes, body: bytes.get(header_size..)? })
    }
}

pub struct Document<'a> {
    pool: Chunk<'a>,
    resource_ids: &'a [u8],
    /// The elements in document order, each with its depth.
    elements: Vec<(usize, &'a [u8])>,
    /// How many more bytes of strings may be decoded. One long string can be named any number of times.
    budget: Cell<usize>,
}

pub struct Element<'a> {
    document: &'a Document<'a>,
    depth: usize,
    body: &'a [u8],
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, ManifestFault> {
        Document::parse_within(file, limits::MANIFEST_STRINGS_TOTAL)
    }

    /// `budget` is how many bytes of strings may be decoded.
    pub fn parse_within(file: &'a [u8], budget: usize) -> Result<Self, ManifestFault> {
        let fault = |what, offset| ManifestFault::Binary { what, offset };
        let root = Chunk::parse(file, 0).ok_or(fault("not binary XML, or cut short", 0))?;
        let (mut pool, mut resource_ids, mut elements, mut depth) = (None, &[][..], Vec::new(), 0_usize);
        let mut offset = root.bytes.len() - root.body.len();
        while offset < root.bytes.len() {
            let chunk = Chunk::parse(root.bytes, offset).ok_or(fault("a chunk has a bad size", offset))?;
            match chunk.kind {
                STRING_POOL if elements.is_empty() => pool = Some(chunk),
                RESOURCE_MAP if elements.is_empty() => resource_ids = chunk.body,
                START_ELEMENT => {
                    elements.push((depth, chunk.body));
                    depth += 1;
                }
                END_ELEMENT if depth == 1 => break,
                END_ELEMENT => depth = depth.saturating_sub(1),
                _ => {}
            }
            offset += chunk.bytes.len();
        }
        let pool = pool.ok_or(fault("no string pool", offset))?;
        Ok(Document { pool, resource_ids, elements, budget: Cell::new(budget) })
    }

    pub fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        self.elements.iter().map(|&(depth, body)| Element { document: self, depth, body })
    }

    /// Every string of the document: tags, names and values alike.
    pub fn strings(&self) -> impl Iterator<Item = String> {
        (0..).map_while(|index| self.string(index))
    }

    /// Whether strings have been withheld, so that what was read is incomplete.
    pub fn is_exhausted(&self) -> bool {
        self.budget.get() == 0
    }

    fn string(&self, index: u32) -> Option<String> {
        let pool = self.pool.bytes;
        if self.is_exhausted() || index >= u32_at(pool, 8)? {
            return None;
        }
        let offset = u32_at(self.pool.body, (index as usize).checked_mul(4)?)?;
        let data = pool.get(u32_at(pool, 20)? as usize..)?.get(offset as usize..)?;
        let text = if u32_at(pool, 16)? & UTF8_FLAG == 0 { utf16_string(data) } else { utf8_string(data) }?;
        self.budget.set(self.budget.get().saturating_sub(text.len()));
        Some(text)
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

impl element::Element for Element<'_> {
    fn depth(&self) -> usize {
        self.depth
    }

    fn tag(&self) -> Option<String> {
        self.document.string(u32_at(self.body, 4)?)
    }

    fn get(&self, name: Name) -> Option<Value> {
        let [start, size, count] = [8, 10, 12].map(|offset| u16_at(self.body, offset).map(usize::from));
        let (start, size) = (start?, size?.max(ATTRIBUTE_SIZE));
        let mut attributes = (0..count?).map_while(|index| slice(self.body, start + index * size, ATTRIBUTE_SIZE));
        let attribute = attributes.find(|attribute| u32_at(attribute, 4).is_some_and(|index| self.is(index, name)))?;
        let data = u32_at(attribute, 16)?;
        match attribute[15] {
            0x01 | 0x07 => Some(Value::Reference(data)),
            0x03 => self.document.string(data).map(Value::String),
            0x04 => Some(Value::Float(f32::from_bits(data))),
            0x12 => Some(Value::Bool(data != 0)),
            0x10..=0x1f => Some(Value::Int(data as i32)),
            _ => self.document.string(u32_at(attribute, 8)?).map(Value::String),
        }
    }
}

impl Element<'_> {
    fn is(&self, index: u32, Name(text, id): Name) -> bool {
        match (id, u32_at(self.document.resource_ids, (index as usize).saturating_mul(4))) {
            (Some(wanted), Some(found @ 1..)) => wanted == found,
            _ => self.document.string(index).is_some_and(|found| found == text),
        }
    }
}
