//! Guards that go through a field: one method sets it at some levels only, and another tests whether it is set.
//!
//! Finding every store takes a pass over all the code, so this is done only for the fields that are tested on the way to
//! an error.

use clinit_ir::Insn;
use clinit_linker::FieldAccess;
use clinit_loaders::limits::SUPERTYPE_CHAIN;
use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::{Constant, FieldIndex, Method};
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Judge;
use crate::Severity;
use crate::code::{Origin, Reference, Sources, for_each_reference, tested_fields};
use crate::link::{Node, UnsetFields};

/// A field, by the class that declares it and its place there.
type Declared = (CopyId, u32);

impl Judge<'_> {
    /// The methods on the way to an error that test a field which is unset at some level.
    pub fn guards_by_field(&self) -> Vec<(Node, UnsetFields)> {
        let (loaders, nodes) = (&self.codebase.loaders, &self.linkage.calls.nodes);
        let mut tests = Vec::new();
        for body in self.methods_before_errors() {
            let (copy, index) = nodes.method_of(body);
            let fields = loaders.def(copy).map(|def| tested_fields(def.method(index))).unwrap_or_default();
            tests
                .extend(fields.into_iter().filter_map(|field| Some((body, field, declaration(loaders, copy, field)?))));
        }
        let set = self.levels_that_set(&tests.iter().map(|&(.., declared)| declared).collect());
        let unset = |&(_, field, declared): &(Node, FieldIndex, Declared)| {
            Some((field, loaders.levels() - *set.get(&declared)?)).filter(|(_, levels)| !levels.is_empty())
        };
        let by_method = tests.chunk_by(|first, second| first.0 == second.0);
        let guards = by_method.map(|tests| (tests[0].0, UnsetFields::from_iter(tests.iter().filter_map(unset))));
        guards.filter(|(_, unset)| !unset.is_empty()).collect()
    }

    fn methods_before_errors(&self) -> Vec<Node> {
        let mut methods = Vec::new();
        for site in 0..self.linkage.sites.len() {
            let verdict = self.by_reach(site);
            if let Some(level) = verdict.levels.highest().filter(|_| verdict.severity == Severity::Error) {
                methods.extend(self.path(site, level));
            }
        }
        methods.retain(|&node| self.linkage.calls.nodes.is_body(node));
        methods.sort_unstable();
        methods.dedup();
        methods
    }

    /// A field that no reachable code sets at all is left out, since reflection or native code may be what sets it.
    fn levels_that_set(&self, fields: &FxHashSet<Declared>) -> FxHashMap<Declared, Levels> {
        let (loaders, nodes) = (&self.codebase.loaders, &self.linkage.calls.nodes);
        let name_of = |&(copy, index): &Declared| Some(loaders.def(copy)?.field(index).name());
        let names: FxHashSet<_> = fields.iter().filter_map(name_of).collect();
        let stores_in = |body: Node| {
            let ((copy, index), mut stores) = (nodes.method_of(body), Vec::new());
            let Some(def) = loaders.def(copy) else { return stores };
            for_each_reference(def.method(index), |pc, reference| {
                if let Reference::Field(field, FieldAccess::Put | FieldAccess::PutStatic) = reference
                    && def.field_ref(field).is_some_and(|field| names.contains(field.name))
                    && let Some(declared) = declaration(loaders, copy, field).filter(|field| fields.contains(field))
                    && !stores_zero(def.method(index), pc)
                {
                    stores.push((declared, self.guarded.at(body) & self.levels_of_store(body, pc)));
                }
            });
            stores
        };
        let may_matter = |body: &Node| !names.is_empty() && !self.unguarded.at(*body).is_empty();
        let bodies = nodes.all_bodies().into_par_iter().map(Node).filter(may_matter);
        let mut set = FxHashMap::<_, Levels>::default();
        for (field, levels) in bodies.flat_map_iter(stores_in).collect::<Vec<_>>() {
            *set.entry(field).or_default() |= levels;
        }
        set.retain(|&field, _| !has_first_value(loaders, field));
        set
    }

    fn levels_of_store(&self, body: Node, pc: u32) -> Levels {
        let Some(stores) = self.linkage.stores.get(&body) else { return Levels::ALL };
        stores.iter().filter(|&&(other, _)| other == pc).map(|&(_, levels)| levels).collect()
    }
}

/// `None` for a field of the platform, which the platform may set.
fn declaration(loaders: &LoaderGraph, user: CopyId, field: FieldIndex) -> Option<Declared> {
    let field = loaders.def(user)?.field_ref(field)?;
    let superclass = |&copy: &CopyId| loaders.first_copy_for(copy, loaders.def(copy)?.super_name()?);
    let mut lineage =
        std::iter::successors(loaders.first_copy_for(user, field.class), superclass).take(SUPERTYPE_CHAIN);
    lineage.find_map(|copy| Some((copy, loaders.def(copy)?.find_field(field.name, field.descriptor)?.index())))
}

fn has_first_value(loaders: &LoaderGraph, (copy, index): Declared) -> bool {
    let values = loaders.def(copy).map(|def| def.static_values()).unwrap_or_default();
    values
        .into_iter()
        .any(|(field, value)| field.index() == index && !matches!(value, Constant::Null | Constant::Int(0)))
}

fn stores_zero(method: Method, pc: u32) -> bool {
    let Some(sources) = Sources::of(method) else { return false };
    sources.places_of(pc).any(|place| match sources.body.insns[place] {
        Insn::PutField { src, .. } | Insn::PutStatic { src, .. } => {
            matches!(sources.source(place, src), Some(Origin::Instruction(Insn::Const { value: 0, .. })))
        }
        _ => false,
    })
}
