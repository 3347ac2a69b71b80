//! Where the boot loader finds its classes: the JDK's image or jars, `-Xbootclasspath` and `--patch-module`.

use std::cell::RefCell;
use std::env::split_paths;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clinit_container::{Jdk, Jimage, PathEntry, Result, expand_wildcard};
use clinit_linker::{LoaderId, Module, Modules};
use clinit_model::descriptor::package_of;

use crate::options::BootOptions;

pub struct BootLoader {
    pub image: Option<Jimage>,
    /// All of JDK 8's path, or what is appended to an image.
    pub paths: Vec<PathBuf>,
    entries: RefCell<Vec<Entry>>,
    /// `--patch-module`: where to look first for the classes of a module.
    patches: Vec<(String, Entry)>,
}

struct Entry {
    contents: PathEntry,
    location: Arc<str>,
}

/// The bytes of a class, and where they are.
type Found = Option<(Bytes, Arc<str>)>;

impl BootLoader {
    pub fn open(jdk: &Jdk, options: &BootOptions) -> Result<BootLoader> {
        let image = (jdk.release() > 8).then(|| Jimage::open(&jdk.core_file())).transpose()?;
        let endorsed = options.properties.get("java.endorsed.dirs").filter(|_| image.is_none());
        let endorsed = endorsed.into_iter().flat_map(split_paths).flat_map(|folder| expand_wildcard(folder.join("*")));
        let own = options.class_path.clone().unwrap_or_else(|| jdk.boot_jars());
        let paths: Vec<_> = endorsed.chain(options.prepend.clone()).chain(own).chain(options.append.clone()).collect();
        let entries = paths.iter().filter(|path| path.exists()).map(|path| Entry::open(path)).collect::<Result<_>>()?;
        let mut patches = Vec::new();
        for (module, path) in options.module_option("--patch-module").filter_map(|patch| patch.split_once('=')) {
            for path in split_paths(path).filter(|path| path.exists()) {
                patches.push((module.to_owned(), Entry::open(&path)?));
            }
        }
        Ok(BootLoader { image, paths, entries: RefCell::new(entries), patches })
    }

    /// For an agent.
    pub fn append(&self, path: &Path) -> Result<()> {
        Entry::open(path).map(|entry| self.entries.borrow_mut().push(entry))
    }

    /// Of an image it sees only the modules that were defined to it.
    pub fn find(&self, modules: &Modules, name: &str) -> Result<Found> {
        let file = [name, ".class"].concat();
        if let Some(image) = &self.image {
            let module = modules.module_of_package(LoaderId::BOOT, package_of(name)).name;
            let has_modules = || modules.declaration(&Module::named(LoaderId::BOOT, "java.base")).is_some();
            if let Some(module) = module.as_deref().or_else(|| (!has_modules()).then_some("java.base")) {
                let patches = self.patches.iter().filter(|(patched, _)| patched == module);
                if let Some(found) = search(patches.map(|(_, entry)| entry), &file)? {
                    return Ok(Some(found));
                }
                let class = image.find(module, &file);
                return class.map(|class| Ok((class.read()?, ["jrt:/", module].concat().into()))).transpose();
            }
        }
        search(self.entries.borrow().iter(), &file)
    }
}

impl Entry {
    fn open(path: &Path) -> Result<Entry> {
        Ok(Entry { contents: PathEntry::open(path)?, location: path.to_string_lossy().into() })
    }
}

fn search<'a>(entries: impl Iterator<Item = &'a Entry>, file: &str) -> Result<Found> {
    for entry in entries {
        let bytes = match &entry.contents {
            PathEntry::Folder(folder) => folder.read(file)?,
            PathEntry::Jar(zip) | PathEntry::Apk(zip) => zip.find(file).map(|entry| entry.read()).transpose()?,
            PathEntry::Dex(_) | PathEntry::Class(_) => None,
        };
        if let Some(bytes) = bytes {
            return Ok(Some((bytes, entry.location.clone())));
        }
    }
    Ok(None)
}
