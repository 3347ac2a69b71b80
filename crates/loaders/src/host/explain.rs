//! Turning the linker's failure into a [`Fault`], unless it may come only of a gap in what is known.

use std::sync::Arc;

use clinit_linker::{Class, Failure, Invoke, LinkError, LoaderId, Symbol};
use clinit_model::AccessFlags;
use clinit_platform::NON_SDK;
use clinit_platform::api::format::FLAGS_UNKNOWN;

use super::Probe;
use crate::fault::symbol_of;
use crate::{Catalog, Cause, Fault, class_symbol};

impl<C: Catalog> Probe<'_, C> {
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
        let outside_api = |symbol: &Symbol| self.is_outside_api(symbol).then(|| unjudged(NON_SDK));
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

    /// Whether devices have the member at this level, though the public API does not.
    fn is_outside_api(&self, Symbol { class, name, descriptor }: &Symbol) -> bool {
        let searched = if &**name == "<init>" { 1 } else { usize::MAX };
        let classes = class.lineage().chain(class.all_interfaces()).take(searched);
        let mut histories = classes.filter_map(|class| self.history(class));
        histories.any(|api| self.is_among(api.non_sdk_levels(name, descriptor)))
    }
}
