//! What the user gives a loader, and the code and entry points that it turns out to hold.

mod android;
mod java;
mod read;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use clinit_apk::split_apks;
use clinit_container::{PathEntry, Zip, expand_wildcard};

pub(crate) use self::read::{Definition, Dex, Reader, Unit};
use self::tree::Tree;
use crate::{Error, Result, Unchecked, limits};

/// A folder, jar, class file, dex, APK, set of split APKs, AAB, AAR, WAR or Spring Boot jar, told apart by content.
/// The path `dir/*` stands for the jars in `dir`.
#[derive(Clone, Debug)]
pub struct Input(Origin);

#[derive(Clone, Debug)]
enum Origin {
    Path(PathBuf),
    Memory { location: String, bytes: Bytes },
}

impl Input {
    /// The content of a file that is not on disk. Reports call it `location`.
    pub fn bytes(location: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Input {
        Input(Origin::Memory { location: location.into(), bytes: bytes.into().into() })
    }

    pub(crate) fn location(&self) -> String {
        match &self.0 {
            Origin::Path(path) => path.display().to_string(),
            Origin::Memory { location, .. } => location.clone(),
        }
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Input {
        Input(Origin::Path(path.as_ref().to_owned()))
    }
}

/// A place that a loader searches for classes.
pub(crate) struct Part {
    code: Code,
    pub standing: Standing,
}

/// What some code is to its loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Patch,
    Own,
    /// Its own, and a container or a framework, or the users of a library, may call any of its classes.
    Exposed,
    /// A library that a build has resolved for the loader's own code. It starts nothing by itself.
    Dependency,
}

enum Code {
    Classes(Tree),
    Class {
        location: String,
        bytes: Bytes,
    },
    Dex {
        location: String,
        bytes: Bytes,
    },
    /// The dex file at `index` among those that a device reads together.
    ZippedDex {
        zip: Zip,
        entry: String,
        index: usize,
    },
}

/// A class that an input names as one that is used from outside.
#[derive(Clone, Debug)]
pub(crate) struct EntryPoint {
    /// In internal form.
    pub class: String,
    pub role: Role,
    /// The file that names it.
    pub location: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Main,
    /// The user says that any of its methods may be called.
    Named,
    Application,
    ComponentFactory,
    /// The system binds a service only at the levels that know its kind.
    Service,
    Component,
    /// A component that the manifest switches off.
    Disabled,
    /// A string in a manifest or a resource, which may not be a class at all.
    Mention,
    /// It implements the service of this name.
    Provider(String),
}

impl Role {
    /// Whether naming such a class says that the loader is a program, not a library.
    pub fn starts_program(&self) -> bool {
        !matches!(self, Role::Mention | Role::Provider(_))
    }
}

/// Classes that something other than the inputs supplies at run time.
#[derive(Clone, Debug)]
pub(crate) struct Supplied {
    pub names: Names,
    /// Completes "it cannot be judged, because".
    pub reason: String,
}

#[derive(Clone, Debug)]
pub(crate) enum Names {
    Under(String),
    /// `R` and its nested classes, in any package.
    Resources,
}

impl Supplied {
    fn under(prefix: &str, reason: impl Into<String>) -> Supplied {
        Supplied { names: Names::Under(prefix.to_owned()), reason: reason.into() }
    }

    pub fn has(&self, class: &str) -> bool {
        match &self.names {
            Names::Under(prefix) => class.starts_with(prefix),
            Names::Resources => class.rsplit('/').next().and_then(|simple| simple.split('$').next()) == Some("R"),
        }
    }
}

/// All that the inputs of one loader hold.
#[derive(Default)]
pub(crate) struct Contents {
    pub parts: Vec<Part>,
    pub entry_points: Vec<EntryPoint>,
    pub supplied: Vec<Supplied>,
    /// Code that the inputs carry, but that no loader of the graph reads.
    pub skipped: Vec<Unchecked>,
    pub is_android: bool,
    pub min_sdk: Option<u32>,
    pub target_sdk: Option<u32>,
    /// What an executable jar's `Add-Exports` asks for, each as `module/package`.
    pub exports: Vec<String>,
    /// What `entry_points` would take, had it every one.
    entry_point_bytes: usize,
    /// The files already on the path, each with its first part. A loader passes over one that it meets again.
    opened: HashMap<PathBuf, usize>,
}

impl Contents {
    pub fn of(inputs: &[(Input, Standing)]) -> Result<Contents> {
        let mut contents = Contents::default();
        for &(ref input, standing) in inputs {
            let (parts, entry_points) = (contents.parts.len(), contents.entry_points.len());
            contents.add(input, standing)?;
            if contents.entry_point_bytes > limits::ENTRY_POINT_BYTES {
                let cause =
                    format!("it names more entry points than the limit of {} MiB", limits::ENTRY_POINT_BYTES >> 20);
                return Err(Error::new(input.location(), cause));
            }
            if standing != Standing::Own {
                contents.parts[parts..].iter_mut().for_each(|part| part.standing = standing);
            }
            if standing == Standing::Dependency {
                let named = contents.entry_points.split_off(entry_points).into_iter();
                contents.entry_points.extend(named.filter(|entry| matches!(entry.role, Role::Provider(_))));
            }
        }
        Ok(contents)
    }

    fn add(&mut self, input: &Input, standing: Standing) -> Result<()> {
        match &input.0 {
            Origin::Memory { location, bytes } => {
                self.add_entry(PathEntry::parse(bytes.clone(), location.clone())?, location.clone(), None)
            }
            Origin::Path(path) => expand_wildcard(path.clone()).iter().try_for_each(|path| {
                let entry = PathEntry::open(path)?;
                match self.note_opened(path) {
                    None => return self.add_entry(entry, path.display().to_string(), Some(path)),
                    // A `Class-Path` line has brought it in, but the user names it too.
                    Some(part) if standing == Standing::Own && part.standing == Standing::Dependency => {
                        part.standing = standing;
                    }
                    Some(_) => {}
                }
                Ok(())
            }),
        }
    }

    /// Gives the file's first part, if it is on the path already.
    fn note_opened(&mut self, path: &Path) -> Option<&mut Part> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let first = *self.opened.entry(path).or_insert(self.parts.len());
        self.parts.get_mut(first)
    }

    fn add_entry(&mut self, entry: PathEntry, location: String, path: Option<&Path>) -> Result<()> {
        if let PathEntry::Jar(zip) | PathEntry::Apk(zip) = &entry {
            // A larger one is refused by itself.
            zip.check_total_size(zip.entries().filter(|it| may_be_read(it.name()) && it.size() <= limits::CLASS_FILE))?;
        }
        let splits = split_apks(&entry)?;
        if !splits.is_empty() {
            return splits.into_iter().try_for_each(|(apk, _)| self.add_apk(apk));
        }
        match entry {
            PathEntry::Dex(file) => {
                self.is_android = true;
                self.push(Code::Dex { location, bytes: file.read_all()? }, Standing::Own);
            }
            PathEntry::Class(file) => self.push(Code::Class { location, bytes: file.read_all()? }, Standing::Own),
            PathEntry::Apk(apk) => self.add_apk(apk)?,
            PathEntry::Jar(zip) if android::is_bundle(&zip) => self.add_bundle(zip)?,
            PathEntry::Jar(zip) if android::is_aar(&zip) => self.add_aar(Tree::of_zip(zip))?,
            PathEntry::Jar(zip) => {
                self.add_java(Tree::of_zip(zip.clone()))?;
                path.map_or(Ok(()), |path| self.follow_class_path(zip, path))?;
            }
            PathEntry::Folder(folder) => self.add_java(Tree::of_folder(folder)?)?,
        }
        Ok(())
    }

    fn push(&mut self, code: Code, standing: Standing) {
        self.parts.push(Part { code, standing });
    }

    fn name(&mut self, class: &str, role: Role, location: &str) {
        // A provider's role repeats the end of its location.
        self.entry_point_bytes += size_of::<EntryPoint>() + class.len() + 2 * location.len();
        if self.entry_point_bytes <= limits::ENTRY_POINT_BYTES {
            let class = class.trim().replace('.', "/");
            self.entry_points.push(EntryPoint { class, role, location: location.into() });
        }
    }

    fn skip(&mut self, location: String, reason: &str) {
        self.skipped.push(Unchecked::new(location, reason));
    }
}

fn may_be_read(file: &str) -> bool {
    [".class", ".dex", "AndroidManifest.xml"].iter().any(|end| file.ends_with(end)) || file.contains(java::SERVICES)
}
