//! A library that one of the package's ABIs lacks. A device installs one ABI's libraries, and no others.

use std::collections::BTreeSet;

use clinit_loaders::{Fault, Probe};
use clinit_model::ClassDef;

use super::{Loads, Package, UNSATISFIED};
use crate::Severity;
use crate::code::{Reference, for_each_reference};
use crate::link::watch::Instruction;
use crate::link::{Place, Site};

const EVEN_OUT: &str = "build the library for each ABI, or leave the others out of the app with abiFilters";

/// The faults of one call of `loadLibrary`.
pub(super) fn missing_at(package: &Package, call: &Instruction, name: &str) -> Vec<Site> {
    let (note, help, is_certain) = match gap(package, name) {
        Some(note) => (note, EVEN_OUT, !tests_abi(call.sources.method.class())),
        None if package.libraries.contains_key(name) || !package.code.is_app => return Vec::new(),
        // The device may have it, or a split that was not given.
        None => {
            let help = "add it to the app, or if it is in a split APK, check that together with the base";
            (format!("the app has lib{name}.so for no ABI"), help, false)
        }
    };
    let ceiling = if is_certain { Severity::Error } else { Severity::Warning };
    let loaders = &package.codebase.loaders;
    let describe = |probe: &mut Probe| probe.describe_missing_library(loaders.loader_of(call.copy), name);
    let site = |(message, levels)| {
        let fault = Fault::explained(format!("lib{name}.so"), UNSATISFIED, message, vec![note.clone()], help);
        Site { ceiling, ..call.site(fault, levels) }
    };
    loaders.across(package.linkage.loads[call.copy.index()], describe).map(site).collect()
}

/// The same for the libraries that no constant names. Another library may need one, or a computed name may load it.
pub(super) fn uneven(package: &Package, loads: &Loads) -> Vec<Site> {
    let mut seen: BTreeSet<&str> = loads.by_class.values().flatten().copied().collect();
    let mut sites = Vec::new();
    for library in package.code.libraries.iter().filter(|library| seen.insert(&library.name)) {
        let Some(message) = gap(package, &library.name) else { continue };
        let file = format!("lib{}.so", library.name);
        let fault = Fault::explained(file.clone(), "missing-abi", message, Vec::new(), EVEN_OUT);
        let place = Place::File { location: library.location(), class: file };
        let site = Site::new(fault, place, None, package.codebase.loaders.levels());
        sites.push(Site { ceiling: Severity::Warning, ..site });
    }
    sites
}

/// Says which ABIs in use lack a library that others have, if any do.
fn gap(package: &Package, name: &str) -> Option<String> {
    let having = package.libraries.get(name)?;
    let lacking: Vec<_> =
        package.abis.iter().copied().filter(|abi| !having.contains(abi) && package.is_in_use(abi)).collect();
    let having = Vec::from_iter(having.iter().copied()).join(", ");
    (!lacking.is_empty()).then(|| format!("lib{name}.so is there for {having}, but not for {}", lacking.join(", ")))
}

/// Whether the class asks which processor it runs on, and so may load a library only where there is one.
fn tests_abi(def: &ClassDef) -> bool {
    let mut tests = false;
    for method in def.methods() {
        for_each_reference(method, |_, reference| {
            tests |= match reference {
                Reference::Field(index, _) => def
                    .field_ref(index)
                    .is_some_and(|field| field.class == "android/os/Build" && field.name.contains("ABI")),
                Reference::Method(index, _) => def.method_ref(index).is_some_and(|call| call.name == "is64Bit"),
                Reference::String(index) => def.string(index).is_some_and(|text| text == b"os.arch"),
                _ => false,
            };
        });
    }
    tests
}
