//! A class path from the command line, whose entries count as installed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clinit_container::{Jdk, PathEntry};

use crate::{App, DexStore, Error, Machine, MachineOptions, OpenDex, Result};

/// A device with a class path installed on it.
pub struct ClassPath {
    pub machine: Machine,
    /// The entries that supply classes.
    pub code: Vec<(PathBuf, Arc<OpenDex>)>,
    /// The first entry that is an app.
    pub app: Option<App>,
    /// Its APKs, the base first.
    pub apks: Vec<PathBuf>,
    pub notices: Vec<Notice>,
}

/// Something that a device passes over in silence, but that the user will want to know.
#[derive(Debug)]
pub enum Notice {
    ClassFiles(PathBuf),
    /// The entry is sound, but not for this API level.
    Refused(Error),
    /// The manifest is damaged, so there is no target SDK or package.
    Manifest(Error),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Notice::ClassFiles(path) => {
                write!(f, "{}: Android loads no class files; convert them with d8", path.display())
            }
            Notice::Refused(error) => write!(f, "{error}"),
            Notice::Manifest(error) => write!(f, "{error}; going on without it"),
        }
    }
}

impl ClassPath {
    /// Skips entries that are absent, and fails on one that is damaged.
    pub fn install(jdk: Jdk, options: &MachineOptions, paths: &[PathBuf]) -> Result<ClassPath> {
        let (mut app, mut split_app, mut notices, mut files) = (None, None, Vec::new(), Vec::new());
        for path in paths.iter().filter(|path| path.exists()) {
            let entry = PathEntry::open(path)?;
            if has_class_files(&entry) {
                notices.push(Notice::ClassFiles(path.clone()));
            }
            if app.is_none() && split_app.is_none() {
                split_app = App::in_archive(path, &entry)?;
            }
            if app.is_none() && split_app.is_none() && entry.is_android() {
                match App::of(path, &entry) {
                    Ok(found) => app = found,
                    Err(error) => notices.push(Notice::Manifest(error)),
                }
            }
            files.extend((!matches!(entry, PathEntry::Folder(_) | PathEntry::Class(_))).then_some(path));
        }
        let mut machine = Machine::new(jdk, options, app.as_ref().or(split_app.as_ref()).map(App::manifest))?;
        split_app.iter().try_for_each(|app| machine.unpack(app))?;
        let app = app.or(split_app);
        let apks = app.as_ref().map(|app| machine.files_of(app.path())).unwrap_or_default();
        let mut code = Vec::new();
        for path in files.into_iter().flat_map(|path| machine.files_of(path)).collect::<Vec<_>>() {
            match machine.add_installed(&path, &path) {
                Ok(dex) => code.push((path, dex)),
                Err(Error::NoDex { .. }) => {}
                Err(error @ Error::DexVersion { .. }) => notices.push(Notice::Refused(error)),
                Err(error) => return Err(error),
            }
        }
        Ok(ClassPath { machine, code, app, apks, notices })
    }

    /// Puts the app's native libraries on the system loader's library path.
    pub fn extract_libraries(&mut self) -> Result<()> {
        let DexStore { device, folder, .. } = &self.machine.store;
        self.machine.library_path = self.app.as_ref().map(|app| app.extract_libraries(*device, folder)).transpose()?;
        Ok(())
    }
}

/// Whether an entry is Android's code, be it in split APKs.
pub fn holds_dex(path: &Path, entry: &PathEntry) -> Result<bool> {
    Ok(entry.is_android() || App::in_archive(path, entry)?.is_some())
}

fn has_class_files(entry: &PathEntry) -> bool {
    /// The current folder is the default path, and may be a whole home.
    const FILES_TO_LOOK_AT: usize = 1000;
    match entry {
        PathEntry::Class(_) => true,
        PathEntry::Jar(zip) => zip.entries().any(|entry| entry.name().ends_with(".class")),
        PathEntry::Folder(folder) => {
            let mut files = walkdir::WalkDir::new(folder.path()).into_iter().take(FILES_TO_LOOK_AT).flatten();
            files.any(|file| file.path().extension().is_some_and(|extension| extension == "class"))
        }
        PathEntry::Apk(_) | PathEntry::Dex(_) => false,
    }
}
