//! Which module each package is in, what each module reads, and to whom it exports (JVMS §5.3.6).

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::class::{Class, LoaderId};

/// A run-time module: a loader has at most one of each name, and one with none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Module {
    pub loader: LoaderId,
    pub name: Option<Arc<str>>,
}

impl Module {
    pub fn named(loader: LoaderId, name: &str) -> Module {
        Module { loader, name: Some(name.into()) }
    }

    pub fn unnamed(loader: LoaderId) -> Module {
        Module { loader, name: None }
    }

    fn is_java_base(&self) -> bool {
        self.loader == LoaderId::BOOT && self.name.as_deref() == Some("java.base")
    }
}

/// Why one class may not name another (JVMS §5.4.4).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClassDenial {
    NotPublic,
    NotRead { from: Module, to: Module },
    NotExported { from: Module, to: Module },
}

/// Whom a package is exported to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Audience {
    Everyone,
    AllUnnamed,
    Only(Module),
}

/// What `Module.defineModule0` says of a module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModuleDeclaration {
    pub version: Option<Box<str>>,
    pub location: Option<Box<str>>,
    /// An open module exports every package, as far as linking goes.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleError {
    AlreadyDefined,
    /// The package is already in `owner`, of the same loader.
    PackageTaken {
        package: Box<str>,
        owner: Module,
    },
    /// The package is not in the module that would export it.
    ForeignPackage,
}

/// The named modules of a host. Package names are in internal form.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Modules {
    named: FxHashMap<Module, NamedModule>,
    packages: FxHashMap<LoaderId, FxHashMap<Box<str>, Package>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct NamedModule {
    declaration: ModuleDeclaration,
    reads: FxHashSet<Module>,
    reads_all_unnamed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Package {
    module: Module,
    exports: Vec<Audience>,
    /// Who may make any of its members accessible. Only `check` notes this; in a VM the JDK's own code does.
    opens: Vec<Audience>,
}

impl Modules {
    pub fn define(
        &mut self,
        module: Module,
        declaration: ModuleDeclaration,
        packages: &[impl AsRef<str>],
    ) -> Result<(), ModuleError> {
        if self.named.contains_key(&module) {
            return Err(ModuleError::AlreadyDefined);
        }
        let known = self.packages.entry(module.loader).or_default();
        if let Some((package, taken)) = packages.iter().find_map(|name| known.get_key_value(name.as_ref())) {
            return Err(ModuleError::PackageTaken { package: package.clone(), owner: taken.module.clone() });
        }
        for name in packages {
            known.insert(
                name.as_ref().into(),
                Package { module: module.clone(), exports: Vec::new(), opens: Vec::new() },
            );
        }
        self.named.insert(module, NamedModule { declaration, reads: FxHashSet::default(), reads_all_unnamed: false });
        Ok(())
    }

    /// Lets `from` read `to`, or without one, every unnamed module.
    pub fn add_reads(&mut self, from: &Module, to: Option<Module>) {
        if let Some(from) = self.named.get_mut(from) {
            from.reads_all_unnamed |= to.is_none();
            from.reads.extend(to);
        }
    }

    pub fn add_exports(&mut self, from: &Module, package: &str, audience: Audience) -> Result<(), ModuleError> {
        if from.name.is_none() {
            return Ok(());
        }
        let package = self.packages.get_mut(&from.loader).and_then(|packages| packages.get_mut(package));
        let package = package.filter(|package| package.module == *from).ok_or(ModuleError::ForeignPackage)?;
        if !package.exports.contains(&audience) {
            package.exports.push(audience);
        }
        Ok(())
    }

    /// Opens a package to reflection. To the linker, an open package is exported.
    pub fn add_opens(&mut self, from: &Module, package: &str, audience: Audience) -> Result<(), ModuleError> {
        self.add_exports(from, package, audience.clone())?;
        if let Some(package) = self.packages.get_mut(&from.loader).and_then(|packages| packages.get_mut(package)) {
            package.opens.push(audience);
        }
        Ok(())
    }

    /// As `Module.isExported` answers for the package of `class`.
    pub fn is_exported_to(&self, class: &Class, reader: &Module) -> bool {
        let package = self.package(class.loader, class.package());
        package.is_none_or(|package| package.module == *reader || self.admits(package, &package.exports, reader))
    }

    /// As `Module.isOpen` answers for the package of `class`.
    pub fn is_open_to(&self, class: &Class, reader: &Module) -> bool {
        let package = self.package(class.loader, class.package());
        package.is_none_or(|package| package.module == *reader || self.admits(package, &package.opens, reader))
    }

    /// Drops the modules of the loaders that were unloaded, and every edge to them.
    pub fn forget(&mut self, is_dead: impl Fn(LoaderId) -> bool) {
        self.named.retain(|module, _| !is_dead(module.loader));
        self.packages.retain(|&loader, _| !is_dead(loader));
        for module in self.named.values_mut() {
            module.reads.retain(|read| !is_dead(read.loader));
        }
        for package in self.packages.values_mut().flat_map(|packages| packages.values_mut()) {
            package.exports.retain(|audience| !matches!(audience, Audience::Only(module) if is_dead(module.loader)));
        }
    }

    pub fn declaration(&self, module: &Module) -> Option<&ModuleDeclaration> {
        self.named.get(module).map(|module| &module.declaration)
    }

    pub fn module_of(&self, class: &Class) -> Module {
        let package = if class.element().is_primitive() { "java/lang" } else { class.package() };
        self.module_of_package(class.loader, package)
    }

    pub fn module_of_package(&self, loader: LoaderId, package: &str) -> Module {
        self.package(loader, package).map_or(Module::unnamed(loader), |package| package.module.clone())
    }

    fn package(&self, loader: LoaderId, name: &str) -> Option<&Package> {
        self.packages.get(&loader)?.get(name)
    }

    /// Whether `accessor` may name the public class `class`: its module must read that class's module, which must export
    /// the package to it (JVMS §5.4.4).
    pub(crate) fn check_access(&self, accessor: &Class, class: &Class) -> Result<(), ClassDenial> {
        let package = self.package(class.loader, class.package());
        let unnamed = Module::unnamed(class.loader);
        let (from, to) = (self.module_of(accessor), package.map_or(&unnamed, |package| &package.module));
        if from == *to {
            return Ok(());
        }
        if !self.reads(&from, to) {
            return Err(ClassDenial::NotRead { from, to: to.clone() });
        }
        if package.is_some_and(|package| !self.admits(package, &package.exports, &from)) {
            return Err(ClassDenial::NotExported { from, to: to.clone() });
        }
        Ok(())
    }

    /// An unnamed module reads every module, and every module reads `java.base`.
    fn reads(&self, from: &Module, to: &Module) -> bool {
        let has_edge = |from: &NamedModule| from.reads.contains(to) || to.name.is_none() && from.reads_all_unnamed;
        from.name.is_none() || to.is_java_base() || self.named.get(from).is_none_or(has_edge)
    }

    fn admits(&self, package: &Package, audiences: &[Audience], reader: &Module) -> bool {
        let includes_reader = |audience: &Audience| match audience {
            Audience::Everyone => true,
            Audience::AllUnnamed => reader.name.is_none(),
            Audience::Only(module) => module == reader,
        };
        let is_open = || self.declaration(&package.module).is_some_and(|declaration| declaration.is_open);
        audiences.iter().any(includes_reader) || is_open()
    }
}
