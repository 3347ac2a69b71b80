//! Classes that are asked for by name: through `Class.forName`, `loadClass`, a manifest or a service file.

use std::sync::Arc;

use clinit_linker::{Failure, LinkError, load};
use clinit_model::Method;
use clinit_model::descriptor::{binary_name, internal_name};

use super::{Place, Scan, Site};
use crate::code::{Handlers, NamedClass, Reference, for_each_reference};
use crate::link::{Fault, Probe};
use crate::program::{CopyId, Program, loader_id};
use crate::reach::{Aspect, Edge, EdgeKind, Node};
use crate::{Levels, Severity};

const CLASS_NOT_FOUND: &str = "java/lang/ClassNotFoundException";
pub(super) const SERVICE_ERROR: &str = "java/util/ServiceConfigurationError";

pub(crate) fn class_not_found(program: &Program, loader: usize, name: &str, levels: Levels) -> Arc<Fault> {
    let mut probe = program.probe(levels.highest().unwrap_or(program.newest_level()));
    let missing = probe.fault(LinkError::NoClassDef { name: name.into() }.into(), loader_id(loader));
    missing.surfacing_as(CLASS_NOT_FOUND, binary_name(name))
}

pub(crate) fn provider_not_found(missing: &Fault, service: &str, provider: &str) -> Arc<Fault> {
    missing
        .surfacing_as(SERVICE_ERROR, format!("{}: Provider {} not found", binary_name(service), binary_name(provider)))
}

/// Adds the edges and faults of the look-ups that the method at `body` makes.
pub(super) fn follow(program: &Program, scan: &mut Scan, body: Node, lookups: &[(NamedClass, Levels)]) {
    let (copy, index) = scan.graph.nodes.method_of(body);
    let Some(method) = program.def(copy).filter(|_| !lookups.is_empty()).map(|def| def.method(index)) else { return };
    let (handlers, strings) = (Handlers::of(method), strings_of(method));
    for &(NamedClass { pc, name, in_own_loader }, runs) in lookups {
        let (internal, caught) = (internal_name(name), handlers.at(pc).any);
        // A loader that the code picks is taken to be one that has the class, if any has.
        let own = program.source(copy).loader;
        let elsewhere = program
            .copies_of(&internal)
            .first()
            .filter(|_| !in_own_loader && program.first_copy(own, &internal).is_none());
        let loader = elsewhere.map_or(own, |&copy| program.source(copy).loader);
        for (outcome, levels) in
            program.across(scan.loads[copy.index()], |probe| look_up(probe, loader, name, &internal))
        {
            let target = *outcome.as_ref().unwrap_or(&program.first_copy(loader, &internal));
            for to in target
                .into_iter()
                .flat_map(|target| reflected_nodes(program, scan, target, &strings))
                .collect::<Vec<_>>()
            {
                scan.graph.add(body, Edge { to, levels: levels & runs, pc, catches: caught, kind: EdgeKind::Use });
            }
            if let Err(fault) = outcome {
                let ceiling = if in_own_loader { Severity::Error } else { Severity::Warning };
                let site = Site::new(fault, Place::Code { copy, method: index, pc }, Some(body), levels);
                scan.sites.push(Site { runs, caught, ceiling, ..site });
            }
        }
    }
}

/// The class, if it is one of the inputs'.
fn look_up(probe: &mut Probe, loader: usize, name: &str, internal: &str) -> Result<Option<CopyId>, Arc<Fault>> {
    let loader = loader_id(loader);
    let outcome = if name.contains('/') {
        Err(LinkError::NoClassDef { name: internal.into() }.into())
    } else {
        load(probe, loader, internal)
    };
    match outcome {
        Ok(class) => Ok(probe.program.copy_of(&class)),
        Err(failure @ Failure::Link { .. }) => {
            Err(probe.fault(failure, loader).surfacing_as(CLASS_NOT_FOUND, name.into()))
        }
        Err(failure) => Err(probe.fault(failure, loader)),
    }
}

/// A method of the class whose name is among the strings nearby is taken to be called.
fn reflected_nodes(program: &Program, scan: &Scan, class: CopyId, strings: &[&str]) -> Vec<Node> {
    let nodes = &scan.graph.nodes;
    let methods =
        program.def(class).into_iter().flat_map(|def| strings.iter().flat_map(|name| def.methods_named(name)));
    methods.map(|method| nodes.body(class, method.index())).chain([nodes.class(class, Aspect::Reflected)]).collect()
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
