//! What `getDeclaredMethods` throws: it loads every class that a method takes, returns or declares that it throws.

use std::sync::Arc;

use clinit_linker::{Failure, load};
use clinit_loaders::{CopyId, Fault, LoaderGraph, Probe};
use clinit_model::{FieldType, Method, MethodDescriptor};
use rayon::prelude::*;

use crate::Severity;
use crate::link::{Node, Place, Site};
use crate::read::{Codebase, Owner};

/// `introspected` are the classes whose methods a framework lists, each with what leads to that.
pub(super) fn faults(codebase: &Codebase, mut introspected: Vec<(CopyId, Node)>) -> Vec<Site> {
    introspected.sort_unstable();
    introspected.dedup();
    let sites_of = |occasions: &[(CopyId, Node)]| {
        let (loaders, copy) = (&codebase.loaders, occasions[0].0);
        // The framework is only presumed, so nothing but a conflict of versions makes this an error.
        let ceiling = if codebase.owner(copy) == Owner::Library { Severity::Error } else { Severity::Warning };
        let faults = loaders.across(loaders.levels(), |probe| first_failure(loaders, probe, copy));
        let faults: Vec<_> = faults.filter_map(|(fault, levels)| Some((fault?, levels))).collect();
        let site = |node, (fault, levels): &(Arc<Fault>, _)| Site {
            ceiling,
            ..Site::new(fault.clone(), Place::Class(copy), Some(node), *levels)
        };
        Vec::from_iter(occasions.iter().flat_map(|&(_, node)| faults.iter().map(move |fault| site(node, fault))))
    };
    introspected.par_chunk_by(|first, second| first.0 == second.0).flat_map_iter(sites_of).collect()
}

fn first_failure(loaders: &LoaderGraph, probe: &mut Probe, copy: CopyId) -> Option<Arc<Fault>> {
    let loader = loaders.loader_of(copy);
    let is_absent = |name: &&str| !name.starts_with('[') && loaders.first_copy_for(copy, name).is_none();
    let names = loaders.def(copy)?.methods().filter(|method| !method.is_constructor()).flat_map(classes_in);
    let failure = names
        .filter(is_absent)
        .find_map(|name| load(probe, loader, name).err().filter(|failure| !matches!(failure, Failure::Unknown(_))))?;
    Some(probe.fault(failure, loader))
}

fn classes_in(method: Method<'_>) -> Vec<&str> {
    let signature = MethodDescriptor::parse(method.descriptor());
    let types = signature.into_iter().flat_map(|signature| signature.parameters().chain(signature.result()));
    types.filter_map(FieldType::class_name).chain(method.exceptions()).collect()
}
