//! Reading what an entry holds.

use bytes::Bytes;

use super::records::{self, DEFLATED, Local, STORED};
use super::{Entry, Rules};
use crate::raw::{self, Framing};
use crate::{Error, ErrorKind, InputFile, Result, ZipFault, limits};

/// Content up to this size is fetched with its local header, in one read.
const READ_AHEAD: usize = 64 << 10;

/// An entry whose local header has been read.
struct Located {
    /// Where the packed content lies in the archive.
    offset: usize,
    length: usize,
    /// What the read of the header brought of it.
    start: Bytes,
}

impl Entry<'_> {
    pub fn read(&self) -> Result<Bytes> {
        self.read_at_most(limits::INFLATED_ENTRY)
    }

    pub fn read_at_most(&self, limit: u64) -> Result<Bytes> {
        let content = self.check_size(limit).and_then(|()| self.extract());
        // A file may be touched, or written again with the same entry in the same place. The checksum tells.
        let is_as_listed = |content: &Bytes| crc32fast::hash(content) == self.record.crc;
        match self.archive.file.require_unchanged() {
            Err(changed) if !content.as_ref().is_ok_and(is_as_listed) => Err(self.error(changed)),
            _ => content.map_err(|kind| self.error(kind)),
        }
    }

    /// The content as the archive holds it, which is enough to tell whether it has changed.
    pub fn packed(&self) -> Result<InputFile> {
        let file = &self.archive.file;
        let located = self.locate(0).or_else(|damage| file.require_unchanged().and(Err(damage)));
        let Located { offset, length, .. } = located.map_err(|kind| self.error(kind))?;
        Ok(file.part(offset, length).named(&self.location()))
    }

    /// Up to `length` bytes of the [packed](Self::packed) content, from `position` on.
    pub fn read_packed(&self, position: usize, length: usize) -> Result<Bytes> {
        let piece = self.packed()?.read_unchecked(position, length).map_err(|kind| self.error(kind))?;
        if self.archive.file.require_unchanged().is_err() {
            // Only the whole entry has a checksum by which to tell that it is still the same.
            self.read()?;
        }
        Ok(piece)
    }

    /// The content as a file of its own. If it is stored, none of it is read yet.
    pub(super) fn open(&self) -> Result<InputFile> {
        if self.is_stored() {
            return self.packed();
        }
        Ok(InputFile::in_memory(self.read()?, &self.location()))
    }

    fn check_size(&self, limit: u64) -> Result<(), ErrorKind> {
        if self.record.size > limit {
            return Err(ErrorKind::TooLarge { limit });
        }
        self.archive.check_inflation(self.record.size)
    }

    fn extract(&self) -> Result<Bytes, ErrorKind> {
        let size = self.record.size as usize;
        // No compressor doubles its input, so an entry that claims more need not be read to its end.
        let wanted = records::clamp(self.packed_size()).min(2 * size + 1024);
        let Located { offset, start, .. } = self.locate(if wanted <= READ_AHEAD { wanted } else { 0 })?;
        let packed = if start.len() >= wanted {
            start.slice(..wanted)
        } else {
            self.archive.file.read_unchecked(offset, wanted)?
        };
        if self.is_stored() {
            return Ok(packed);
        }
        raw::inflate(&packed, size, Framing::Raw).ok_or(ZipFault::BadData.at(offset))
    }

    /// Reads the local header, and as a rule `read_ahead` bytes after it.
    fn locate(&self, read_ahead: usize) -> Result<Located, ErrorKind> {
        let (file, record) = (&self.archive.file, &self.record);
        let header_offset = self.archive.directory.base.saturating_add(records::clamp(record.local_offset));
        let bad_header = || ZipFault::BadLocalHeader.at(header_offset);
        let mut bytes = file.read_unchecked(header_offset, Local::likely_size(record) + read_ahead)?;
        let header_size = Local::size(&bytes).ok_or_else(bad_header)?;
        if bytes.len() < header_size {
            bytes = file.read_unchecked(header_offset, header_size)?;
        }
        let local = Local::parse(&bytes).ok_or_else(bad_header)?;

        let offset = header_offset + header_size;
        if self.archive.rules == Rules::Android && !local.agrees_with(record, file, offset) {
            return Err(ZipFault::Inconsistent.at(header_offset));
        }
        if !matches!(record.method, STORED | DEFLATED) {
            return Err(ZipFault::Method(record.method).at(header_offset));
        }
        let length = records::clamp(self.packed_size());
        if length > file.size() - offset {
            return Err(ZipFault::BadData.at(offset));
        }
        Ok(Located { offset, length, start: bytes.slice(header_size..) })
    }

    fn error(&self, kind: ErrorKind) -> Error {
        Error::new(self.location(), kind)
    }
}
