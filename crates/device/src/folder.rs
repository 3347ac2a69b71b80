//! The folder that stands for a device's root.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use clinit_cache::{cache_folder, create_private_folder};
use clinit_container::{Rules, Zip, map_file, write_whole};

use crate::{Error, Result, digest};

const VERSION_FILE: &str = "clinit-device";
const VERSION: &str = "1";

/// Nothing is made on disk until a folder is asked for.
#[derive(Clone, Debug)]
pub enum DeviceFolder {
    Chosen(PathBuf),
    InCache,
}

impl DeviceFolder {
    pub fn new(chosen: Option<&Path>) -> DeviceFolder {
        chosen.map_or(DeviceFolder::InCache, |root| DeviceFolder::Chosen(root.to_owned()))
    }

    /// Where a path such as `data/app` is, as an absolute path.
    pub fn locate(&self, path: &str) -> Result<PathBuf> {
        let root = match self {
            DeviceFolder::Chosen(root) => path::absolute(root).map_err(Error::io(root))?,
            DeviceFolder::InCache => cache_folder().ok_or(Error::NoDevice)?.join("device"),
        };
        Ok(root.join(path))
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
        let folder =
            self.create(&format!("data/app-lib/unpacked/{:016x}", digest((source, Path::new(entry).parent()))))?;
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
        match self {
            DeviceFolder::Chosen(_) => fs::create_dir_all(&root).map_err(Error::io(&root))?,
            DeviceFolder::InCache => create_private_folder(&root)?,
        }
        Ok(write_whole(&marker, format!("{VERSION}\n").as_bytes())?)
    }
}

/// Leaves a file that is right as it is: MultiDex extracts again whenever the APK's date changes.
pub(crate) fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if !map_file(path).is_ok_and(|present| present == bytes) {
        write_whole(path, bytes)?;
    }
    Ok(())
}
