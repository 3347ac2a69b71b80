//! Linking every class and resolving every reference, in parallel. It yields the call graph, and each place that fails.

mod code;
mod declarations;
mod guards;
mod outlines;
mod receivers;
mod reflection;
mod resolve;
mod subclasses;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::code::link;
pub(crate) use self::reflection::{class_not_found, provider_not_found};
use crate::code::Catches;
use crate::input::Role;
use crate::link::Fault;
use crate::program::{CopyId, Program};
use crate::reach::{Aspect, CallGraph, Node, Nodes};
use crate::{Levels, Severity};

/// A place where something is thrown, if execution gets there.
#[derive(Clone)]
pub(crate) struct Site {
    pub fault: Arc<Fault>,
    pub place: Place,
    /// What must happen for execution to get there. `None` if it always does.
    pub node: Option<Node>,
    /// The instances that there must be as well.
    pub receiver: Option<Node>,
    /// The levels that have the fault.
    pub fails: Levels,
    /// The levels at which the method's own tests let the instruction run.
    pub runs: Levels,
    pub caught: Catches,
    /// The most that it can be, however reachable.
    pub ceiling: Severity,
    /// The methods that lead there, if the call graph does not know them.
    pub path: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Code {
        copy: CopyId,
        method: u32,
        pc: u32,
    },
    /// The class as a whole.
    Class(CopyId),
    /// A manifest or a service file that names the class.
    File {
        location: String,
        class: String,
    },
}

impl Site {
    pub fn new(fault: Arc<Fault>, place: Place, node: Option<Node>, fails: Levels) -> Site {
        let (runs, caught, ceiling) = (Levels::ALL, Catches::NONE, Severity::Error);
        Site { fault, place, node, receiver: None, fails, runs, caught, ceiling, path: Vec::new() }
    }
}

pub(crate) struct Scan {
    pub graph: CallGraph,
    pub sites: Vec<Site>,
    /// By copy: the levels at which its loader gives it.
    pub loads: Vec<Levels>,
    /// The packages of the classes that strings name, and that no input has.
    pub named_packages: BTreeSet<Box<str>>,
}

/// What is known of all classes by the time that their code is read.
struct Context<'p> {
    program: &'p Program,
    nodes: Nodes,
    loads: Vec<Levels>,
    /// By a method's name and descriptor: the classes on whose instances a call of it may select nothing.
    gaps: FxHashMap<(&'p str, &'p str), Vec<(CopyId, Levels)>>,
    /// By service: each provider's loader and name.
    providers: FxHashMap<&'p str, Vec<(usize, &'p str)>>,
}

impl Scan {
    pub fn of(program: &Program) -> Scan {
        program.progress.restart(program.copies.len());
        let nodes = Nodes::new(program);
        let subclasses = subclasses::Subclasses::of(program);
        let declare = |copy| declarations::check(program, &nodes, &subclasses, copy);
        let declared: Vec<_> = program.par_copy_ids().map(declare).collect();
        let mut gaps = FxHashMap::<_, Vec<_>>::default();
        for (copy, declared) in program.copy_ids().zip(&declared) {
            for (name, descriptor, levels) in &declared.gaps {
                gaps.entry((&**name, &**descriptor)).or_default().push((copy, *levels));
            }
        }
        let loads = declared.iter().map(|declared| declared.loads).collect();
        let context = Context { program, nodes, loads, gaps, providers: providers(program) };
        let scanned: Vec<_> =
            batches(program).into_par_iter().with_max_len(1).map(|it| code::scan(&context, it)).collect();
        let Context { nodes, loads, .. } = context;

        let (mut sites, mut sensitive, mut named_packages) = (Vec::new(), Vec::new(), BTreeSet::new());
        let merge = || {
            let mut edges = Vec::with_capacity(nodes.count());
            for scanned in scanned {
                edges.extend(scanned.edges);
                sites.extend(scanned.sites);
                sensitive.extend(scanned.sensitive);
                named_packages.extend(scanned.named_packages);
            }
            edges.resize_with(nodes.count(), SmallVec::new);
            for declared in declared {
                declared.edges.into_iter().for_each(|(from, edge)| edges[from.index()].push(edge));
                sites.extend(declared.sites);
            }
            edges
        };
        let (edges, receivers) = rayon::join(merge, || needed_instances(program, &nodes));
        let graph = CallGraph { nodes, edges, receivers };
        let mut scan = Scan { graph, sites, loads, named_packages };
        for (method, flow) in guards::apply(program, &mut scan, sensitive) {
            reflection::follow(program, &mut scan, method, &flow.named);
            receivers::follow(program, &mut scan, method, &flow.handovers);
        }
        outlines::move_to_callers(program, &mut scan);
        scan
    }
}

/// Runs of classes: long enough to share most of their references, and short enough to keep every core busy.
fn batches(program: &Program) -> Vec<Range<u32>> {
    let size = (program.copies.len() / (8 * rayon::current_num_threads())).clamp(16, 512);
    let split = |copies: Range<u32>| copies.clone().step_by(size).map(move |at| at..copies.end.min(at + size as u32));
    program.sources.iter().flat_map(|source| split(source.copies.clone())).collect()
}

fn providers(program: &Program) -> FxHashMap<&str, Vec<(usize, &str)>> {
    let mut providers = FxHashMap::<_, Vec<_>>::default();
    for (loader, contents) in program.contents.iter().enumerate() {
        for entry in &contents.entry_points {
            if let Role::Provider(service) = &entry.role {
                providers.entry(&**service).or_default().push((loader, &*entry.class));
            }
        }
    }
    providers
}

fn needed_instances(program: &Program, nodes: &Nodes) -> Vec<Option<Node>> {
    let of_class = |copy| {
        let instances = nodes.class(copy, Aspect::Instantiated);
        let methods = program.def(copy).into_iter().flat_map(|def| def.methods());
        methods.map(move |method| (!method.access().is_static() && !method.is_constructor()).then_some(instances))
    };
    program.par_copy_ids().flat_map_iter(of_class).collect()
}
