//! The classes that an app loads before it can add to its own dex path.

use clinit_check::{Codebase, GraphSpec, Options, readable};
use clinit_dex::TypeIdx;
use indexmap::IndexMap;

use crate::tree::Pool;
use crate::{Build, Result};

/// Each such class with the calls that lead to it from the `Application`. Code without one has none.
pub fn early_classes(builds: &[&Build], pool: &Pool) -> Result<IndexMap<TypeIdx, Vec<String>>> {
    if builds.iter().all(|build| build.manifest.as_ref().is_none_or(|manifest| manifest.application.is_none())) {
        return Ok(IndexMap::new());
    }
    let codebase = Codebase::open(&GraphSpec::of(builds.iter().map(|build| build.path.clone())), &Options::default())?;
    let early = codebase.start_up().into_iter();
    Ok(early
        .filter_map(|class| {
            Some((pool.find_class(&class.name)?, class.path.iter().map(|step| readable(step)).collect()))
        })
        .collect())
}

/// From API 28, the system makes this class before the `Application`.
pub fn component_factory(build: &Build, pool: &Pool) -> Option<TypeIdx> {
    pool.find_class(build.manifest.as_ref()?.component_factory.as_ref()?)
}
