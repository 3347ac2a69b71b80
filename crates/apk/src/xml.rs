//! Android's binary XML (`ResourceTypes.h`), read as leniently as a device reads it.

use std::cell::Cell;

use clinit_container::raw::{slice, u16_at, u32_at};

use crate::chunk::{Chunk, STRING_POOL};
use crate::element::{self, Name, Value};
use crate::{ManifestFault, limits};

const START_ELEMENT: u16 = 0x0102;
const END_ELEMENT: u16 = 0x0103;
const RESOURCE_MAP: u16 = 0x0180;
const ATTRIBUTE_SIZE: usize = 20;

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

    /// The number in `android.R.attr` of the attribute whose name is this string.
    fn resource_id(&self, index: u32) -> Option<u32> {
        u32_at(self.resource_ids, (index as usize).saturating_mul(4))
    }

    fn string(&self, index: u32) -> Option<String> {
        if self.is_exhausted() {
            return None;
        }
        let text = self.pool.string(index)?;
        self.budget.set(self.budget.get().saturating_sub(text.len()));
        Some(text)
    }
}

impl element::Element for Element<'_> {
    fn depth(&self) -> usize {
        self.depth
    }

    fn tag(&self) -> Option<String> {
        self.document.string(u32_at(self.body, 4)?)
    }

    fn get(&self, name: Name) -> Option<Value> {
        let is_wanted = |attribute: &&[u8]| u32_at(attribute, 4).is_some_and(|index| self.is(index, name));
        self.value_of(self.raw_attributes()?.find(is_wanted)?)
    }
}

impl Element<'_> {
    /// Each attribute by its name, or by its number where an obfuscator has taken the name out.
    pub fn attributes(&self) -> impl Iterator<Item = (String, Value)> {
        self.raw_attributes().into_iter().flatten().filter_map(|attribute| {
            let index = u32_at(attribute, 4)?;
            let number = || Some(format!("{:#010x}", self.document.resource_id(index)?));
            let name = self.document.string(index).filter(|name| !name.is_empty()).or_else(number)?;
            Some((name, self.value_of(attribute)?))
        })
    }

    fn raw_attributes(&self) -> Option<impl Iterator<Item = &[u8]>> {
        let [start, size, count] = [8, 10, 12].map(|offset| u16_at(self.body, offset).map(usize::from));
        let (start, size) = (start?, size?.max(ATTRIBUTE_SIZE));
        Some((0..count?).map_while(move |index| slice(self.body, start + index * size, ATTRIBUTE_SIZE)))
    }

    fn value_of(&self, attribute: &[u8]) -> Option<Value> {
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

    fn is(&self, index: u32, Name(text, id): Name) -> bool {
        match (id, self.document.resource_id(index)) {
            (Some(wanted), Some(found @ 1..)) => wanted == found,
            _ => self.document.string(index).is_some_and(|found| found == text),
        }
    }
}
