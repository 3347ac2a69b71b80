//! Locks that keep the runs of one build of an app from the files of another build.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// A hold on something that the runs of one build can share. It ends when it is dropped, or with its process.
#[derive(Debug)]
pub(crate) struct Lease(#[expect(dead_code, reason = "it is locked while it is open")] File);

/// The right to take a package's leases and to change its installed files. One process at a time has it.
pub(crate) struct PackageLock {
    folder: PathBuf,
    _locked: File,
}

impl PackageLock {
    /// Waits for the lock of the package whose lock files are in `folder`.
    pub fn acquire(folder: PathBuf) -> Result<PackageLock> {
        let path = folder.join("install");
        let file = open_or_create(&path).and_then(|file| file.lock().map(|()| file)).map_err(Error::io(&path))?;
        Ok(PackageLock { folder, _locked: file })
    }

    /// A lease on what `name` stands for, unless a run of another build has one.
    pub fn try_lease(&self, name: &str, build: &str) -> Result<Option<Lease>> {
        let path = self.folder.join(name);
        try_lease(&path, build).map_err(Error::io(&path))
    }

    /// Gives up this lock, and waits until nobody has a lease on `name`.
    pub fn wait_until_free(self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        drop(self);
        File::open(&path).and_then(|file| file.lock()).map_err(Error::io(&path))
    }
}

/// The file names the build of those who hold a shared lock on it.
fn try_lease(path: &Path, build: &str) -> io::Result<Option<Lease>> {
    let is_free = is_locked_now(open_or_create(path)?.try_lock())?;
    if fs::read(path)? != build.as_bytes() {
        if !is_free {
            return Ok(None);
        }
        fs::write(path, build)?;
    }
    // The app's code can reach this descriptor, so it is only for reading.
    let file = File::open(path)?;
    Ok(is_locked_now(file.try_lock_shared())?.then_some(Lease(file)))
}

fn is_locked_now(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}
