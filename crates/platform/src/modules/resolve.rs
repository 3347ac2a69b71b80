//! From the observable modules to the resolved ones: the roots, what they require, and the providers of what they use.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::fault::{BootFault, Checked, FIND, require_none};
use super::options::{ALL_DEFAULT, ALL_MODULE_PATH, ALL_SYSTEM};
use super::{FoundModule, ModuleOptions};

/// From this release, an incubating module is not resolved for the services that it provides.
const INCUBATORS_UNBOUND: u16 = 16;

/// Some modules, by name.
pub(super) type Graph<'a> = BTreeMap<&'a str, &'a FoundModule>;

/// `system` has the names of the JDK's modules and of those on the upgrade module path.
pub(super) fn boot_graph<'a>(
    observable: &Graph<'a>,
    system: &BTreeSet<String>,
    options: &ModuleOptions,
    release: u16,
) -> Checked<Graph<'a>> {
    let has = |token| options.add_modules.iter().any(|name| name == token);
    let added = options.add_modules.iter().map(String::as_str);
    let added = added.filter(|name| !["", ALL_DEFAULT, ALL_SYSTEM, ALL_MODULE_PATH].contains(name));
    let named: Vec<&str> = options.main_module().into_iter().chain(added).collect();

    let mut limited = observable.clone();
    if !options.limit_modules.is_empty() {
        let limits = options.limit_modules.iter().map(String::as_str);
        limited = Resolver::with_roots(observable, limits, "--limit-modules").finish()?;
        limited.extend(named.iter().filter_map(|&name| observable.get(name)).map(|&module| (module.name(), module)));
    }

    let is_root = |module: &&&FoundModule| {
        let descriptor = &module.descriptor;
        let is_default = !descriptor.is_opt_in && descriptor.exports.iter().any(|export| export.targets.is_empty());
        match system.contains(module.name()) {
            true => has(ALL_SYSTEM) || is_default && (options.module.is_none() || has(ALL_DEFAULT)),
            false => has(ALL_MODULE_PATH),
        }
    };
    let implied = limited.values().filter(is_root).map(|module| module.name());
    let mut resolver = Resolver::with_roots(&limited, named.iter().copied().chain(implied), "the options");
    resolver.bind_services(|module| !module.descriptor.is_incubating || release < INCUBATORS_UNBOUND);
    resolver.finish()
}

struct Resolver<'a, 'o> {
    observable: &'o Graph<'a>,
    resolved: Graph<'a>,
    /// The resolved modules whose requirements are not yet.
    pending: Vec<&'a FoundModule>,
    has_automatic_modules: bool,
    faults: Vec<BootFault>,
}

impl<'a, 'o> Resolver<'a, 'o> {
    /// `source` says what names the roots.
    fn with_roots<'n>(observable: &'o Graph<'a>, roots: impl Iterator<Item = &'n str>, source: &str) -> Self {
        let (resolved, pending, faults) = Default::default();
        let mut resolver = Resolver { observable, resolved, pending, has_automatic_modules: false, faults };
        for root in roots {
            match observable.get(root) {
                Some(module) => resolver.add(module),
                None => resolver.report_missing(root, format!("Module {root} not found"), root, source),
            }
        }
        resolver.add_required();
        resolver
    }

    fn add(&mut self, module: &'a FoundModule) {
        if self.resolved.insert(module.name(), module).is_none() {
            self.pending.push(module);
        }
    }

    fn add_required(&mut self) {
        let observable = self.observable;
        while let Some(module) = self.pending.pop() {
            // One automatic module brings in all the others.
            if module.descriptor.is_automatic && !std::mem::replace(&mut self.has_automatic_modules, true) {
                observable.values().filter(|other| other.descriptor.is_automatic).for_each(|other| self.add(other));
            }
            let requires = module.descriptor.requires.iter().filter(|requirement| !requirement.is_static);
            let implied = module.descriptor.is_automatic.then_some("java.base");
            for name in requires.map(|requirement| &*requirement.module).chain(implied) {
                match observable.get(name) {
                    Some(required) => self.add(required),
                    None => {
                        let message = format!("Module {name} not found, required by {}", module.name());
                        self.report_missing(name, message, module.name(), &module.location);
                    }
                }
            }
        }
    }

    fn bind_services(&mut self, may_bind: impl Fn(&FoundModule) -> bool) {
        loop {
            let used: FxHashSet<_> = self.resolved.values().flat_map(|module| &module.descriptor.uses).collect();
            for &module in self.observable.values().filter(|module| may_bind(module)) {
                if module.descriptor.provides.iter().any(|(service, _)| used.contains(service)) {
                    self.add(module);
                }
            }
            if self.pending.is_empty() {
                return;
            }
            self.add_required();
        }
    }

    fn report_missing(&mut self, name: &str, message: String, user: &str, location: &str) {
        let help = "put the module on the module path; a jar on the class path does not count";
        let mut fault = BootFault { user: user.to_owned(), ..BootFault::new(FIND, message, name, location, help) };
        // A library's module is mostly named for its package, but an automatic one for its file.
        let package = name.replace('.', "/");
        if let Some(other) = self.observable.values().find(|other| other.descriptor.packages.contains(&package)) {
            let (location, other) = (&other.location, other.name());
            fault = fault.with_note(format!("{location} has the package {name}, but is the module {other}"));
        }
        self.faults.push(fault);
    }

    fn finish(self) -> Checked<Graph<'a>> {
        require_none(self.faults).map(|()| self.resolved)
    }
}
