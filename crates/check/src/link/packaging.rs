//! Faults in how an app's classes are packed into dex files.

use std::sync::Arc;

use clinit_linker::{Device, LinkError, Rule};
use clinit_loaders::{Asker, Cause, CopyId, Fault, LoaderGraph, PathElement, Probe, class_symbol};
use clinit_model::descriptor::binary_name;
use clinit_platform::{APP_LOADER, Levels};

use super::{EarlyClass, Place, Site};
use crate::code::differ;
use crate::read::{Codebase, Standing};

/// The error of a finding about a patched class that the app loads before it installs the patch.
pub const LOADED_EARLY: &str = "loaded-early";

/// The dex files that a level cannot open, and the classes that an app needs before it has its secondary dex files or
/// its patch.
pub(super) fn faults(codebase: &Codebase) -> Vec<Site> {
    let loaders = &codebase.loaders;
    let mut sites: Vec<_> = loaders.elements().iter().filter_map(|element| refused_version(loaders, element)).collect();
    let dalvik = loaders.levels() & Levels::with(Rule::Dalvik);
    if let Some(level) = dalvik.highest() {
        let early = codebase.start_up_at(level).classes.into_iter();
        sites.extend(early.filter_map(|class| outside_main_dex(loaders, class, dalvik)));
    }
    if codebase.has_patch() && loaders.is_android() {
        let early = codebase.start_up_at(loaders.newest_level()).classes.into_iter();
        sites.extend(early.filter_map(|class| patched_too_late(codebase, class)));
    }
    sites
}

impl Codebase {
    /// Whether Dalvik marks one of the app's classes as pre-verified, at any level that is checked.
    #[doc(hidden)]
    pub fn is_preverified(&self, class: &str) -> bool {
        let Some(copy) = self.loaders.first_copy(APP_LOADER, class) else { return false };
        let dalvik = self.loaders.levels() & Levels::with(Rule::Dalvik);
        let ask = |probe: &mut Probe| probe.define(copy).is_ok() && probe.is_copy_preverified(copy);
        self.pool.install(|| self.loaders.across(dalvik, ask).into_iter().any(|(is_preverified, _)| is_preverified))
    }
}

fn patched_too_late(codebase: &Codebase, class: EarlyClass) -> Option<Site> {
    let (loaders, EarlyClass { name, path, copy, place }) = (&codebase.loaders, class);
    let is_installed = |&copy: &CopyId| codebase.standing(copy) != Standing::Patch;
    let installed = loaders.candidates(APP_LOADER, &name).into_iter().find(is_installed)?;
    if installed == copy || !differ(loaders.def(copy)?, loaders.def(installed)?) {
        return None;
    }
    let message = format!("{} is loaded before the patch is installed, so the old class stays", binary_name(&name));
    let help = "move the change to a class that is first used after the patch is installed, or ship a full update";
    let fault = Fault::explained(class_symbol(&name), LOADED_EARLY, message, Vec::new(), help);
    Some(Site { path, ..Site::new(fault, place, None, loaders.levels()) })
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
