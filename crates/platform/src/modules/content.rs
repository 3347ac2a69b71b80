//! A module that has been found, and the files that it consists of.

use std::collections::BTreeSet;
use std::path::Path;

use bytes::Bytes;
use clinit_container::{Folder, Jar, limits};
use clinit_linker::LoaderId;
use clinit_model::descriptor::package_of;

use super::{ModuleDescriptor, names};

pub(super) const DESCRIPTOR_FILE: &str = "module-info.class";

pub struct FoundModule {
    pub descriptor: ModuleDescriptor,
    pub loader: LoaderId,
    /// The path as typed, or `jrt:/NAME`.
    pub location: String,
    /// Whether the JDK has a module of this name. If so this is that one, or an upgrade of it.
    pub is_of_jdk: bool,
    /// What `--patch-module` puts in front of its own content.
    pub patches: Vec<ModuleContent>,
    /// `None` if it is in the JDK's image.
    pub content: Option<ModuleContent>,
}

impl FoundModule {
    pub fn name(&self) -> &str {
        &self.descriptor.name
    }

    /// What is searched for its classes, in order, apart from the JDK's image.
    pub fn roots(&self) -> impl Iterator<Item = &ModuleContent> {
        self.patches.iter().chain(&self.content)
    }
}

pub enum ModuleContent {
    Jar(Jar),
    Folder(Folder),
}

impl ModuleContent {
    pub(super) fn open(path: &Path, release: u16) -> clinit_container::Result<ModuleContent> {
        if path.is_dir() {
            return Ok(ModuleContent::Folder(Folder::new(path)));
        }
        Jar::open(path, release).map(ModuleContent::Jar)
    }

    pub fn location(&self) -> String {
        match self {
            ModuleContent::Jar(jar) => jar.zip().location().to_owned(),
            ModuleContent::Folder(folder) => folder.path().display().to_string(),
        }
    }

    pub(crate) fn read(&self, file: &str) -> clinit_container::Result<Option<Bytes>> {
        match self {
            ModuleContent::Jar(jar) => jar.find(file).map(|entry| entry.read_at_most(limits::CLASS_FILE)).transpose(),
            ModuleContent::Folder(folder) => folder.read(file),
        }
    }

    /// The files that make a folder one of the module's packages. For an automatic module, only class files do.
    pub(super) fn files(&self, is_automatic: bool) -> clinit_container::Result<Vec<String>> {
        let is_hidden = |file: &str| file.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
        let mut files: Vec<String> = match self {
            ModuleContent::Jar(jar) => jar.names().filter(|name| !name.ends_with('/')).map(str::to_owned).collect(),
            ModuleContent::Folder(folder) => folder.files()?.into_iter().filter(|file| !is_hidden(file)).collect(),
        };
        files.retain(|file| !is_automatic || file.ends_with(".class"));
        Ok(files)
    }

    /// The packages of a module whose descriptor does not list them, or why it cannot be a module.
    pub(super) fn find_packages(&self, is_automatic: bool) -> Result<BTreeSet<String>, String> {
        let files = self.files(is_automatic).map_err(|error| error.to_string())?;
        match files.iter().find(|file| !file.contains('/') && file.ends_with(".class") && *file != DESCRIPTOR_FILE) {
            Some(file) => Err(format!("{file} is in no package, which a module does not allow")),
            None => Ok(packages_of(&files)),
        }
    }
}

pub(super) fn packages_of(files: &[String]) -> BTreeSet<String> {
    let folders: BTreeSet<&str> = files.iter().map(|file| package_of(file)).collect();
    let packages = folders.into_iter().filter(|folder| names::bad_part(folder).is_none());
    packages.map(|package| package.replace('.', "/")).collect()
}
