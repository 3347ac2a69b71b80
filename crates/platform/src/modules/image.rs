//! The modules of a JDK's image, each with the built-in loader that defines it.

use clinit_classfile::{ClassFile, Instruction};
use clinit_container::Jimage;
use clinit_linker::LoaderId;
use rustc_hash::FxHashMap;

use super::{FoundModule, ModuleDescriptor};
use crate::provision::{APP_LOADER, PLATFORM_LOADER};
use crate::{Error, Result};

/// The classes that list the modules of the boot and the platform loader, in newer and older JDKs.
const LOADER_MAPS: [&str; 2] = ["jdk/internal/module/ModuleLoaderMap$Modules", "jdk/internal/module/ModuleLoaderMap"];

pub(super) fn modules(image: &Jimage, release: u16) -> Result<Vec<FoundModule>> {
    let (loaders, mut modules) = (loaders_of_modules(image).unwrap_or_default(), Vec::new());
    for info in image.module_infos() {
        let descriptor = ModuleDescriptor::parse(info.read()?, release, None);
        modules.push(FoundModule {
            descriptor: descriptor.map_err(|_| Error::DamagedModule(info.module.to_owned()))?,
            loader: loaders.get(info.module).copied().unwrap_or(APP_LOADER),
            location: format!("jrt:/{}", info.module),
            is_of_jdk: true,
            patches: Vec::new(),
            content: None,
        });
    }
    Ok(modules)
}

/// The JDK's build writes each of the two lists as a run of strings: in a method of the list's name, or in later JDKs in the
/// initialiser, before a store to a field of that name.
fn loaders_of_modules(image: &Jimage) -> Option<FxHashMap<String, LoaderId>> {
    let file = ClassFile::parse(LOADER_MAPS.iter().find_map(|name| image.find_class(name))?.read().ok()?).ok()?;
    let (mut loaders, mut names) = (FxHashMap::default(), Vec::new());
    for method in file.methods() {
        let Some(code) = method.code().ok()? else { continue };
        for (_, instruction) in code.instructions().map_while(Result::ok) {
            let list = match instruction {
                Instruction::Ldc(index) => {
                    names.extend(file.pool().string(index).map(String::from_utf8_lossy));
                    continue;
                }
                Instruction::PutStatic(field) => file.pool().field_ref(field)?.name,
                Instruction::Return(_) => method.name(),
                _ => continue,
            };
            let loader = match list {
                "bootModules" => Some(LoaderId::BOOT),
                "platformModules" => Some(PLATFORM_LOADER),
                _ => None,
            };
            loaders.extend(names.drain(..).filter_map(|name| Some((name.into_owned(), loader?))));
        }
    }
    Some(loaders)
}
