//! What the JDK's loaders refuse because of the jar that a class is in, with a `SecurityException`.

mod load_order;
mod repeated_entries;
mod sealing;
mod signatures;
mod signers;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use clinit_linker::LoaderId;
use clinit_loaders::CopyId;
use clinit_model::descriptor::package_of;
use clinit_platform::Levels;

use self::load_order::LoadOrder;
use super::{Linkage, Node, Site};
use crate::read::{Codebase, JarTraits};

const SECURITY: &str = "java/lang/SecurityException";

/// The order of loading decides which class is refused, so this needs the `entries` at which execution starts.
pub(crate) fn faults_of_jars(codebase: &Codebase, linkage: &Linkage, entries: &[(Node, Levels)]) -> Vec<Site> {
    let mut sites = repeated_entries::faults(codebase);
    if codebase.loaders.is_android() {
        return sites;
    }
    let order = LazyCell::new(|| LoadOrder::of(&codebase.loaders, &linkage.calls, entries));
    sites.extend(signatures::faults(codebase, linkage, &order));

    // The first class of a package decides its seal and its signers, and each later one is held against that.
    let clash =
        |first, class| sealing::violation(codebase, first, class).or_else(|| signers::mismatch(codebase, first, class));
    for mut classes in guarded_packages(codebase, linkage).into_values() {
        if classes.iter().all(|&class| clash(classes[0], class).is_none()) {
            continue;
        }
        classes.sort_by_key(|&class| order.rank(class));
        let refused = classes.iter().find_map(|&class| Some(order.site(clash(classes[0], class)?, class)));
        sites.extend(refused.map(|site| Site { receiver: Some(order.node(classes[0])), ..site }));
    }
    sites
}

/// The classes of each run-time package that has some in a jar which is sealed or signed. Neither counts in a module.
fn guarded_packages<'a>(codebase: &'a Codebase, linkage: &Linkage) -> BTreeMap<(LoaderId, &'a str), Vec<CopyId>> {
    let (loaders, mut packages) = (&codebase.loaders, BTreeMap::new());
    let is_guarded = |jar: &JarTraits| !jar.seals.is_empty() || !jar.signatures.is_empty();
    let package = |copy| (loaders.loader_of(copy), package_of(loaders.name(copy)));
    for (element, _) in loaders.elements().iter().zip(&codebase.jars).filter(|(_, jar)| is_guarded(jar)) {
        packages.extend(element.copies().map(|copy| (package(CopyId(copy)), Vec::new())));
    }
    if !packages.is_empty() {
        // No class at all comes from a jar whose signature is stale.
        let loads = |copy: &CopyId| {
            !linkage.loads[copy.index()].is_empty() && codebase.jar_of(*copy).signatures.stale.is_none()
        };
        for copy in loaders.copy_ids().filter(loads).filter(|&copy| loaders.element(copy).module.is_none()) {
            packages.get_mut(&package(copy)).into_iter().for_each(|classes: &mut Vec<_>| classes.push(copy));
        }
    }
    packages
}

/// A package in smali form.
fn package_symbol(package: &str) -> String {
    if package.is_empty() { "L*;".to_owned() } else { format!("L{package}/*;") }
}
