//! Making the boot layer, and defining its modules in the linker's table.

use std::collections::{BTreeMap, BTreeSet};

use clinit_container::Jimage;
use clinit_linker::{Audience, Module, ModuleDeclaration, Modules};
use clinit_model::descriptor::package_of;
use rustc_hash::FxHashMap;

use super::content::packages_of;
use super::descriptor::Exposure;
use super::fault::Checked;
use super::options::{ALL_UNNAMED, Grant};
use super::resolve::Graph;
use super::{BootFault, FoundModule, ModuleContent, ModuleOptions, consistency, image, path, readability, resolve};
use crate::{Error, Result, limits};

pub struct BootLayer {
    /// In the order of their names.
    resolved: Vec<FoundModule>,
    /// Those that are on a path or in the JDK, but that nothing asks for.
    unresolved: Vec<FoundModule>,
    /// By package: its module's place in `resolved`.
    owners: FxHashMap<Box<str>, usize>,
    table: Modules,
    faults: Vec<BootFault>,
}

impl BootLayer {
    /// If `java` would not start, the result has the [`Self::faults`], and the modules of a run with no options.
    pub(crate) fn new(image: &Jimage, release: u16, options: &ModuleOptions) -> Result<BootLayer> {
        let (reads, exports, opens) = (options.reads()?, options.exports()?, options.opens()?);
        match BootLayer::resolve(image, release, options)? {
            Ok(mut layer) => {
                layer.table = layer.define(&reads, &exports, &opens);
                Ok(layer)
            }
            Err(faults) if options.shape_the_graph() => {
                Ok(BootLayer { faults, ..BootLayer::new(image, release, &ModuleOptions::default())? })
            }
            Err(faults) => Err(Error::DamagedModule(faults[0].module.clone())),
        }
    }

    fn resolve(image: &Jimage, release: u16, options: &ModuleOptions) -> Result<Checked<BootLayer>> {
        let on_paths = path::modules(&options.upgrade_module_path, release)
            .and_then(|upgrades| Ok((upgrades, path::modules(&options.module_path, release)?)));
        let (upgrades, applications) = match on_paths {
            Ok(found) => found,
            Err(faults) => return Ok(Err(faults)),
        };
        if upgrades.len() + applications.len() > limits::PATH_MODULES {
            return Err(Error::ModuleOption(format!("the module path has over {} modules", limits::PATH_MODULES)));
        }
        let mut observable = with_upgrades(image::modules(image, release)?, upgrades);
        let system: BTreeSet<_> = observable.keys().cloned().collect();
        for module in applications {
            observable.entry(module.name().to_owned()).or_insert(module);
        }
        patch(&mut observable, options, release)?;

        let graph = observable.values().map(|module| (module.name(), module)).collect();
        let names = resolve::boot_graph(&graph, &system, options, release).and_then(|resolved| {
            consistency::check(&resolved, release)?;
            Ok(resolved.into_keys().map(str::to_owned).collect::<BTreeSet<_>>())
        });
        Ok(names.map(|names| {
            let (resolved, unresolved): (Vec<_>, _) =
                observable.into_values().partition(|module| names.contains(module.name()));
            let mut owners = FxHashMap::default();
            for (place, module) in resolved.iter().enumerate() {
                owners.extend(module.descriptor.packages.iter().map(|package| (package.as_str().into(), place)));
            }
            BootLayer { resolved, unresolved, owners, table: Modules::default(), faults: Vec::new() }
        }))
    }

    /// Like `java`, it passes over an option that names an unknown module or package.
    fn define(&self, reads: &[(&str, &str)], exports: &[Grant], opens: &[Grant]) -> Modules {
        let graph: Graph = self.resolved.iter().map(|module| (module.name(), module)).collect();
        let key = |module: &FoundModule| Module::named(module.loader, module.name());
        let named = |name: &str| graph.get(name).map(|module| key(module));
        let mut table = Modules::default();
        for module in &self.resolved {
            let (descriptor, own) = (&module.descriptor, key(module));
            let declaration = ModuleDeclaration {
                version: descriptor.version.as_deref().map(Into::into),
                location: Some(module.location.as_str().into()),
                is_open: descriptor.is_open || descriptor.is_automatic,
            };
            _ = table.define(own.clone(), declaration, &Vec::from_iter(&descriptor.packages));
            for other in readability::read_by(module, &graph).into_values() {
                table.add_reads(&own, Some(key(other)));
            }
            if descriptor.is_automatic {
                table.add_reads(&own, None);
            }
            let audiences = |exposure: &Exposure| {
                let targets = exposure.targets.iter().filter_map(|target| named(target)).map(Audience::Only);
                Vec::from_iter(targets.chain(exposure.targets.is_empty().then_some(Audience::Everyone)))
            };
            for export in &descriptor.exports {
                for audience in audiences(export) {
                    _ = table.add_exports(&own, &export.package, audience);
                }
            }
            for opening in &descriptor.opens {
                for audience in audiences(opening) {
                    _ = table.add_opens(&own, &opening.package, audience);
                }
            }
        }
        for &(reader, target) in reads {
            if let Some(reader) = named(reader).filter(|_| target == ALL_UNNAMED || graph.contains_key(target)) {
                table.add_reads(&reader, named(target));
            }
        }
        let parties = |grant: &Grant| {
            let is_to_unnamed = grant.target == ALL_UNNAMED;
            let audience = if is_to_unnamed { Audience::AllUnnamed } else { Audience::Only(named(grant.target)?) };
            Some((named(grant.module)?, audience))
        };
        for (grant, (module, audience)) in exports.iter().filter_map(|grant| Some((grant, parties(grant)?))) {
            _ = table.add_exports(&module, &grant.package, audience);
        }
        for (grant, (module, audience)) in opens.iter().filter_map(|grant| Some((grant, parties(grant)?))) {
            _ = table.add_opens(&module, &grant.package, audience);
        }
        table
    }

    /// Why `java` would not start.
    pub fn faults(&self) -> &[BootFault] {
        &self.faults
    }

    pub fn modules(&self) -> &[FoundModule] {
        &self.resolved
    }

    /// The module that has the package of `class`. The built-in loaders look for the class nowhere else.
    pub fn module_for(&self, class: &str) -> Option<&FoundModule> {
        self.owners.get(package_of(class)).map(|&place| &self.resolved[place])
    }

    /// A module that would have the package of `class`, had it been resolved.
    pub fn unresolved_module_for(&self, class: &str) -> Option<&FoundModule> {
        self.unresolved.iter().find(|module| module.descriptor.packages.contains(package_of(class)))
    }

    pub(crate) fn table(&self) -> &Modules {
        &self.table
    }
}

/// An upgrade takes the place of the JDK's module of its name, and goes to the same loader.
fn with_upgrades(of_jdk: Vec<FoundModule>, upgrades: Vec<FoundModule>) -> BTreeMap<String, FoundModule> {
    let mut modules: BTreeMap<_, _> = of_jdk.into_iter().map(|module| (module.name().to_owned(), module)).collect();
    for mut upgrade in upgrades.into_iter().rev() {
        if let Some(replaced) = modules.get(upgrade.name()) {
            (upgrade.loader, upgrade.is_of_jdk) = (replaced.loader, replaced.is_of_jdk);
        }
        modules.insert(upgrade.name().to_owned(), upgrade);
    }
    modules
}

fn patch(modules: &mut BTreeMap<String, FoundModule>, options: &ModuleOptions, release: u16) -> Result<()> {
    for (name, paths) in options.patches()? {
        let Some(module) = modules.get_mut(name) else { continue };
        for path in paths.iter().filter(|path| path.exists()) {
            let patch = ModuleContent::open(path, release)?;
            module.descriptor.packages.extend(packages_of(&patch.files(module.descriptor.is_automatic)?));
            module.patches.push(patch);
        }
    }
    Ok(())
}
