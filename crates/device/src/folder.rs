//! The folder that stands for a device's root.

use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use clinit_cache::{cache_folder, create_private_folder};
use clinit_container::{Rules, Zip, map_file, write_whole};

use crate::lease::{Lease, PackageLock};
use crate::{Error, Result, digest};

const VERSION_FILE: &str = "clinit-device";
const VERSION: &str = "1";

/// Nothing is made on disk until a folder is asked for.
#[derive(Clone, Debug)]
pub struct DeviceFolder {
    /// `None` if the user chose none and has no cache folder.
    root: Option<PathBuf>,
    is_in_cache: bool,
    /// Where libraries are unpacked, for code that may not write to `data/app-lib`.
    private_libraries: Option<PathBuf>,
    /// What this run has installed stays as it is for as long as any clone of this lives.
    leases: Arc<Mutex<Vec<Lease>>>,
}

impl DeviceFolder {
    pub fn new(chosen: Option<&Path>) -> DeviceFolder {
        let root = chosen.map(Path::to_owned).or_else(|| Some(cache_folder()?.join("device")));
        DeviceFolder { root, is_in_cache: chosen.is_none(), private_libraries: None, leases: Arc::default() }
    }

    /// Where a path such as `data/app` is, as an absolute path.
    pub fn locate(&self, path: &str) -> Result<PathBuf> {
        let root = self.root.as_ref().ok_or(Error::NoDevice)?;
        Ok(path::absolute(root).map_err(Error::io(root))?.join(path))
    }

    /// What every app may read: the layout's version, and the system's libraries.
    pub fn system_files(&self) -> Vec<PathBuf> {
        [VERSION_FILE, "system"].into_iter().flat_map(|path| self.locate(path)).collect()
    }

    /// Makes the root, and nothing in it.
    pub fn create_root(&self) -> Result<()> {
        let root = self.locate("")?;
        if self.is_in_cache {
            Ok(create_private_folder(&root)?)
        } else {
            fs::create_dir_all(&root).map_err(Error::io(&root))
        }
    }

    pub(crate) fn lock_package(&self, package: &str) -> Result<PackageLock> {
        PackageLock::acquire(self.create(&format!("data/locks/{package}"))?)
    }

    pub(crate) fn hold(&self, lease: Lease) {
        self.leases.lock().unwrap_or_else(PoisonError::into_inner).push(lease);
    }

    /// Has [`unpack_library`](Self::unpack_library) use this folder.
    pub fn unpack_libraries_in(&mut self, folder: PathBuf) {
        self.private_libraries = Some(folder);
    }

    /// As [`locate`](Self::locate), and makes the folder.
    pub fn create(&self, path: &str) -> Result<PathBuf> {
        self.claim()?;
        let folder = self.locate(path)?;
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        Ok(folder)
    }

    /// Copies a library out of its archive, from which the host's dynamic linker cannot map it.
    pub fn unpack_library(&self, archive: &Path, entry: &str) -> Result<PathBuf> {
        let missing = || Error::io(&archive.join(entry))(io::ErrorKind::NotFound.into());
        let bytes = Zip::open(archive, Rules::Android)?.read(entry)?.ok_or_else(missing)?;
        let source = fs::canonicalize(archive).map_err(Error::io(archive))?;
        let libraries = self.private_libraries.clone().map_or_else(|| self.create("data/app-lib/unpacked"), Ok)?;
        let folder = libraries.join(format!("{:016x}", digest((source, Path::new(entry).parent()))));
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let file = folder.join(Path::new(entry).file_name().ok_or_else(missing)?);
        update(&file, &bytes)?;
        fs::canonicalize(&file).map_err(Error::io(&file))
    }

    /// Marks a new device with the version of its layout, and refuses one of another version: it holds apps' data, so
    /// it cannot be rebuilt as a cache would be.
    fn claim(&self) -> Result<()> {
        let (root, marker) = (self.locate("")?, self.locate(VERSION_FILE)?);
        match fs::read(&marker) {
            Ok(version) if version.trim_ascii() == VERSION.as_bytes() => return Ok(()),
            Ok(_) => return Err(Error::DeviceVersion(root)),
            Err(_) => {}
        }
        self.create_root()?;
        Ok(write_whole(&marker, format!("{VERSION}\n").as_bytes())?)
    }
}

/// Leaves a file that is right as it is: MultiDex extracts again whenever the APK's date changes.
pub(crate) fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    remove_unless(path, fs::FileType::is_file)?;
    if !map_file(path).is_ok_and(|present| present == bytes) {
        write_whole(path, bytes)?;
    }
    Ok(())
}

/// Removes what is at `path` if it is of another kind than is wanted. An app may have left a link there, to have us
/// write to the file that it names.
pub(crate) fn remove_unless(path: &Path, is_wanted: fn(&fs::FileType) -> bool) -> Result<()> {
    match fs::symlink_metadata(path).map(|metadata| metadata.file_type()) {
        Ok(kind) if is_wanted(&kind) => Ok(()),
        Ok(kind) if kind.is_dir() => fs::remove_dir_all(path).map_err(Error::io(path)),
        Ok(_) => fs::remove_file(path).map_err(Error::io(path)),
        Err(_) => Ok(()),
    }
}
