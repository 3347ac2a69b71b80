//! Initialisation (JVMS §5.5). The steps are numbered as they are there.
//!
//! A class's initialisation lock, which the specification holds only from reading its state to changing it, is the VM lock.
//! An initialiser runs without it, so different classes are initialised at the same time, and threads wait class by class.

use std::sync::Arc;

use clinit_linker::{self as linker, LinkError, Rule};
use clinit_model::ClassDef;
use clinit_model::descriptor::class_name_of;

use crate::machine::{Awaited, Duty};
use crate::{Class, ClassId, ClassState, FieldId, MethodId, Obj, Phase, Result, Thread, Thrown};

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";

impl Thread {
    /// Returns once the class is initialised, or is being initialised by this thread.
    #[inline]
    pub fn initialize(&mut self, id: ClassId) -> Result<()> {
        if self.class(id).is_initialized() { Ok(()) } else { self.scope(|t| t.link_and_initialize(id)) }
    }

    fn link_and_initialize(&mut self, id: ClassId) -> Result<()> {
        let class = self.class(id).clone();
        self.root(class.mirror());
        self.link(id)?;
        let me = self.id;
        loop {
            match class.state().duty_of(me) {
                Duty::Wait => {
                    self.wait_for(Awaited::Initialization(id), |_| class.state().duty_of(me) != Duty::Wait)?
                }
                Duty::Proceed => return Ok(()),
                Duty::Fail(cause) => {
                    let error = LinkError::FailedInitializer { class: class.linked().clone() };
                    return Err(self.throw_link_error(&error, cause));
                }
                Duty::Initialize => return self.tracing(Phase::Initialize, id, |t| t.initialize_now(&class)),
            }
        }
    }

    /// Steps 6 to 12, on the one thread that initialises the class.
    fn initialize_now(&mut self, class: &Class) -> Result<()> {
        // Step 6 begins by claiming the class.
        class.set_state(ClassState::Initializing(self.id));
        self.initializations = self.initializations.saturating_add(1);
        class.initialization_rank.set(self.initializations);

        let outcome = self.run_initializers(class);
        match outcome {
            Ok(()) => self.mark_initialized(class),
            Err(failed) => self.mark_erroneous(class, failed),
        }
        self.wake_awaiting(Awaited::Initialization(class.id()));
        outcome.map_err(|failed| failed.thrown)
    }

    fn run_initializers(&mut self, class: &Class) -> Result<(), Failed> {
        let def = class.def().expect("arrays and primitive types start out initialised");
        self.set_constant_fields(class, def)?;
        self.initialize_supertypes(class.linked())?;
        // Step 9. Step 8, which asks whether assertions are enabled, is part of the code that javac puts in here.
        let Some(initializer) = def.find_method("<clinit>", "()V") else { return Ok(()) };
        match self.interpret(MethodId { class: class.id(), index: initializer.index() }, &[]) {
            Ok(_) => Ok(()),
            Err(thrown) => Err(self.wrap_unless_error(thrown)),
        }
    }

    /// Step 6: gives static fields the values that the class's definition has for them.
    fn set_constant_fields(&mut self, class: &Class, def: &ClassDef) -> Result<()> {
        for (field, constant) in def.static_values() {
            let value = self.resolve_constant(class.id(), constant)?;
            if let Some(object) = value.object()
                && class.linked().is_dex()
            {
                self.check_static_value(class.id(), field.descriptor(), object)?;
            }
            self.set_field(class.mirror(), FieldId { class: class.id(), index: field.index() }, value);
        }
        Ok(())
    }

    /// Step 7: a class initialises its superclass, and then the superinterfaces that have default methods.
    fn initialize_supertypes(&mut self, class: &Arc<linker::Class>) -> Result<()> {
        if let Some(superclass) = class.superclass()
            && !class.is_interface()
        {
            self.initialize(superclass.id)?;
        }
        for interface in class.interfaces_to_initialize() {
            self.initialize(interface.id)?;
        }
        Ok(())
    }

    /// Step 10. The ops that this thread linked to the class meanwhile become safe for every thread.
    fn mark_initialized(&mut self, class: &Class) {
        self.provisional.confirm(class.id());
        class.set_state(ClassState::Initialized);
    }

    /// Step 11: an exception that is not an `Error` is thrown as the cause of an `ExceptionInInitializerError`.
    fn wrap_unless_error(&mut self, thrown: Thrown) -> Failed {
        let exception = match thrown {
            Thrown::Exception(exception) if !self.is_exception(thrown, "java/lang/Error") => exception,
            _ => return thrown.into(),
        };
        let wrapped = match self.construct(INITIALIZER_ERROR, "(Ljava/lang/Throwable;)V", (exception,)) {
            Ok(error) => Thrown::Exception(error),
            Err(while_wrapping) => while_wrapping,
        };
        // ART remembers the wrapper, and HotSpot what it wraps.
        let original = if self.platform.is_android() { wrapped.exception() } else { Some(exception) };
        Failed { thrown: wrapped, original }
    }

    /// Step 12. The ops that this thread linked to the class meanwhile are unlinked, so that they throw from now on.
    fn mark_erroneous(&mut self, class: &Class, failed: Failed) {
        // If making the cause fails too, later errors go without one.
        let cause = failed.original.and_then(|original| self.lasting_cause(original).unwrap_or(None));
        if let Some(original) = failed.original.filter(|_| cause.is_none()) {
            self.runtime().initializer_failed(self, class.id(), original);
        }
        self.unlink_provisional_ops();
        class.set_state(ClassState::Erroneous(cause));
    }

    /// A dex file may give a static field a first value of the wrong class, and ART stores it unchecked. The
    /// interpreter trusts the types of fields, so here it is a `VerifyError`.
    fn check_static_value(&mut self, id: ClassId, descriptor: &str, value: Obj) -> Result<()> {
        let declared = self.load_class(self.class(id).loader(), class_name_of(descriptor))?;
        if self.is_instance(value, declared) {
            return Ok(());
        }
        let class = self.class(id).source_name();
        let (found, wanted) = (self.class_of(value).source_name(), self.class(declared).source_name());
        Err(self.throw("java/lang/VerifyError", format_args!("a static field of {class} uses a {found} as a {wanted}")))
    }

    /// The cause of each later `NoClassDefFoundError`. HotSpot keeps only a description of what was thrown.
    fn lasting_cause(&mut self, original: Obj) -> Result<Option<Obj>> {
        if !self.platform.has(Rule::FailedInitializerIsCause) {
            return Ok(None);
        }
        if self.platform.is_android() {
            return Ok(Some(original));
        }
        let detail = self.message_of(original)?.map(|message| format!(": {message}")).unwrap_or_default();
        let (class, thread) = (self.class_of(original).binary_name(), self.thread_name(self.id));
        let message = self.new_string(&format!("Exception {class}{detail} [in thread \"{thread}\"]"))?;
        let cause = self.construct(INITIALIZER_ERROR, "(Ljava/lang/String;)V", (message,))?;
        let trace: Obj = self.call_virtual(original, "getStackTrace", "()[Ljava/lang/StackTraceElement;", ())?;
        self.call_virtual::<()>(cause, "setStackTrace", "([Ljava/lang/StackTraceElement;)V", (trace,))?;
        Ok(Some(cause))
    }
}

/// A failed initialisation: what to throw now, and what to remember.
#[derive(Clone, Copy)]
struct Failed {
    thrown: Thrown,
    original: Option<Obj>,
}

impl From<Thrown> for Failed {
    fn from(thrown: Thrown) -> Failed {
        Failed { thrown, original: thrown.exception() }
    }
}
