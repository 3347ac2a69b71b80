//! Finding a class among its own supertypes (JVMS §5.3.5), also when several threads each load a part of the cycle.

use clinit_linker::LinkError;

use crate::{LoaderId, Result, Thread, ThreadId};

/// A class that waits for its supertypes to be loaded.
pub(crate) struct Derivation {
    thread: ThreadId,
    loader: LoaderId,
    name: Box<str>,
    superclass: Option<Box<str>>,
}

impl Derivation {
    fn is_of(&self, loader: LoaderId, name: &str) -> bool {
        self.loader == loader && *self.name == *name
    }
}

impl Thread {
    /// Runs `step`, which loads supertypes of the class, unless this thread is doing so already.
    pub(super) fn deriving<T>(
        &mut self,
        loader: LoaderId,
        name: Box<str>,
        superclass: Option<Box<str>>,
        step: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<T> {
        let thread = self.id;
        if self.loaders.derivations.iter().any(|it| it.thread == thread && it.is_of(loader, &name)) {
            return Err(self.throw_link_error(&LinkError::Circularity { name }, None));
        }
        self.loaders.derivations.push(Derivation { thread, loader, name, superclass });
        let outcome = step(self);
        let own = self.loaders.derivations.iter().rposition(|it| it.thread == thread).expect("it was pushed above");
        self.loaders.derivations.remove(own);
        outcome
    }

    /// Call before asking `loader` for a class. If another thread is deriving it, the loader may make this one wait. So
    /// as in HotSpot this one first loads the superclass itself, and meets any cycle without waiting.
    pub(super) fn refuse_circularity(&mut self, loader: LoaderId, name: &str) -> Result<()> {
        let Some(derivation) = self.loaders.derivations.iter().find(|it| it.is_of(loader, name)) else { return Ok(()) };
        let superclass = derivation.superclass.clone().filter(|_| !self.platform.is_android());
        self.deriving(loader, name.into(), superclass.clone(), |t| {
            superclass.map_or(Ok(()), |superclass| t.load_class(loader, &superclass).map(drop))
        })
    }
}
