//! Selecting (JVMS §5.4.6) each method that a concrete class inherits without a body of its own.

use std::sync::Arc;

use clinit_classfile::CpIndex;
use clinit_linker::{Class, LinkError, Method, ResolvedMethod, select};
use clinit_loaders::{Budget, CopyId, Fault, LoaderGraph, Probe};
use clinit_model::ClassDef;
use clinit_platform::Levels;
use rustc_hash::FxHashSet;

use super::{Linkage, Node};
use crate::{Severity, limits};

pub(super) struct Selection {
    /// The abstract or default method that a call resolves to.
    pub declared: Method,
    pub selected: Result<Method, Arc<Fault>>,
}

/// The selections that fail, and those that a superclass implements without itself overriding the declared method.
/// The list is cut short if `steps` run out.
pub(super) fn notable(probe: &mut Probe, steps: &Budget, copy: CopyId) -> Vec<Selection> {
    let loaders = probe.graph;
    let Some(class) = probe.class_of(copy) else { return Vec::new() };
    // A concrete class of the platform has all that it needs, though perhaps outside the API.
    let complete_base = class.lineage().find(|base| loaders.copy_of(base).is_none() && !base.access().is_abstract());
    let is_open = |supertype: &&Arc<Class>| complete_base.is_none_or(|base| !base.is_subtype_of(supertype));

    let steps_to_select = (class.lineage().count() + class.all_interfaces().len()) * limits::LOOKUP_STEPS;
    let mut selections = Vec::new();
    for supertype in class.lineage().chain(class.all_interfaces()).filter(is_open) {
        probe.depends_on_abstract_methods(supertype);
        for declared in methods_in_question(loaders, supertype) {
            if !steps.spend(copy, steps_to_select) {
                return selections;
            }
            let selected = match select(probe, &class, &ResolvedMethod::of(declared.clone())) {
                Ok(selected) if selected.class.is_subtype_of(supertype) => continue,
                Err(error) if is_left_out_of_table(loaders, &class, &declared, &error) => continue,
                Ok(selected) => Ok(selected),
                Err(error) => Err(probe.fault(error.into(), class.loader)),
            };
            steps.spend(copy, limits::KEPT_SELECTION_STEPS);
            selections.push(Selection { declared, selected });
        }
    }
    selections
}

/// The abstract methods, and the defaults of the inputs' own interfaces. Two of the platform's never conflict.
fn methods_in_question(loaders: &LoaderGraph, supertype: &Arc<Class>) -> impl Iterator<Item = Method> {
    let defaults_count = supertype.is_interface() && loaders.copy_of(supertype).is_some();
    let methods = supertype.def().into_iter().flat_map(ClassDef::methods);
    let methods = methods.filter(move |method| defaults_count || method.access().is_abstract());
    methods.map(|method| Method { class: supertype.clone(), index: method.index() }).filter(Method::is_virtual)
}

/// The table leaves out bridges, and methods outside the API, so an abstract class of Android's may well implement a
/// method of its interfaces that it does not declare again.
fn is_left_out_of_table(loaders: &LoaderGraph, class: &Arc<Class>, declared: &Method, error: &LinkError) -> bool {
    let platform_base = class.lineage().find(|base| loaders.copy_of(base).is_none());
    loaders.is_android()
        && matches!(error, LinkError::AbstractMethod { selected: None, .. } | LinkError::NoDefault { .. })
        && declared.descriptor().contains("Ljava/lang/Object;")
        && platform_base.is_some_and(|base| {
            base.is_subtype_of(&declared.class)
                && base.def().is_some_and(|def| def.methods_named(declared.name()).next().is_some())
        })
}

/// The most that it matters when `receiver` lacks a method of `declaring`.
///
/// R8 drops a method once it has proved that no call selects it, which it can for the code that it has seen.
pub(super) fn ceiling(loaders: &LoaderGraph, receiver: CopyId, declaring: &Class) -> Severity {
    let saw_both = loaders.copy_of(declaring).is_none_or(|declaring| loaders.are_built_together(receiver, declaring));
    if saw_both && loaders.def(receiver).is_some_and(is_shrunk) { Severity::Note } else { Severity::Error }
}

impl Linkage {
    /// A call in the inputs that selects nothing has a site of its own, which knows the type that the call names. So
    /// that a class lacks a method is an error by itself only if the method is an entry point.
    pub fn leave_selections_to_calls(&mut self, entries: &[(Node, Levels)]) {
        let mut declarations: Vec<_> =
            self.sites.iter_mut().filter(|site| site.is_declaration_with_receiver()).collect();
        let mut uncalled: FxHashSet<_> = declarations.iter().filter_map(|site| site.node).collect();
        for (entry, _) in entries {
            uncalled.remove(entry);
        }
        for site in declarations.iter_mut().filter(|site| site.node.is_some_and(|call| uncalled.contains(&call))) {
            site.ceiling = site.ceiling.min(Severity::Warning);
        }
    }
}

/// R8 leaves a marker in each file that it writes.
fn is_shrunk(def: &ClassDef) -> bool {
    const MARKER: &[u8] = b"~~R8{";
    let has_marker = |text: Option<&[u8]>| text.is_some_and(|text| text.starts_with(MARKER));
    def.class_file().is_some_and(|file| has_marker(file.pool().utf8_bytes(CpIndex(1))))
        || def.dex().is_some_and(|dex| has_marker(dex.first_string_from(MARKER)))
}
