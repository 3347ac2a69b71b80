//! Class paths, and their entries told apart by content.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use bytes::Bytes;
use walkdir::WalkDir;

use crate::{Error, ErrorKind, InputFile, Result, Rules, Zip, ZipFault, read_file};

/// Splits a class path as the `java` launcher does: an empty entry is the current folder, and `dir/*` its jars.
pub fn split_class_path(path: &OsStr) -> Vec<PathBuf> {
    class_path_entries(path).flat_map(expand_wildcard).collect()
}

/// The same, with each `dir/*` left as it is.
pub fn class_path_entries(path: &OsStr) -> impl Iterator<Item = PathBuf> {
    env::split_paths(path).map(|entry| if entry.as_os_str().is_empty() { ".".into() } else { entry })
}

/// The jars in `dir` for `dir/*`, and any other entry as it is. As for `java`, they are in the order in which the file
/// system lists them, and their extension is `jar` or `JAR`.
pub fn expand_wildcard(entry: PathBuf) -> Vec<PathBuf> {
    if entry.file_name().is_none_or(|name| name != "*") || entry.exists() {
        return vec![entry];
    }
    let listing = fs::read_dir(entry.with_file_name(".")).into_iter().flatten().flatten();
    let files = listing.map(|file| entry.with_file_name(file.file_name()));
    let jars: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|found| found == "jar" || found == "JAR")).collect();
    if jars.is_empty() { vec![entry] } else { jars }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// What a path holds, whatever it is called.
#[derive(Clone, Debug)]
pub enum PathEntry {
    Folder(Folder),
    /// An archive without `classes.dex`, read by Java's rules.
    Jar(Zip),
    /// An archive with `classes.dex` or a manifest of an app at its root, read by Android's rules.
    Apk(Zip),
    Dex(InputFile),
    Class(InputFile),
}

impl PathEntry {
    pub fn open(path: &Path) -> Result<PathEntry> {
        if path.is_dir() {
            return Ok(PathEntry::Folder(Folder::new(path)));
        }
        PathEntry::of(InputFile::open(path)?)
    }

    pub fn parse(bytes: Bytes, location: String) -> Result<PathEntry> {
        PathEntry::of(InputFile::in_memory(bytes, &location))
    }

    fn of(file: InputFile) -> Result<PathEntry> {
        match &file.head(4)?[..] {
            b"dex\n" => Ok(PathEntry::Dex(file)),
            b"\xCA\xFE\xBA\xBE" => Ok(PathEntry::Class(file)),
            b"" => Err(file.error(ErrorKind::Empty)),
            magic => PathEntry::of_archive(file, magic),
        }
    }

    fn of_archive(file: InputFile, magic: &[u8]) -> Result<PathEntry> {
        match Zip::of(file.clone(), Rules::Java) {
            Ok(zip) if is_for_android(&zip) => Ok(PathEntry::Apk(zip.with_rules(Rules::Android)?)),
            Ok(zip) => Ok(PathEntry::Jar(zip)),
            Err(Error { kind: ErrorKind::Zip { fault: ZipFault::NoEndRecord, .. }, .. })
                if !magic.starts_with(b"PK") =>
            {
                Err(file.error(ErrorKind::UnknownFormat))
            }
            Err(error) => {
                let odd_apk = Zip::of(file, Rules::Android).ok().filter(is_for_android);
                odd_apk.map(PathEntry::Apk).ok_or(error)
            }
        }
    }

    /// Whether this input selects Android.
    pub fn is_android(&self) -> bool {
        matches!(self, PathEntry::Apk(_) | PathEntry::Dex(_))
    }
}

/// An app may have no code. An AAR or `android.jar` has a manifest too, but beside classes for a compiler.
fn is_for_android(zip: &Zip) -> bool {
    let has_classes = || zip.entries().any(|entry| entry.name().ends_with(".class") || entry.name() == "classes.jar");
    zip.find("classes.dex").is_some() || zip.find("AndroidManifest.xml").is_some() && !has_classes()
}

/// A tree of class files and resources.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Folder {
        Folder(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The content of the file called `name`, if there is one. A name cannot lead out of the folder.
    pub fn read(&self, name: &str) -> Result<Option<Bytes>> {
        let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        let path = self.0.join(name);
        (stays_inside && path.is_file()).then(|| read_file(&path)).transpose()
    }

    /// The names of all the files, with `/` between folders, sorted.
    pub fn files(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for file in WalkDir::new(&self.0).follow_links(true).sort_by_file_name() {
            match file {
                Ok(file) if file.file_type().is_file() => names.push(self.name_of(file.path())),
                Ok(_) => {}
                // A link that loops or dangles hides nothing that a loader could reach.
                Err(error) if error.path().is_some_and(|path| error.loop_ancestor().is_some() || !path.exists()) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(&self.0).to_owned();
                    return Err(Error::io(&path, error.into()));
                }
            }
        }
        Ok(names)
    }

    fn name_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.0).unwrap_or(path).iter();
        parts.map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
    }
}
