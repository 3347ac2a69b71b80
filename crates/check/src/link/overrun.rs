//! Giving up on an input whose classes together are past a limit.

use clinit_linker::limits::TOO_MANY_SUPERTYPES;
use clinit_loaders::{Budget, CopyId, LoaderGraph};

#[derive(Clone, Copy)]
pub(crate) struct Overrun {
    /// The class that was being worked on.
    pub copy: CopyId,
    pub cause: &'static str,
}

impl Overrun {
    pub fn of_supertypes(loaders: &LoaderGraph) -> Result<(), Overrun> {
        Overrun::of(loaders.supertype_budget(), TOO_MANY_SUPERTYPES)
    }

    pub(super) fn of_either(loaders: &LoaderGraph, steps: &Budget) -> Result<(), Overrun> {
        Overrun::of_supertypes(loaders)?;
        Overrun::of(steps, "the classes together take more steps to link than clinit's limit")
    }

    fn of(budget: &Budget, cause: &'static str) -> Result<(), Overrun> {
        budget.overrun().map_or(Ok(()), |copy| Err(Overrun { copy, cause }))
    }
}
