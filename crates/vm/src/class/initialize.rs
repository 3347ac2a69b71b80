//! Initialisation (JVMS §5.5).

use clinit_linker::{LinkError, Rule};
use clinit_model::descriptor::class_name_of;

use super::{ClassState, Phase};
use crate::thread::Awaited;
use crate::{ClassId, FieldId, MethodId, Obj, Result, Thread, Thrown};

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";

impl Thread {
    /// Returns once the class is initialised, or is being initialised by this thread.
    #[inline]
    pub fn initialize(&mut self, id: ClassId) -> Result<()> {
        if self.class(id).is_initialized() { Ok(()) } else { self.scope(|t| t.take_initialization(id)) }
    }

    fn take_initialization(&mut self, id: ClassId) -> Result<()> {
        let class = self.class(id).clone();
        self.root(class.mirror());
        self.link(id)?;
        loop {
            match class.state() {
                ClassState::Initialized => return Ok(()),
                ClassState::Initializing(thread) if thread == self.id => return Ok(()),
                ClassState::Initializing(_) => self
                    .wait_for(Awaited::Initialization(id), |_| !matches!(class.state(), ClassState::Initializing(_)))?,
                ClassState::Erroneous(cause) => {
                    let error = LinkError::FailedInitializer { class: class.linked().clone() };
                    return Err(self.throw_link_error(&error, cause));
                }
                ClassState::Loaded | ClassState::Linked => break,
            }
        }
        self.tracing(Phase::Initialize, id, |t| t.initialize_now(id))
    }

    fn initialize_now(&mut self, id: ClassId) -> Result<()> {
        let class = self.class(id).clone();
        class.state.set(ClassState::Initializing(self.id));
        self.initializations = self.initializations.saturating_add(1);
        class.initialization_rank.set(self.initializations);
        let outcome = self.run_initializers(id);
        match outcome {
            Ok(()) => {
                self.provisional.confirm(id);
                class.state.set(ClassState::Initialized);
            }
            Err(Failed { original, .. }) => {
                let cause = original.and_then(|original| self.lasting_cause(original).ok().flatten());
                self.provisional.revert();
                class.state.set(ClassState::Erroneous(cause));
            }
        }
        self.threads.wake_awaiting(Awaited::Initialization(id));
        outcome.map_err(|failed| failed.thrown)
    }

    /// Steps 6 to 11.
    fn run_initializers(&mut self, id: ClassId) -> Result<(), Failed> {
        let class = self.class(id).clone();
        let linked = class.linked();
        let def = linked.def().expect("arrays and primitive types start out initialised");
        for (field, constant) in def.static_values() {
            let value = self.resolve_constant(id, constant)?;
            if let Some(object) = value.object().filter(|_| linked.is_dex()) {
                self.check_static_value(id, field.descriptor(), object)?;
            }
            self.set_field(class.mirror(), FieldId { class: id, index: field.index() }, value);
        }
        if let Some(superclass) = linked.superclass().filter(|_| !linked.is_interface()) {
            self.initialize(superclass.id)?;
        }
        for interface in linked.interfaces_to_initialize() {
            self.initialize(interface.id)?;
        }
        let Some(initializer) = def.find_method("<clinit>", "()V") else { return Ok(()) };
        match self.interpret(MethodId { class: id, index: initializer.index() }, &[]) {
            Ok(_) => Ok(()),
            Err(thrown @ Thrown::Exception(exception)) if !self.is_exception(thrown, "java/lang/Error") => {
                let wrapped = self.construct(INITIALIZER_ERROR, "(Ljava/lang/Throwable;)V", (exception,));
                let thrown = wrapped.map_or_else(|failure| failure, Thrown::Exception);
                let original = if self.platform.is_android() { thrown.exception() } else { Some(exception) };
                Err(Failed { thrown, original })
            }
            Err(thrown) => Err(thrown.into()),
        }
    }

    /// The dex format lets any object be the first value of a field of any class, and ART stores it unchecked.
    fn check_static_value(&mut self, id: ClassId, descriptor: &str, value: Obj) -> Result<()> {
        let declared = self.load_class(self.class(id).loader(), class_name_of(descriptor))?;
        if self.is_instance(value, declared) {
            return Ok(());
        }
        let [class, found, wanted] =
            [self.class(id), self.class_of(value), self.class(declared)].map(|it| it.source_name());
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
