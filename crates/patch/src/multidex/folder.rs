//! Saving a layout in a folder, so that the folder never holds files of two layouts, even if we are killed.
//!
//! The files are written to a draft folder. That lies beside the real one, where nothing that packs the real one will
//! find it. If the real one holds nothing but a layout, the two folders then change places in one step. Otherwise the
//! files move one by one, and `classes.dex` is absent for as long as the layout is not whole.

use std::env;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clinit_container::{DRAFT_PREFIX, OutputKind, dex_entry_name, inherit_mode, is_dex_entry_name};
use clinit_dex::DexFile;

use crate::{Error, Result};

/// Saves `classes.dex` and its followers in `folder`, in place of all those of an earlier layout.
pub fn save(folder: &Path, files: &[DexFile], inputs: &[PathBuf]) -> Result<()> {
    let fail = |cause| Error::Output { path: folder.into(), cause };
    fs::create_dir_all(folder).map_err(fail)?;
    let target = fs::canonicalize(folder).map_err(fail)?;
    let _lock = lock(&target).map_err(fail)?;
    remove_abandoned_drafts(&target).map_err(fail)?;
    let earlier = Contents::of(&target).map_err(fail)?;
    for name in &earlier.dex_names {
        OutputKind::Dex.require_replaceable(&folder.join(name), inputs)?;
    }
    let draft = Draft::create(&target).map_err(fail)?;
    draft.fill(files, &target).map_err(fail)?;
    if !earlier.has_others && draft.swap_with(&target) {
        return Ok(());
    }
    draft.move_files(files.len(), &target, &earlier.dex_names).map_err(fail)
}

/// Keeps other runs out of a folder, on the systems that can lock one.
fn lock(folder: &Path) -> io::Result<Option<File>> {
    let Ok(file) = File::open(folder) else { return Ok(None) };
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another run is writing to this folder")),
        Err(TryLockError::Error(_)) => Ok(None),
    }
}

fn remove_abandoned_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && entry.file_type()?.is_dir() {
            drop(Draft::open(entry.path()));
        }
    }
    Ok(())
}

/// What a folder holds before the new layout is saved.
struct Contents {
    /// `classes.dex`, if it is there, comes first.
    dex_names: Vec<String>,
    has_others: bool,
}

impl Contents {
    fn of(folder: &Path) -> io::Result<Contents> {
        let mut contents = Contents { dex_names: Vec::new(), has_others: false };
        for entry in fs::read_dir(folder)? {
            match entry?.file_name().into_string() {
                Ok(name) if is_dex_entry_name(&name) => contents.dex_names.push(name),
                _ => contents.has_others = true,
            }
        }
        contents.dex_names.sort();
        Ok(contents)
    }
}

/// A folder that is removed when it is dropped.
struct Draft {
    path: PathBuf,
    _lock: Option<File>,
}

impl Draft {
    /// The name is always the same, so that the next run clears away what a killed one has left.
    fn create(target: &Path) -> io::Result<Draft> {
        let name = format!("{DRAFT_PREFIX}{}", target.file_name().unwrap_or_default().display());
        let (beside, inside) = (target.with_file_name(&name), target.join(&name));
        // The parent may be read-only, or on another file system, as when the target is a container's volume.
        match Draft::create_at(beside) {
            Ok(draft) if draft.can_move_files_to(target) => Ok(draft),
            _ => Draft::create_at(inside),
        }
    }

    fn create_at(path: PathBuf) -> io::Result<Draft> {
        if fs::symlink_metadata(&path).is_ok_and(|abandoned| abandoned.is_dir()) {
            drop(Draft::open(path.clone())?);
        }
        fs::create_dir(&path)?;
        Draft::open(path)
    }

    fn open(path: PathBuf) -> io::Result<Draft> {
        Ok(Draft { _lock: lock(&path)?, path })
    }

    /// Removes only dex files, in case the user has put something else in the folder since it was looked at.
    fn remove(&self) -> io::Result<()> {
        for name in Contents::of(&self.path)?.dex_names {
            fs::remove_file(self.path.join(name))?;
        }
        fs::remove_dir(&self.path)
    }

    /// A rename across two mounts is refused before the system looks for the file, so a missing file serves as a probe.
    fn can_move_files_to(&self, target: &Path) -> bool {
        let probe = fs::rename(self.path.join("absent"), target.join("absent"));
        probe.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    fn fill(&self, files: &[DexFile], target: &Path) -> io::Result<()> {
        inherit_mode(&self.path, target)?;
        for (index, dex) in files.iter().enumerate() {
            let name = dex_entry_name(index);
            let mut file = File::create_new(self.path.join(&name))?;
            inherit_mode(&self.path.join(&name), &target.join(&name))?;
            file.write_all(dex.bytes())?;
        }
        Ok(())
    }

    /// Whether the two folders have changed places. The current folder stays, since the user's shell is in it.
    fn swap_with(&self, target: &Path) -> bool {
        env::current_dir().is_ok_and(|current| current != target) && exchange(&self.path, target).is_ok()
    }

    fn move_files(&self, count: usize, target: &Path, earlier: &[String]) -> io::Result<()> {
        let is_one_step = count == 1 && earlier == [dex_entry_name(0)];
        if !is_one_step {
            earlier.iter().try_for_each(|name| fs::remove_file(target.join(name)))?;
        }
        let mut last_to_first = (0..count).rev().map(dex_entry_name);
        last_to_first.try_for_each(|name| fs::rename(self.path.join(&name), target.join(&name)))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // What cannot be removed now is tried again by the next run.
        let _ = self.remove();
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};

    Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
