//! `AccessController`: the protection domains of the frames up to the nearest `doPrivileged`.

use clinit_vm::{ClassId, ClassNatives, Field, Obj, Result, StackFrame, Thread};

use super::is_plumbing;
use crate::lang::class::{self, PROTECTION_DOMAIN};

const CONTROLLER: &str = "java/security/AccessController";
const CONTEXT: &str = "java/security/AccessControlContext";

pub fn natives(class: &mut ClassNatives) {
    class
        .add("getStackAccessControlContext", stack_context)
        .add("getInheritedAccessControlContext", |t: &mut Thread| {
            let inherited = Field::<Option<Obj>>::new("java/lang/Thread", "inheritedAccessControlContext");
            t.thread_object().map_or(Ok(None), |thread| t.get(thread, inherited))
        })
        .add("getProtectionDomain", class::protection_domain)
        .nothing_to_do("ensureMaterializedForStackWalk");
}

/// The frame that runs a privileged action: a native on JDK 8, and later a method that keeps its arguments alive.
fn is_privileged(t: &Thread, frame: StackFrame) -> bool {
    t.class(frame.method.class).name() == CONTROLLER
        && matches!((t.method(frame.method).name(), frame.pc), ("executePrivileged", _) | ("doPrivileged", None))
}

/// Null if only the JDK's own code is running, and it is privileged.
fn stack_context(t: &mut Thread) -> Result<Option<Obj>> {
    let frames: Vec<_> = t.frames().collect();
    let privileged = frames.iter().position(|&frame| is_privileged(t, frame));
    let (inner, outer) = frames.split_at(privileged.unwrap_or(frames.len()));
    let caller = outer.iter().find(|it| t.class(it.method.class).name() != CONTROLLER && !is_plumbing(t, it.method));
    let classes: Vec<ClassId> = inner.iter().chain(caller).map(|frame| frame.method.class).collect();
    let mut domains = Vec::new();
    for class in classes {
        domains.extend(t.get(t.mirror(class), PROTECTION_DOMAIN)?.filter(|domain| !domains.contains(domain)));
    }
    let context_class = t.boot_class(CONTEXT)?;
    let held = privileged.map(|depth| t.objects_in_frame(depth)).unwrap_or_default();
    let given = held.into_iter().find(|&object| t.is_instance(object, context_class));
    if domains.is_empty() && privileged.is_some() && given.is_none() {
        return Ok(None);
    }
    let domain_class = t.boot_class("java/security/ProtectionDomain")?;
    let domains =
        (!domains.is_empty()).then(|| t.object_array_from(domain_class, domains, |_, it| Ok(it))).transpose()?;
    let context = t.new_instance(context_class)?;
    t.set(context, Field::new(CONTEXT, "context"), domains)?;
    t.set(context, Field::new(CONTEXT, "privilegedContext"), given)?;
    t.set(context, Field::new(CONTEXT, "isPrivileged"), privileged.is_some())?;
    t.set(context, Field::new(CONTEXT, "isAuthorized"), true)?;
    Ok(Some(context))
}
