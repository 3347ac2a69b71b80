//! What reading the inputs gives.

use std::sync::Arc;

use clinit_linker::LoaderId;
use clinit_loaders::{CopyId, Delegation, LoaderGraph};
use clinit_platform::{BootFault, Levels};

use super::contents::{Provenance, Skipped};
use super::{EntryPoint, JarTraits, NativeCode, Owner, Standing};
use crate::Progress;

/// Inputs that have been read, ready to be checked and questioned.
pub struct Codebase {
    pub(crate) loaders: LoaderGraph,
    /// By path element.
    pub(super) provenances: Vec<Provenance>,
    /// By copy.
    pub(super) owners: Vec<Owner>,
    /// By path element.
    pub(crate) jars: Vec<JarTraits>,
    /// By described loader.
    pub(super) native: Vec<NativeCode>,
    pub(crate) entry_points: Vec<EntryPoint>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) progress: Arc<Progress>,
    /// Its threads have the stack that the longest chain of supertypes needs.
    pub(crate) pool: rayon::ThreadPool,
}

impl Codebase {
    /// The API levels that are checked, or `None` on the JVM.
    pub fn api_levels(&self) -> Option<Levels> {
        self.loaders.is_android().then_some(self.loaders.levels())
    }

    pub(crate) fn standing(&self, copy: CopyId) -> Standing {
        self.provenances[self.loaders.element_index(copy)].standing
    }

    pub(crate) fn has_patch(&self) -> bool {
        self.provenances.iter().any(|provenance| provenance.standing == Standing::Patch)
    }

    pub(crate) fn owner(&self, copy: CopyId) -> Owner {
        self.owners[copy.index()]
    }

    /// Whether the copy is a library's, and in one jar with the user's own classes.
    pub(crate) fn is_merged_in(&self, copy: CopyId) -> bool {
        self.owner(copy) == Owner::Library && self.standing(copy) == Standing::Own
    }

    pub(crate) fn jar_of(&self, copy: CopyId) -> &JarTraits {
        &self.jars[self.loaders.element_index(copy)]
    }

    /// The loaders that the user described, each with the native libraries of its inputs.
    pub(crate) fn native_code(&self) -> impl Iterator<Item = (LoaderId, &NativeCode)> {
        self.native.iter().enumerate().map(|(position, code)| (Delegation::id_at(position), code))
    }

    /// Why `java` would not start with these modules. If there is a reason, no class loads at all.
    pub(crate) fn boot_faults(&self) -> &[BootFault] {
        self.loaders.library().layer().map_or(&[], |layer| layer.faults())
    }

    /// The `dir/*` that both copies come from, if only the order of its listing puts one before the other.
    pub(crate) fn shared_wildcard(&self, first: CopyId, second: CopyId) -> Option<&str> {
        let wildcard = |copy| self.provenances[self.loaders.element_index(copy)].wildcard.as_ref();
        let (first_wildcard, second_wildcard) = wildcard(first).zip(wildcard(second))?;
        let is_shared = Arc::ptr_eq(first_wildcard, second_wildcard) && !self.loaders.are_built_together(first, second);
        is_shared.then_some(first_wildcard)
    }

    /// The loader that the user described: for an isolated split, that of its base APK.
    pub(crate) fn described_loader(&self, loader: LoaderId) -> LoaderId {
        self.loaders.delegation[loader].split_of.unwrap_or(loader)
    }
}

impl std::fmt::Debug for Codebase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (loaders, levels) = (&self.loaders.delegation, self.loaders.levels());
        f.debug_struct("Codebase").field("loaders", loaders).field("levels", &levels).finish_non_exhaustive()
    }
}
