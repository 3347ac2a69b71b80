//! The optimised file: the extracted dex files, and which of their classes have been verified in which context.
//!
//! It is the magic, the length and CRC-32 of the header, the header, and then each dex. A dex has its own checksum.

use std::io::Write;
use std::path::Path;

use bytes::Bytes;
use clinit_container::{map_file, write_whole_with};
use serde::{Deserialize, Serialize};

/// The number is the format's. Another release of clinit may verify differently, so its version is here too.
const MAGIC: &[u8] = concat!("clinit odex 2 ", env!("CARGO_PKG_VERSION"), "\n").as_bytes();

/// The contexts that one file keeps results for: enough for every API level.
const MAX_CONTEXTS: usize = 32;

/// The classes that passed verification, by their number in the source, for each context. The latest comes last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Verified(Vec<(u64, Vec<u8>)>);

impl Verified {
    pub fn contains(&self, context: u64, class: usize) -> bool {
        let bits = self.0.iter().rev().find(|(known, _)| *known == context);
        bits.and_then(|(_, bits)| bits.get(class / 8)).is_some_and(|byte| byte >> (class % 8) & 1 != 0)
    }

    pub fn insert(&mut self, context: u64, class: usize) {
        let position = self.0.iter().rposition(|(known, _)| *known == context);
        let mut bits = position.map(|position| self.0.remove(position).1).unwrap_or_default();
        bits.resize(bits.len().max(class / 8 + 1), 0);
        bits[class / 8] |= 1 << (class % 8);
        self.0.push((context, bits));
        self.0.drain(..self.0.len().saturating_sub(MAX_CONTEXTS));
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    source_checksums: Vec<u32>,
    dex_lengths: Vec<usize>,
    verified: Verified,
}

pub(crate) struct Odex {
    pub contents: Vec<Bytes>,
    pub verified: Verified,
}

impl Odex {
    /// `None` if the file is absent, damaged, in another format or made from another source.
    pub fn read(path: &Path, source_checksums: &[u32]) -> Option<Odex> {
        let file = path.is_file().then(|| map_file(path).ok())??;
        let (length, rest) = file.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let (header, mut rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        if crc32fast::hash(header) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let header: Header = postcard::from_bytes(header).ok()?;
        let take = |&length| rest.split_off(..length).map(|dex| file.slice_ref(dex));
        let contents: Vec<Bytes> = header.dex_lengths.iter().map(take).collect::<Option<_>>()?;
        let fits = rest.is_empty() && header.source_checksums == source_checksums;
        (fits && contents.len() == source_checksums.len()).then_some(Odex { contents, verified: header.verified })
    }

    /// Of two processes that write at once, one's file stands whole.
    pub fn write(&self, path: &Path, source_checksums: &[u32]) -> clinit_container::Result<()> {
        let header = Header {
            source_checksums: source_checksums.to_vec(),
            dex_lengths: self.contents.iter().map(Bytes::len).collect(),
            verified: self.verified.clone(),
        };
        let header = postcard::to_stdvec(&header).expect("the header is plain data");
        let (length, checksum) = (header.len() as u32, crc32fast::hash(&header));
        write_whole_with(path, |file| {
            file.write_all(&[MAGIC, &length.to_le_bytes(), &checksum.to_le_bytes(), &header].concat())?;
            self.contents.iter().try_for_each(|dex| file.write_all(dex))
        })
    }
}
