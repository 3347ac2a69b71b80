//! What an app loads before it can add to its own dex path.

use clinit_check::{Codebase, GraphSpec, Levels, Options, StartUp, readable};
use clinit_dex::TypeIdx;
use indexmap::IndexMap;

use crate::tree::Pool;
use crate::{Build, Result};

/// Each class that is loaded early, with the calls that lead to it from the `Application`.
pub type EarlyClasses = IndexMap<TypeIdx, Vec<String>>;

/// The builds as one app, on devices of these levels.
pub fn open(builds: &[&Build], levels: Option<Levels>) -> Result<Codebase> {
    let graph = GraphSpec::of(builds.iter().map(|build| build.path.clone()));
    Ok(Codebase::open(&graph, &Options { levels, ..Options::default() })?)
}

pub fn has_application(build: &Build) -> bool {
    build.manifest.as_ref().is_some_and(|manifest| manifest.application.is_some())
}

pub fn early_classes(start_up: &StartUp, pool: &Pool) -> EarlyClasses {
    let known = start_up.classes.iter().filter_map(|class| Some((pool.find_class(&class.name)?, &class.path)));
    known.map(|(class, path)| (class, path.iter().map(|step| readable(step)).collect())).collect()
}

pub fn application(build: &Build, pool: &Pool) -> Option<TypeIdx> {
    pool.find_class(build.manifest.as_ref()?.application.as_ref()?)
}

/// From API 28, the system makes this class before the `Application`.
pub fn component_factory(build: &Build, pool: &Pool) -> Option<TypeIdx> {
    pool.find_class(build.manifest.as_ref()?.component_factory.as_ref()?)
}
