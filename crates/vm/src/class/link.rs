//! Linking (JVMS §5.4): verifying a class, and checking it against its supertypes.
//!
//! The JVM tries a class that failed to link again at its next use. Android rejects it for good: the first error is
//! kept as the class's rejection, and decides what each later use throws.

use std::sync::Arc;

use clinit_linker::{self as linker, LinkError, PlatformView, Rule};
use clinit_verify::verify_class_file;

use crate::{Class, ClassId, ClassState, Obj, Phase, Result, Thread, Thrown};

impl Thread {
    /// Links a class, after its supertypes, unless that has been done.
    pub fn link(&mut self, id: ClassId) -> Result<()> {
        self.link_with(id, |t| t.tracing(Phase::Verify, id, |t| t.runtime().verify(t, id)))
    }

    /// Links a class that clinit made itself, without verifying it.
    pub fn trust(&mut self, id: ClassId) -> Result<()> {
        self.link_with(id, |_| Ok(()))
    }

    /// Runs the verifier of the class's format.
    pub fn verify(&mut self, id: ClassId) -> Result<()> {
        let class = self.class(id).linked().clone();
        if class.is_dex() {
            return self.linking(|t| clinit_verify::verify(t, &class));
        }
        let release = self.platform.jvm_release();
        let verdict = self.unlocked(|t| {
            verify_class_file(&class, release, |loader, name| t.with_lock(|t| linker::load(t, loader, name)))
        });
        verdict.map_err(|failure| self.throw_failure(failure))
    }

    fn link_with(&mut self, id: ClassId, verify: impl FnOnce(&mut Thread) -> Result<()>) -> Result<()> {
        if self.class(id).state() != ClassState::Loaded {
            return Ok(());
        }
        self.check_native_stack()?;
        let class = self.class(id).clone();
        if let Some(rejection) = self.rejection_of(id) {
            return Err(self.reject_again(class.linked(), rejection));
        }
        if let Err(thrown) = self.check_class(class.linked(), verify) {
            self.note_rejection(&class, thrown);
            return Err(thrown);
        }
        // Another thread, or a loader that the verifier ran, may have linked the class meanwhile, or even initialised it.
        if class.state() == ClassState::Loaded {
            class.set_state(ClassState::Linked);
        }
        Ok(())
    }

    /// The checks of linking, in the order in which their errors are thrown.
    fn check_class(
        &mut self,
        class: &Arc<linker::Class>,
        verify: impl FnOnce(&mut Thread) -> Result<()>,
    ) -> Result<()> {
        // Android verifies only the interfaces that it is about to initialise.
        let interfaces = if class.is_dex() { &class.interfaces_to_initialize() } else { class.interfaces() };
        for supertype in class.superclass().into_iter().chain(interfaces) {
            self.link_supertype(class, supertype)?;
        }
        verify(self)?;
        self.linking(|t| linker::check_links(t, class))
    }

    /// On the JVM a supertype's error is the class's. Android throws one of the class's own, with that as its cause.
    fn link_supertype(&mut self, class: &Arc<linker::Class>, supertype: &Arc<linker::Class>) -> Result<()> {
        let failed_to_initialize = matches!(self.class(supertype.id).state(), ClassState::Erroneous(_));
        let cause = match self.link(supertype.id) {
            Ok(()) if failed_to_initialize && self.platform.has(Rule::ErroneousSupertypeStopsLinking) => None,
            Ok(()) => return Ok(()),
            Err(thrown) if self.rejection_of(supertype.id).is_some() => thrown.exception(),
            Err(thrown) => return Err(thrown),
        };
        let error = LinkError::RejectedSupertype { class: class.clone(), supertype: supertype.clone() };
        Err(self.throw_link_error(&error, cause))
    }

    fn rejection_of(&self, id: ClassId) -> Option<Obj> {
        self.class(id).running_if_used()?.rejection.get()
    }

    /// Only a `LinkageError` rejects a class. Running out of memory or stack says nothing about it.
    fn note_rejection(&mut self, class: &Class, thrown: Thrown) {
        if let Thrown::Exception(error) = thrown
            && class.linked().is_dex()
            && self.is_linkage_error(thrown)
        {
            class.retain(error);
            class.running().rejection.set(Some(error));
        }
    }

    /// What a later use of a rejected class throws: the first `VerifyError` again, or a `NoClassDefFoundError`.
    fn reject_again(&mut self, class: &Arc<linker::Class>, rejection: Obj) -> Thrown {
        if self.platform.has(Rule::VerifyErrorRepeats)
            && self.is_exception(Thrown::Exception(rejection), "java/lang/VerifyError")
        {
            return self.throw_object(rejection);
        }
        let cause = self.platform.has(Rule::FailedInitializerIsCause).then_some(rejection);
        self.throw_link_error(&LinkError::FailedInitializer { class: class.clone() }, cause)
    }
}
