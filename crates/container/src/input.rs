//! Reading a file that another program may rewrite in place at any moment, as `cp` and many build tools do.
//!
//! Such a file is never mapped: a mapping shows the new bytes under parsers that have checked the old ones, and raises
//! `SIGBUS` once the file is shorter. Pieces are copied out as they are needed, and the file's [`Stamp`] then tells
//! whether they belong to the version that was opened.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;

use crate::{Error, ErrorKind, Result, limits, raw};

/// A smaller file is read at once, which is quicker than reading pieces and keeps no descriptor open.
const SMALLEST_KEPT_OPEN: u64 = 64 << 10;
/// How much is read at a time to compute a checksum. It fits the processor's cache.
const CHECKSUM_CHUNK: usize = 64 << 10;

/// One version of a file: every read gives that version's bytes or an error. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct InputFile {
    location: Arc<str>,
    storage: Storage,
}

#[derive(Clone, Debug)]
enum Storage {
    Memory(Bytes),
    /// `range` is less than the whole file for an archive that is stored inside another.
    Disk {
        file: Arc<File>,
        opened: Stamp,
        range: Range<usize>,
    },
}

/// What tells one version of a file from the next, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    length: u64,
    pub modified: Option<SystemTime>,
    /// The inode's number and time of change. Unlike `modified`, a reproducible build cannot set them.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        Stamp {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// The whole content of a file or a pipe.
pub fn read_file(path: &Path) -> Result<Bytes> {
    InputFile::open(path)?.read_all()
}

/// Maps a file that is only ever replaced by a rename: one that clinit wrote itself, or the JDK's image.
#[allow(unsafe_code)]
pub fn map_file(path: &Path) -> Result<Bytes> {
    let input = InputFile::open(path)?;
    let Storage::Disk { file, .. } = &input.storage else { return input.read_all() };
    // SAFETY: the mapping is read-only, and nothing rewrites such a file in place.
    unsafe { memmap2::Mmap::map(&**file) }.map(Bytes::from_owner).map_err(|error| Error::io(path, error))
}

impl InputFile {
    pub fn open(path: &Path) -> Result<InputFile> {
        let storage = Storage::open(path).map_err(|kind| Error::new(path.display(), kind))?;
        Ok(InputFile { location: path.to_string_lossy().into(), storage })
    }

    pub fn in_memory(bytes: Bytes, location: &str) -> InputFile {
        InputFile { location: location.into(), storage: Storage::Memory(bytes) }
    }

    /// The same file, which errors will call `location`.
    pub fn named(self, location: &str) -> InputFile {
        InputFile { location: location.into(), ..self }
    }

    pub fn location(&self) -> &str {
        &self.location
    }

    pub fn size(&self) -> usize {
        match &self.storage {
            Storage::Memory(bytes) => bytes.len(),
            Storage::Disk { range, .. } => range.len(),
        }
    }

    /// The first `length` bytes, or all that there are.
    pub fn head(&self, length: usize) -> Result<Bytes> {
        let head = self.read_unchecked(0, length).and_then(|head| self.require_unchanged().map(|()| head));
        head.map_err(|kind| self.error(kind))
    }

    pub fn read_all(&self) -> Result<Bytes> {
        self.read_at_most(limits::WHOLE_FILE)
    }

    /// The whole file, unless it is larger than `limit`.
    pub fn read_at_most(&self, limit: u64) -> Result<Bytes> {
        if self.size() as u64 > limit {
            return Err(self.error(ErrorKind::TooLarge { limit }));
        }
        self.head(self.size())
    }

    /// The CRC-32 of the whole file, which is never all in memory for it.
    pub fn checksum(&self) -> Result<u32> {
        let mut crc = crc32fast::Hasher::new();
        for offset in (0..self.size()).step_by(CHECKSUM_CHUNK) {
            crc.update(&self.read_unchecked(offset, CHECKSUM_CHUNK).map_err(|kind| self.error(kind))?);
        }
        self.require_unchanged().map_err(|kind| self.error(kind))?;
        Ok(crc.finalize())
    }

    /// A part of this file as a file of its own. It ends where this one does, if that is sooner.
    pub(crate) fn part(&self, offset: usize, length: usize) -> InputFile {
        let part = self.clip(offset, length);
        let storage = match &self.storage {
            Storage::Memory(bytes) => Storage::Memory(bytes.slice(part)),
            Storage::Disk { file, opened, range } => {
                let range = range.start + part.start..range.start + part.end;
                Storage::Disk { file: file.clone(), opened: *opened, range }
            }
        };
        InputFile { location: self.location.clone(), storage }
    }

    /// Up to `length` bytes. They may be of a later version, until [`Self::require_unchanged`] has said otherwise.
    pub(crate) fn read_unchecked(&self, offset: usize, length: usize) -> Result<Bytes, ErrorKind> {
        let wanted = self.clip(offset, length);
        match &self.storage {
            Storage::Memory(bytes) => Ok(bytes.slice(wanted)),
            Storage::Disk { file, range, .. } => {
                let position = (range.start + wanted.start) as u64;
                let read = raw::filled_buffer(wanted.len(), |buffer| read_exact_at(file, buffer, position));
                read.map_err(|error| match error.kind() {
                    io::ErrorKind::UnexpectedEof => ErrorKind::Changed,
                    _ => ErrorKind::Io(error),
                })
            }
        }
    }

    /// Vouches for all that has been read so far: the system changes a file's stamp before it changes the bytes.
    pub(crate) fn require_unchanged(&self) -> Result<(), ErrorKind> {
        match &self.storage {
            Storage::Memory(_) => Ok(()),
            Storage::Disk { file, opened, .. } => require_stamp(file, *opened),
        }
    }

    pub(crate) fn error(&self, kind: ErrorKind) -> Error {
        Error::new(&self.location, kind)
    }

    fn clip(&self, offset: usize, length: usize) -> Range<usize> {
        offset.min(self.size())..offset.saturating_add(length).min(self.size())
    }
}

impl Storage {
    fn open(path: &Path) -> Result<Storage, ErrorKind> {
        let file = File::open(path).map_err(ErrorKind::Io)?;
        let metadata = file.metadata().map_err(ErrorKind::Io)?;
        let opened = Stamp::of(&metadata);
        if metadata.is_file() && metadata.len() >= SMALLEST_KEPT_OPEN {
            return Ok(Storage::Disk { file: Arc::new(file), opened, range: 0..metadata.len() as usize });
        }
        let mut bytes = Vec::with_capacity(metadata.len().min(SMALLEST_KEPT_OPEN) as usize + 1);
        (&file).take(limits::STREAM + 1).read_to_end(&mut bytes).map_err(ErrorKind::Io)?;
        if bytes.len() as u64 > limits::STREAM {
            return Err(ErrorKind::TooLarge { limit: limits::STREAM });
        }
        if metadata.is_file() {
            require_stamp(&file, opened)?;
        }
        Ok(Storage::Memory(bytes.into()))
    }
}

fn require_stamp(file: &File, opened: Stamp) -> Result<(), ErrorKind> {
    let metadata = file.metadata().map_err(ErrorKind::Io)?;
    let now = Stamp::of(&metadata);
    // To remove a file, or to rename another over it, changes its inode but leaves its bytes to those who have it open.
    let is_only_unlinked = is_unlinked(&metadata) && (now.length, now.modified) == (opened.length, opened.modified);
    if now == opened || is_only_unlinked { Ok(()) } else { Err(ErrorKind::Changed) }
}

#[cfg(unix)]
fn is_unlinked(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) == 0
}

#[cfg(not(unix))]
fn is_unlinked(_: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, position)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<()> {
    let mut done = 0;
    while done < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[done..], position + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}
