//! Saving a patch.

use std::io::{self, Write};
use std::path::Path;

use clinit_container::{has_extension, write_whole, write_whole_with};
use clinit_dex::DexFile;

use crate::Result;

/// Android goes by a file's name, so one that is named as an archive is saved as one.
pub fn save_dex(path: &Path, dex: &DexFile) -> Result<()> {
    if ["jar", "zip", "apk"].into_iter().any(|kind| has_extension(path, kind)) {
        Ok(write_whole_with(path, |file| zip(file, dex.bytes()).map_err(io::Error::other))?)
    } else {
        Ok(write_whole(path, dex.bytes())?)
    }
}

fn zip(out: impl Write, dex: &[u8]) -> Result<(), rawzip::Error> {
    let mut archive = rawzip::ZipArchiveWriter::new(out);
    let (mut entry, config) = archive.new_file("classes.dex").start()?;
    let mut writer = config.wrap(&mut entry);
    writer.write_all(dex)?;
    let (_, descriptor) = writer.finish()?;
    entry.finish(descriptor)?;
    archive.finish().map(drop)
}
