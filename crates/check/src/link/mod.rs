//! The second step of a check: linking every class and resolving every reference, in parallel.
//!
//! It yields the call graph, and each site that fails. Whether anything gets to a site is for the later steps to say.

mod call_graph;
mod code;
mod declarations;
mod effect;
mod evaluate;
mod field_stores;
mod guards;
mod handle_errors;
mod handles;
mod initializers;
mod jars;
mod lookup;
mod module_uses;
mod native;
mod outlines;
mod overrun;
mod packaging;
mod receivers;
mod reflection;
mod resolve;
mod selection;
mod services;
mod siblings;
mod site;
mod startup;
mod subclasses;
mod watch;

use std::collections::BTreeSet;
use std::ops::Range;

use clinit_linker::LoaderId;
use clinit_loaders::{Budget, CopyId, LoaderGraph};
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::call_graph::{Aspect, CallGraph, Edge, EdgeKind, Node, Nodes};
use self::code::ScannedCode;
pub(crate) use self::code::link_class;
use self::declarations::Declared;
pub(crate) use self::guards::UnsetFields;
pub(crate) use self::jars::faults_of_jars;
pub(crate) use self::overrun::Overrun;
pub use self::packaging::LOADED_EARLY;
pub(crate) use self::services::provider_not_found;
pub(crate) use self::site::{Place, Site};
pub use self::startup::{EarlyClass, EarlyLibrary, INSTALLER_CLASS, StartUp};
use self::subclasses::Subclasses;
use self::watch::Watched;
use crate::read::{Codebase, Role};

/// What linking all the classes has shown.
pub(crate) struct Linkage {
    pub calls: CallGraph,
    pub sites: Vec<Site>,
    /// By copy: the levels at which its loader gives it.
    pub loads: Vec<Levels>,
    /// The classes that strings name, and that no input has, each with a class that has the string.
    pub named_absent: BTreeSet<(Box<str>, CopyId)>,
    /// For each method that was evaluated on Android: the pcs that may set a field, with the levels at which they do.
    pub stores: FxHashMap<Node, Vec<(u32, Levels)>>,
}

/// What is known of all classes by the time that their code is read.
struct Context<'c> {
    codebase: &'c Codebase,
    loaders: &'c LoaderGraph,
    steps: &'c Budget,
    nodes: Nodes,
    /// By copy: the levels at which its loader gives it.
    loads: Vec<Levels>,
    unimplemented: Unimplemented<'c>,
    providers: Providers<'c>,
    lists: Lists<'c>,
}

/// By a method's name and descriptor: the classes on whose instances a call of it may select nothing.
type Unimplemented<'c> = FxHashMap<(&'c str, &'c str), Vec<(CopyId, Levels)>>;

/// By service: each provider's loader and name.
type Providers<'c> = FxHashMap<&'c str, Vec<(LoaderId, &'c str)>>;

/// The classes that text files list, by each text or class that leads code to them.
type Lists<'c> = FxHashMap<&'c str, Vec<CopyId>>;

impl Linkage {
    pub fn of(codebase: &Codebase) -> Result<Linkage, Overrun> {
        let loaders = &codebase.loaders;
        codebase.progress.restart(loaders.copy_count());
        let steps = &Budget::of_steps(loaders.copy_count());

        // Loading each class (JVMS §5.3).
        let (nodes, subclasses) = (Nodes::new(loaders), Subclasses::of(loaders));
        let declare = |copy| declarations::check(loaders, &nodes, &subclasses, steps, copy);
        let declared: Vec<Declared> = loaders.par_copy_ids().map(declare).collect();
        Overrun::of_either(loaders, steps)?;

        // Verifying it, and resolving what its code names (§5.4).
        let loads = declared.iter().map(|class| class.loads).collect();
        let (unimplemented, providers) = (index_unimplemented(&declared), index_providers(codebase));
        let context =
            Context { codebase, loaders, steps, nodes, loads, unimplemented, providers, lists: index_lists(codebase) };
        let scan = |batch: Range<u32>| {
            let scanned = code::scan(&context, batch.clone());
            codebase.progress.advance(batch.len());
            scanned
        };
        let mut scanned: Vec<ScannedCode> = batches(loaders).into_par_iter().with_max_len(1).map(scan).collect();
        Overrun::of_either(loaders, steps)?;
        let service_loaders: Vec<_> = scanned.iter().flat_map(|batch| &batch.service_loaders).copied().collect();
        let watched: Vec<Watched> = scanned.iter_mut().flat_map(|batch| batch.watched.drain(..)).collect();
        let Context { nodes, loads, .. } = context;
        let (mut linkage, worth_evaluating) = Linkage::merge(loaders, nodes, loads, declared, scanned);

        // The faults that depend on an instruction's operands, or on what is packed beside the code.
        linkage.sites.extend(field_stores::faults(loaders, &linkage, &watched));
        linkage.sites.extend(module_uses::faults(loaders, &linkage, &watched));
        linkage.sites.extend(native::faults(codebase, &linkage, &watched));
        linkage.sites.extend(siblings::faults(loaders, &linkage));

        // Following values through the few methods in which they matter.
        for (method, flow) in guards::apply(loaders, &mut linkage, worth_evaluating) {
            reflection::follow(loaders, &mut linkage, method, &flow.named);
            reflection::follow_members(loaders, &mut linkage, method, &flow.member_uses);
            receivers::follow(loaders, &mut linkage, method, &flow.handovers);
        }
        services::find_stranded_providers(codebase, &mut linkage, &service_loaders);
        outlines::move_to_callers(loaders, &mut linkage);
        linkage.sites.extend(packaging::faults(codebase));
        linkage.sites.extend(initializers::faults(codebase, &linkage));
        Ok(linkage)
    }

    /// Joins what the threads have found. Also gives the methods that are worth evaluating.
    fn merge(
        loaders: &LoaderGraph,
        nodes: Nodes,
        loads: Vec<Levels>,
        declared: Vec<Declared>,
        scanned: Vec<ScannedCode>,
    ) -> (Linkage, Vec<Node>) {
        let (mut sites, mut worth_evaluating, mut named_absent) = (Vec::new(), Vec::new(), BTreeSet::new());
        let gather_edges = || {
            let mut edges = Vec::with_capacity(nodes.count());
            for batch in scanned {
                edges.extend(batch.edges);
                sites.extend(batch.sites);
                worth_evaluating.extend(batch.worth_evaluating);
                named_absent.extend(batch.named_absent);
            }
            edges.resize_with(nodes.count(), SmallVec::new);
            // Lists that doubled as they grew would waste a third of the graph's memory.
            let mut added = vec![0_u32; nodes.count()];
            declared.iter().flat_map(|class| &class.edges).for_each(|(from, _)| added[from.index()] += 1);
            edges.iter_mut().zip(added).for_each(|(list, added)| list.reserve_exact(added as usize));
            for class in declared {
                class.edges.into_iter().for_each(|(from, edge)| edges[from.index()].push(edge));
                sites.extend(class.sites);
            }
            edges
        };
        let (edges, receivers) = rayon::join(gather_edges, || needed_instances(loaders, &nodes));
        let calls = CallGraph { nodes, edges, receivers };
        (Linkage { calls, sites, loads, named_absent, stores: FxHashMap::default() }, worth_evaluating)
    }
}

/// Runs of classes: long enough to share most of their references, and short enough to keep every core busy.
fn batches(loaders: &LoaderGraph) -> Vec<Range<u32>> {
    let size = (loaders.copy_count() / (8 * rayon::current_num_threads())).clamp(16, 512);
    let split = |copies: Range<u32>| copies.clone().step_by(size).map(move |at| at..copies.end.min(at + size as u32));
    loaders.elements().iter().flat_map(|element| split(element.copies())).collect()
}

fn index_unimplemented(declared: &[Declared]) -> Unimplemented<'_> {
    let mut index = Unimplemented::default();
    for (class, copy) in declared.iter().zip(0..) {
        for (name, descriptor, levels) in &class.unimplemented {
            index.entry((name, descriptor)).or_default().push((CopyId(copy), *levels));
        }
    }
    index
}

fn index_providers(codebase: &Codebase) -> Providers<'_> {
    let mut providers = Providers::default();
    for entry in &codebase.entry_points {
        if let Role::Provider(service) = &entry.role {
            providers.entry(service).or_default().push((entry.loader, &entry.class));
        }
    }
    providers
}

fn index_lists(codebase: &Codebase) -> Lists<'_> {
    let mut lists = Lists::default();
    for entry in &codebase.entry_points {
        let Role::Listed(key) = &entry.role else { continue };
        // A list may have a dot before the name of a nested class, as source code has.
        let as_nested = entry.class.rsplit_once('/').map(|(outer, nested)| format!("{outer}${nested}"));
        let mut names = [&entry.class].into_iter().chain(&as_nested);
        let Some(copy) = names.find_map(|name| codebase.loaders.first_copy(entry.loader, name)) else { continue };
        lists.entry(key).or_default().push(copy);
        // Code may have only the name of the folder, and add the file's.
        if let Some(folder) = key.rfind('/').map(|end| &key[..=end]).filter(|folder| folder.matches('/').count() > 1)
            && folder.starts_with("META-INF/")
        {
            lists.entry(folder).or_default().push(copy);
        }
    }
    lists
}

/// By method: for one that needs a receiver, the node that says that there is one.
fn needed_instances(loaders: &LoaderGraph, nodes: &Nodes) -> Vec<Option<Node>> {
    let of_class = |copy| {
        let instances = nodes.class(copy, Aspect::Instantiated);
        let methods = loaders.def(copy).into_iter().flat_map(|def| def.methods());
        methods.map(move |method| (!method.access().is_static() && !method.is_constructor()).then_some(instances))
    };
    loaders.par_copy_ids().flat_map_iter(of_class).collect()
}
