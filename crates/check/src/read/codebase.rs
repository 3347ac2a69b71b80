//! What reading the inputs gives.

use std::sync::Arc;

use clinit_linker::LoaderId;
use clinit_loaders::{CopyId, LoaderGraph};
use clinit_platform::Levels;

use super::contents::{Provenance, Skipped};
use super::{EntryPoint, Standing};
use crate::Progress;

/// Inputs that have been read, ready to be checked and questioned.
pub struct Codebase {
    pub(crate) loaders: LoaderGraph,
    /// By path element.
    pub(super) provenances: Vec<Provenance>,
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
