//! Linking (JVMS §5.4): verifying a class, and checking it against its supertypes.

use std::sync::Arc;

use clinit_linker::{self as linker, LinkError, Rule};

use super::{Class, ClassState, Phase};
use crate::{ClassId, Obj, Result, Thread, Thrown};

impl Thread {
    /// Verifies a class after its supertypes. The JVM tries one that failed again at its next use; Android does not.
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
        self.linking(|t| clinit_verify::verify(t, &class))
    }

    fn link_with(&mut self, id: ClassId, verify: impl FnOnce(&mut Thread) -> Result<()>) -> Result<()> {
        if self.class(id).state() != ClassState::Loaded {
            return Ok(());
        }
        self.check_native_stack()?;
        let class = self.class(id).clone();
        let linked = class.linked();
        if let Some(rejection) = self.rejection_of(id) {
            return Err(self.reject_again(linked, rejection));
        }
        let outcome = self.link_supertypes(linked).and_then(|()| verify(self));
        match outcome.and_then(|()| self.linking(|t| linker::check_links(t, linked))) {
            Err(thrown) => return Err(self.note_rejection(&class, thrown)),
            // A loader that the verifier ran may have got further.
            Ok(()) if class.state() == ClassState::Loaded => class.state.set(ClassState::Linked),
            Ok(()) => {}
        }
        Ok(())
    }

    fn link_supertypes(&mut self, class: &Arc<linker::Class>) -> Result<()> {
        // Android verifies only the supertypes that it is about to initialise.
        let interfaces = if class.is_dex() { &class.interfaces_to_initialize() } else { class.interfaces() };
        for supertype in class.superclass().into_iter().chain(interfaces) {
            let is_erroneous = matches!(self.class(supertype.id).state(), ClassState::Erroneous(_));
            let cause = match self.link(supertype.id) {
                Ok(()) if is_erroneous && self.platform.has(Rule::ErroneousSupertypeStopsLinking) => None,
                Ok(()) => continue,
                Err(thrown) if self.rejection_of(supertype.id).is_some() => thrown.exception(),
                Err(thrown) => return Err(thrown),
            };
            let error = LinkError::RejectedSupertype { class: class.clone(), supertype: supertype.clone() };
            return Err(self.throw_link_error(&error, cause));
        }
        Ok(())
    }

    fn rejection_of(&self, id: ClassId) -> Option<Obj> {
        self.class(id).running_if_used()?.rejection.get()
    }

    fn note_rejection(&mut self, class: &Class, thrown: Thrown) -> Thrown {
        if let Some(error) = thrown.exception().filter(|_| class.linked().is_dex() && self.is_linkage_error(thrown)) {
            class.retain(error);
            class.running().rejection.set(Some(error));
        }
        thrown
    }

    fn reject_again(&mut self, class: &Arc<linker::Class>, rejection: Obj) -> Thrown {
        if self.platform.has(Rule::VerifyErrorRepeats)
            && self.is_exception(Thrown::Exception(rejection), "java/lang/VerifyError")
        {
            return self.throw_object(rejection);
        }
        let cause = Some(rejection).filter(|_| self.platform.has(Rule::FailedInitializerIsCause));
        self.throw_link_error(&LinkError::FailedInitializer { class: class.clone() }, cause)
    }
}
