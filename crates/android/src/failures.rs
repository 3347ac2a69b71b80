//! The classes that failed to link. ART keeps each in its loader, marked as erroneous, so no later dex can mend it.

use clinit_linker::Rule;
use clinit_vm::{ClassId, LoaderId, Result, Thread, Thrown};

use crate::state::state;

/// Runs `define`, unless that has failed before for this loader and name.
pub fn unless_failed(
    t: &mut Thread,
    loader: LoaderId,
    name: &str,
    define: impl FnOnce(&mut Thread) -> Result<ClassId>,
) -> Result<ClassId> {
    if let Some(&error) = state(t).of_loader(loader).failures.get(name) {
        return Err(Thrown::Exception(t.root(error)));
    }
    let defined = define(t);
    if let Err(thrown @ Thrown::Exception(error)) = defined
        && t.is_linkage_error(thrown)
        && t.platform.has(Rule::FailedClassRemembered)
    {
        t.retain_for_loader(loader, error);
        state(t).of_loader(loader).failures.insert(name.into(), error);
    }
    defined
}
