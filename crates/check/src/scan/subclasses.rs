//! The methods of an abstract class that no instance has, since every subclass overrides them.

use clinit_model::Method;
use rustc_hash::FxHashMap;

use crate::limits;
use crate::program::{CopyId, Program};

/// The direct subclasses of each abstract class.
pub(super) struct Subclasses(FxHashMap<CopyId, Vec<CopyId>>);

impl Subclasses {
    pub fn of(program: &Program) -> Subclasses {
        let mut subclasses = FxHashMap::<_, Vec<_>>::default();
        for copy in program.copy_ids() {
            let name = program.def(copy).and_then(|def| def.super_name());
            let superclass = name.and_then(|name| program.first_copy(program.source(copy).loader, name));
            if let Some(superclass) =
                superclass.filter(|&it| program.def(it).is_some_and(|it| it.access().is_abstract()))
            {
                subclasses.entry(superclass).or_default().push(copy);
            }
        }
        Subclasses(subclasses)
    }

    /// Whether only a call through `super` can run `method` of the class `copy`.
    pub fn all_override(&self, program: &Program, copy: CopyId, method: Method) -> bool {
        self.all_override_within(limits::OVERRIDE_DEPTH, program, copy, method)
    }

    fn all_override_within(&self, depth: usize, program: &Program, copy: CopyId, method: Method) -> bool {
        let overrides = |&subclass: &CopyId| {
            program.def(subclass).is_some_and(|def| def.find_method(method.name(), method.descriptor()).is_some())
                || depth > 0 && self.all_override_within(depth - 1, program, subclass, method)
        };
        self.0.get(&copy).is_some_and(|subclasses| subclasses.iter().all(overrides))
    }
}
