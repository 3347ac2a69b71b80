//! The classes that failed to link. ART keeps each in its loader, marked as erroneous, so no later dex can mend it.

use clinit_linker::Rule;
use clinit_vm::{ClassId, LoaderId, Obj, Result, Thread, Thrown};
use rustc_hash::FxHashMap;

use crate::state::state;

/// The errors by the class's name. Each is kept alive by its loader.
#[derive(Default)]
pub(crate) struct Failures(FxHashMap<LoaderId, FxHashMap<Box<str>, Obj>>);

/// Runs `define`, unless that has failed before for this loader and name.
pub fn unless_failed(
    t: &mut Thread,
    loader: LoaderId,
    name: &str,
    define: impl FnOnce(&mut Thread) -> Result<ClassId>,
) -> Result<ClassId> {
    if let Some(&error) = state(t).failures.0.get(&loader).and_then(|errors| errors.get(name)) {
        return Err(Thrown::Exception(t.root(error)));
    }
    let defined = define(t);
    if let Err(thrown @ Thrown::Exception(error)) = defined
        && t.is_linkage_error(thrown)
        && t.platform.has(Rule::FailedClassRemembered)
    {
        t.retain_for_loader(loader, error);
        state(t).failures.0.entry(loader).or_default().insert(name.into(), error);
    }
    defined
}

pub fn forget_loader(t: &mut Thread, loader: LoaderId) {
    state(t).failures.0.remove(&loader);
}
