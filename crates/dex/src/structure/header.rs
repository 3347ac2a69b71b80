//! The first two stages of the check: the header, and then whether the map agrees with it.

use crate::header::map_items;
use crate::limits::MAX_IDS;
use crate::{DexFile, Header, ItemType, MapItem, Result, Table};

pub(super) fn check_identity(dex: &DexFile) -> Result<()> {
    let (header, at) = (dex.header(), dex.start);
    let (size, expected) = (header.header_size, header.expected_size());
    ensure!(size == expected, at + 0x24, "Bad header size: {size}d expected {expected}d");
    ensure!(header.endian_tag == Header::ENDIAN_TAG, at + 0x28, "Unexpected endian_tag: {:x}", header.endian_tag);
    Ok(())
}

pub(super) fn check_tables(dex: &DexFile) -> Result<()> {
    let (header, at) = (dex.header(), dex.start);
    let Header { container_size, header_offset, file_size, .. } = *header;
    let room = container_size.saturating_sub(header_offset);
    ensure!(room > 0, at, "Dex container is too small: size={container_size}d header_offset={header_offset}d");
    ensure!(file_size <= room, at, "Header file_size({file_size}d) is past multi-dex size({room}d)");

    check_table(dex, header.link, 1, "link")?;
    check_table(dex, Table { size: 16, offset: header.map_offset }, 4, "map")?;
    for (ty, table, name) in id_tables(header) {
        let name = name.replace('_', "-");
        check_table(dex, table, 4, &name)?;
        let is_over = matches!(ty, ItemType::TypeId | ItemType::ProtoId) && table.size >= MAX_IDS;
        ensure!(!is_over, at, "Size({}) should not exceed limit({}) for {name}.", table.size, MAX_IDS - 1);
    }
    check_table(dex, header.data, 1, "data")
}

/// The sections that the header locates as well as the map.
pub(super) fn id_tables(header: &Header) -> [(ItemType, Table, &'static str); 6] {
    [
        (ItemType::StringId, header.string_ids, "string_ids"),
        (ItemType::TypeId, header.type_ids, "type_ids"),
        (ItemType::ProtoId, header.proto_ids, "proto_ids"),
        (ItemType::FieldId, header.field_ids, "field_ids"),
        (ItemType::MethodId, header.method_ids, "method_ids"),
        (ItemType::ClassDef, header.class_defs, "class_defs"),
    ]
}

fn check_table(dex: &DexFile, table: Table, alignment: usize, name: &str) -> Result<()> {
    let (offset, at, limit) = (table.offset as usize, dex.start, dex.bytes().len());
    if table.size == 0 {
        ensure!(offset == 0, at, "Offset({offset}) should be zero when size is zero for {name}.");
        return Ok(());
    }
    let end = offset + table.size as usize;
    ensure!(offset >= at, at, "Offset({offset}) should be after header({at}) for {name}.");
    ensure!(offset < limit, at, "Offset({offset}) should be within file size({limit}) for {name}.");
    ensure!(end <= limit, at, "Section end({end}) should be within file size({limit}) for {name}.");
    ensure!(offset.is_multiple_of(alignment), at, "Offset({offset}) should be aligned by {alignment} for {name}.");
    Ok(())
}

/// Reads the map, and checks that it is in order and lists no section twice.
pub(super) fn check_map(dex: &DexFile) -> Result<Vec<MapItem>> {
    let (header, limit) = (dex.header(), dex.bytes().len());
    let at = header.map_offset as usize;
    let mut map: Vec<MapItem> = Vec::new();
    for item in map_items(dex.bytes(), header.map_offset)? {
        let item = item?;
        let (offset, ty) = (item.table.offset, item.ty as u16);
        if let Some(last) = map.last() {
            let (before, last_ty) = (last.table.offset, last.ty as u16);
            ensure!(
                before < offset,
                at,
                "Out of order map item: {before:x} then {offset:x} for type {ty:x} last type was {last_ty:x}"
            );
        }
        ensure!((offset as usize) < limit, at, "Map item after end of file: {offset:x}, size {limit:x}");
        ensure!(map.iter().all(|other| other.ty != item.ty), at, "Duplicate map section of type {ty:x}");
        map.push(item);
    }
    let lists = |ty| map.iter().any(|item| item.ty == ty);
    ensure!(lists(ItemType::Header), at, "Map is missing header entry");
    ensure!(lists(ItemType::MapList), at, "Map is missing map_list entry");
    for (ty, table, name) in id_tables(header) {
        ensure!(table.size == 0 || lists(ty), at, "Map is missing {name} entry");
    }
    Ok(map)
}
