//! Where the boot loader finds its classes: the JDK's image or jars, and `-Xbootclasspath`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clinit_container::{Jdk, Jimage, PathEntry, Result, expand_wildcard};
use clinit_linker::{LoaderId, Module, Modules};
use clinit_model::descriptor::package_of;

use crate::BootOptions;

pub struct BootLoader {
    pub image: Option<Jimage>,
    /// All of JDK 8's path, or what is appended to an image.
    pub paths: Vec<PathBuf>,
    entries: Vec<(PathEntry, Arc<str>)>,
}

impl BootLoader {
    pub fn open(jdk: &Jdk, options: &BootOptions) -> Result<BootLoader> {
        let image = (jdk.release() > 8).then(|| Jimage::open(&jdk.core_file())).transpose()?;
        let endorsed = options.properties.get("java.endorsed.dirs").filter(|_| image.is_none());
        let endorsed =
            endorsed.into_iter().flat_map(std::env::split_paths).flat_map(|it| expand_wildcard(it.join("*")));
        let own = options.class_path.clone().unwrap_or_else(|| jdk.boot_jars());
        let paths: Vec<_> = endorsed.chain(options.prepend.clone()).chain(own).chain(options.append.clone()).collect();
        let open = |path: &Path| Ok((PathEntry::open(path)?, path.to_string_lossy().into()));
        let entries = paths.iter().filter(|path| path.exists()).map(|path| open(path)).collect::<Result<_>>()?;
        Ok(BootLoader { image, paths, entries })
    }

    /// The bytes of a class, and where they are. Of an image it sees only the modules that were defined to it.
    pub fn find(&self, modules: &Modules, name: &str) -> Result<Option<(Bytes, Arc<str>)>> {
        let file = [name, ".class"].concat();
        if let Some(image) = &self.image {
            let module = modules.module_of_package(LoaderId::BOOT, package_of(name)).name;
            let has_modules = || modules.declaration(&Module::named(LoaderId::BOOT, "java.base")).is_some();
            if let Some(module) = module.as_deref().or_else(|| (!has_modules()).then_some("java.base")) {
                let class = image.find(module, &file);
                return class.map(|class| Ok((class.read()?, ["jrt:/", module].concat().into()))).transpose();
            }
        }
        for (entry, location) in &self.entries {
            let bytes = match entry {
                PathEntry::Folder(folder) => folder.read(&file)?,
                PathEntry::Jar(zip) | PathEntry::Apk(zip) => zip.find(&file).map(|entry| entry.read()).transpose()?,
                PathEntry::Dex(_) | PathEntry::Class(_) => None,
            };
            if let Some(bytes) = bytes {
                return Ok(Some((bytes, location.clone())));
            }
        }
        Ok(None)
    }
}
