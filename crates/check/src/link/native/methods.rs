//! A `native` method for which no library exports a function, and which none registers.
//!
//! `RegisterNatives` takes the method's name, so a library that has that name as a string is taken to register it.

use std::collections::BTreeSet;
use std::sync::Arc;

use clinit_linker::{Device, Platform, describe_missing_native, native_names};
use clinit_loaders::{CopyId, Fault, class_symbol, member_symbol};
use clinit_model::Method;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Loads, Package, UNSATISFIED};
use crate::Severity;
use crate::link::{Place, Site};
use crate::read::{LibrarySymbols, NativeLibrary};

type Library<'a> = (&'a NativeLibrary, LibrarySymbols);

enum Binding {
    Bound,
    /// No library of the package seems to be meant for the class.
    Unknown,
    Missing {
        note: String,
        is_certain: bool,
    },
}

pub(super) fn unbound(package: &Package, loads: &Loads) -> Vec<Site> {
    let (loaders, linkage) = (&package.codebase.loaders, package.linkage);
    let natives_of = |copy: CopyId| {
        let def = loaders.def(copy).filter(|_| !linkage.loads[copy.index()].is_empty() && package.has_class(copy));
        def.into_iter()
            .flat_map(|def| def.methods())
            .filter(|method| method.access().is_native())
            .map(move |method| (copy, method))
    };
    let natives: Vec<_> = loaders.par_copy_ids().flat_map_iter(natives_of).collect();
    let names: FxHashSet<_> = natives.iter().map(|(_, method)| method.name()).collect();
    let libraries =
        package.code.libraries.par_iter().filter(|library| !natives.is_empty() && package.is_in_use(library.abi));
    let libraries: Vec<Library> = libraries.map(|library| (library, library.read_symbols(&names))).collect();

    let site = |&(copy, method): &(CopyId, Method)| {
        let levels = linkage.loads[copy.index()];
        let (fault, ceiling) = match bind(method, &libraries, loads.by_class.get(&copy), loads.has_unknown) {
            Binding::Bound => return None,
            Binding::Unknown => {
                let reason = "it has native methods, and the library for them is not among the inputs";
                (Fault::unjudged(class_symbol(loaders.name(copy)), reason), Severity::Warning)
            }
            Binding::Missing { note, is_certain } => {
                (fault(method, levels.highest()?, note), if is_certain { Severity::Error } else { Severity::Warning })
            }
        };
        let (place, body) =
            (Place::Code { copy, method: method.index(), pc: 0 }, linkage.calls.nodes.body(copy, method.index()));
        Some(Site { ceiling, ..Site::new(fault, place, Some(body), levels) })
    };
    natives.par_iter().filter_map(site).collect()
}

/// `loaded` are the libraries that the method's own class loads.
fn bind(method: Method, libraries: &[Library], loaded: Option<&Vec<&str>>, has_unknown_libraries: bool) -> Binding {
    let functions = native_names(method.class().name(), method.name(), method.descriptor());
    let exports = |symbols: &LibrarySymbols| functions.iter().any(|name| symbols.functions.contains(name));
    let supplies = |symbols: &LibrarySymbols| exports(symbols) || symbols.strings.contains(method.name());

    // A library that exports the function for one ABI has to for each.
    if libraries.iter().any(|(_, symbols)| supplies(symbols)) {
        let exporters: BTreeSet<_> =
            libraries.iter().filter(|(_, symbols)| exports(symbols)).map(|(library, _)| &library.name).collect();
        let is_supplied = |abi| libraries.iter().any(|(library, symbols)| library.abi == abi && supplies(symbols));
        let lacks = |(library, symbols): &&Library| {
            exporters.contains(&library.name) && !symbols.functions.is_empty() && !is_supplied(library.abi)
        };
        return libraries.iter().find(lacks).map_or(Binding::Bound, |(library, _)| Binding::Missing {
            note: format!("{} lacks {}, which it has for another ABI", library.location(), functions[0]),
            is_certain: true,
        });
    }

    let [prefix, _] = native_names(method.class().name(), "", "()V");
    let serves_class = |(_, symbols): &&Library| {
        symbols.functions.range(prefix.clone()..).next().is_some_and(|function| function.starts_with(&prefix))
    };
    if let Some((library, _)) = libraries.iter().find(serves_class) {
        let note = format!("{} has functions for the class, but not {}", library.location(), functions[0]);
        return Binding::Missing { note, is_certain: true };
    }

    let is_loaded = |library: &NativeLibrary| loaded.is_some_and(|names| names.contains(&&*library.name));
    let suspects: Vec<_> =
        libraries.iter().filter(|(library, _)| !has_unknown_libraries || is_loaded(library)).collect();
    match suspects.iter().find(|(_, symbols)| symbols.may_register) {
        _ if suspects.is_empty() => Binding::Unknown,
        Some((library, _)) => Binding::Missing {
            note: format!("{} may register methods as it loads, but does not have this one's name", library.location()),
            is_certain: false,
        },
        None => Binding::Missing { note: format!("no library of the app exports {}", functions[0]), is_certain: true },
    }
}

fn fault(method: Method, api: u32, note: String) -> Arc<Fault> {
    let (class, name, descriptor) = (method.class().name(), method.name(), method.descriptor());
    let message = describe_missing_native(Platform::Android(Device { api, target_sdk: None }), class, name, descriptor);
    let help =
        "build the library again for this class; in C++ declare the function extern \"C\", and under R8 keep its name";
    Fault::explained(member_symbol(class, name, descriptor), UNSATISFIED, message, vec![note], help)
}
