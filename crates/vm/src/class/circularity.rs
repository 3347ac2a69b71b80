//! Finding a class among its own supertypes (JVMS §5.3.5, steps 3 and 4).
//!
//! The VM lists each class whose supertypes a thread is loading. A thread that needs a class which it has itself put on
//! that list has gone round a cycle.

use clinit_linker::LinkError;

use crate::tables::Derivation;
use crate::{LoaderId, Result, Thread};

impl Thread {
    /// Runs `load_supertypes` with the class on the list, or throws `ClassCircularityError` if this thread has already
    /// put it there.
    pub(super) fn deriving<T>(
        &mut self,
        loader: LoaderId,
        name: Box<str>,
        superclass: Option<Box<str>>,
        load_supertypes: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<T> {
        let thread = self.id;
        let is_own = |derivation: &Derivation| derivation.thread == thread;
        if self.loaders.derivations.iter().any(|derivation| is_own(derivation) && derivation.is_of(loader, &name)) {
            return Err(self.throw_link_error(&LinkError::Circularity { name }, None));
        }
        self.loaders.derivations.push(Derivation { thread, loader, name, superclass });
        let outcome = load_supertypes(self);
        // Other threads may have added entries since.
        let position = self.loaders.derivations.iter().rposition(is_own).expect("it was pushed above");
        self.loaders.derivations.remove(position);
        outcome
    }

    /// Throws `ClassCircularityError` if asking `loader` for this class would go round a cycle.
    ///
    /// Two threads may each be deriving one class of a cycle. Each would then wait, in the loader, for the other's
    /// class. So, as in HotSpot, a thread that needs a class which another is deriving first loads that class's
    /// superclass itself. If there is a cycle, this leads the thread back to its own class before it can wait.
    pub(super) fn refuse_circularity(&mut self, loader: LoaderId, name: &str) -> Result<()> {
        let under_way = self.loaders.derivations.iter().find(|derivation| derivation.is_of(loader, name));
        let Some(under_way) = under_way else { return Ok(()) };
        let superclass = if self.platform.is_android() { None } else { under_way.superclass.clone() };
        self.deriving(loader, name.into(), superclass.clone(), |t| match superclass {
            Some(superclass) => t.load_class(loader, &superclass).map(drop),
            None => Ok(()),
        })
    }
}
