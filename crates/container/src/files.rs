//! Reading and writing whole files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use bytes::Bytes;

use crate::{Error, ErrorKind, Result, limits};

/// Below this, a read costs less than a mapping, and a folder of classes cannot use up the process's mappings.
const SMALLEST_MAPPING: u64 = 64 << 10;

/// Starts the name of a file that is still being written.
pub const DRAFT_PREFIX: &str = ".clinit-";

/// The bytes of a file: mapped if it is large, read if it is small or a pipe.
#[allow(unsafe_code)]
pub fn map_file(path: &Path) -> Result<Bytes> {
    let fail = |error| Error::io(path, error);
    let file = File::open(path).map_err(fail)?;
    let length = file.metadata().map_err(fail)?.len();
    if length >= SMALLEST_MAPPING {
        // SAFETY: the mapping is read-only. Like ART and HotSpot, we rely on nobody rewriting an open archive in place.
        return unsafe { memmap2::Mmap::map(&file) }.map(Bytes::from_owner).map_err(fail);
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(limits::STREAM + 1).read_to_end(&mut bytes).map_err(fail)?;
    if bytes.len() as u64 > limits::STREAM {
        return Err(Error::new(path.display(), ErrorKind::TooLarge { limit: limits::STREAM }));
    }
    Ok(bytes.into())
}

/// A user's text file, as [`decode_text`] gives it. It may have no bad bytes.
pub fn read_text(path: &Path) -> Result<String> {
    let fail = |kind| Error::new(path.display(), kind);
    let bytes = map_file(path)?;
    if bytes.len() as u64 > limits::TEXT_FILE {
        return Err(fail(ErrorKind::TooLarge { limit: limits::TEXT_FILE }));
    }
    match decode_text(&bytes) {
        (text, true) => Ok(text),
        (text, false) => {
            let sound_lines = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
            Err(fail(ErrorKind::NotText { line: sound_lines.count() + 1 }))
        }
    }
}

/// The text with `\n` ending its lines, and whether every byte was sound. It is UTF-8, unless its byte-order mark says
/// UTF-16, as after PowerShell's `>`.
pub fn decode_text(bytes: &[u8]) -> (String, bool) {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), !has_errors)
}

/// Writes `path` whole or not at all: a reader sees the old file or the new one, even if we are killed.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole_with(path, |file| file.write_all(bytes))
}

/// As [`write_whole`], with the content written by `fill`.
pub fn write_whole_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        // A rename would replace a device, a pipe or a link (`/dev/stdout` is one) instead of writing to it.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fill(&mut File::create(path)?);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |name| File::create_new(name))?;
        fill(draft.as_file_mut())?;
        draft.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| Error::io(path, error))
}
