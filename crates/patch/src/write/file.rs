//! A file as it grows: its sections, its map and its header.

use clinit_dex::{Header, ItemType, MapItem, Table, checksum};
use hashbrown::HashMap;
use sha1::{Digest, Sha1};

use super::bytes::Put;

/// The id tables, with the size of a record. The header locates the first six.
const ID_TABLES: [(ItemType, usize); 8] = [
    (ItemType::StringId, 4),
    (ItemType::TypeId, 4),
    (ItemType::ProtoId, 12),
    (ItemType::FieldId, 8),
    (ItemType::MethodId, 8),
    (ItemType::ClassDef, 32),
    (ItemType::CallSiteId, 4),
    (ItemType::MethodHandle, 8),
];

/// Data items are appended one section after another, behind room for the header and the id tables.
pub(super) struct File {
    bytes: Vec<u8>,
    map: Vec<MapItem>,
    data_start: usize,
    /// The shared items of the current section.
    shared: HashMap<Vec<u8>, u32>,
}

impl File {
    pub fn new(record_count: impl Fn(ItemType) -> usize) -> File {
        let mut map = vec![MapItem { ty: ItemType::Header, table: Table { size: 1, offset: 0 } }];
        let mut end = Header::SIZE as usize;
        for (ty, record_size) in ID_TABLES.into_iter().filter(|&(ty, _)| record_count(ty) > 0) {
            map.push(MapItem { ty, table: Table { size: record_count(ty) as u32, offset: end as u32 } });
            end += record_count(ty) * record_size;
        }
        File { bytes: vec![0; end], map, data_start: end, shared: HashMap::new() }
    }

    /// Starts an item, and gives its offset and the bytes to append it to.
    pub fn item(&mut self, ty: ItemType) -> (u32, &mut Vec<u8>) {
        self.bytes.align(ty.alignment());
        let offset = self.bytes.len() as u32;
        match self.map.last_mut() {
            Some(section) if section.ty == ty => section.table.size += 1,
            _ => {
                self.map.push(MapItem { ty, table: Table { size: 1, offset } });
                self.shared.clear();
            }
        }
        (offset, &mut self.bytes)
    }

    /// The offset of the item that `put` writes, which is added unless an equal one is there.
    pub fn shared_item(&mut self, ty: ItemType, put: impl FnOnce(&mut Vec<u8>)) -> u32 {
        let mut item = Vec::new();
        put(&mut item);
        let is_current = self.map.last().is_some_and(|section| section.ty == ty);
        if let Some(&offset) = self.shared.get(&item).filter(|_| is_current) {
            return offset;
        }
        let (offset, out) = self.item(ty);
        out.extend(&item);
        self.shared.insert(item, offset);
        offset
    }

    /// Ends the file. `id_tables` is all their records, in order. `None` if 32 bits cannot span it.
    pub fn finish(mut self, version: u32, id_tables: &[u8]) -> Option<Vec<u8>> {
        let map_offset = self.item(ItemType::MapList).0;
        let File { mut bytes, map, data_start, .. } = self;
        bytes.u32(map.len() as u32);
        for MapItem { ty, table } in &map {
            [*ty as u32, table.size, table.offset].into_iter().for_each(|field| bytes.u32(field));
        }
        let file_size = u32::try_from(bytes.len()).ok()?;

        let mut head = format!("dex\n{version:03}\0").into_bytes();
        head.resize(0x20, 0);
        [file_size, Header::SIZE, Header::ENDIAN_TAG, 0, 0, map_offset].into_iter().for_each(|field| head.u32(field));
        let located = |ty| map.iter().find(|item| item.ty == ty).map_or_else(Table::default, |item| item.table);
        let data = Table { size: file_size - data_start as u32, offset: data_start as u32 };
        for table in ID_TABLES[..6].iter().map(|&(ty, _)| located(ty)).chain([data]) {
            head.u32(table.size);
            head.u32(table.offset);
        }
        head.extend(id_tables);
        bytes[..data_start].copy_from_slice(&head);

        let signature = Sha1::digest(&bytes[0x20..]);
        bytes[0x0c..0x20].copy_from_slice(&signature);
        let checksum = checksum(&bytes);
        bytes[0x08..0x0c].copy_from_slice(&checksum.to_le_bytes());
        Some(bytes)
    }
}
