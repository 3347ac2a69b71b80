//! Guards that go through a field: one method sets it at some levels only, and another tests whether it is set.
//!
//! Finding every store takes a pass over all the code, so this is done only for the fields that are tested on the way to
//! an error.

use clinit_ir::Insn;
use clinit_loaders::limits::SUPERTYPE_CHAIN;
use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::{Constant, FieldIndex, Method};
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Judge;
use crate::code::{Origin, Reference, Sources, for_each_reference, tested_fields};
use crate::link::{Linkage, Node, UnsetFields};
use crate::reach::{Entries, Pass, Reach};
use crate::{Severity, limits};

/// A field, by the class that declares it and its place there.
type Declared = (CopyId, u32);

/// Some methods' tests of fields, and all the stores to those fields.
pub(crate) struct FieldGuards {
    /// In the order of the methods.
    tests: Vec<Test>,
    stores: Vec<Store>,
}

struct Test {
    method: Node,
    field: FieldIndex,
    declared: Declared,
}

/// An instruction that may set a field to something other than zero or null.
struct Store {
    declared: Declared,
    method: Node,
    /// The levels at which it does so if its method runs.
    levels: Levels,
}

impl FieldGuards {
    pub fn methods(&self) -> impl Iterator<Item = Node> {
        self.tests.iter().map(|test| test.method)
    }

    /// Narrows the testing methods to what can run.
    ///
    /// A store may itself be behind a test of its field, as in a method that copies an object. So this starts from the
    /// assumption that no field is set, and widens that until it holds.
    pub fn apply(&self, loaders: &LoaderGraph, linkage: &mut Linkage, entries: &Entries) {
        let before = linkage.levels_of(self.methods());
        let mut set = FxHashMap::<Declared, Levels>::default();
        for _ in 0..limits::FIELD_GUARD_ROUNDS {
            linkage.narrow_by_fields(loaders, &self.unset_fields(&set));
            let (reach, assumed) = (Reach::compute(&linkage.calls, &entries.actual, Pass::Guarded), set.clone());
            for store in &self.stores {
                let levels = store.levels & reach.at(store.method);
                if !levels.is_empty() {
                    *set.entry(store.declared).or_default() |= levels;
                }
            }
            if set == assumed {
                return;
            }
            linkage.restore(&before);
        }
    }

    fn unset_fields(&self, set: &FxHashMap<Declared, Levels>) -> Vec<(Node, UnsetFields)> {
        let unset = |test: &Test| (test.field, Levels::ALL - set.get(&test.declared).copied().unwrap_or_default());
        let by_method = self.tests.chunk_by(|first, second| first.method == second.method);
        by_method.map(|tests| (tests[0].method, tests.iter().map(unset).collect())).collect()
    }
}

impl Judge<'_> {
    /// All the tests of the fields that are tested on the way to an error, if one is in a method that was not `tried`.
    pub fn field_guards(&self, tried: &[Node]) -> Option<FieldGuards> {
        let on_the_way: Vec<_> =
            self.methods_before_errors().into_iter().flat_map(|method| self.tests_in(method)).collect();
        on_the_way.iter().find(|test| !tried.contains(&test.method))?;
        let mut guards = self.uses_of(&on_the_way.iter().map(|test| test.declared).collect());
        // If no reachable code sets a field at all, reflection or native code may be what does.
        let stored: FxHashSet<_> = guards.stores.iter().map(|store| store.declared).collect();
        guards.tests.retain(|test| stored.contains(&test.declared));
        guards.tests.iter().any(|test| !tried.contains(&test.method)).then_some(guards)
    }

    fn tests_in(&self, method: Node) -> Vec<Test> {
        let (loaders, (copy, index)) = (&self.codebase.loaders, self.linkage.calls.nodes.method_of(method));
        let test = |field| Some(Test { method, field, declared: declaration(loaders, copy, field)? });
        let fields = loaders.def(copy).map(|def| tested_fields(def.method(index))).unwrap_or_default();
        fields.into_iter().filter_map(test).filter(|test| !has_first_value(loaders, test.declared)).collect()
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

    /// The tests of these fields and the stores to them, in all the code that is reached at any level.
    fn uses_of(&self, fields: &FxHashSet<Declared>) -> FieldGuards {
        let (loaders, nodes) = (&self.codebase.loaders, &self.linkage.calls.nodes);
        let name_of = |&(copy, index): &Declared| Some(loaders.def(copy)?.field(index).name());
        let names: FxHashSet<_> = fields.iter().filter_map(name_of).collect();
        let uses_in = |method: Node| {
            let (copy, index) = nodes.method_of(method);
            let (def, mut stores, mut reads) = (loaders.def(copy)?, Vec::new(), false);
            for_each_reference(def.method(index), |pc, reference| {
                let Reference::Field(field, access) = reference else { return };
                let has_name = def.field_ref(field).is_some_and(|field| names.contains(field.name));
                let declared = has_name.then(|| declaration(loaders, copy, field)).flatten();
                let Some(declared) = declared.filter(|declared| fields.contains(declared)) else { return };
                reads |= !access.is_put();
                if access.is_put() && !stores_zero(def.method(index), pc) {
                    stores.push(Store { declared, method, levels: self.levels_of_store(method, pc) });
                }
            });
            let mut tests = if reads { self.tests_in(method) } else { Vec::new() };
            tests.retain(|test| fields.contains(&test.declared));
            (!tests.is_empty() || !stores.is_empty()).then_some((tests, stores))
        };
        let reached = nodes.all_bodies().into_par_iter().map(Node).filter(|&body| !self.unguarded.at(body).is_empty());
        let (tests, stores): (Vec<_>, Vec<_>) = reached.filter_map(uses_in).unzip();
        FieldGuards { tests: tests.into_iter().flatten().collect(), stores: stores.into_iter().flatten().collect() }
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
