//! Opening dex files, with the optimised file of each at the place where the API level puts it.

use std::fs;
use std::path::{self, Path, PathBuf};

use clinit_cache::{Shelf, create_private_folder, trim_cache};
use clinit_linker::{Device, Rule};

use crate::dex_source::DexSource;
use crate::{Abi, DeviceFolder, Error, OpenDex, Result, digest};

#[derive(Clone, Debug)]
pub struct DexStore {
    pub device: Device,
    pub folder: DeviceFolder,
    /// Without it, no optimised file is read or written.
    pub caches: bool,
}

/// Where an optimised file goes.
enum Place {
    /// The file that the program names, in a folder that it has made.
    Named(PathBuf),
    /// `oat/<isa>` beside the source.
    Beside(PathBuf),
    DalvikCache {
        folder: String,
        name: String,
    },
    /// clinit's own cache, under this name.
    Own(String),
}

impl DexStore {
    /// Opens a file that counts as installed. Errors call it `location`, and the cache knows it as `original`.
    pub fn open_installed(&self, path: &Path, location: &str, original: &Path) -> Result<OpenDex> {
        let source = DexSource::open(path, location, self.device)?;
        self.open_at(&source, self.own_place(original))
    }

    /// Opens a file for a loader that the program has made. `path` and `output` are absolute.
    pub fn open(&self, path: &str, output: Option<&Path>) -> Result<OpenDex> {
        let source = DexSource::open(path.as_ref(), path, self.device)?;
        // Dalvik goes by the name, and ART by the content.
        if self.device.has(Rule::Dalvik) && source.is_raw() != path.ends_with(".dex") {
            return Err(Error::NoDex { location: source.location });
        }
        self.open_at(&source, self.place(path.as_ref(), output))
    }

    /// Whether opening `path` would have to write an optimised file.
    pub fn needs_optimizing(&self, path: &str, is_installed: bool) -> Result<bool> {
        let source = DexSource::open(path.as_ref(), path, self.device)?;
        let place = if is_installed { self.own_place(path.as_ref()) } else { self.place(path.as_ref(), None) };
        Ok(self.locate(&place).is_none() || self.read(&source, &place)?.needs_saving())
    }

    /// Only clinit's own cache is out of reach of contained code, so only a file there is believed.
    fn read(&self, source: &DexSource, place: &Place) -> Result<OpenDex> {
        match place {
            Place::Own(_) => OpenDex::open(source, self.locate(place), self.device),
            _ => OpenDex::open_with_copy(source, self.locate(place), self.device),
        }
    }

    fn open_at(&self, source: &DexSource, place: Place) -> Result<OpenDex> {
        let dex = self.read(source, &place)?;
        if dex.needs_saving() {
            let saved = self.make_folder(&place).and_then(|()| dex.save());
            match place {
                // ART runs the source if it cannot write. Dalvik runs only what it has written.
                Place::Named(_) if self.device.has(Rule::Dalvik) => saved?,
                Place::Own(_) => trim_cache(),
                _ => {}
            }
        }
        Ok(dex)
    }

    fn place(&self, source: &Path, output: Option<&Path>) -> Place {
        let isa = Abi::HOST.instruction_set;
        if self.device.has(Rule::OptimizedBesideSource) {
            let name = source.with_extension("odex");
            return Place::Beside(source.with_file_name("oat").join(isa).join(name.file_name().unwrap_or_default()));
        }
        if !self.device.has(Rule::OptimizedDirectoryUsed) {
            return self.own_place(source);
        }
        match output {
            // A raw dex in its own optimizedDirectory would be overwritten.
            Some(output) if fs::canonicalize(output).ok() == fs::canonicalize(source).ok() => self.own_place(source),
            Some(output) => Place::Named(output.to_owned()),
            None => {
                let is_dalvik = self.device.has(Rule::Dalvik);
                let is_raw = source.extension().is_some_and(|extension| extension == "dex");
                let stem = source.to_string_lossy().trim_start_matches('/').replace('/', "@");
                Place::DalvikCache {
                    folder: format!("data/dalvik-cache/{}", if is_dalvik { "" } else { isa }),
                    name: if is_raw { stem } else { stem + "@classes.dex" },
                }
            }
        }
    }

    /// The name comes from the path, not the content, so that no file can plant code for another by forging checksums.
    fn own_place(&self, source: &Path) -> Place {
        let path = fs::canonicalize(source).or_else(|_| path::absolute(source)).unwrap_or_else(|_| source.to_owned());
        Place::Own(format!("{:016x}.odex", digest((path, self.device.has(Rule::Dalvik)))))
    }

    fn locate(&self, place: &Place) -> Option<PathBuf> {
        match place {
            _ if !self.caches => None,
            Place::Named(path) | Place::Beside(path) => Some(path.clone()),
            Place::DalvikCache { folder, name } => Some(self.folder.locate(folder).ok()?.join(name)),
            // Not if another user could have put the file there.
            Place::Own(name) => {
                let folder = Shelf::OptimisedDex.folder()?;
                create_private_folder(&folder).ok().map(|()| folder.join(name))
            }
        }
    }

    fn make_folder(&self, place: &Place) -> Result<()> {
        match place {
            Place::Named(_) | Place::Own(_) => Ok(()),
            Place::Beside(path) => path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::io(path)),
            Place::DalvikCache { folder, .. } => self.folder.create(folder).map(drop),
        }
    }
}
