//! Unpacking the inputs of one loader: the code that they hold, in the order of its path, and the classes they name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clinit_apk::split_apks;
use clinit_container::{PathEntry, Zip, expand_wildcard};
use clinit_loaders::Supplied;

use super::input::{Input, Standing};
use super::tree::Tree;
use super::{NativeCode, Role, android, java};
use crate::{Error, Result, limits};

/// A place that a loader searches for classes, not read yet.
pub(super) struct Part {
    pub code: Code,
    pub provenance: Provenance,
    /// The split APK that holds it.
    pub split: Option<String>,
}

pub(super) enum Code {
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

/// How some code came to be on a path.
#[derive(Clone, Debug)]
pub(crate) struct Provenance {
    pub standing: Standing,
    /// The `dir/*` that brought it. Its place among the others of `dir` is then up to the file system.
    pub wildcard: Option<Arc<str>>,
    /// The named module that it belongs to.
    pub module: Option<Arc<str>>,
}

/// An entry point, before the loaders are known.
pub(super) struct Naming {
    pub class: String,
    pub role: Role,
    pub location: String,
    /// The split APK whose loader is asked for it.
    pub split: Option<String>,
}

/// Code that the inputs carry, but that no loader of the graph reads.
pub(crate) struct Skipped {
    pub location: String,
    pub reason: &'static str,
}

pub(super) struct Split {
    pub name: String,
    /// The split of its `<uses-split>`.
    pub parent: Option<String>,
}

/// All that the inputs of one loader hold.
#[derive(Default)]
pub(super) struct Contents {
    pub parts: Vec<Part>,
    pub namings: Vec<Naming>,
    pub supplied: Vec<Supplied>,
    pub skipped: Vec<Skipped>,
    pub native: NativeCode,
    pub is_android: bool,
    /// The package that an APK's manifest gives, in internal form.
    pub app_package: Option<String>,
    pub min_sdk: Option<u32>,
    pub target_sdk: Option<u32>,
    pub is_debuggable: bool,
    pub isolates_splits: bool,
    pub splits: Vec<Split>,
    /// What the executable jar's manifest asks the JDK to export to it, each as `module/package`.
    pub exports: Option<Vec<String>>,
    /// The same, for what it asks the JDK to open.
    pub opens: Vec<String>,
    /// What `namings` would take, had it every one.
    naming_bytes: usize,
    /// The files already on the path, each with its first part. A loader passes over one that it meets again.
    opened: HashMap<PathBuf, usize>,
}

/// How far the lists of a [`Contents`] have come, so that what is added next can be told apart.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    parts: usize,
    namings: usize,
}

impl Contents {
    pub fn of(inputs: &[(Input, Standing)]) -> Result<Contents> {
        let mut contents = Contents::default();
        for &(ref input, standing) in inputs {
            let (mark, had_exports) = (contents.mark(), contents.exports.is_some());
            contents.add(input, standing)?;
            if contents.naming_bytes > limits::ENTRY_POINT_BYTES {
                let limit = limits::ENTRY_POINT_BYTES >> 20;
                let cause = format!("it names more entry points than the limit of {limit} MiB");
                return Err(Error::new(input.location(), cause));
            }
            if standing != Standing::Own {
                contents.parts_since(mark).iter_mut().for_each(|part| part.provenance.standing = standing);
            }
            // A dependency is not what is launched, so of all that it declares only its services and lists count.
            if standing == Standing::Dependency {
                let named = contents.namings.split_off(mark.namings).into_iter();
                let counts = |naming: &Naming| matches!(naming.role, Role::Provider(_) | Role::Listed(_));
                contents.namings.extend(named.filter(counts));
                if !had_exports {
                    (contents.exports, contents.opens) = Default::default();
                }
            }
        }
        Ok(contents)
    }

    fn add(&mut self, input: &Input, standing: Standing) -> Result<()> {
        let path = match input {
            Input::Path(path) => path,
            Input::Memory { location, bytes } => {
                return self.add_entry(PathEntry::parse(bytes.clone(), location.clone())?, location.clone(), None);
            }
        };
        let (mark, files) = (self.mark(), expand_wildcard(path.clone()));
        files.iter().try_for_each(|file| self.add_file(file, standing))?;
        if files.len() > 1 {
            let wildcard: Arc<str> = input.location().into();
            self.parts_since(mark).iter_mut().for_each(|part| part.provenance.wildcard = Some(wildcard.clone()));
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, standing: Standing) -> Result<()> {
        let entry = PathEntry::open(path)?;
        match self.note_opened(path) {
            None => return self.add_entry(entry, path.display().to_string(), Some(path)),
            // A `Class-Path` line has brought it in, but the user names it too.
            Some(Part { provenance, .. })
                if standing == Standing::Own && provenance.standing == Standing::Dependency =>
            {
                provenance.standing = standing;
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Gives the file's first part, if it is on the path already.
    pub fn note_opened(&mut self, path: &Path) -> Option<&mut Part> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let first = *self.opened.entry(path).or_insert(self.parts.len());
        self.parts.get_mut(first)
    }

    fn add_entry(&mut self, entry: PathEntry, location: String, path: Option<&Path>) -> Result<()> {
        if let PathEntry::Jar(zip) | PathEntry::Apk(zip) = &entry {
            // A larger one is refused by itself.
            let files = zip.entries().filter(|file| may_be_read(file.name()) && file.size() <= limits::CLASS_FILE);
            zip.check_total_size(files)?;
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

    pub fn mark(&self) -> Mark {
        Mark { parts: self.parts.len(), namings: self.namings.len() }
    }

    pub fn parts_since(&mut self, mark: Mark) -> &mut [Part] {
        &mut self.parts[mark.parts..]
    }

    pub fn namings_since(&mut self, mark: Mark) -> &mut [Naming] {
        &mut self.namings[mark.namings..]
    }

    pub fn push(&mut self, code: Code, standing: Standing) {
        self.parts.push(Part { code, provenance: Provenance { standing, wildcard: None, module: None }, split: None });
    }

    /// Notes that the file at `location` names `class`, which is written with dots.
    pub fn name(&mut self, class: &str, role: Role, location: &str) {
        // A provider's role repeats the end of its location.
        self.naming_bytes += size_of::<Naming>() + class.len() + 2 * location.len();
        if self.naming_bytes <= limits::ENTRY_POINT_BYTES {
            let class = class.trim().replace('.', "/");
            self.namings.push(Naming { class, role, location: location.into(), split: None });
        }
    }

    pub fn skip(&mut self, location: String, reason: &'static str) {
        self.skipped.push(Skipped { location, reason });
    }
}

fn may_be_read(file: &str) -> bool {
    [".class", ".dex", "AndroidManifest.xml"].iter().any(|end| file.ends_with(end)) || file.contains(java::SERVICES)
}
