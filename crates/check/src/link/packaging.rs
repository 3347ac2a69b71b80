//! Faults in how an app's classes are packed into dex files.

use std::sync::Arc;

use clinit_linker::{Device, LinkError, Rule};
use clinit_loaders::{Asker, Cause, CopyId, Fault, LoaderGraph, PathElement};
use clinit_platform::{APP_LOADER, Levels};

use super::{EarlyClass, Place, Site};
use crate::read::Codebase;

/// The dex files that a level cannot open, and the classes that Dalvik needs before it has the secondary ones.
pub(super) fn faults(codebase: &Codebase) -> Vec<Site> {
    let loaders = &codebase.loaders;
    let mut sites: Vec<_> = loaders.elements().iter().filter_map(|element| refused_version(loaders, element)).collect();
    let dalvik = loaders.levels() & Levels::with(Rule::Dalvik);
    if let Some(level) = dalvik.highest() {
        let early = codebase.early_classes(level).into_iter();
        sites.extend(early.filter_map(|class| outside_main_dex(loaders, class, dalvik)));
    }
    sites
}

fn refused_version(loaders: &LoaderGraph, element: &PathElement) -> Option<Site> {
    let version = element.dex.as_ref()?.file.version();
    let refusing = Levels::such_that(|api| !Device { api, target_sdk: None }.accepts_dex(version));
    let levels = refusing & loaders.levels() & element.levels;
    let copy = CopyId(element.copies().next()?);
    let missing =
        loaders.probe(levels.highest()?).class_not_found(element.loader, loaders.name(copy), Asker::LoadClass);
    let fault = Fault { cause: Cause::DexVersion(copy), ..Fault::clone(&missing) };
    Some(Site::new(Arc::new(fault), Place::Class(copy), None, levels))
}

fn outside_main_dex(loaders: &LoaderGraph, class: EarlyClass, dalvik: Levels) -> Option<Site> {
    let EarlyClass { name, path, copy, place } = class;
    let is_in_main_dex = |&copy: &CopyId| loaders.element(copy).dex.as_ref().is_none_or(|dex| dex.index == 0);
    if loaders.candidates(APP_LOADER, &name).iter().any(is_in_main_dex) {
        return None;
    }
    let mut probe = loaders.probe(dalvik.highest()?);
    let missing = match place {
        Place::File { .. } => probe.class_not_found(APP_LOADER, &name, Asker::LoadClass),
        _ => probe.fault(LinkError::NoClassDef { name: name.into() }.into(), APP_LOADER),
    };
    let fault = Fault { cause: Cause::OutsideMainDex(copy), ..Fault::clone(&missing) };
    Some(Site { path, ..Site::new(Arc::new(fault), place, None, dalvik) })
}
