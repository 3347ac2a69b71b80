//! A type that two sibling loaders both define, and whose instances one hands to the other through their host.
//!
//! The host's methods take such an instance as an `Object`, so no loader constraint is violated, and it is the
//! receiver's cast that fails. Which object gets to which cast is not known. So it is an error only if the receiver has
//! no instances of its own type for the cast to succeed on.

use std::collections::BTreeSet;
use std::sync::Arc;

use clinit_ir::{Insn, InvokeKind, Reg};
use clinit_linker::{Class, LinkError};
use clinit_loaders::{CopyId, Fault, LoaderGraph, class_symbol};
use clinit_model::Method;
use clinit_model::descriptor::binary_name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Aspect, CallGraph, Linkage, Node, Place, Site};
use crate::Severity;
use crate::code::{Handlers, Origin, Sources};

/// What one class exchanges with the code of other loaders.
#[derive(Default)]
struct Traffic {
    /// The classes of the objects that it hands over.
    given: Vec<CopyId>,
    /// The casts of what it is handed.
    casts: Vec<Cast>,
}

struct Cast {
    user: CopyId,
    method: u32,
    pc: u32,
    target: CopyId,
}

pub(super) fn faults(loaders: &LoaderGraph, linkage: &Linkage) -> Vec<Site> {
    if loaders.delegation.ids().len() < 3 {
        return Vec::new();
    }
    let is_loaded = |copy: &CopyId| !linkage.loads[copy.index()].is_empty();
    let has_twin = |copy: &CopyId| {
        loaders.copies_of(loaders.name(*copy)).iter().any(|other| is_loaded(other) && are_twins(loaders, *copy, *other))
    };
    let with_twins: FxHashSet<_> =
        loaders.copy_ids().filter(is_loaded).filter(has_twin).map(|copy| loaders.loader_of(copy)).collect();
    let users = loaders.par_copy_ids().filter(|copy| is_loaded(copy) && with_twins.contains(&loaders.loader_of(*copy)));
    let traffic: Vec<_> = users.filter_map(|copy| traffic_of(loaders, linkage, copy)).collect();

    // By the name of a type: each copy of it of which an instance is given, with the class of one such.
    let mut given = FxHashMap::<&str, FxHashMap<CopyId, CopyId>>::default();
    for copy in traffic.iter().flat_map(|traffic| &traffic.given).copied().collect::<BTreeSet<_>>() {
        let Some(class) = class_of(loaders, linkage, copy) else { continue };
        for supertype in class.lineage().chain(class.all_interfaces()).filter_map(|class| loaders.copy_of(class)) {
            given.entry(loaders.name(supertype)).or_default().entry(supertype).or_insert(copy);
        }
    }
    let with_stranger = |cast| {
        let &Cast { target, .. } = cast;
        let strangers = given.get(loaders.name(target))?.iter();
        let (&twin, &class) = strangers.filter(|&(&twin, _)| are_twins(loaders, target, twin)).min()?;
        Some((cast, twin, class))
    };
    let failing: Vec<_> = traffic.iter().flat_map(|traffic| &traffic.casts).filter_map(with_stranger).collect();
    let made = if failing.is_empty() { FxHashSet::default() } else { classes_with_instances(&linkage.calls) };
    let report = |(cast, twin, class): (&Cast, _, _)| {
        let ceiling = if made.contains(&cast.target) { Severity::Warning } else { Severity::Error };
        Some(Site { ceiling, ..site(loaders, linkage, cast, twin, class)? })
    };
    failing.into_iter().filter_map(report).collect()
}

/// Whether two copies of one name are in loaders of which neither asks the other.
fn are_twins(loaders: &LoaderGraph, first: CopyId, second: CopyId) -> bool {
    let sees = |own, other| loaders.candidates(loaders.loader_of(own), loaders.name(own)).contains(&other);
    first != second && !sees(first, second) && !sees(second, first)
}

fn class_of(loaders: &LoaderGraph, linkage: &Linkage, copy: CopyId) -> Option<Arc<Class>> {
    loaders.probe(linkage.loads[copy.index()].highest()?).class_of(copy)
}

fn traffic_of(loaders: &LoaderGraph, linkage: &Linkage, user: CopyId) -> Option<Traffic> {
    let (class, nodes) = (class_of(loaders, linkage, user)?, &linkage.calls.nodes);
    let is_foreign = |copy: CopyId| loaders.loader_of(copy) != loaders.loader_of(user);
    let supertypes = class.lineage().chain(class.all_interfaces()).filter_map(|class| loaders.copy_of(class));
    let foreign_supertypes: Vec<_> =
        supertypes.filter(|&copy| is_foreign(copy)).filter_map(|copy| loaders.def(copy)).collect();
    let owner = |node: Node| match nodes.body_of(node) {
        Some(body) => Some(nodes.method_of(body).0),
        None => nodes.aspect_of(node).map(|(copy, _)| copy),
    };
    let mut traffic = Traffic::default();
    for method in loaders.def(user)?.methods() {
        let is_callback = !method.is_constructor()
            && foreign_supertypes.iter().any(|def| def.find_method(method.name(), method.descriptor()).is_some());
        let edges = &linkage.calls.edges[nodes.body(user, method.index()).index()];
        if is_callback || edges.iter().filter_map(|edge| owner(edge.to)).any(is_foreign) {
            follow(loaders, user, method, is_callback, &mut traffic);
        }
    }
    Some(traffic)
}

/// Reads a method from top to bottom, and notes which registers hold what another loader's code has handed over.
fn follow(loaders: &LoaderGraph, user: CopyId, method: Method, is_callback: bool, traffic: &mut Traffic) -> Option<()> {
    let (def, sources) = (method.class(), Sources::of(method)?);
    let copy_named = |name: &str| loaders.first_copy_for(user, name);
    let is_foreign =
        |name: &str| copy_named(name).is_some_and(|copy| loaders.loader_of(copy) != loaders.loader_of(user));
    let body = &sources.body;
    let mut is_received = vec![false; body.frame_size.into()];
    is_received[body.first_arg.index()..][..body.arg_slots.into()]
        .iter_mut()
        .skip(1)
        .for_each(|slot| *slot = is_callback);
    // Where paths join, the write that comes last in the code is taken for the source of a value.
    let mut last_write: Vec<Option<Origin>> = vec![None; body.frame_size.into()];
    let mut tested = FxHashSet::default();

    for (place, &insn) in body.insns.iter().enumerate() {
        let mut give = |register: Reg| {
            let source = sources.source(place, register).or(last_write[register.index()]);
            traffic.given.extend(source.and_then(|source| copy_named(sources.declared_class(source)?)));
        };
        let mut receives = false;
        match insn {
            Insn::Move { src, .. } => receives = is_received[src.index()],
            Insn::InstanceOf { class, .. } => _ = tested.insert(class),
            Insn::CheckCast { src, class, .. } if is_received[src.index()] => {
                let target = def.class_ref(class).and_then(copy_named);
                let cast = |target| Cast { user, method: method.index(), pc: body.pcs[place], target };
                traffic.casts.extend(target.filter(|_| !tested.contains(&class)).map(cast));
                receives = target.is_none();
            }
            Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => {
                receives = is_foreign(def.field_ref(field)?.class);
            }
            Insn::PutField { src, field, .. } | Insn::PutStatic { src, field, .. }
                if is_foreign(def.field_ref(field)?.class) =>
            {
                give(src);
            }
            Insn::Invoke { kind, method, args, .. } => {
                let (callee, args) = (def.method_ref(method)?.class, body.args(args));
                let (receiver, args) = args.split_at(usize::from(kind != InvokeKind::Static).min(args.len()));
                // One of the platform's collections that has come from the host is as good as the host.
                let is_shared = copy_named(callee).is_none() && receiver.iter().any(|held| is_received[held.index()]);
                receives = is_shared || is_foreign(callee);
                args.iter().filter(|_| receives).for_each(|&argument| give(argument));
            }
            Insn::Return { src } if is_callback => give(src),
            _ => {}
        }
        if let Some((register, _)) = insn.result() {
            is_received[register.index()] = receives;
            last_write[register.index()] = match insn {
                Insn::Move { src, .. } => last_write[src.index()],
                _ => Some(Origin::Instruction(insn)),
            };
        }
    }
    Some(())
}

/// The classes that have a subtype, or that any code makes an instance of, be it reached or not.
fn classes_with_instances(calls: &CallGraph) -> FxHashSet<CopyId> {
    let mut made = FxHashSet::default();
    for (edges, from) in calls.edges.iter().zip(0..) {
        let own = calls.nodes.aspect_of(Node(from)).map(|(copy, _)| copy);
        for (copy, aspect) in edges.iter().filter_map(|edge| calls.nodes.aspect_of(edge.to)) {
            if matches!(aspect, Aspect::Instantiated | Aspect::Reflected) && own != Some(copy) {
                made.insert(copy);
            }
        }
    }
    made
}

/// `class` is that of the object, which is a subtype of `twin`.
fn site(loaders: &LoaderGraph, linkage: &Linkage, cast: &Cast, twin: CopyId, class: CopyId) -> Option<Site> {
    let &Cast { user, method, pc, target } = cast;
    let levels = linkage.loads[user.index()] & linkage.loads[target.index()] & linkage.loads[class.index()];
    let mut probe = loaders.probe(levels.highest()?);
    let thrown = LinkError::ClassCast { from: probe.class_of(class)?, to: probe.class_of(target)? }.render(&mut probe);
    let (name, [own, other]) = (loaders.name(target), [target, twin].map(|copy| loaders.describe_copy(copy)));
    let note =
        format!("{} is defined twice, from {own} and from {other}, which hands one to its host", binary_name(name));
    let help = "move the type to a loader that both ask first, and leave it out of each";
    let message = thrown.message.unwrap_or_default();
    let fault = Fault::explained(class_symbol(name), thrown.class.name(), message, vec![note], help);

    let (nodes, caught) = (&linkage.calls.nodes, Handlers::of(loaders.def(user)?.method(method)).at(pc).any);
    let site = Site::new(fault, Place::Code { copy: user, method, pc }, Some(nodes.body(user, method)), levels);
    Some(Site { receiver: Some(nodes.class(class, Aspect::Instantiated)), caught, ..site })
}
