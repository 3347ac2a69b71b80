//! The graphs that `java` refuses though it has found every module, in the order in which it looks.

use clinit_linker::LoaderId;
use clinit_model::descriptor::{binary_name, package_of};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fault::{BootFault, Checked, INSTANTIATION, RESOLUTION, require_none};
use super::resolve::Graph;
use super::{FoundModule, hashes, readability};
use crate::provision::APP_LOADER;

const ONE_MODULE_PER_PACKAGE: &str =
    "a package may be in only one module; drop one of the two, or join them with --patch-module";

pub(super) fn check(graph: &Graph, release: u16) -> Checked {
    // The JDK's own modules agree with each other.
    if graph.values().all(|module| module.roots().next().is_none()) {
        return Ok(());
    }
    require_none(Vec::from_iter(find_cycle(graph)))?;
    require_none(hashes::mismatches(graph, release))?;
    require_none(supplier_faults(graph))?;
    require_none(graph.values().filter_map(|module| upgraded_boot_module(module)).collect())?;
    require_none(split_packages(graph))?;
    require_none(graph.values().filter_map(|module| prohibited_package(module)).collect())
}

/// A depth-first search, with a stack of its own since a chain may be as long as the path.
fn find_cycle(graph: &Graph) -> Option<BootFault> {
    let mut finished = FxHashSet::default();
    for &start in graph.values() {
        let mut trail = vec![(start, start.descriptor.requires.iter())];
        while let Some((module, requires)) = trail.last_mut() {
            let Some(requirement) = requires.next() else {
                finished.insert(module.name());
                trail.pop();
                continue;
            };
            let Some(&next) = graph.get(&*requirement.module).filter(|next| !finished.contains(next.name())) else {
                continue;
            };
            if let Some(first) = trail.iter().position(|(module, _)| module.name() == next.name()) {
                let names: Vec<_> = trail[first..].iter().map(|(module, _)| module.name()).collect();
                let message = format!("Cycle detected: {} -> {}", names.join(" -> "), next.name());
                let help = "modules may not require each other; let one reach the other through a service";
                return Some(BootFault::of(next, RESOLUTION, message, help));
            }
            trail.push((next, next.descriptor.requires.iter()));
        }
    }
    None
}

/// A module must get each package from one place, and must get those of its services from somewhere.
fn supplier_faults(graph: &Graph) -> Vec<BootFault> {
    let (mut faults, mut clashes) = (Vec::new(), FxHashSet::default());
    for &reader in graph.values() {
        let own = reader.descriptor.packages.iter().map(|package| (&**package, reader));
        let mut suppliers: FxHashMap<&str, &FoundModule> = own.collect();
        for supplier in readability::read_by(reader, graph).into_values() {
            for package in supplier.descriptor.packages_for(reader.name()) {
                let Some(rival) = suppliers.insert(package, supplier) else { continue };
                // Every reader of the two has the same fault, and in each package that they share.
                if clashes.insert((rival.name().min(supplier.name()), rival.name().max(supplier.name()))) {
                    faults.push(two_suppliers(reader, package, rival, supplier));
                }
            }
        }
        let descriptor = &reader.descriptor;
        let services = descriptor.uses.iter().chain(descriptor.provides.iter().map(|(service, _)| service));
        let is_out_of_sight = |service: &&String| !suppliers.contains_key(package_of(service));
        let unseen = services.filter(|_| !descriptor.is_automatic).filter(is_out_of_sight);
        faults.extend(unseen.take(1).map(|service| unseen_service(reader, service)));
    }
    faults
}

fn two_suppliers(reader: &FoundModule, package: &str, first: &FoundModule, second: &FoundModule) -> BootFault {
    let (package, name, other) = (binary_name(package), reader.name(), second.name());
    let message = if first.name() == name {
        format!("Module {name} contains package {package}, module {other} exports package {package} to {name}")
    } else {
        format!("Modules {} and {other} export package {package} to module {name}", first.name())
    };
    let at_fault = if second.is_of_jdk { first } else { second };
    BootFault::of(at_fault, RESOLUTION, message, ONE_MODULE_PER_PACKAGE).with_origin_of(first).with_origin_of(second)
}

fn unseen_service(module: &FoundModule, service: &str) -> BootFault {
    let package = binary_name(package_of(service));
    let message = format!("Module {} does not read a module that exports {package}", module.name());
    let help = "resolve the module that has the service with --add-modules, or use a version of it that exports it";
    let note = format!("its descriptor names the service {}", binary_name(service));
    BootFault::of(module, RESOLUTION, message, help).with_note(note)
}

fn upgraded_boot_module(module: &FoundModule) -> Option<BootFault> {
    module.content.as_ref().filter(|_| module.loader == LoaderId::BOOT)?;
    let message = format!("{}: cannot be loaded from upgrade module path", module.name());
    let help = "a module of the boot loader can only be patched, with --patch-module";
    Some(BootFault::of(module, "java/lang/RuntimeException", message, help))
}

/// The built-in loaders share one table of packages, so even two modules that never meet may not both have one.
fn split_packages(graph: &Graph) -> Vec<BootFault> {
    let (mut owners, mut clashes, mut faults) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    for &module in graph.values() {
        for package in &module.descriptor.packages {
            let Some(other) = owners.insert(package, module) else { continue };
            if clashes.insert((other.name(), module.name())) {
                let (package, first, second) = (binary_name(package), other.name(), module.name());
                let message = format!("Package {package} in both module {first} and module {second}");
                let at_fault = if module.is_of_jdk { other } else { module };
                let fault = BootFault::of(at_fault, INSTANTIATION, message, ONE_MODULE_PER_PACKAGE);
                faults.push(fault.with_origin_of(other).with_origin_of(module));
            }
        }
    }
    faults
}

fn prohibited_package(module: &FoundModule) -> Option<BootFault> {
    let is_prohibited = |package: &&String| module.loader == APP_LOADER && package.split('/').next() == Some("java");
    let message = format!(
        "Class loader (instance of): jdk.internal.loader.ClassLoaders$AppClassLoader \
         tried to define prohibited package name: {}",
        binary_name(module.descriptor.packages.iter().find(is_prohibited)?)
    );
    Some(BootFault::of(module, INSTANTIATION, message, "only the JDK may have packages in java.*; rename it"))
}
