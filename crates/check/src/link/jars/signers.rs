//! A package whose classes do not all have the same signers.

use std::sync::Arc;

use clinit_loaders::{CopyId, Fault};
use clinit_model::descriptor::{binary_name, package_of};

use super::{SECURITY, package_symbol};
use crate::read::Codebase;

/// What `ClassLoader.checkCerts` throws for `class`, once `first` has been defined in the same package.
pub(super) fn mismatch(codebase: &Codebase, first: CopyId, class: CopyId) -> Option<Arc<Fault>> {
    let loaders = &codebase.loaders;
    let certificates = |copy: CopyId| {
        let place = copy.0 - loaders.element(copy).copies().start;
        codebase.jar_of(copy).signatures.certificates_of(place as usize)
    };
    let (expected, found) = (certificates(first), certificates(class));
    if expected == found {
        return None;
    }
    let describe =
        |copy, state| format!("{} in {} is {state}", binary_name(loaders.name(copy)), loaders.describe_copy(copy));
    let (first_state, state) = match (expected.is_empty(), found.is_empty()) {
        (true, _) => ("not signed", "signed"),
        (_, true) => ("signed", "not signed"),
        _ => ("signed", "signed with another certificate"),
    };
    let message = format!(
        "class \"{}\"'s signer information does not match signer information of other classes in the same package",
        binary_name(loaders.name(class))
    );
    let note = format!("{}, and {}", describe(first, first_state), describe(class, state));
    let help = "take the package from one release of its library, or remove the signatures from the jars that share it";
    Some(Fault::explained(package_symbol(package_of(loaders.name(class))), SECURITY, message, vec![note], help))
}
