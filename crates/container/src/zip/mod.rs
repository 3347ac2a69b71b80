//! Zip archives, as `java.util.zip.ZipFile` and as Android's libziparchive read them.
//!
//! The two differ on odd archives, and obfuscated APKs are odd on purpose, so the reader is told whose rules to apply.

mod bombs;
mod details;
mod dex_entries;
mod records;

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, str};

use bytes::Bytes;
use hashbrown::{DefaultHashBuilder, HashTable, hash_table};

pub use self::dex_entries::dex_entry_name;
use self::records::{Central, DEFLATED, Directory, LOCAL_MAGIC, Local, STORED};
use crate::raw::{self, Framing};
use crate::{Error, ErrorKind, Result, limits, map_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Data may come before and after the archive, and the last entry of a name wins.
    Java,
    /// The same, but names may be in any encoding, as for JDK 8's `ZipFile`.
    Java8,
    /// Neither may be, names are unique and local headers must agree, but the encryption flag means nothing.
    Android,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ZipFault {
    #[error("no end record, so it is cut short or not a zip")]
    NoEndRecord,
    #[error("bad central directory")]
    BadDirectory,
    #[error("an entry's name is not valid")]
    BadName,
    #[error("an entry is encrypted")]
    Encrypted,
    #[error("unknown compression method {0}")]
    Method(u16),
    #[error("bad local header")]
    BadLocalHeader,
    #[error("the data is cut short, or does not inflate to its stated size")]
    BadData,
    #[error("Android refuses two entries of one name")]
    Duplicate,
    #[error("Android refuses an archive without entries")]
    NoEntries,
    #[error("Android refuses data before or after the archive")]
    Surrounded,
    #[error("Android refuses a local header that disagrees with the directory")]
    Inconsistent,
}

impl ZipFault {
    /// libziparchive's words, which ART quotes in its exceptions.
    pub fn android_text(self) -> &'static str {
        match self {
            Self::NoEndRecord | Self::BadDirectory | Self::Surrounded => "Invalid file",
            Self::BadName => "Invalid entry name",
            Self::BadLocalHeader => "Invalid offset",
            Self::Encrypted | Self::Method(_) | Self::BadData => "Zlib error",
            Self::Duplicate => "Duplicate entries in archive",
            Self::NoEntries => "Empty archive",
            Self::Inconsistent => "Inconsistent information",
        }
    }

    fn at(self, offset: usize) -> ErrorKind {
        ErrorKind::Zip { fault: self, offset }
    }
}

/// An open archive. Cloning it is cheap.
#[derive(Clone)]
pub struct Zip(Arc<Archive>);

struct Archive {
    location: String,
    bytes: Bytes,
    rules: Rules,
    directory: Directory,
    /// The offsets of the central records, in the directory's order and by name.
    in_order: Vec<usize>,
    by_name: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

/// One entry of a [`Zip`].
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    archive: &'a Archive,
    record: Central<'a>,
}

impl Zip {
    pub fn open(path: &Path, rules: Rules) -> Result<Zip> {
        Zip::parse(map_file(path)?, path.display().to_string(), rules)
    }

    /// Reads the central directory of `bytes`, which errors will call `location`.
    pub fn parse(bytes: Bytes, location: String, rules: Rules) -> Result<Zip> {
        let directory = Directory::find(&bytes, rules).map_err(|kind| Error::new(&location, kind))?;
        let (in_order, by_name, hasher) = Default::default();
        let mut archive = Archive { location, bytes, rules, directory, in_order, by_name, hasher };
        archive.index().map_err(|kind| Error::new(&archive.location, kind))?;
        Ok(Zip(Arc::new(archive)))
    }

    /// This archive under other rules, which may refuse it.
    pub fn with_rules(&self, rules: Rules) -> Result<Zip> {
        if self.0.rules == rules {
            return Ok(self.clone());
        }
        Zip::parse(self.0.bytes.clone(), self.0.location.clone(), rules)
    }

    pub fn location(&self) -> &str {
        &self.0.location
    }

    /// The whole archive.
    pub fn bytes(&self) -> &Bytes {
        &self.0.bytes
    }

    /// The entries, folders included, in the directory's order. Of several with one name, only the winner is here.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.0.in_order.iter().filter_map(|&offset| self.0.entry(offset))
    }

    pub fn find(&self, name: &str) -> Option<Entry<'_>> {
        self.find_encoded(name.as_bytes())
    }

    pub fn find_encoded(&self, name: &[u8]) -> Option<Entry<'_>> {
        let Archive { bytes, by_name, hasher, .. } = &*self.0;
        self.0.entry(*by_name.find(hasher.hash_one(name), |&offset| Central::name_at(bytes, offset) == name)?)
    }

    /// The content of the entry called `name`, if there is one.
    pub fn read(&self, name: &str) -> Result<Option<Bytes>> {
        self.find(name).map(|entry| entry.read()).transpose()
    }
}

impl fmt::Debug for Zip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Zip").field(&self.0.location).finish()
    }
}

impl Archive {
    fn entry(&self, offset: usize) -> Option<Entry<'_>> {
        Some(Entry { archive: self, record: Central::parse(&self.bytes, offset)? })
    }

    fn index(&mut self) -> Result<(), ErrorKind> {
        let Archive { bytes, rules, directory, in_order, by_name, hasher, .. } = self;
        let name_at = |&offset: &usize| Central::name_at(bytes, offset);
        let rehash = |offset: &usize| hasher.hash_one(name_at(offset));
        match rules {
            Rules::Android if directory.count == 0 => return Err(ZipFault::NoEntries.at(directory.start)),
            Rules::Android if !bytes.starts_with(LOCAL_MAGIC) => return Err(ZipFault::Surrounded.at(0)),
            _ => {}
        }
        in_order.reserve(directory.count);
        by_name.reserve(directory.count, rehash);

        let mut offset = directory.start;
        // Java goes by the directory's size, since old tools let the count overflow. Android goes by the count.
        while match rules {
            Rules::Java | Rules::Java8 => offset < directory.end,
            Rules::Android => in_order.len() < directory.count,
        } {
            let record = Central::parse(&bytes[..directory.end], offset).ok_or(ZipFault::BadDirectory.at(offset))?;
            admit(&record, *rules).map_err(|fault| fault.at(offset))?;
            match by_name.entry(hasher.hash_one(record.name), |other| name_at(other) == record.name, rehash) {
                hash_table::Entry::Vacant(slot) => drop(slot.insert(offset)),
                hash_table::Entry::Occupied(mut slot) if *rules != Rules::Android => *slot.get_mut() = offset,
                hash_table::Entry::Occupied(_) => return Err(ZipFault::Duplicate.at(offset)),
            }
            in_order.push(offset);
            offset = record.next;
        }
        if in_order.len() != by_name.len() {
            in_order.retain(|offset| by_name.find(rehash(offset), |winner| winner == offset).is_some());
        }
        Ok(())
    }
}

/// The faults of a single entry for which the whole archive is refused.
fn admit(record: &Central, rules: Rules) -> Result<(), ZipFault> {
    match rules {
        Rules::Java | Rules::Android if !record.name.is_ascii() && str::from_utf8(record.name).is_err() => {
            Err(ZipFault::BadName)
        }
        Rules::Android if record.name.contains(&0) => Err(ZipFault::BadName),
        Rules::Java | Rules::Java8 if record.is_encrypted() => Err(ZipFault::Encrypted),
        Rules::Java | Rules::Java8 if !matches!(record.method, STORED | DEFLATED) => {
            Err(ZipFault::Method(record.method))
        }
        _ => Ok(()),
    }
}

impl<'a> Entry<'a> {
    /// The name as the archive has it. It may hold `..` or start with `/`, so it is no safe path.
    pub fn name(&self) -> &'a str {
        // Only JDK 8's rules admit a name that is not UTF-8.
        str::from_utf8(self.record.name).unwrap_or("\u{fffd}")
    }

    /// `archive!name`.
    pub fn location(&self) -> String {
        format!("{}!{}", self.archive.location, self.name())
    }

    /// The size once inflated, as the directory states it.
    pub fn size(&self) -> u64 {
        self.record.size
    }

    /// The CRC-32 as the directory states it. Neither platform compares it with the data, and nor do we.
    pub fn crc(&self) -> u32 {
        self.record.crc
    }

    pub fn is_stored(&self) -> bool {
        self.record.method == STORED
    }

    /// The content. A stored entry is not copied.
    pub fn read(&self) -> Result<Bytes> {
        self.read_at_most(limits::INFLATED_ENTRY)
    }

    pub fn read_at_most(&self, limit: u64) -> Result<Bytes> {
        self.extract(limit).map_err(|kind| Error::new(self.location(), kind))
    }

    /// The content as the archive holds it, which is enough to tell whether it has changed.
    pub fn packed(&self) -> Result<&'a [u8]> {
        self.locate().map(|(_, data)| data).map_err(|kind| Error::new(self.location(), kind))
    }

    fn extract(&self, limit: u64) -> Result<Bytes, ErrorKind> {
        let Entry { archive, record } = self;
        if record.size > limit {
            return Err(ErrorKind::TooLarge { limit });
        }
        archive.check_inflation(record.size)?;
        match self.locate()? {
            (_, data) if self.is_stored() => Ok(archive.bytes.slice_ref(data)),
            (offset, data) => {
                raw::inflate(data, record.size as usize, Framing::Raw).ok_or(ZipFault::BadData.at(offset))
            }
        }
    }

    /// The packed content, and its offset.
    fn locate(&self) -> Result<(usize, &'a [u8]), ErrorKind> {
        let (archive, record) = (self.archive, &self.record);
        let offset = archive.directory.base.saturating_add(records::clamp(record.local_offset));
        let local = Local::parse(&archive.bytes, offset).ok_or(ZipFault::BadLocalHeader.at(offset))?;
        if archive.rules == Rules::Android && !local.agrees_with(record, &archive.bytes) {
            return Err(ZipFault::Inconsistent.at(offset));
        }
        let length = match record.method {
            STORED => record.size,
            DEFLATED => record.packed_size,
            method => return Err(ZipFault::Method(method).at(offset)),
        };
        let data = raw::slice(&archive.bytes, local.data, records::clamp(length));
        Ok((local.data, data.ok_or(ZipFault::BadData.at(local.data))?))
    }
}
