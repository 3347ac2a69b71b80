//! A failure of the linker as something to report: its root cause, and the exception that a run throws for it.

use std::sync::Arc;

use clinit_linker::{Class, Failure, Invoke, LinkError, LoaderId, Method, Symbol};
use clinit_model::AccessFlags;

use super::Probe;
use crate::api::format::FLAGS_UNKNOWN;
use crate::library::NON_SDK;
use crate::program::CopyId;

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// The root cause, in smali form.
    pub symbol: String,
    /// The exception's class, in internal form.
    pub error: &'static str,
    pub message: String,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// `loader` is the one that was asked.
    Link { error: LinkError, loader: LoaderId },
    /// No loader would accept these bytes.
    Unreadable(CopyId),
    /// Dalvik needs the class before the secondary dex files are installed.
    OutsideMainDex(CopyId),
    /// The runtime does not know the version of the dex file that holds this class.
    DexVersion(CopyId),
    /// It is not known whether anything is thrown. The message says why.
    Unjudged,
}

impl Fault {
    pub fn unjudged(symbol: String, reason: impl Into<String>) -> Arc<Fault> {
        Arc::new(Fault { symbol, error: "", message: reason.into(), cause: Cause::Unjudged })
    }

    /// The same root cause, where it surfaces as another exception.
    pub fn surfacing_as(&self, error: &'static str, message: String) -> Arc<Fault> {
        Arc::new(Fault { error, message, ..self.clone() })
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

    pub(super) fn is_circularity(&self) -> bool {
        matches!(self.link_error(), Some(LinkError::Circularity { .. }))
    }
}

impl Probe<'_> {
    /// `loader` is that of the class which was being derived, verified or run.
    pub fn fault(&mut self, failure: Failure<Arc<Fault>>, loader: LoaderId) -> Arc<Fault> {
        match failure {
            Failure::Host(fault) => fault,
            Failure::Unknown(name) => {
                self.doubt.clone().unwrap_or_else(|| Fault::unjudged(class_symbol(&name), "nothing is known of it"))
            }
            Failure::Link { error, cause: Some(root) } => {
                let thrown = error.render(self);
                root.surfacing_as(thrown.class.name(), thrown.message.unwrap_or_default())
            }
            Failure::Link { error, cause: None } => {
                self.reason_to_doubt(&error).unwrap_or_else(|| Arc::new(self.link_fault(*error, loader)))
            }
        }
    }

    pub(super) fn link_fault(&mut self, error: LinkError, loader: LoaderId) -> Fault {
        let thrown = error.render(self);
        let (symbol, message) = (symbol_of(&error), thrown.message.unwrap_or_default());
        Fault { symbol, error: thrown.class.name(), message, cause: Cause::Link { error, loader } }
    }

    /// Why the error may come of a gap in what is known, and not of the inputs.
    fn reason_to_doubt(&self, error: &LinkError) -> Option<Arc<Fault>> {
        use LinkError as E;
        let unjudged = |reason| Fault::unjudged(symbol_of(error), reason);
        let unknown_flags = |class: &Class, access: AccessFlags| {
            let is_unknown = self.history(class).is_some() && access.contains(FLAGS_UNKNOWN.into());
            is_unknown.then(|| unjudged("the table of the API lists it, but not its modifiers"))
        };
        let outside_api = |symbol: &Symbol| {
            let is_outside = self.is_outside_api(symbol);
            is_outside.then(|| unjudged(NON_SDK))
        };
        match error {
            E::NoSuchMethod { invoke: Invoke::Super, symbol } => self.doubt.clone().or_else(|| outside_api(symbol)),
            E::NoSuchMethod { symbol, .. } | E::NoSuchField { symbol, .. } | E::InheritedConstructor { symbol } => {
                self.doubt_about(&symbol.class).filter(|_| &*symbol.name != "<init>").or_else(|| outside_api(symbol))
            }
            E::InaccessibleField { from, field } if field.access().is_protected() => self.doubt_about(from),
            E::InaccessibleMethod { from, method } if method.access().is_protected() => self.doubt_about(from),
            E::Rejected { .. } | E::AbstractTarget { .. } | E::DoesNotImplement { .. } => self.doubt.clone(),
            E::WrongClassKind { named: class } | E::NotAnInterface { interface: class, .. } => {
                unknown_flags(class, class.access())
            }
            E::WrongMethodKind { method, .. } => unknown_flags(&method.class, method.access()),
            E::WrongFieldKind { field, .. } => unknown_flags(&field.class, field.access()),
            _ => None,
        }
    }

    fn is_outside_api(&self, Symbol { class, name, descriptor }: &Symbol) -> bool {
        let searched = if &**name == "<init>" { 1 } else { usize::MAX };
        let classes = class.lineage().chain(class.all_interfaces()).take(searched);
        let mut histories = classes.filter_map(|class| self.history(class));
        histories.any(|(api, _)| api.non_sdk_levels(name, descriptor).contains(self.level))
    }
}

/// `Lp/C;`, for a class or an array of it.
pub(crate) fn class_symbol(name: &str) -> String {
    if name.starts_with('[') { name.trim_start_matches('[').to_owned() } else { format!("L{name};") }
}

/// `Lp/C;->m()V` or `Lp/C;->f:I`.
pub(crate) fn member_symbol(class: &str, name: &str, descriptor: &str) -> String {
    let separator = if descriptor.starts_with('(') { "" } else { ":" };
    let class = if class.starts_with('[') { class.to_owned() } else { class_symbol(class) };
    format!("{class}->{name}{separator}{descriptor}")
}

fn symbol_of(error: &LinkError) -> String {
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
