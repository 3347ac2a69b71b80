//! Saving results: whole or not at all, and never over an input.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clinit_container::{dex_entry_name, has_extension, write_whole, write_whole_with};
use clinit_dex::DexFile;

use crate::{Error, Result};

/// Fails if `output` is one of `inputs`, by whatever path, or an APK in one that is a folder of splits.
pub fn protect_inputs(output: &Path, inputs: &[&Path]) -> Result<()> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    let is_input = |input: PathBuf| input == target || has_extension(&target, "apk") && target.parent() == Some(&input);
    if inputs.iter().flat_map(fs::canonicalize).any(is_input) {
        Err(Error::OutputIsInput(output.into()))
    } else {
        Ok(())
    }
}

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

/// Saves `classes.dex` and its followers in `folder`, and removes those of an earlier layout that had more.
pub fn save_layout(folder: &Path, files: &[DexFile], inputs: &[&Path]) -> Result<()> {
    let target = |index| folder.join(dex_entry_name(index));
    let stale: Vec<_> = (files.len()..).map(target).take_while(|path| path.exists()).collect();
    for path in (0..files.len()).map(target).chain(stale.clone()) {
        protect_inputs(&path, inputs)?;
        if path.is_dir() {
            return Err(Error::Output { path, cause: io::ErrorKind::IsADirectory.into() });
        }
    }
    let save = || {
        fs::create_dir_all(folder)?;
        let drafts = tempfile::Builder::new().prefix(".clinit-").tempdir_in(folder)?;
        let draft = |index| drafts.path().join(dex_entry_name(index));
        files.iter().enumerate().try_for_each(|(index, file)| fs::write(draft(index), file.bytes()))?;
        (0..files.len()).try_for_each(|index| fs::rename(draft(index), target(index)))?;
        stale.iter().try_for_each(fs::remove_file)
    };
    save().map_err(|cause| Error::Output { path: folder.into(), cause })
}
