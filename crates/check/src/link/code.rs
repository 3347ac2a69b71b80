//! One class's code: its verification, and the edges and faults of each instruction.

use std::ops::Range;
use std::sync::Arc;

use clinit_linker::{Class, Failure, LinkError, check_links};
use clinit_loaders::{CopyId, Fault, Probe};
use clinit_model::descriptor::class_name_of;
use clinit_model::{Method, MethodRef};
use clinit_platform::Levels;
use smallvec::SmallVec;

use super::effect::Effect;
use super::resolve::{Memo, Resolver};
use super::services::SERVICE_ERROR;
use super::watch::Watched;
use super::{Aspect, Context, Edge, EdgeKind, Node, Place, Site, receivers};
use crate::Severity;
use crate::code::{Catches, Handlers, Reference, for_each_reference, uses_tested_field};

#[derive(Default)]
pub(super) struct ScannedCode {
    /// By method.
    pub edges: Vec<SmallVec<[Edge; 1]>>,
    pub sites: Vec<Site>,
    /// The methods that read the API level, look a class or a member up, or may hand an object to the wrong call.
    pub worth_evaluating: Vec<Node>,
    /// The methods that use `ServiceLoader`.
    pub service_loaders: Vec<Node>,
    pub named_absent: Vec<(Box<str>, CopyId)>,
    pub watched: Vec<Watched>,
}

/// Scans a run of classes of one path element.
pub(super) fn scan(context: &Context, copies: Range<u32>) -> ScannedCode {
    let (mut scanned, mut memo) = (ScannedCode::default(), Memo::default());
    for copy in copies.take_while(|_| context.steps.overrun().is_none()) {
        scan_class(context, CopyId(copy), &mut memo, &mut scanned);
    }
    scanned
}

fn scan_class<'c>(context: &Context<'c>, copy: CopyId, memo: &mut Memo<'c>, scanned: &mut ScannedCode) {
    let Some(def) = context.loaders.def(copy) else { return };
    let loads = context.loads[copy.index()];
    if loads.is_empty() {
        return scanned.edges.extend(def.methods().map(|_| SmallVec::new()));
    }
    let linked = Some(context.nodes.class(copy, Aspect::Linked));
    let link = |probe: &mut Probe| (link_class(probe, copy), probe.steps());
    for ((faults, steps), levels) in context.loaders.across(loads, link) {
        if !context.steps.spend(copy, steps) {
            return;
        }
        scanned.sites.extend(faults.into_iter().map(|(fault, place)| Site::new(fault, place, linked, levels)));
    }
    let mut scan = ClassScan { context, copy, resolver: Resolver::new(context, copy, def, memo), edges: Vec::new() };
    for method in def.methods() {
        scan.method(method, scanned);
    }
}

/// What is thrown as the class is linked (JVMS §5.4.1 and §5.4.2), before any of its handlers is in place.
pub(crate) fn link_class(probe: &mut Probe, copy: CopyId) -> Vec<(Arc<Fault>, Place)> {
    let Some(class) = probe.class_of(copy) else { return Vec::new() };
    probe.assume_doubts_about(&class);
    let mut faults = verify(probe, copy, &class);
    if let Err(failure) = check_links(probe, &class) {
        faults.push((probe.fault(failure, class.loader), Place::Class(copy)));
    }
    faults
}

fn verify(probe: &mut Probe, copy: CopyId, class: &Arc<Class>) -> Vec<(Arc<Fault>, Place)> {
    let mut failures = Vec::new();
    if class.is_dex() {
        failures.extend(clinit_verify::verify(probe, class).err().map(|failure| (failure, Place::Class(copy))));
    } else {
        for clinit_verify::Fault { failure, method, pc } in clinit_verify::faults(probe, class) {
            failures.push((failure, Place::Code { copy, method, pc }));
        }
    }
    // Android's verifier leaves a missing class to the instruction that needs it.
    if probe.graph.is_android() {
        failures.retain(|(failure, _)| is_rejection(failure));
    }
    if failures.is_empty() {
        probe.depends_only_on_lineage();
    } else {
        // A rejection can turn on any of a class's interfaces, so each level is asked for itself.
        probe.exact_level();
    }
    failures.into_iter().map(|(failure, place)| (probe.fault(failure, class.loader), place)).collect()
}

fn is_rejection(failure: &Failure<Arc<Fault>>) -> bool {
    matches!(failure, Failure::Link { error, .. } if matches!(**error, LinkError::Rejected { .. }))
}

/// A class's name that is only compared with another, as in `"p.C".equals(x.getClass().getName())`, makes no instance.
fn forget_if_compared(edges: &mut Vec<Edge>, named_by_string: &mut Range<usize>, call: Option<MethodRef>) {
    match call.map(|call| call.name) {
        Some("getClass" | "getName" | "getCanonicalName" | "getTypeName") => return,
        Some("equals" | "areEqual" | "equalsIgnoreCase" | "startsWith" | "endsWith" | "contains") => {
            edges.drain(named_by_string.clone());
        }
        _ => {}
    }
    *named_by_string = 0..0;
}

struct ClassScan<'a, 'c> {
    context: &'a Context<'c>,
    copy: CopyId,
    resolver: Resolver<'a, 'c>,
    /// Those of the method being scanned. One buffer serves all the class's methods.
    edges: Vec<Edge>,
}

impl<'c> ClassScan<'_, 'c> {
    fn method(&mut self, method: Method<'c>, scanned: &mut ScannedCode) {
        let first_site = scanned.sites.len();
        let loads_services = self.resolve_references(method, scanned);
        let sites = &mut scanned.sites[first_site..];
        if !self.edges.is_empty() || !sites.is_empty() {
            let handlers = Handlers::of(method);
            self.put_edges_under(&handlers);
            for site in sites {
                self.qualify(site, method, &handlers, loads_services);
            }
        }
        self.edges.sort_by_key(|edge| edge.pc);
        // JVMS §5.5: a class is initialised before its static methods or constructors run.
        if method.access().is_static() || method.is_constructor() {
            self.edges.push(Edge::implied(self.context.nodes.class(self.copy, Aspect::Initialized)));
        }
        scanned.edges.push(SmallVec::from_slice(&self.edges));
        self.edges.clear();
    }

    /// Adds the edges and sites of each instruction. Gives whether the method uses `ServiceLoader`.
    fn resolve_references(&mut self, method: Method<'c>, scanned: &mut ScannedCode) -> bool {
        let (copy, body) = (self.copy, self.context.nodes.body(self.copy, method.index()));
        let (mut is_worth_evaluating, mut loads_services) = (false, false);
        let (mut made, mut calls) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 32]>::new());
        // The edges that the last string has made, until a call shows what the string is for.
        let mut named_by_string = 0..0;
        for_each_reference(method, |pc, reference| {
            if let Reference::Method(index, invoke) = reference {
                calls.push((index, invoke));
                if !named_by_string.is_empty() {
                    forget_if_compared(&mut self.edges, &mut named_by_string, method.class().method_ref(index));
                }
            }
            let first_edge = self.edges.len();
            for effect in self.resolver.effects(method, reference) {
                match *effect {
                    Effect::Edge { to, levels, kind } => {
                        self.edges.push(Edge { to, levels, pc, catches: Catches::NONE, kind });
                    }
                    Effect::Fault { ref fault, levels, receiver, ceiling } => {
                        let place = Place::Code { copy, method: method.index(), pc };
                        let site = Site::new(fault.clone(), place, Some(body), levels);
                        scanned.sites.push(Site { receiver, ceiling, ..site });
                    }
                    Effect::Makes(class) => made.push(class),
                    Effect::WorthEvaluating => is_worth_evaluating = true,
                    Effect::NamesAbsent(ref class) => scanned.named_absent.push((class.clone(), copy)),
                    Effect::Watched(watch) => scanned.watched.push(Watched { watch, body, pc }),
                    Effect::LoadsServices => loads_services = true,
                }
            }
            if matches!(reference, Reference::String(_)) && self.edges.len() > first_edge {
                named_by_string = first_edge..self.edges.len();
            }
        });
        scanned.service_loaders.extend(loads_services.then_some(body));
        made.sort_unstable();
        made.dedup();
        if is_worth_evaluating
            || !made.is_empty() && receivers::may_mismatch(self.context.loaders, copy, method, &made, &calls)
        {
            scanned.worth_evaluating.push(body);
        }
        loads_services
    }

    fn put_edges_under(&mut self, handlers: &Handlers) {
        for edge in self.edges.iter_mut().filter(|edge| edge.kind != EdgeKind::Deferred) {
            let caught = handlers.at(edge.pc);
            edge.catches = if edge.kind == EdgeKind::AbstractCall { caught.by_name } else { caught.any };
        }
    }

    /// Adds to a site what the rest of its method says about it.
    fn qualify(&self, site: &mut Site, method: Method, handlers: &Handlers, loads_services: bool) {
        let Place::Code { pc, .. } = site.place else { return };
        site.caught = handlers.at(pc).any;
        let is_of_platform = || self.context.loaders.library().history(class_name_of(&site.fault.symbol)).is_some();
        if site.fault.is_missing_class() && is_of_platform() && uses_tested_field(method, pc) {
            site.runs = Levels::ALL - site.fails;
        }
        // The literal of a service's class may be there for some other reason.
        if site.fault.error == SERVICE_ERROR && !loads_services {
            site.ceiling = Severity::Warning;
        }
    }
}
