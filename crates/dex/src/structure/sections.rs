//! Walks the sections in the map's order, and remembers where each item starts.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::{header, items, malformed};
use crate::reader::Reader;
use crate::{DexFile, Header, ItemType, MapItem, Result, Table};

/// Where the items are, so that an offset can be known to name one of the right type.
pub(super) struct Items {
    starts: FixedBitSet,
    sections: Vec<(ItemType, Range<usize>)>,
}

impl Items {
    pub fn section(&self, ty: ItemType) -> Section<'_> {
        let range = self.sections.iter().find(|section| section.0 == ty).map_or(0..0, |section| section.1.clone());
        Section { items: self, ty, range }
    }
}

pub(super) struct Section<'a> {
    items: &'a Items,
    ty: ItemType,
    range: Range<usize>,
}

impl Section<'_> {
    /// Checks that an item of this section starts at `offset`.
    #[inline]
    pub fn require(&self, offset: u32) -> Result<()> {
        let (at, ty) = (offset as usize, self.ty as u16);
        let is_item = self.items.starts.contains(at);
        if is_item && self.range.contains(&at) {
            return Ok(());
        }
        let found = self.items.sections.iter().find(|section| is_item && section.1.contains(&at));
        Err(match found.map(|section| section.0 as u16) {
            Some(found) => {
                malformed(at, format_args!("Unexpected data map entry @ {at:x}; expected {ty:x}, found {found:x}"))
            }
            None => malformed(at, format_args!("No data map entry found @ {at:x}; expected {ty:x}")),
        })
    }

    /// The same, where zero means none.
    #[inline]
    pub fn allow(&self, offset: u32) -> Result<()> {
        if offset == 0 { Ok(()) } else { self.require(offset) }
    }

    /// The offsets of the items, in a section whose items are aligned.
    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        let candidates = self.range.clone().filter(|at| at.is_multiple_of(4));
        candidates.filter(|&at| self.items.starts.contains(at)).map(|at| at as u32)
    }
}

pub(super) fn check(dex: &DexFile, map: &[MapItem]) -> Result<Items> {
    let mut walk = Walk {
        dex,
        reader: Reader::new(dex.bytes(), dex.start),
        starts: FixedBitSet::with_capacity(dex.bytes().len() + 1),
    };
    let mut sections = Vec::with_capacity(map.len());
    for &MapItem { ty, table } in map {
        let (at, start) = (walk.reader.offset(), table.offset as usize);
        ensure!(at <= start, at, "Section overlap or out-of-order map: {at:x}, {start:x}");
        walk.skip_padding(start, ty)?;
        check_placement(dex, ty, table)?;
        walk.section(ty, table.size, map.len())?;
        let range = start..walk.reader.offset();
        check_within_data(dex.header(), ty, &range)?;
        sections.push((ty, range));
    }
    Ok(Items { starts: walk.starts, sections })
}

/// Checks that the map and the header agree about a section.
fn check_placement(dex: &DexFile, ty: ItemType, Table { size, offset }: Table) -> Result<()> {
    let (at, map_offset) = (offset as usize, dex.header().map_offset);
    if ty == ItemType::Header {
        ensure!(size == 1, at, "Multiple header items");
        ensure!(at == dex.start, at, "Header at {offset:x}, expected {:x}", dex.start);
    } else if ty == ItemType::MapList {
        ensure!(size == 1, at, "Multiple map list items");
        ensure!(offset == map_offset, at, "Map not at header-defined offset: {offset:x}, expected {map_offset:x}");
    } else if let Some((_, table, _)) = header::id_tables(dex.header()).into_iter().find(|table| table.0 == ty) {
        ensure!(offset == table.offset, at, "Bad offset for section: got {offset:x}, expected {:x}", table.offset);
        ensure!(size == table.size, at, "Bad size for section: got {size:x}, expected {:x}", table.size);
    }
    Ok(())
}

/// Before version 041, the header bounds the sections that follow the id tables.
fn check_within_data(header: &Header, ty: ItemType, range: &Range<usize>) -> Result<()> {
    if header.version >= Header::CONTAINER_VERSION || ty as u16 <= ItemType::MapList as u16 {
        return Ok(());
    }
    let (Table { size, offset }, Range { start, end }) = (header.data, range.clone());
    let data = offset as usize..=offset as usize + size as usize;
    ensure!(data.contains(&start), start, "Bad offset for data subsection: {start:x}");
    ensure!(data.contains(&end), end, "Out-of-bounds end of data subsection: {end} data_off={offset} data_size={size}");
    Ok(())
}

struct Walk<'a> {
    dex: &'a DexFile,
    reader: Reader<'a>,
    starts: FixedBitSet,
}

impl<'a> Walk<'a> {
    fn section(&mut self, ty: ItemType, count: u32, map_len: usize) -> Result<()> {
        let fixed = |size: usize| move |_: &DexFile, reader: &mut Reader| reader.bytes(size).map(drop);
        match ty {
            ItemType::Header => self.each(ty, count, fixed(self.dex.header().header_size as usize)),
            ItemType::MapList => self.each(ty, count, fixed(4 + 12 * map_len)),
            ItemType::StringId | ItemType::CallSiteId => self.each(ty, count, fixed(4)),
            ItemType::TypeId => self.each(ty, count, items::type_id),
            ItemType::ProtoId => self.each(ty, count, items::proto_id),
            ItemType::FieldId => self.each(ty, count, items::field_id),
            ItemType::MethodId => self.each(ty, count, items::method_id),
            ItemType::ClassDef => self.each(ty, count, items::class_def),
            ItemType::MethodHandle => self.each(ty, count, fixed(8)),
            ItemType::TypeList => self.each(ty, count, items::type_list),
            ItemType::AnnotationSetRefList | ItemType::AnnotationSet => {
                self.each(ty, count, |_, reader| reader.list::<4>().map(drop))
            }
            ItemType::ClassData => self.each(ty, count, items::class_data),
            ItemType::Code => self.each(ty, count, items::code),
            ItemType::StringData => self.each(ty, count, |_, reader| items::string_data(reader)),
            ItemType::DebugInfo => self.each(ty, count, items::debug_info),
            ItemType::Annotation => self.each(ty, count, items::annotation),
            ItemType::EncodedArray => self.each(ty, count, items::encoded_array),
            ItemType::AnnotationsDirectory => self.each(ty, count, items::annotations_directory),
            ItemType::HiddenApiClassData => self.each(ty, count, items::hidden_api),
        }
    }

    /// `check` must consume one item, of a byte or more.
    fn each(
        &mut self,
        ty: ItemType,
        count: u32,
        check: impl Fn(&'a DexFile, &mut Reader<'a>) -> Result<()>,
    ) -> Result<()> {
        let mask = ty.alignment() - 1;
        for _ in 0..count {
            let start = (self.reader.offset() + mask) & !mask;
            if start != self.reader.offset() {
                self.skip_padding(start, ty)?;
            }
            check(self.dex, &mut self.reader)?;
            self.starts.insert(start);
        }
        Ok(())
    }

    /// Padding is zeros, except in a container, where other files' sections may lie between ours.
    fn skip_padding(&mut self, to: usize, ty: ItemType) -> Result<()> {
        let from = self.reader.offset();
        let padding = self.reader.bytes(to - from)?;
        if self.dex.version() < Header::CONTAINER_VERSION {
            for (at, &byte) in (from..).zip(padding) {
                ensure!(
                    byte == 0,
                    at,
                    "Non-zero padding {byte:x} before section of type {} at offset {at:#x}",
                    ty as u16
                );
            }
        }
        Ok(())
    }
}
