//! The modules of a module path, as inputs of the application loader.

use std::sync::Arc;

use clinit_loaders::LoaderGraph;
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_platform::{ALL_MODULE_PATH, BootLayer, FoundModule, ModuleContent, ModuleOptions};

use super::contents::{Code, Contents};
use super::tree::Tree;
use super::{EntryPoint, Role, Standing};
use crate::{Error, Result};

/// Adds what the first loader's inputs imply. If there are none and no root is named, the whole module path is meant.
pub(super) fn complete_options(given: &ModuleOptions, first: &Contents) -> ModuleOptions {
    let mut options = given.clone();
    if given.module.is_none() {
        options.add_exports.extend(sound_grants(first.exports.as_deref().unwrap_or_default()));
        options.add_opens.extend(sound_grants(&first.opens));
        if first.parts.is_empty() && given.add_modules.is_empty() && !given.module_path.is_empty() {
            options.add_modules.push(ALL_MODULE_PATH.to_owned());
        }
    }
    options
}

/// `java` passes over a word of a manifest's `Add-Exports` or `Add-Opens` that is not `module/package`.
fn sound_grants(words: &[String]) -> impl Iterator<Item = String> {
    let is_sound = |word: &&String| {
        let halves = word.split_once('/').filter(|(_, package)| !package.contains('/'));
        !word.contains('=') && halves.is_some_and(|(module, package)| !module.is_empty() && !package.is_empty())
    };
    words.iter().filter(is_sound).cloned()
}

impl Contents {
    /// Puts the layer's modules in front of the class path. A module's manifest and service files count only as far as
    /// its descriptor has them.
    pub(super) fn add_modules(&mut self, layer: &BootLayer, options: &ModuleOptions) -> Result<()> {
        if !layer.faults().is_empty() {
            return Ok(());
        }
        let class_path = std::mem::take(&mut self.parts);
        for module in layer.modules() {
            let is_own = match options.main_module() {
                Some(main) => main == module.name(),
                None => {
                    let mut roots = options.add_modules.iter();
                    class_path.is_empty() && roots.any(|root| root == module.name() || root == ALL_MODULE_PATH)
                }
            };
            self.add_module(module, if is_own { Standing::Own } else { Standing::Dependency })?;
        }
        self.parts.extend(class_path);
        if let Some(entry) = options.module_path.first().filter(|_| self.parts.is_empty()) {
            return Err(Error::new(entry.display(), "no classes; the options resolve no module of the module path"));
        }
        self.name_main_class(layer, options)
    }

    fn add_module(&mut self, module: &FoundModule, standing: Standing) -> Result<()> {
        if module.is_of_jdk {
            let reason = "it takes the place of a part of the JDK, and like the JDK's own code is not checked";
            module.roots().for_each(|root| self.skip(root.location(), reason));
            return Ok(());
        }
        let (start, name) = (self.mark(), Arc::<str>::from(module.name()));
        for (place, root) in module.roots().enumerate() {
            let tree = match root {
                ModuleContent::Jar(jar) => Tree::of_zip(jar.zip().clone()),
                ModuleContent::Folder(folder) => Tree::of_folder(folder.clone())?,
            };
            self.push(Code::Classes(tree), if place < module.patches.len() { Standing::Patch } else { standing });
        }
        self.parts_since(start).iter_mut().for_each(|part| part.provenance.module = Some(name.clone()));
        for (service, providers) in &module.descriptor.provides {
            providers.iter().for_each(|class| self.name(class, Role::Provider(service.clone()), &module.location));
        }
        Ok(())
    }

    /// A main module that has no main class is a library.
    fn name_main_class(&mut self, layer: &BootLayer, options: &ModuleOptions) -> Result<()> {
        let main = layer.modules().iter().find(|module| Some(module.name()) == options.main_module());
        let Some(main) = main else { return Ok(()) };
        let class = options.main_class().map(internal_name).or_else(|| main.descriptor.main_class.clone());
        let Some(class) = class else { return Ok(()) };
        if let Some(owner) = layer.module_for(&class).filter(|owner| owner.name() != main.name()) {
            let cause = format!("its package is in the module {}, not in {}", owner.name(), main.name());
            return Err(Error::new(format_args!("the main class {}", binary_name(&class)), cause));
        }
        self.name(&class, Role::Main, &main.location);
        Ok(())
    }
}

/// In an explicit module, `ServiceLoader` prefers a provider's static method `provider` to its constructor. Such a method
/// is taken to be called if any module may load the service.
pub(super) fn mark_provider_factories(loaders: &LoaderGraph, entry_points: &mut Vec<EntryPoint>) {
    let Some(layer) = loaders.library().layer() else { return };
    let has_factory = |entry: &EntryPoint| {
        layer.module_for(&entry.class).filter(|module| !module.descriptor.is_automatic)?;
        let mut methods = loaders.def(loaders.first_copy(entry.loader, &entry.class)?)?.methods_named("provider");
        let is_factory = |access: clinit_model::AccessFlags| access.is_public() && access.is_static();
        methods.find(|method| is_factory(method.access()) && method.descriptor().starts_with("()"))
    };
    entry_points.retain_mut(|entry| match &entry.role {
        Role::Provider(service) if has_factory(entry).is_some() => {
            let mut descriptors = layer.modules().iter().map(|module| &module.descriptor);
            let may_be_loaded = descriptors.any(|module| module.is_automatic || module.uses.contains(service));
            entry.role = Role::ProviderFactory;
            may_be_loaded
        }
        _ => true,
    });
}
