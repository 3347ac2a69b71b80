//! New objects that are used as an interface which their class no longer implements. Neither verifier looks at this,
//! so it fails only at the call.

use std::sync::Arc;

use clinit_linker::{Class, Invoke, LinkError, ResolvedMethod, load, resolve_method, select};
use clinit_loaders::{CopyId, Fault, LoaderGraph, Probe};
use clinit_model::{FieldType, Method, MethodDescriptor, MethodIndex};
use clinit_platform::Levels;

use super::evaluate::Handover;
use super::{Linkage, Node, Place, Site};
use crate::code::{Handlers, Reference, for_each_reference};

/// Whether a method that makes instances of `made`, and makes these calls, is worth following value by value.
///
/// It is if a class lacks an interface that a call needs, and one of these holds: the class has the interface's method,
/// it was built apart from the user, or the method gets no value of the interface's type from anywhere else.
pub(super) fn may_mismatch(
    loaders: &LoaderGraph,
    user: CopyId,
    method: Method,
    made: &[CopyId],
    calls: &[(MethodIndex, Invoke)],
) -> bool {
    let Some(def) = loaders.def(user) else { return false };
    let mut probe = loaders.probe(loaders.newest_level());
    let made: Vec<_> = made.iter().filter_map(|&copy| Some((copy, probe.class_of(copy)?))).collect();
    let lacks = |interface: &str, (name, descriptor): (&str, &str)| {
        let is_wanted =
            |candidate: &Arc<Class>| candidate.name() == interface && loaders.copies_of(interface).len() < 2;
        let has_member = |class: &Arc<Class>| class.method(name, descriptor).is_some();
        let mut lacking = made.iter().filter(|(_, class)| !class.all_interfaces().iter().any(is_wanted)).peekable();
        lacking.peek().is_some()
            && (lacking
                .any(|(copy, class)| !loaders.are_built_together(*copy, user) || class.lineage().any(has_member))
                || !interface.starts_with("java/") && !gets_value_of(method, interface))
    };
    calls.iter().filter_map(|&(index, invoke)| Some((def.method_ref(index)?, invoke))).any(|(call, invoke)| {
        let parameters = MethodDescriptor::parse(call.descriptor).into_iter().flat_map(MethodDescriptor::parameters);
        let classes =
            parameters.filter_map(|parameter| parameter.class_name().filter(|name| !name.starts_with("java/")));
        let mut interfaces = classes
            .filter_map(|name| loaders.def(loaders.first_copy_for(user, name)?))
            .filter(|def| def.is_interface());
        invoke == Invoke::Interface && lacks(call.class, (call.name, call.descriptor))
            || interfaces.any(|def| {
                def.methods().next().is_some_and(|first| lacks(def.name(), (first.name(), first.descriptor())))
            })
    })
}

/// Whether a parameter, a field, a call's result or a cast has this type.
fn gets_value_of(method: Method, class: &str) -> bool {
    let def = method.class();
    let is_class = |ty: FieldType| ty.class_name() == Some(class);
    let mut parameters =
        MethodDescriptor::parse(method.descriptor()).into_iter().flat_map(MethodDescriptor::parameters);
    let mut gets_one = parameters.any(is_class);
    for_each_reference(method, |_, reference| {
        let ty = match reference {
            _ if gets_one => None,
            Reference::Field(index, _) => def.field_ref(index).and_then(|field| FieldType::parse(field.descriptor)),
            Reference::Method(index, _) => {
                def.method_ref(index).and_then(|call| MethodDescriptor::parse(call.descriptor)?.result())
            }
            Reference::Class(index, _) => def.type_ref(index),
            _ => None,
        };
        gets_one |= ty.is_some_and(is_class);
    });
    gets_one
}

/// Adds the faults of the objects that the method at `body` hands to its calls.
pub(super) fn follow(loaders: &LoaderGraph, linkage: &mut Linkage, body: Node, handovers: &[(Handover, Levels)]) {
    let (copy, method) = linkage.calls.nodes.method_of(body);
    for &(handover, runs) in handovers {
        for (fault, levels) in loaders.across(runs, |probe| mismatch(probe, copy, handover)) {
            let Some((fault, def)) = fault.zip(loaders.def(copy)) else { continue };
            let caught = Handlers::of(def.method(method)).at(handover.pc).any;
            let site = Site::new(fault, Place::Code { copy, method, pc: handover.pc }, Some(body), levels);
            linkage.sites.push(Site { caught, ..site });
        }
    }
}

fn mismatch(probe: &mut Probe, user: CopyId, handover: Handover) -> Option<Arc<Fault>> {
    let (from, def) = (probe.class_of(user)?, probe.graph.def(user)?);
    let class = load(probe, from.loader, def.class_ref(handover.class)?).ok()?;
    probe.graph.copy_of(&class).filter(|_| probe.doubt_about(&class).is_none())?;
    let reference = def.method_ref(handover.method)?;
    let call = match (handover.slot, handover.invoke) {
        (0, Invoke::Interface) => resolve_method(probe, &from, reference, Invoke::Interface).ok()?,
        (slot, invoke) => {
            let parameters = MethodDescriptor::parse(reference.descriptor)?.parameters();
            let mut by_slot = parameters.flat_map(|parameter| std::iter::repeat_n(parameter, parameter.slots()));
            let parameter = by_slot.nth(slot.checked_sub((invoke != Invoke::Static).into())?)?;
            let name = parameter.class_name()?;
            load(probe, from.loader, name)
                .ok()
                .filter(|wanted| wanted.is_interface() && !class.is_subtype_of(wanted))?;
            let callee = resolve_method(probe, &from, reference, invoke).ok()?;
            first_call_on(probe, &callee, name)?
        }
    };
    probe.depends_on_member(&class, call.method.name(), call.method.descriptor());
    match select(probe, &class, &call) {
        Err(error @ LinkError::DoesNotImplement { .. }) => {
            Some(probe.fault(error.in_call_from(&from).into(), from.loader))
        }
        // Android asks only for the interface that declares the method. No other site covers a class that has just that.
        Err(error) if !class.is_subtype_of(&call.named) => Some(probe.fault(error.into(), class.loader)),
        _ => None,
    }
}

/// The first call that a method of the inputs makes through the interface.
fn first_call_on(probe: &mut Probe, callee: &ResolvedMethod, interface: &str) -> Option<ResolvedMethod> {
    let def = probe.graph.def(probe.graph.copy_of(&callee.method.class)?)?;
    let mut first = None;
    for_each_reference(def.method(callee.method.index), |_, reference| {
        if let Reference::Method(index, Invoke::Interface) = reference {
            first = first.or(def.method_ref(index).filter(|call| call.class == interface));
        }
    });
    resolve_method(probe, &callee.method.class, first?, Invoke::Interface).ok()
}
