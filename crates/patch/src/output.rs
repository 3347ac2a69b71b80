//! Writing archives, and saving a bare patch.

use std::io::Write;
use std::path::Path;

use clinit_container::{has_extension, write_whole};
use clinit_dex::DexFile;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use crate::Result;

/// Android goes by a file's name, so one that is named as an archive is saved as one.
pub fn save_dex(path: &Path, dex: &DexFile) -> Result<()> {
    if !["jar", "zip", "apk"].into_iter().any(|kind| has_extension(path, kind)) {
        return Ok(write_whole(path, dex.bytes())?);
    }
    let mut archive = ArchiveWriter::default();
    archive.store("classes.dex", dex.bytes())?;
    Ok(write_whole(path, &archive.finish(Vec::new())?)?)
}

/// An archive in memory. It has no dates, so the same files always give the same bytes.
pub struct ArchiveWriter(ZipArchiveWriter<Vec<u8>>);

impl Default for ArchiveWriter {
    fn default() -> ArchiveWriter {
        ArchiveWriter(ZipArchiveWriter::new(Vec::new()))
    }
}

impl ArchiveWriter {
    pub fn store(&mut self, name: &str, content: &[u8]) -> Result<(), rawzip::Error> {
        let (mut entry, config) = self.0.new_file(name).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(content)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor).map(drop)
    }

    pub fn deflate(&mut self, name: &str, content: &[u8]) -> Result<(), rawzip::Error> {
        let (mut entry, config) = self.0.new_file(name).compression_method(CompressionMethod::DEFLATE).start()?;
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(content)?;
        let (encoder, descriptor) = writer.finish()?;
        encoder.finish()?;
        entry.finish(descriptor).map(drop)
    }

    pub fn finish(mut self, comment: Vec<u8>) -> Result<Vec<u8>, rawzip::Error> {
        self.0.set_comment(comment);
        self.0.finish()
    }
}
