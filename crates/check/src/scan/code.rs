//! One class's code: its verification, and the edges and faults of each instruction.

use std::ops::Range;
use std::sync::Arc;

use clinit_linker::{Class, Failure, LinkError, check_links};
use clinit_model::Method;
use clinit_model::descriptor::class_name_of;
use smallvec::SmallVec;

use super::resolve::{Effect, Memo, Resolver};
use super::{Context, Place, Site};
use crate::code::{Catches, Handlers, Reference, for_each_reference, uses_tested_field};
use crate::link::{Fault, Probe};
use crate::program::CopyId;
use crate::reach::{Aspect, Edge, EdgeKind, Node};
use crate::{Levels, Severity};

#[derive(Default)]
pub(super) struct Scanned {
    /// By method.
    pub edges: Vec<SmallVec<[Edge; 1]>>,
    pub sites: Vec<Site>,
    /// The methods that read the API level or look a class up by name.
    pub sensitive: Vec<Node>,
    pub named_packages: Vec<Box<str>>,
}

/// Scans a run of classes of one source.
pub(super) fn scan(context: &Context, copies: Range<u32>) -> Scanned {
    let (mut scanned, mut memo) = (Scanned::default(), Memo::default());
    copies.clone().for_each(|copy| scan_class(context, CopyId(copy), &mut memo, &mut scanned));
    context.program.progress.advance(copies.len());
    scanned
}

fn scan_class<'p>(context: &Context<'p>, copy: CopyId, memo: &mut Memo<'p>, scanned: &mut Scanned) {
    let Some(def) = context.program.def(copy) else { return };
    let loads = context.loads[copy.index()];
    if loads.is_empty() {
        return scanned.edges.extend(def.methods().map(|_| SmallVec::new()));
    }
    let linked = Some(context.nodes.class(copy, Aspect::Linked));
    for (faults, levels) in context.program.across(loads, |probe| link(probe, copy)) {
        scanned.sites.extend(faults.into_iter().map(|(fault, place)| Site::new(fault, place, linked, levels)));
    }
    let (mut resolver, mut edges) = (Resolver::new(context, copy, def, memo), Vec::new());
    for method in def.methods() {
        scan_method(context, copy, method, &mut resolver, &mut edges, scanned);
        scanned.edges.push(SmallVec::from_slice(&edges));
        edges.clear();
    }
}

/// What is thrown as the class is linked, before any of its handlers is in place.
pub(crate) fn link(probe: &mut Probe, copy: CopyId) -> Vec<(Arc<Fault>, Place)> {
    let Some(class) = probe.class_of(copy) else { return Vec::new() };
    probe.assume_doubts_about(&class);
    let mut faults = verify(probe, copy, &class);
    if let Err(failure) = check_links(probe, &class) {
        faults.push((probe.fault(failure, class.loader), Place::Class(copy)));
    }
    faults
}

fn verify(probe: &mut Probe, copy: CopyId, class: &Arc<Class>) -> Vec<(Arc<Fault>, Place)> {
    let program = probe.program;
    let failures = if class.is_dex() {
        clinit_verify::verify(probe, class).err().map(|failure| (failure, Place::Class(copy))).into_iter().collect()
    } else {
        let place = |it: clinit_verify::Fault<_>| (it.failure, Place::Code { copy, method: it.method, pc: it.pc });
        clinit_verify::faults(probe, class).into_iter().map(place).collect::<Vec<_>>()
    };
    // Android's verifier leaves a missing class to the instruction that needs it.
    let is_hard = |failure: &Failure<_>| matches!(failure, Failure::Link { error, .. } if matches!(**error, LinkError::Rejected { .. }));
    let failures: Vec<_> = failures.into_iter().filter(|it| !program.is_android() || is_hard(&it.0)).collect();
    if failures.is_empty() && !program.worlds.dalvik.contains(probe.level) {
        probe.holds = probe.same_lineage;
    } else if !failures.is_empty() {
        probe.holds = Levels::NONE;
    }
    failures.into_iter().map(|(failure, place)| (probe.fault(failure, class.loader), place)).collect()
}

fn scan_method<'p>(
    context: &Context<'p>,
    copy: CopyId,
    method: Method<'p>,
    resolver: &mut Resolver<'_, 'p>,
    edges: &mut Vec<Edge>,
    scanned: &mut Scanned,
) {
    let body = context.nodes.body(copy, method.index());
    let first_site = scanned.sites.len();
    let (mut is_sensitive, mut loads_services) = (false, false);
    let (mut made, mut calls) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 32]>::new());
    for_each_reference(method, |pc, reference| {
        if let Reference::Method(index, invoke) = reference {
            calls.push((index, invoke));
        }
        for effect in resolver.effects(method, reference) {
            match *effect {
                Effect::Edge { to, levels, kind } => edges.push(Edge { to, levels, pc, catches: Catches::NONE, kind }),
                Effect::Fault { ref fault, levels, receiver, ceiling } => {
                    let place = Place::Code { copy, method: method.index(), pc };
                    scanned.sites.push(Site {
                        receiver,
                        ceiling,
                        ..Site::new(fault.clone(), place, Some(body), levels)
                    });
                }
                Effect::Makes(class) => made.push(class),
                Effect::Sensitive => is_sensitive = true,
                Effect::NamesAbsent(ref package) => scanned.named_packages.push(package.clone()),
                Effect::LoadsServices => loads_services = true,
            }
        }
    });
    made.sort_unstable();
    made.dedup();
    is_sensitive |= !made.is_empty() && super::receivers::may_mismatch(context.program, copy, &made, &calls);
    scanned.sensitive.extend(is_sensitive.then_some(body));
    let sites = &mut scanned.sites[first_site..];
    if !edges.is_empty() || !sites.is_empty() {
        let handlers = Handlers::of(method);
        for edge in edges.iter_mut().filter(|edge| edge.kind != EdgeKind::Deferred) {
            let caught = handlers.at(edge.pc);
            edge.catches = if edge.kind == EdgeKind::AbstractCall { caught.by_name } else { caught.any };
        }
        for site in sites {
            let Place::Code { pc, .. } = site.place else { continue };
            site.caught = handlers.at(pc).any;
            let is_of_platform = || context.program.library.history(class_name_of(&site.fault.symbol)).is_some();
            if site.fault.is_missing_class() && is_of_platform() && uses_tested_field(method, pc) {
                site.runs = Levels::ALL - site.fails;
            }
            if site.fault.error == super::reflection::SERVICE_ERROR && !loads_services {
                site.ceiling = Severity::Warning;
            }
        }
    }
    edges.sort_by_key(|edge| edge.pc);
    if method.access().is_static() || method.is_constructor() {
        edges.push(Edge::implied(context.nodes.class(copy, Aspect::Initialized)));
    }
}
