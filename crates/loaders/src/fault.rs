//! A failure of the linker as something to report: its root cause, and the exception that a run throws for it.

use std::sync::Arc;

use clinit_linker::{Class, LinkError, LoaderId, Method, Symbol};
use clinit_model::descriptor::binary_name;

use crate::{CopyId, class_symbol, member_symbol, thrown_text};

#[derive(Clone, Debug)]
pub struct Fault {
    /// The root cause, in smali form.
    pub symbol: String,
    /// The exception's class, in internal form.
    pub error: &'static str,
    pub message: String,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// `loader` is the one that was asked.
    Link { error: LinkError, loader: LoaderId },
    /// No loader would accept these bytes.
    Unreadable(CopyId),
    /// Dalvik needs the class before the secondary dex files are installed.
    OutsideMainDex(CopyId),
    /// The runtime does not know the version of the dex file that holds this class.
    DexVersion(CopyId),
    /// The class would take the input past the limit on supertypes.
    TooManySupertypes,
    /// `ServiceLoader` refuses this class as a provider.
    Provider(CopyId),
    /// A service has no provider, though something on the path was meant to be one.
    NoProvider,
    /// It is not the linker that throws, and whoever found the fault has said what to do about it.
    Explained { notes: Vec<String>, help: String },
    /// Reflection finds no such member in `class`. `loader` is the caller's.
    Lookup { class: Arc<Class>, loader: LoaderId },
    /// A module does not let the caller make the member accessible, as this option of `java` would.
    Encapsulated { option: String },
    /// It is not known whether anything is thrown. The message says why.
    Unjudged,
}

impl Fault {
    pub fn unjudged(symbol: String, reason: impl Into<String>) -> Arc<Fault> {
        Arc::new(Fault { symbol, error: "", message: reason.into(), cause: Cause::Unjudged })
    }

    pub fn explained(
        symbol: String,
        error: &'static str,
        message: String,
        notes: Vec<String>,
        help: &str,
    ) -> Arc<Fault> {
        Arc::new(Fault { symbol, error, message, cause: Cause::Explained { notes, help: help.to_owned() } })
    }

    /// The same root cause, where it surfaces as another exception.
    pub fn surfacing_as(&self, error: &'static str, message: String) -> Arc<Fault> {
        Arc::new(Fault { error, message, ..self.clone() })
    }

    /// The exception as a stack trace's first line has it.
    pub fn thrown(&self) -> String {
        thrown_text(&binary_name(self.error), &self.message)
    }

    pub fn link_error(&self) -> Option<&LinkError> {
        match &self.cause {
            Cause::Link { error, .. } => Some(error),
            _ => None,
        }
    }

    pub fn is_unjudged(&self) -> bool {
        matches!(self.cause, Cause::Unjudged)
    }

    pub fn is_missing_class(&self) -> bool {
        matches!(self.link_error(), Some(LinkError::NoClassDef { .. }))
    }

    pub(crate) fn is_circularity(&self) -> bool {
        matches!(self.link_error(), Some(LinkError::Circularity { .. }))
    }
}

/// The class or member that is to blame for an error, in smali form.
pub(crate) fn symbol_of(error: &LinkError) -> String {
    use LinkError as E;
    let of = |class: &Class, method: &Method| member_symbol(class.name(), method.name(), method.descriptor());
    match error {
        E::NoClassDef { name }
        | E::WrongName { asked: name, .. }
        | E::Circularity { name }
        | E::OwnSupertype { name, .. }
        | E::HierarchyTooDeep { name }
        | E::SuperclassIsInterface { name, .. }
        | E::NotAnInterface { name, .. }
        | E::Constraint { name, .. } => class_symbol(name),
        E::DuplicateDefinition { existing: class, .. }
        | E::FailedInitializer { class }
        | E::ClassCast { to: class, .. }
        | E::FinalSuperclass { class, .. }
        | E::SealedSupertype { class, .. }
        | E::InaccessibleSupertype { supertype: class, .. }
        | E::OverridesFinal { method: Method { class, .. }, .. }
        | E::FalseAccessor { class }
        | E::Rejected { class, .. }
        | E::RejectedSupertype { supertype: class, .. }
        | E::InaccessibleClass { class, .. }
        | E::Instantiation { class }
        | E::Preverified { class, .. }
        | E::WrongClassKind { named: class }
        | E::WrongHandleKind { symbol: Symbol { class, .. }, .. }
        | E::WrongConstantKind { symbol: Symbol { class, .. } }
        | E::DoesNotImplement { receiver: class, .. }
        | E::ForeignReceiver { receiver: class, .. }
        | E::ConstrainedLoad { class, .. }
        | E::SignatureMismatch { types: [class, _], .. } => class_symbol(class.name()),
        E::NoSuchField { symbol, .. }
        | E::NoSuchMethod { symbol, .. }
        | E::InheritedConstructor { symbol }
        | E::IndirectSuperinterface { symbol, .. } => {
            member_symbol(symbol.class.name(), &symbol.name, &symbol.descriptor)
        }
        E::InaccessibleField { field, .. } | E::WrongFieldKind { field, .. } | E::FinalFieldWrite { field, .. } => {
            member_symbol(field.class.name(), field.name(), field.descriptor())
        }
        E::InaccessibleMethod { method, .. } | E::WrongMethodKind { method, .. } => of(&method.class, method),
        E::AbstractMethod { receiver, resolved: method, .. }
        | E::AbstractTarget { named: receiver, method }
        | E::NoDefault { receiver, method, .. }
        | E::ImplementationNotPublic { receiver, selected: method, .. } => of(receiver, method),
        E::ForgedMirror => class_symbol("java/lang/Class"),
        E::ConflictingDefaults { receiver, candidates } => {
            candidates.first().map_or_else(|| class_symbol(receiver.name()), |method| of(receiver, method))
        }
    }
}
