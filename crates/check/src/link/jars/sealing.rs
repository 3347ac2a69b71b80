//! A sealed package that has classes in two jars.

use std::sync::Arc;

use clinit_loaders::{CopyId, Fault};
use clinit_model::descriptor::{binary_name, package_of};
use clinit_platform::APP_LOADER;

use super::{SECURITY, package_symbol};
use crate::read::Codebase;

/// What is thrown for `class`, once `first` has defined their package.
pub(super) fn violation(codebase: &Codebase, first: CopyId, class: CopyId) -> Option<Arc<Fault>> {
    let loaders = &codebase.loaders;
    if loaders.element_index(first) == loaders.element_index(class) {
        return None;
    }
    let package = package_of(loaders.name(class));
    let (sealed, other) =
        [(first, class), (class, first)].into_iter().find(|&(copy, _)| codebase.jar_of(copy).seals.has(package))?;
    let name = binary_name(package);
    let message = if sealed == first {
        format!("sealing violation: package {name} is sealed")
    } else {
        // `BuiltinClassLoader` and `URLClassLoader` differ by a word.
        let is_built_in = loaders.loader_of(class) == APP_LOADER && loaders.library().layer().is_some();
        format!(
            "sealing violation: can't seal package {name}: already {}",
            if is_built_in { "defined" } else { "loaded" }
        )
    };
    let [sealer, place] = [sealed, other].map(|copy| loaders.describe_copy(copy));
    let note = format!("{sealer} seals the package, but {} comes from {place}", binary_name(loaders.name(other)));
    let help = "keep one version of the library, or move the other classes to a package of their own";
    Some(Fault::explained(package_symbol(package), SECURITY, message, vec![note], help))
}
