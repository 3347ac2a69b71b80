//! An initialiser that hands work to another thread and waits for it, though that work needs the class.

use clinit_loaders::CopyId;
use clinit_model::MethodRef;

use super::steps::Steps;
use crate::code::{Reference, for_each_reference};
use crate::link::{Aspect, Edge, EdgeKind, Node};

/// The pc at which the class's initialiser waits, and the name of the method that it calls to.
pub(super) fn find<'a>(steps: &Steps<'a>, class: CopyId) -> Option<(u32, &'a str)> {
    let (def, mut waits) = (steps.loaders.def(class)?, Vec::new());
    for_each_reference(def.find_method("<clinit>", "()V")?, |pc, reference| {
        if let Reference::Method(index, _) = reference {
            waits.extend(def.method_ref(index).filter(waits_for_other_threads).map(|call| (pc, call.name)));
        }
    });
    waits.first()?;
    let edges = &steps.calls.edges[steps.initializer_of(class)?.index()];
    let task = edges.iter().find(|edge| edge.is_placed() && makes_task_for(steps, edge, class))?;
    // A stream is made parallel before it is given its functions.
    waits.into_iter().find(|&(pc, name)| pc > task.pc || name.starts_with("parallel"))
}

/// A wait that has a timeout ends.
fn waits_for_other_threads(call: &MethodRef) -> bool {
    let is_concurrent = call.class == "java/lang/Thread" || call.class.starts_with("java/util/concurrent/");
    match call.name {
        "join" | "get" | "await" => {
            is_concurrent && !call.class.contains("/atomic/") && call.descriptor.starts_with("()")
        }
        "invokeAll" => is_concurrent && !call.descriptor.contains("TimeUnit"),
        "parallel" | "parallelStream" => call.descriptor.contains(")Ljava/util/stream/"),
        _ => false,
    }
}

/// Whether the edge makes a lambda, or an object of a nested class, whose code needs `class`.
fn makes_task_for(steps: &Steps, edge: &Edge, class: CopyId) -> bool {
    let (loaders, calls) = (steps.loaders, steps.calls);
    let needs_class = |edge: &Edge| edge.is_placed() && steps.needed_by(edge) == Some(class);
    match calls.nodes.aspect_of(edge.to) {
        Some((made, Aspect::Instantiated)) => {
            let is_constructor = |body| {
                let (_, method) = calls.nodes.method_of(Node(body));
                loaders.def(made).is_some_and(|def| def.method(method).name().starts_with('<'))
            };
            let mut methods = calls.nodes.bodies(made).filter(|&body| !is_constructor(body));
            steps.is_nested_in(made, class) && methods.any(|body| calls.edges[body as usize].iter().any(needs_class))
        }
        _ => edge.kind == EdgeKind::Deferred && needs_class(edge),
    }
}
