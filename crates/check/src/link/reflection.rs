//! What code asks for by name: a class through `Class.forName` or `loadClass`, and a member through reflection.

use std::sync::Arc;

use clinit_linker::{Failure, LinkError, LoaderId, load};
use clinit_loaders::{Asker, CLASS_NOT_FOUND, CopyId, Fault, LoaderGraph, Probe};
use clinit_model::Method;
use clinit_model::descriptor::internal_name;
use clinit_platform::Levels;

use super::evaluate::{MemberUse, NamedClass};
use super::lookup::Member;
use super::{Aspect, Edge, EdgeKind, Linkage, Node, Nodes, Place, Site};
use crate::Severity;
use crate::code::{Catches, Handlers, Reference, for_each_reference};

/// Adds the edges and faults of the look-ups that the method at `body` makes.
pub(super) fn follow(loaders: &LoaderGraph, linkage: &mut Linkage, body: Node, lookups: &[(NamedClass, Levels)]) {
    let (copy, index) = linkage.calls.nodes.method_of(body);
    let Some(def) = loaders.def(copy).filter(|_| !lookups.is_empty()) else { return };
    let (handlers, strings) = (Handlers::of(def.method(index)), strings_of(def.method(index)));
    for &(lookup, runs) in lookups {
        let (pc, internal) = (lookup.pc, internal_name(lookup.name));
        let (loader, caught) = (loader_asked(loaders, copy, lookup, &internal), handlers.at(pc).any);
        let ask = |probe: &mut Probe| look_up(probe, loader, lookup, &internal);
        for (outcome, levels) in loaders.across(linkage.loads[copy.index()], ask) {
            // A class that fails to load is as reachable as the code that tries to.
            let target = *outcome.as_ref().unwrap_or(&loaders.first_copy(loader, &internal));
            let reached = target.map(|class| reflected_nodes(loaders, &linkage.calls.nodes, class, &strings));
            for to in reached.unwrap_or_default() {
                linkage.calls.add(body, Edge { to, levels: levels & runs, pc, catches: caught, kind: EdgeKind::Use });
            }
            if let Err(fault) = outcome {
                let ceiling = if lookup.in_own_loader { Severity::Error } else { Severity::Warning };
                let site = Site::new(fault, Place::Code { copy, method: index, pc }, Some(body), levels);
                linkage.sites.push(Site { runs, caught, ceiling, ..site });
            }
        }
    }
}

/// Adds an edge to each member that the method at `body` finds, and a site for each that it does not.
pub(super) fn follow_members(loaders: &LoaderGraph, linkage: &mut Linkage, body: Node, uses: &[(MemberUse, Levels)]) {
    let (copy, method) = linkage.calls.nodes.method_of(body);
    let Some(def) = loaders.def(copy).filter(|_| !uses.is_empty()) else { return };
    let handlers = Handlers::of(def.method(method));
    for &(ref used, levels) in uses {
        let (pc, caught) = (used.pc, handlers.at(used.pc).any);
        match &used.outcome {
            Ok(member) => {
                // What the member throws comes wrapped in a checked exception, which goes where this other one does.
                let is_swallowed = caught.meets(Catches::only("java/lang/IllegalAccessException"));
                let catches = if is_swallowed { Catches::ALL } else { caught };
                for to in nodes_of_member(loaders, &linkage.calls.nodes, member) {
                    linkage.calls.add(body, Edge { to, levels, pc, catches, kind: EdgeKind::Use });
                }
            }
            Err(fault) => {
                let site = Site::new(fault.clone(), Place::Code { copy, method, pc }, Some(body), levels);
                let runs = if used.is_fallback { Levels::NONE } else { levels };
                let caught = if caught.meets(used.exception()) { Catches::only(fault.error) } else { Catches::NONE };
                linkage.sites.push(Site { runs, caught, ..site });
            }
        }
    }
}

/// A member that is looked up is taken to be used.
fn nodes_of_member(loaders: &LoaderGraph, nodes: &Nodes, member: &Member) -> Vec<Node> {
    let Some(owner) = loaders.copy_of(member.class()) else { return Vec::new() };
    match member {
        Member::Field(field) if field.access().is_static() => vec![nodes.class(owner, Aspect::Initialized)],
        Member::Field(_) => Vec::new(),
        Member::Method(method) => match nodes.body(owner, method.index) {
            body if method.is_constructor() => vec![body, nodes.class(owner, Aspect::Instantiated)],
            body if method.access().is_static() => vec![body],
            body => vec![nodes.dispatch(body)],
        },
    }
}

/// A loader that the code picks is taken to be its own, or else one that has the class, if any has.
fn loader_asked(loaders: &LoaderGraph, user: CopyId, lookup: NamedClass, internal: &str) -> LoaderId {
    let may_be_other = !lookup.in_own_loader && loaders.first_copy_for(user, internal).is_none();
    let elsewhere = loaders.copies_of(internal).first().filter(|_| may_be_other);
    loaders.loader_of(*elsewhere.unwrap_or(&user))
}

/// The class, if it is one of the inputs'.
fn look_up(
    probe: &mut Probe,
    loader: LoaderId,
    lookup: NamedClass,
    internal: &str,
) -> Result<Option<CopyId>, Arc<Fault>> {
    if lookup.name.contains('/') {
        let missing = probe.fault(LinkError::NoClassDef { name: internal.into() }.into(), loader);
        return Err(missing.surfacing_as(CLASS_NOT_FOUND, lookup.name.into()));
    }
    match load(probe, loader, internal) {
        Ok(class) => Ok(probe.graph.copy_of(&class)),
        Err(failure @ Failure::Link { .. }) => {
            let asker = if lookup.is_for_name { Asker::Runtime } else { Asker::LoadClass };
            let message = probe.describe_miss(loader, lookup.name, asker);
            Err(probe.fault(failure, loader).surfacing_as(CLASS_NOT_FOUND, message))
        }
        Err(failure) => Err(probe.fault(failure, loader)),
    }
}

/// A method of the class whose name is among the strings nearby is taken to be called.
fn reflected_nodes(loaders: &LoaderGraph, nodes: &Nodes, class: CopyId, strings: &[&str]) -> Vec<Node> {
    let mut reached = Vec::new();
    if let Some(def) = loaders.def(class) {
        let methods = strings.iter().flat_map(|name| def.methods_named(name));
        reached.extend(methods.map(|method| nodes.body(class, method.index())));
    }
    reached.push(nodes.class(class, Aspect::Reflected));
    reached
}

fn strings_of(method: Method<'_>) -> Vec<&str> {
    let mut strings = Vec::new();
    for_each_reference(method, |_, reference| {
        if let Reference::String(index) = reference {
            strings.extend(method.class().string(index).and_then(|bytes| str::from_utf8(bytes).ok()));
        }
    });
    strings
}
