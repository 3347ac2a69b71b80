//! The methods of an abstract class that no instance has, since every subclass overrides them.

use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::Method;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::limits;

/// The direct subclasses of each abstract class.
pub(super) struct Subclasses(FxHashMap<CopyId, Vec<CopyId>>);

impl Subclasses {
    pub fn of(loaders: &LoaderGraph) -> Subclasses {
        let abstract_superclass = |copy| {
            let superclass = loaders.first_copy_for(copy, loaders.def(copy)?.super_name()?)?;
            loaders.def(superclass)?.access().is_abstract().then_some((superclass, copy))
        };
        let mut subclasses = FxHashMap::<_, Vec<_>>::default();
        for (superclass, copy) in loaders.par_copy_ids().filter_map(abstract_superclass).collect::<Vec<_>>() {
            subclasses.entry(superclass).or_default().push(copy);
        }
        Subclasses(subclasses)
    }

    /// Whether only a call through `super` can run `method` of the class `copy`.
    pub fn all_override(&self, loaders: &LoaderGraph, copy: CopyId, method: Method) -> bool {
        self.all_override_within(limits::OVERRIDE_DEPTH, loaders, copy, method)
    }

    fn all_override_within(&self, depth: usize, loaders: &LoaderGraph, copy: CopyId, method: Method) -> bool {
        let overrides = |&subclass: &CopyId| {
            loaders.def(subclass).is_some_and(|def| def.find_method(method.name(), method.descriptor()).is_some())
                || depth > 0 && self.all_override_within(depth - 1, loaders, subclass, method)
        };
        self.0.get(&copy).is_some_and(|subclasses| subclasses.iter().all(overrides))
    }
}
