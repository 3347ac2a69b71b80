//! Zip archives, as `java.util.zip.ZipFile` and as Android's libziparchive read them.
//!
//! The two differ on odd archives, and obfuscated APKs are odd on purpose, so the reader is told whose rules to apply.

mod bombs;
mod content;
mod details;
mod dex_entries;
mod records;

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, str};

use bytes::Bytes;
use hashbrown::{DefaultHashBuilder, HashTable, hash_table};

pub use self::dex_entries::{dex_entry_name, is_dex_entry_name};
use self::records::{Central, DEFLATED, Directory, LOCAL_MAGIC, STORED};
use crate::{ErrorKind, InputFile, Result, ZipFault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Data may come before and after the archive, and the last entry of a name wins.
    Java,
    /// The same, but names may be in any encoding, as for JDK 8's `ZipFile`.
    Java8,
    /// Neither may be, names are unique and local headers must agree, but the encryption flag means nothing.
    Android,
}

/// An open archive. Cloning it is cheap.
#[derive(Clone)]
pub struct Zip(Arc<Archive>);

struct Archive {
    file: InputFile,
    rules: Rules,
    directory: Directory,
    /// The offsets of the records in `directory`, in its order and by name.
    in_order: Vec<usize>,
    by_name: HashTable<usize>,
    /// Those of the records that a later one of the same name has replaced.
    replaced: Vec<usize>,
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
        Zip::of(InputFile::open(path)?, rules)
    }

    /// The archive in `bytes`, which errors will call `location`.
    pub fn parse(bytes: Bytes, location: String, rules: Rules) -> Result<Zip> {
        Zip::of(InputFile::in_memory(bytes, &location), rules)
    }

    /// Reads the central directory, and no more.
    pub fn of(file: InputFile, rules: Rules) -> Result<Zip> {
        let archive = Directory::read(&file, rules).and_then(|directory| {
            let (in_order, by_name, replaced, hasher) = Default::default();
            let mut archive = Archive { file: file.clone(), rules, directory, in_order, by_name, replaced, hasher };
            archive.index().map(|()| archive)
        });
        // A file that is being rewritten looks damaged too, but that is not the cause to give.
        let archive = file.require_unchanged().and(archive).map_err(|kind| file.error(kind))?;
        Ok(Zip(Arc::new(archive)))
    }

    /// This archive under other rules, which may refuse it.
    pub fn with_rules(&self, rules: Rules) -> Result<Zip> {
        if self.0.rules == rules {
            return Ok(self.clone());
        }
        Zip::of(self.0.file.clone(), rules)
    }

    pub fn location(&self) -> &str {
        self.0.file.location()
    }

    /// The whole archive.
    pub fn file(&self) -> &InputFile {
        &self.0.file
    }

    /// The entries, folders included, in the directory's order. Of several with one name, only the winner is here.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.0.in_order.iter().filter_map(|&offset| self.0.entry(offset))
    }

    /// The entries that no reader gets, because a later one has the same name.
    pub fn replaced_entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.0.replaced.iter().filter_map(|&offset| self.0.entry(offset))
    }

    pub fn find(&self, name: &str) -> Option<Entry<'_>> {
        self.find_encoded(name.as_bytes())
    }

    pub fn find_encoded(&self, name: &[u8]) -> Option<Entry<'_>> {
        let Archive { directory, by_name, hasher, .. } = &*self.0;
        let has_name = |&offset: &usize| Central::name_at(&directory.records, offset) == name;
        self.0.entry(*by_name.find(hasher.hash_one(name), has_name)?)
    }

    /// The content of the entry called `name`, if there is one.
    pub fn read(&self, name: &str) -> Result<Option<Bytes>> {
        self.find(name).map(|entry| entry.read()).transpose()
    }
}

impl fmt::Debug for Zip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Zip").field(&self.location()).finish()
    }
}

impl Archive {
    fn entry(&self, offset: usize) -> Option<Entry<'_>> {
        Some(Entry { archive: self, record: Central::parse(&self.directory.records, offset)? })
    }

    fn index(&mut self) -> Result<(), ErrorKind> {
        let Archive { file, rules, directory, in_order, by_name, replaced, hasher } = self;
        let name_at = |&offset: &usize| Central::name_at(&directory.records, offset);
        let rehash = |offset: &usize| hasher.hash_one(name_at(offset));
        match rules {
            Rules::Android if directory.count == 0 => return Err(ZipFault::NoEntries.at(directory.start)),
            Rules::Android if !records::has_magic(file, 0, LOCAL_MAGIC) => return Err(ZipFault::Surrounded.at(0)),
            _ => {}
        }
        in_order.reserve(directory.count);
        by_name.reserve(directory.count, rehash);

        let mut offset = 0;
        // Java goes by the directory's size, since old tools let the count overflow. Android goes by the count.
        while match rules {
            Rules::Java | Rules::Java8 => offset < directory.records.len(),
            Rules::Android => in_order.len() < directory.count,
        } {
            let here = |fault: ZipFault| fault.at(directory.start + offset);
            let record = Central::parse(&directory.records, offset).ok_or_else(|| here(ZipFault::BadDirectory))?;
            admit(&record, *rules).map_err(here)?;
            match by_name.entry(hasher.hash_one(record.name), |other| name_at(other) == record.name, rehash) {
                hash_table::Entry::Vacant(slot) => drop(slot.insert(offset)),
                hash_table::Entry::Occupied(mut slot) if *rules != Rules::Android => {
                    replaced.push(std::mem::replace(slot.get_mut(), offset))
                }
                hash_table::Entry::Occupied(_) => return Err(here(ZipFault::Duplicate)),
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
        format!("{}!{}", self.archive.file.location(), self.name())
    }

    /// The size once inflated, as the directory states it.
    pub fn size(&self) -> u64 {
        self.record.size
    }

    /// The CRC-32 as the directory states it. Neither platform compares it with the data, and nor do we.
    pub fn crc(&self) -> u32 {
        self.record.crc
    }

    /// The entry as Android reads a manifest, a resource or an asset: whatever is not deflated counts as stored. Code and
    /// native libraries go through libziparchive's own extraction, which refuses an unknown method.
    ///
    /// Source: androidfw `ApkAssets.cpp`, `Open`, which tests only for `kCompressDeflated`.
    pub fn as_asset(mut self) -> Entry<'a> {
        if self.record.method != DEFLATED {
            self.record.method = STORED;
        }
        self
    }

    pub fn is_stored(&self) -> bool {
        self.record.method == STORED
    }
}
