//! A loader context: the dex files that a loader's classes can see, and the loaders that hold them.

use std::sync::Arc;

use clinit_device::{BootPath, DexClass, OpenDex, digest};
use clinit_linker::{Class, LoaderId};
use clinit_platform::APP_LOADER;

use crate::{Delegation, DexClasses, Loader, LoaderGraph, Target};

/// One loader of a running VM, which comes first, and every loader that it delegates to.
#[derive(Clone, Default)]
pub struct LoaderContext {
    pub delegation: Delegation,
    /// The VM's own id for each loader, in the order of `delegation`.
    pub running_ids: Vec<LoaderId>,
    /// Each loader's path, in the same order.
    pub paths: Vec<Vec<Arc<OpenDex>>>,
}

/// Two contexts are the same if they have the very same open files.
impl PartialEq for LoaderContext {
    fn eq(&self, other: &LoaderContext) -> bool {
        let is_same_path = |(ours, theirs): (&Vec<Arc<OpenDex>>, &Vec<Arc<OpenDex>>)| {
            ours.iter().map(Arc::as_ptr).eq(theirs.iter().map(Arc::as_ptr))
        };
        self.delegation == other.delegation
            && self.running_ids == other.running_ids
            && self.paths.iter().zip(&other.paths).all(is_same_path)
    }
}

impl LoaderContext {
    /// That of one loader under the boot loader.
    pub(super) fn of_path(path: &[Arc<OpenDex>]) -> LoaderContext {
        let mut delegation = Delegation::default();
        delegation.add(Loader::default());
        LoaderContext { delegation, running_ids: vec![APP_LOADER], paths: vec![path.to_vec()] }
    }

    pub(super) fn to_graph(&self, target: Target) -> LoaderGraph<DexClasses> {
        let mut files = Vec::new();
        for (loader, path) in self.delegation.ids().zip(&self.paths) {
            let on_path = path.iter().flat_map(|dex| dex.files());
            files.extend(on_path.map(|(location, file)| (loader, location.clone(), file.clone())));
        }
        LoaderGraph::of_dex_files(self.delegation.clone(), files, target)
    }

    /// Where on the paths a class of the VM was defined from, if it was.
    pub(super) fn origin_of(&self, class: &Class) -> Option<DexClass<'_>> {
        let position = self.running_ids.iter().position(|&loader| loader == class.loader)?;
        self.paths[position].iter().find_map(|dex| dex.origin_of(class.def()?))
    }

    /// The key under which verification results hold, or `None` if an opaque loader keeps the context from having one.
    ///
    /// `defined` are the classes that its loaders have so far. One that a patch came too late to replace is part of the key.
    pub(super) fn key(&self, graph: &LoaderGraph<DexClasses>, boot: &BootPath, defined: &[Arc<Class>]) -> Option<u64> {
        if self.delegation.ids().any(|loader| self.delegation[loader].is_opaque) {
            return None;
        }
        let checksums: Vec<Vec<_>> =
            self.paths.iter().map(|path| path.iter().map(|dex| dex.checksums()).collect()).collect();
        let mut strays = Vec::new();
        for class in defined {
            let Some(file) = class.def().and_then(|def| def.dex()) else { continue };
            let position = self.running_ids.iter().position(|&loader| loader == class.loader)?;
            let first = graph.first_copy(Delegation::id_at(position), class.name());
            let first = first.and_then(|copy| graph.element(copy).dex.as_ref());
            if !first.is_some_and(|dex| Arc::ptr_eq(&dex.file, file)) {
                strays.push((position, class.name(), file.header().checksum));
            }
        }
        strays.sort_unstable();
        Some(digest((boot.fingerprint()?, &self.delegation, checksums, strays)))
    }
}
