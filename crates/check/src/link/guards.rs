//! Narrowing each edge and fault to the levels that run its instruction.
//!
//! The methods that read `SDK_INT` are evaluated first. Each round then takes the users of the methods and fields
//! that the round before found to depend on the level.

use std::collections::BTreeMap;

use clinit_ir::{Body, lower};
use clinit_linker::FieldAccess;
use clinit_loaders::{LoaderGraph, Probe};
use clinit_model::{ClassDef, Constant, FieldIndex, Method};
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::{Evaluator, Handover, MemberUse, NamedClass, Summaries, Summary, Value};
use super::{Aspect, Linkage, Node, Place};
use crate::code::{Reference, for_each_reference};
use crate::limits;

/// What evaluating a method at every level has shown.
pub(super) struct Flow<'p> {
    runs: RunsByPc,
    /// For each store in a field, by pc: the levels at which it may store something other than zero or null.
    stores: Vec<(u32, Levels)>,
    pub named: Vec<(NamedClass<'p>, Levels)>,
    pub handovers: Vec<(Handover, Levels)>,
    pub member_uses: Vec<(MemberUse, Levels)>,
    /// The node by which others know the method, and what they should know, if anything.
    summary: Option<(Node, Vec<(Summary<'p>, Levels)>)>,
}

/// By instruction: its pc, and the levels that run it.
struct Runs(Vec<(u32, Levels)>);

/// The same, with one entry for each pc, in order.
struct RunsByPc(Vec<(u32, Levels)>);

impl Runs {
    fn of(body: &Body) -> Runs {
        Runs(body.pcs.iter().map(|&pc| (pc, Levels::NONE)).collect())
    }

    fn add(&mut self, is_reached: &[bool], levels: Levels) {
        self.0.iter_mut().zip(is_reached).filter(|(_, is_reached)| **is_reached).for_each(|(run, _)| run.1 |= levels);
    }

    fn by_pc(mut self) -> RunsByPc {
        self.0.sort_unstable_by_key(|&(pc, _)| pc);
        let of_one_pc = self.0.chunk_by(|first, second| first.0 == second.0);
        RunsByPc(of_one_pc.map(|runs| (runs[0].0, runs.iter().map(|&(_, levels)| levels).collect())).collect())
    }
}

impl RunsByPc {
    fn at(&self, pc: u32) -> Levels {
        self.0.binary_search_by_key(&pc, |&(pc, _)| pc).map_or(Levels::ALL, |index| self.0[index].1)
    }
}

/// The fields that a method tests, each with the levels at which nothing sets it.
pub(crate) type UnsetFields = Vec<(FieldIndex, Levels)>;

/// The levels of some methods' edges and of all the sites, from before they were narrowed.
pub(crate) struct SavedLevels {
    edges: Vec<(Node, Vec<Levels>)>,
    sites: Vec<Levels>,
}

impl Linkage {
    pub fn levels_of(&self, methods: impl Iterator<Item = Node>) -> SavedLevels {
        let of_edges = |node: Node| (node, self.calls.edges[node.index()].iter().map(|edge| edge.levels).collect());
        SavedLevels { edges: methods.map(of_edges).collect(), sites: self.sites.iter().map(|site| site.runs).collect() }
    }

    pub fn restore(&mut self, saved: &SavedLevels) {
        for (node, levels) in &saved.edges {
            self.calls.edges[node.index()].iter_mut().zip(levels).for_each(|(edge, &levels)| edge.levels = levels);
        }
        self.sites.iter_mut().zip(&saved.sites).for_each(|(site, &levels)| site.runs = levels);
    }

    /// Narrows each of these methods to what runs while its fields are unset.
    pub fn narrow_by_fields(&mut self, loaders: &LoaderGraph, methods: &[(Node, UnsetFields)]) {
        let runs = methods.iter().filter_map(|(node, unset)| Some((*node, runs_with(loaders, self, *node, unset)?)));
        let runs: BTreeMap<_, _> = runs.collect();
        self.narrow(&runs.iter().map(|(&node, runs)| (node, runs)).collect());
    }

    fn narrow(&mut self, runs: &BTreeMap<Node, &RunsByPc>) {
        for (node, runs) in runs {
            self.calls.edges[node.index()].iter_mut().for_each(|edge| edge.levels &= runs.at(edge.pc));
        }
        for site in &mut self.sites {
            if let (Some(runs), Place::Code { pc, .. }) = (site.node.and_then(|node| runs.get(&node)), &site.place) {
                site.runs &= runs.at(*pc);
            }
        }
    }
}

fn runs_with(loaders: &LoaderGraph, linkage: &Linkage, node: Node, unset: &UnsetFields) -> Option<RunsByPc> {
    let (copy, index) = linkage.calls.nodes.method_of(node);
    let (body, summaries) = (lower(loaders.def(copy)?, index).ok()?, Summaries::default());
    let run = |probe: &mut Probe| {
        let mut evaluator = Evaluator::new(probe, &linkage.calls, &summaries, node, &body);
        evaluator.unset_fields = unset;
        evaluator.run(&[]);
        evaluator.is_reached
    };
    let mut runs = Runs::of(&body);
    loaders.across(linkage.loads[copy.index()], run).for_each(|(is_reached, levels)| runs.add(&is_reached, levels));
    Some(runs.by_pc())
}

/// Gives what was learnt of each method that was evaluated.
pub(super) fn apply<'p>(
    loaders: &'p LoaderGraph,
    linkage: &mut Linkage,
    mut batch: Vec<Node>,
) -> BTreeMap<Node, Flow<'p>> {
    let (mut flows, mut summaries) = (BTreeMap::new(), Summaries::default());
    for _ in 0..=limits::GUARD_HELPERS {
        let evaluate = |&node: &Node| Some((node, evaluate(loaders, linkage, &summaries, node)?));
        let round: Vec<_> = batch.par_iter().filter_map(evaluate).collect();
        let mut changed = FxHashSet::default();
        for (node, mut flow) in round {
            if let Some((key, summary)) = flow.summary.take().filter(|(key, new)| summaries.get(key) != Some(new)) {
                summaries.insert(key, summary);
                changed.insert(key);
            }
            flows.insert(node, flow);
        }
        if changed.is_empty() {
            break;
        }
        let calls = &linkage.calls;
        let mut may_lead_there = vec![false; calls.nodes.count()];
        let dispatches = changed.iter().filter_map(|&node| Some(calls.nodes.dispatch(calls.nodes.body_of(node)?)));
        changed.iter().copied().chain(dispatches).for_each(|node| may_lead_there[node.index()] = true);
        let uses_changed = |node: &Node| {
            calls.edges[node.index()].iter().any(|edge| may_lead_there[edge.to.index()] && calls.target(edge).is_some())
        };
        batch = calls.nodes.all_bodies().into_par_iter().map(Node).filter(uses_changed).collect();
        // No edge leads from the readers of an instance's field to the constructor that has set it.
        let sets_fields = |node: &&Node| {
            calls.nodes.is_body(**node) && summaries[*node].iter().any(|(summary, _)| !summary.stores.is_empty())
        };
        let classes = changed.iter().filter(sets_fields).map(|&node| calls.nodes.method_of(node).0);
        batch.extend(classes.flat_map(|class| calls.nodes.bodies(class)).map(Node));
        batch.sort_unstable();
        batch.dedup();
    }

    linkage.narrow(&flows.iter().map(|(&node, flow)| (node, &flow.runs)).collect());
    if loaders.is_android() {
        linkage.stores = flows.iter_mut().map(|(&node, flow)| (node, std::mem::take(&mut flow.stores))).collect();
    }
    flows
}

fn evaluate<'p>(
    loaders: &'p LoaderGraph,
    linkage: &Linkage,
    summaries: &Summaries<'p>,
    node: Node,
) -> Option<Flow<'p>> {
    let (copy, index) = linkage.calls.nodes.method_of(node);
    let method = loaders.def(copy)?.method(index);
    let body = lower(method.class(), index).ok()?;
    let run = |probe: &mut Probe<'p>| {
        let mut evaluator = Evaluator::new(probe, &linkage.calls, summaries, node, &body);
        evaluator.run(&[]);
        let Evaluator { summary, is_reached, setting_stores, named, handovers, mut member_uses, .. } = evaluator;
        if !body.handlers.is_empty() && member_uses.values().any(MemberUse::fails) {
            let mut calm = Evaluator::new(probe, &linkage.calls, summaries, node, &body);
            calm.expects_no_surprise = true;
            calm.run(&[]);
            member_uses.iter_mut().for_each(|(&at, used)| used.is_fallback = !calm.is_reached[at]);
        }
        (summary, is_reached, setting_stores, named, handovers, member_uses)
    };
    let (mut runs, mut stores) = (Runs::of(&body), Vec::new());
    let (mut named, mut handovers, mut member_uses, mut by_level) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (outcome, levels) in loaders.across(linkage.loads[copy.index()], run) {
        let (mut summary, is_reached, setting_stores, names, objects, members) = outcome;
        runs.add(&is_reached, levels);
        stores.extend(setting_stores.into_iter().map(|at| (body.pcs[at], levels)));
        named.extend(names.into_iter().map(|name| (name, levels)));
        handovers.extend(objects.into_values().map(|handover| (handover, levels)));
        member_uses.extend(members.into_values().map(|used| (used, levels)));
        summary.stores = match method.name() {
            "<clinit>" => settled_statics(method.class(), &summary.stores),
            "<init>" => settled_instance_fields(method, &summary.stores),
            _ => Vec::new(),
        };
        by_level.push((summary, levels));
    }
    let key = if method.is_class_initializer() { linkage.calls.nodes.class(copy, Aspect::Initialized) } else { node };
    let tells =
        |summary: &Summary| !summary.stores.is_empty() || key == node && summary.result.is_none_or(Value::is_constant);
    let is_informative = by_level.iter().any(|(summary, _)| tells(summary)) || may_test_its_argument(method, &body);
    Some(Flow {
        runs: runs.by_pc(),
        stores,
        named,
        handovers,
        member_uses,
        summary: is_informative.then_some((key, by_level)),
    })
}

/// Such as `isAtLeast(int)`, `requireLevel(int)` or `findOptionalClass(String)`.
fn may_test_its_argument(method: Method, body: &Body) -> bool {
    let Some((parameters, result)) = method.descriptor().split_once(')') else { return false };
    let takes_constant = parameters.starts_with("(I") || parameters.starts_with("(Ljava/lang/String;");
    takes_constant && matches!(result, "Z" | "V" | "Ljava/lang/Class;") && body.insns.len() <= limits::GUARD_HELPER_SIZE
}

type Stores<'p> = Vec<(&'p str, Value<'p>)>;

/// The names of the fields that some methods of a class write.
fn fields_written<'p>(methods: impl Iterator<Item = Method<'p>>) -> FxHashSet<&'p str> {
    let mut names = FxHashSet::default();
    for method in methods {
        for_each_reference(method, |_, reference| {
            if let Reference::Field(index, FieldAccess::Put | FieldAccess::PutStatic) = reference {
                names.extend(method.class().field_ref(index).map(|field| field.name));
            }
        });
    }
    names
}

/// The final fields that this constructor alone writes, with a known value.
fn settled_instance_fields<'p>(constructor: Method<'p>, stores: &Stores<'p>) -> Stores<'p> {
    let def = constructor.class();
    let is_final = |name| def.fields_named(name).all(|field| field.access().is_final() && !field.access().is_static());
    let mut known = stores.clone();
    known.retain(|&(name, value)| matches!(value, Value::Int(_) | Value::Level) && is_final(name));
    if !known.is_empty() {
        let written_elsewhere = fields_written(def.methods().filter(|method| method.index() != constructor.index()));
        known.retain(|(name, _)| !written_elsewhere.contains(name));
    }
    known
}

/// The static fields that keep for good a value which is known once the initialiser has made these stores.
fn settled_statics<'p>(def: &'p ClassDef, stores: &Stores<'p>) -> Stores<'p> {
    let written_later = fields_written(def.methods().filter(|method| !method.is_class_initializer()));
    let has_nestmates = def.nest_host().is_some() || !def.nest_members().is_empty();
    let stores: FxHashMap<_, _> = stores.iter().copied().collect();
    let has_first_value: FxHashSet<_> =
        def.static_values().into_iter().filter(|(_, value)| !is_zero(*value)).map(|(field, _)| field.index()).collect();
    let statics = def.fields().filter(|field| field.access().is_static() && !written_later.contains(field.name()));
    let settled = statics.filter(|field| !has_first_value.contains(&field.index())).filter_map(|field| {
        let (stored, access) = (stores.get(field.name()).copied(), field.access());
        let is_closed = access.is_private() && !has_nestmates;
        match stored {
            Some(value @ (Value::Int(_) | Value::Level)) if access.is_final() => Some((field.name(), value)),
            // Some path may skip the store to a field that is not final, so only its default can be relied on.
            None | Some(Value::Int(0)) if is_closed => Some((field.name(), Value::Int(0))),
            Some(Value::Level) if is_closed => Some((field.name(), Value::Level)),
            _ => None,
        }
    });
    settled.collect()
}

fn is_zero(constant: Constant) -> bool {
    matches!(constant, Constant::Null | Constant::Int(0))
}
