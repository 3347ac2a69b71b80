//! Keeping code from one run for the next.
//!
//! The file is a header, an index in the order of its keys, and the entries. Each entry has a checksum of its own, so a run
//! reads only what it uses. What is damaged, or was made for another processor, counts as absent.
//!
//! A method may have several versions, since the best one may assume classes that a run loads only late.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use memmap2::Mmap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Answer, Backend, Question, Symbol, Target, Unit, limits};

/// Ends in the version of the format.
const MAGIC: &[u8; 8] = b"clcode\x00\x01";
/// The magic, the machine's digest, the number of entries, and a CRC-32 of the index.
const HEADER_SIZE: usize = 24;
/// A key, and then the entry's offset, the lengths of its tables and of its code, and its CRC-32.
const LISTING_SIZE: usize = 24;
/// The entry that lists the methods that have been warm.
const PROFILE: u64 = 0;

/// A question that the compiler asked, and the answer that its code counts on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assumption {
    pub question: Question,
    pub answer: Answer,
    /// The answer's symbols, in the order in which the VM came upon them.
    pub mentions: SmallVec<[Symbol; 2]>,
    /// See [`Runtime::set_group`](crate::Runtime::set_group).
    pub group: u32,
}

/// A unit with all that it assumes. Its own method has the symbol zero.
#[derive(Debug, Serialize, Deserialize)]
pub struct Version {
    pub symbols: u32,
    pub assumptions: Vec<Assumption>,
    pub unit: Unit,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    key: u64,
    tables: &'a [u8],
    code: &'a [u8],
    checksum: u32,
}

pub struct Store {
    target: Target,
    file: Option<Mmap>,
    /// How many entries of the file are fit for use. Finding that out means asking the processor, which is slow.
    count: OnceLock<usize>,
    /// Keys, tables and code.
    added: Vec<(u64, Vec<u8>, Vec<u8>)>,
    warm: Vec<u64>,
}

impl Store {
    /// The file must be from this build of clinit: the caller keys it.
    #[allow(unsafe_code)]
    pub fn new(target: Target, file: Option<&File>) -> Store {
        // SAFETY: stores are replaced by renaming, never changed in place.
        let file = file.and_then(|file| unsafe { Mmap::map(file) }.ok());
        Store { target, file, count: OnceLock::new(), added: Vec::new(), warm: Vec::new() }
    }

    /// What a method's versions are filed under. Any collision is found out when a version's assumptions are checked.
    pub fn key(class: &str, name: &str, descriptor: &str, loop_at: Option<u32>) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        (class, name, descriptor, loop_at).hash(&mut hasher);
        hasher.finish().max(PROFILE + 1)
    }

    fn machine(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.target, Backend::processor()).hash(&mut hasher);
        hasher.finish()
    }

    fn index(&self) -> &[[u8; LISTING_SIZE]] {
        let Some(file) = self.file.as_deref() else { return &[] };
        let count = *self.count.get_or_init(|| {
            let header = file.get(..HEADER_SIZE).filter(|header| header.starts_with(MAGIC));
            let count =
                header.filter(|header| long_at(header, 8) == self.machine()).map_or(0, |header| word_at(header, 16));
            let index = file.get(HEADER_SIZE..HEADER_SIZE + count * LISTING_SIZE);
            if index.is_some_and(|index| crc32fast::hash(index) as usize == word_at(file, 20)) { count } else { 0 }
        });
        file.get(HEADER_SIZE..HEADER_SIZE + count * LISTING_SIZE).unwrap_or_default().as_chunks().0
    }

    fn entry(&self, listing: &[u8; LISTING_SIZE]) -> Option<Entry<'_>> {
        let (tables, rest) =
            self.file.as_deref()?.get(word_at(listing, 8)..)?.split_at_checked(word_at(listing, 12))?;
        Some(Entry {
            key: long_at(listing, 0),
            tables,
            code: rest.get(..word_at(listing, 16))?,
            checksum: word_at(listing, 20) as u32,
        })
    }

    /// The oldest first.
    fn listings(&self, key: u64) -> &[[u8; LISTING_SIZE]] {
        let index = self.index();
        let rest = &index[index.partition_point(|listing| long_at(listing, 0) < key)..];
        &rest[..rest.iter().take_while(|listing| long_at(*listing, 0) == key).count()]
    }

    /// How many versions earlier runs have left under this key.
    pub fn versions(&self, key: u64) -> usize {
        self.listings(key).len()
    }

    /// The oldest has the number zero.
    pub fn version(&self, key: u64, number: usize) -> Option<Version> {
        let entry = self.entry(self.listings(key).get(number)?).filter(Entry::is_whole)?;
        let mut version: Version = postcard::from_bytes(entry.tables).ok()?;
        version.unit.code = entry.code.to_vec();
        Some(version)
    }

    pub fn add(&mut self, key: u64, version: &Version) {
        self.added.extend(postcard::to_stdvec(version).ok().map(|tables| (key, tables, version.unit.code.clone())));
    }

    /// Notes that a method has run often, though perhaps not often enough to be compiled.
    pub fn note_warm(&mut self, key: u64) {
        self.warm.push(key);
    }

    /// The keys of the methods that earlier runs have found warm.
    pub fn warm_methods(&self) -> FxHashSet<u64> {
        let entry = self.listings(PROFILE).first().and_then(|listing| self.entry(listing)).filter(Entry::is_whole);
        entry.iter().flat_map(|entry| entry.tables.as_chunks().0).map(|&bytes| u64::from_le_bytes(bytes)).collect()
    }

    /// The whole of a new file. `None` if this run has compiled nothing, and has added nothing to the profile.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut warm = self.warm_methods();
        if self.added.is_empty() && self.warm.iter().all(|key| warm.contains(key)) {
            return None;
        }
        warm.extend(&self.warm);
        let profile = Vec::from_iter(warm.into_iter().flat_map(u64::to_le_bytes));
        let fresh = self.added.iter().map(|(key, tables, code)| (*key, &tables[..], &code[..]));
        let fresh =
            fresh.chain([(PROFILE, &profile[..], &[][..])]).map(|(key, tables, code)| Entry::new(key, tables, code));
        let earlier =
            self.index().iter().filter_map(|listing| self.entry(listing)).filter(|entry| entry.key != PROFILE);
        let size = |entries: &[Entry]| entries.iter().map(|entry| entry.tables.len() + entry.code.len()).sum::<usize>();
        let (mut entries, fresh) = (Vec::from_iter(earlier), Vec::from_iter(fresh));
        // Methods that are no longer there would stay for ever, so a store that is full starts anew.
        if size(&entries) + size(&fresh) > limits::STORE_BYTES {
            entries.clear();
        }
        entries.extend(fresh);
        entries.sort_by_key(|entry| entry.key);
        let versions = entries.chunk_by(|a, b| a.key == b.key);
        let entries = Vec::from_iter(
            versions.flat_map(|versions| &versions[versions.len().saturating_sub(limits::STORED_VERSIONS)..]).copied(),
        );

        let (mut index, mut offset) = (Vec::new(), HEADER_SIZE + entries.len() * LISTING_SIZE);
        for entry in &entries {
            index.extend(entry.key.to_le_bytes());
            let words =
                [u32::try_from(offset).ok()?, entry.tables.len() as u32, entry.code.len() as u32, entry.checksum];
            index.extend(words.into_iter().flat_map(u32::to_le_bytes));
            offset += entry.tables.len() + entry.code.len();
        }
        let (machine, counts) =
            (self.machine().to_le_bytes(), [entries.len() as u32, crc32fast::hash(&index)].map(u32::to_le_bytes));
        let parts = [&MAGIC[..], &machine, counts.as_flattened(), &index].into_iter();
        Some(Vec::from_iter(parts.chain(entries.iter().flat_map(|entry| [entry.tables, entry.code]))).concat())
    }
}

impl<'a> Entry<'a> {
    fn new(key: u64, tables: &'a [u8], code: &'a [u8]) -> Entry<'a> {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(tables);
        checksum.update(code);
        Entry { key, tables, code, checksum: checksum.finalize() }
    }

    fn is_whole(&self) -> bool {
        Entry::new(self.key, self.tables, self.code).checksum == self.checksum
    }
}

fn word_at(bytes: &[u8], offset: usize) -> usize {
    bytes[offset..].first_chunk().map_or(0, |&word| u32::from_le_bytes(word) as usize)
}

fn long_at(bytes: &[u8], offset: usize) -> u64 {
    bytes[offset..].first_chunk().map_or(0, |&long| u64::from_le_bytes(long))
}
