//! The names and ids in an APK's `resources.arsc` (`ResourceTypes.h`).

use std::collections::BTreeMap;

use clinit_container::Zip;
use clinit_container::raw::{u16_at, u32_at};

use crate::chunk::Chunk;
use crate::{Error, Result, limits};

const PACKAGE: u16 = 0x0200;
const TYPE: u16 = 0x0201;

// Where a package's header has the offsets of its two string pools.
const TYPE_NAMES: usize = 268;
const ENTRY_NAMES: usize = 276;

const TYPE_IS_SPARSE: u8 = 1;
const TYPE_HAS_SHORT_OFFSETS: u8 = 2;
const ENTRY_IS_COMPACT: u16 = 8;

/// Each resource's name, such as `string/title`, by its id. Empty for an APK without a table.
pub fn resource_names(apk: &Zip) -> Result<BTreeMap<u32, String>> {
    let mut table = Table { names: BTreeMap::new(), budget: limits::RESOURCE_NAMES_TOTAL };
    if let Some(entry) = apk.find("resources.arsc") {
        let bytes = entry.as_asset().read()?;
        table.read(&bytes).ok_or_else(|| Error::ResourceTable { location: entry.location() })?;
    }
    Ok(table.names)
}

/// Each method gives `None` for a table that is damaged, or is past the budget.
struct Table {
    names: BTreeMap<u32, String>,
    /// How many more bytes of names may be kept.
    budget: usize,
}

impl Table {
    fn read(&mut self, bytes: &[u8]) -> Option<()> {
        for package in Chunk::parse(bytes, 0)?.children() {
            let Some(package) = Some(package?).filter(|chunk| chunk.kind == PACKAGE) else { continue };
            for chunk in package.children() {
                if chunk?.kind == TYPE {
                    self.read_type(package, chunk?)?;
                }
            }
        }
        Some(())
    }

    /// Reads the entries that one type has for one configuration.
    fn read_type(&mut self, package: Chunk, chunk: Chunk) -> Option<()> {
        let pool = |at| Chunk::parse(package.bytes, u32_at(package.bytes, at)? as usize);
        let (type_id, entry_names) = (u32::from(*chunk.bytes.get(8)?), pool(ENTRY_NAMES)?);
        let type_name = pool(TYPE_NAMES)?.string(type_id.checked_sub(1)?)?;
        let first_id = u32_at(package.bytes, 8)? << 24 | type_id << 16;
        let entries = chunk.bytes.get(u32_at(chunk.bytes, 16)? as usize..)?;
        for slot in 0..u32_at(chunk.bytes, 12)? {
            let (index, Some(offset)) = read_slot(chunk, slot)? else { continue };
            if self.names.contains_key(&(first_id | index)) {
                continue;
            }
            let entry = entries.get(offset..)?;
            let key =
                if u16_at(entry, 2)? & ENTRY_IS_COMPACT == 0 { u32_at(entry, 4)? } else { u16_at(entry, 0)?.into() };
            let name = format!("{type_name}/{}", entry_names.string(key)?);
            self.budget = self.budget.checked_sub(name.len() + size_of::<String>())?;
            self.names.insert(first_id | index, name);
        }
        Some(())
    }
}

/// The entry's index in its type, and its offset if this configuration has it.
fn read_slot(chunk: Chunk, slot: u32) -> Option<(u32, Option<usize>)> {
    let (flags, at) = (*chunk.bytes.get(9)?, slot as usize);
    Some(if flags & TYPE_IS_SPARSE != 0 {
        (u16_at(chunk.body, 4 * at)?.into(), Some(4 * usize::from(u16_at(chunk.body, 4 * at + 2)?)))
    } else if flags & TYPE_HAS_SHORT_OFFSETS != 0 {
        let offset = u16_at(chunk.body, 2 * at)?;
        (slot, (offset != u16::MAX).then_some(4 * usize::from(offset)))
    } else {
        let offset = u32_at(chunk.body, 4 * at)?;
        (slot, (offset != u32::MAX).then_some(offset as usize))
    })
}
