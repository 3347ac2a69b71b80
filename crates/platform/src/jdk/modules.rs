//! The modules of a JDK's image, as the boot layer of a class-path program has them.

use clinit_classfile::{ClassFile, Constant, ConstantPool, Instruction, Reader};
use clinit_container::Jimage;
use clinit_linker::{Audience, LoaderId, Module, ModuleDeclaration, Modules};
use rustc_hash::FxHashMap;

use super::{APP_LOADER, PLATFORM_LOADER};
use crate::{Error, Result};

/// In the `ModuleResolution` attribute; incubator modules have it.
const DO_NOT_RESOLVE_BY_DEFAULT: u16 = 1;

/// The classes whose initialiser lists the modules of the boot and the platform loader, in newer and older JDKs.
const LOADER_MAPS: [&str; 2] = ["jdk/internal/module/ModuleLoaderMap$Modules", "jdk/internal/module/ModuleLoaderMap"];

/// `extra_exports` are each `module/package`, with or without `=ALL-UNNAMED`.
pub(super) fn read(image: &Jimage, extra_exports: &[String]) -> Result<Modules> {
    let (loaders, mut modules) = (loaders_of_modules(image).unwrap_or_default(), Modules::default());
    let module = |name: &str| Module::named(loaders.get(name).copied().unwrap_or(APP_LOADER), name);
    for info in image.module_infos() {
        let damaged = || Error::DamagedModule(info.module.to_owned());
        let file = ClassFile::parse(info.read()?).map_err(|_| damaged())?;
        let resolution = file.attributes().get("ModuleResolution").and_then(|attribute| attribute.reader().u16().ok());
        if resolution.is_some_and(|flags| flags & DO_NOT_RESOLVE_BY_DEFAULT != 0) {
            continue;
        }
        let exported = exported_packages(&file).ok_or_else(damaged)?;
        let packages = all_packages(&file).unwrap_or_else(|| exported.iter().map(|&(package, _)| package).collect());
        let module = module(info.module);
        modules.define(module.clone(), ModuleDeclaration::default(), &packages).map_err(|_| damaged())?;
        for (package, _) in exported.into_iter().filter(|&(_, is_qualified)| !is_qualified) {
            modules.add_exports(&module, package, Audience::Everyone).map_err(|_| damaged())?;
        }
    }
    for (name, package) in extra_exports.iter().filter_map(|export| export.split('=').next()?.split_once('/')) {
        // `java` too goes on when the module or the package is unknown.
        _ = modules.add_exports(&module(name), &package.replace('.', "/"), Audience::AllUnnamed);
    }
    Ok(modules)
}

/// JVMS §4.7.25. Gives each package, and whether it is exported to named modules only.
fn exported_packages(file: &ClassFile) -> Option<Vec<(&str, bool)>> {
    let mut reader = file.attributes().get("Module")?.reader();
    let _name_flags_and_version = reader.bytes(6).ok()?;
    let requires = reader.u16().ok()?;
    reader.bytes(6 * usize::from(requires)).ok()?;
    let export = |reader: &mut Reader| {
        let (name, _flags, targets) = (package(file.pool(), reader)?, reader.u16().ok()?, reader.u16().ok()?);
        reader.bytes(2 * usize::from(targets)).ok()?;
        Some((name, targets > 0))
    };
    (0..reader.u16().ok()?).map(|_| export(&mut reader)).collect()
}

/// JVMS §4.7.26.
fn all_packages(file: &ClassFile) -> Option<Vec<&str>> {
    let mut reader = file.attributes().get("ModulePackages")?.reader();
    (0..reader.u16().ok()?).map(|_| package(file.pool(), &mut reader)).collect()
}

fn package<'a>(pool: &'a ConstantPool, reader: &mut Reader) -> Option<&'a str> {
    match pool.get(reader.index().ok()?)? {
        Constant::Package(name) => pool.utf8(name),
        _ => None,
    }
}

/// The JDK's build writes the two lists into an initialiser: each is a run of strings, and then a store to its field.
fn loaders_of_modules(image: &Jimage) -> Option<FxHashMap<String, LoaderId>> {
    let file = ClassFile::parse(LOADER_MAPS.iter().find_map(|name| image.find_class(name))?.read().ok()?).ok()?;
    let code = file.methods().find(|method| method.name() == "<clinit>")?.code().ok()??;
    let (mut loaders, mut names) = (FxHashMap::default(), Vec::new());
    for (_, instruction) in code.instructions().map_while(Result::ok) {
        match instruction {
            Instruction::Ldc(index) => names.extend(file.pool().string(index).map(String::from_utf8_lossy)),
            Instruction::PutStatic(field) => match file.pool().field_ref(field)?.name {
                "bootModules" => loaders.extend(names.drain(..).map(|name| (name.into_owned(), LoaderId::BOOT))),
                "platformModules" => loaders.extend(names.drain(..).map(|name| (name.into_owned(), PLATFORM_LOADER))),
                _ => names.clear(),
            },
            _ => {}
        }
    }
    Some(loaders)
}
