//! The parts of an archive that loading classes doesn't need, but `java.util.zip.ZipFile` shows.

use super::{Entry, Zip};

impl Zip {
    pub fn entry_count(&self) -> usize {
        self.0.in_order.len()
    }

    /// The entry at this place among [`entries`](Self::entries).
    pub fn entry_at(&self, index: usize) -> Option<Entry<'_>> {
        self.0.entry(*self.0.in_order.get(index)?)
    }

    /// The entry with this [`record_offset`](Entry::record_offset).
    pub fn entry_with_record(&self, offset: usize) -> Option<Entry<'_>> {
        self.0.entry(offset.checked_sub(self.0.directory.start)?)
    }

    pub fn comment(&self) -> &[u8] {
        &self.0.directory.comment
    }

    /// The central directory, as it is stored.
    pub fn directory_bytes(&self) -> &[u8] {
        &self.0.directory.records
    }
}

impl<'a> Entry<'a> {
    /// Where the entry's record is in the archive.
    pub fn record_offset(&self) -> usize {
        self.archive.directory.start + self.record.offset
    }

    pub fn encoded_name(&self) -> &'a [u8] {
        self.record.name
    }

    pub fn flags(&self) -> u16 {
        self.record.flags
    }

    /// The date in the high half and the time in the low, as MS-DOS packs them.
    pub fn dos_time(&self) -> u32 {
        self.record.dos_time
    }

    pub fn extra(&self) -> &'a [u8] {
        self.record.extra
    }

    pub fn comment(&self) -> &'a [u8] {
        self.record.comment
    }

    pub fn packed_size(&self) -> u64 {
        if self.is_stored() { self.record.size } else { self.record.packed_size }
    }
}
