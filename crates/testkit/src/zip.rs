//! Writes zip archives, with any names and sizes. Every CRC is zero, since no loader compares it with the data.

use flate2::{Compress, Compression, FlushCompress};

/// An archive of stored entries.
pub fn zip(entries: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    entries.iter().fold(ZipWriter::default(), |zip, (name, content)| zip.stored(name, content)).finish()
}

/// The same, with the end records of a large archive.
pub fn zip64(entries: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let plain = zip(entries);
    let (body, end) = plain.split_at(plain.len() - 22);
    let count = (entries.len() as u64).to_le_bytes();
    let record = [&b"PK\x06\x06"[..], &[0; 20], &count, &count, &end[12..16], &[0; 4], &end[16..20], &[0; 4]].concat();
    let locator = [&b"PK\x06\x07\0\0\0\0"[..], &(body.len() as u64).to_le_bytes(), &[1, 0, 0, 0]].concat();
    [body, &record, &locator, b"PK\x05\x06", &[0xff; 16], &[0; 2]].concat()
}

/// Local headers are 30 bytes plus the name, and central ones 46 plus the name.
#[derive(Default)]
pub struct ZipWriter {
    file: Vec<u8>,
    directory: Vec<u8>,
    count: u16,
}

impl ZipWriter {
    pub fn stored(self, name: &str, content: impl AsRef<[u8]>) -> ZipWriter {
        self.entry(name, 0, content.as_ref(), content.as_ref().len())
    }

    /// Adds an entry that inflates to `piece`, so many times over.
    pub fn deflated(self, name: &str, piece: impl AsRef<[u8]>, times: usize) -> ZipWriter {
        const LAST_BLOCK: &[u8] = &[3, 0];
        let piece = piece.as_ref();
        let mut packed = Vec::with_capacity(2 * piece.len() + 64);
        Compress::new(Compression::default(), false).compress_vec(piece, &mut packed, FlushCompress::Full).unwrap();
        self.entry(name, 8, &[&packed.repeat(times), LAST_BLOCK].concat(), piece.len() * times)
    }

    fn entry(mut self, name: &str, method: u8, data: &[u8], size: usize) -> ZipWriter {
        let (name, offset) = (name.as_bytes(), word(self.file.len()));
        let common = [&[0, 0, 0, 0, method][..], &[0; 9], &word(data.len()), &word(size), &word(name.len())].concat();
        self.directory.extend([b"PK\x01\x02\0\0", &common[..], &[0; 10], &offset, name].concat());
        self.file.extend([b"PK\x03\x04", &common[..], name, data].concat());
        ZipWriter { count: self.count + 1, ..self }
    }

    pub fn finish(self) -> Vec<u8> {
        let (count, size, offset) = (self.count.to_le_bytes(), word(self.directory.len()), word(self.file.len()));
        [&self.file[..], &self.directory, b"PK\x05\x06\0\0\0\0", &count, &count, &size, &offset, &[0; 2]].concat()
    }
}

fn word(value: usize) -> [u8; 4] {
    u32::try_from(value).unwrap().to_le_bytes()
}
