//! A jar that has changed since it was signed. Mostly it is a fat jar that has kept a dependency's signature files.

use std::cell::LazyCell;

use clinit_loaders::{CopyId, Fault, class_symbol};

use super::{LoadOrder, SECURITY};
use crate::link::{Linkage, Site};
use crate::read::Codebase;

const HELP: &str =
    "leave META-INF/*.SF, *.RSA, *.DSA and *.EC out of a jar that you merge or rewrite, or sign it again afterwards";

pub(super) fn faults<'a>(
    codebase: &Codebase,
    linkage: &Linkage,
    order: &LazyCell<LoadOrder<'a>, impl FnOnce() -> LoadOrder<'a>>,
) -> Vec<Site> {
    let (loaders, mut sites) = (&codebase.loaders, Vec::new());
    let is_loaded = |copy: &CopyId| !linkage.loads[copy.index()].is_empty();
    let mut report = |class: CopyId, message: &str, note: String| {
        let fault = Fault::explained(class_symbol(loaders.name(class)), SECURITY, message.to_owned(), vec![note], HELP);
        sites.push(order.site(fault, class));
    };
    for (element, jar) in loaders.elements().iter().zip(&codebase.jars) {
        let location = &element.location;
        if let Some(stale) = &jar.signatures.stale
            && let Some(first) = element.copies().map(CopyId).filter(is_loaded).min_by_key(|&copy| order.rank(copy))
        {
            report(first, &stale.message, format!("{} does not fit {location}, so no class loads from it", stale.file));
        }
        // A tool that rewrites a jar alters many classes, and the first stands for all.
        let altered = jar.signatures.altered_classes();
        let altered = altered.map(|(place, message)| (CopyId(element.copies().start + place as u32), message));
        let altered: Vec<_> = altered.filter(|(copy, _)| is_loaded(copy)).collect();
        if let Some(&(first, message)) = altered.iter().min_by_key(|&&(copy, _)| order.rank(copy)) {
            report(first, message, format!("since {location} was signed, {} of its classes changed", altered.len()));
        }
    }
    sites
}
