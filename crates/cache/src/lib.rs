//! The user's cache: files that clinit can make again, private to their owner and bounded in size.

pub mod limits;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use clinit_container::{DRAFT_PREFIX, Error, Result, write_whole};
use walkdir::WalkDir;

/// A draft of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A folder of the cache, for one kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Snapshots,
    OptimisedDex,
    CompiledCode,
}

/// A file in the cache.
#[derive(Clone, Debug)]
pub struct Cached {
    pub path: PathBuf,
    pub bytes: u64,
    last_used: SystemTime,
}

impl Shelf {
    pub const ALL: [Shelf; 3] = [Shelf::Snapshots, Shelf::OptimisedDex, Shelf::CompiledCode];

    /// It may not exist yet.
    pub fn folder(self) -> Option<PathBuf> {
        Some(cache_folder()?.join(match self {
            Shelf::Snapshots => "snapshots",
            Shelf::OptimisedDex => "dex",
            Shelf::CompiledCode => "code",
        }))
    }

    /// A stored file, unless another user could have put it there.
    pub fn open(self, name: &str) -> Option<File> {
        let folder = self.folder()?;
        let file = File::open(folder.join(name)).ok()?;
        (is_private(&fs::metadata(folder).ok()?) && is_private(&file.metadata().ok()?)).then_some(file)
    }

    /// Whether files can be stored, which is worth knowing before making one.
    pub fn is_writable(self) -> bool {
        self.folder()
            .is_some_and(|folder| create_private_folder(&folder).is_ok() && tempfile::tempfile_in(folder).is_ok())
    }

    /// Writes a file whole, and then [trims](trim_cache) the cache.
    pub fn store(self, name: &str, bytes: &[u8]) -> Result<()> {
        let Some(folder) = self.folder() else { return Ok(()) };
        create_private_folder(&folder)?;
        write_whole(&folder.join(name), bytes)?;
        trim_cache();
        Ok(())
    }

    pub fn files(self) -> Vec<Cached> {
        self.folder().map(|folder| files_in(&folder)).unwrap_or_default()
    }
}

fn files_in(folder: &Path) -> Vec<Cached> {
    let cached = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        let last_used = metadata.accessed().ok().max(metadata.modified().ok())?;
        Some(Cached { path: entry.into_path(), bytes: metadata.len(), last_used })
    };
    WalkDir::new(folder).into_iter().flatten().filter_map(cached).collect()
}

/// Removes the files that were used longest ago, until the cache is within [`limits::CACHE`].
pub fn trim_cache() {
    for file in surplus(Shelf::ALL.into_iter().flat_map(Shelf::files).collect(), limits::CACHE) {
        // Another process may be trimming too.
        let _ = fs::remove_file(file.path);
    }
}

fn surplus(mut files: Vec<Cached>, limit: u64) -> Vec<Cached> {
    files.sort_by_key(|file| std::cmp::Reverse(file.last_used));
    let mut total = 0;
    files.retain(|file| {
        let is_draft = file.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX));
        if is_draft && file.last_used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            return true;
        }
        total += file.bytes;
        total > limit
    });
    files
}

/// Where clinit keeps what it can make again, or `None` for a user without a home. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let platform = || match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(variable("HOME")?.join("Library/Caches")),
        _ => Some(variable("HOME")?.join(".cache")),
    };
    Some(variable("XDG_CACHE_HOME").or_else(platform)?.join("clinit"))
}

/// Makes a folder, and its parents, that only this user can enter. One that others could write to is refused.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let metadata = builder.recursive(true).create(path).and_then(|()| fs::metadata(path));
    if is_private(&metadata.map_err(|error| Error::io(path, error))?) {
        return Ok(());
    }
    Err(Error::io(path, io::Error::new(io::ErrorKind::PermissionDenied, "another user can write to this folder")))
}

#[cfg(unix)]
fn is_private(metadata: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    // A file is as private as its folder, whatever the umask made of its own mode.
    metadata.uid() == rustix::process::geteuid().as_raw() && (metadata.is_file() || metadata.mode() & 0o022 == 0)
}

#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_files_and_abandoned_drafts_go_first() {
        let file = |name: &str, bytes, hours: u64| Cached {
            path: name.into(),
            bytes,
            last_used: SystemTime::now() - Duration::from_secs(hours * 3600),
        };
        let files = vec![
            file("old", 40, 9),
            file("new", 50, 1),
            file(".clinit-a", 5, 2),
            file(".clinit-b", 5, 0),
            file("mid", 40, 5),
        ];
        let gone: Vec<_> = surplus(files, 100).into_iter().map(|file| file.path).collect();
        assert_eq!(gone, [Path::new(".clinit-a"), Path::new("old")]);
    }
}
