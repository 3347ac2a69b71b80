//! What `AccessController` and `SecurityManager` learn from the stack.

use clinit_reflect::frames::is_plumbing;
use clinit_reflect::mirror::{self, PROTECTION_DOMAIN};
use clinit_vm::{ClassId, ClassNatives, Field, Obj, Result, StackFrame, Thread};

const CONTROLLER: &str = "java/security/AccessController";
const CONTEXT: &str = "java/security/AccessControlContext";

pub fn natives(class: &mut ClassNatives) {
    class
        .add("getStackAccessControlContext", stack_context)
        .add("getInheritedAccessControlContext", |t: &mut Thread| {
            let inherited = Field::<Option<Obj>>::new("java/lang/Thread", "inheritedAccessControlContext");
            t.thread_object().map_or(Ok(None), |thread| t.get(thread, inherited))
        })
        .add("getProtectionDomain", mirror::protection_domain)
        .nothing_to_do("ensureMaterializedForStackWalk");
}

pub fn manager_natives(class: &mut ClassNatives) {
    class
        .add("getClassContext", |t: &mut Thread, _: Obj| {
            let classes = classes_of(t, t.frames());
            mirror::array(t, &classes)
        })
        .add("classDepth", |t: &mut Thread, _: Obj, name: Obj| {
            let (classes, name) = (classes_of(t, t.frames()), t.string(name));
            Ok(classes.iter().position(|&class| t.class(class).binary_name() == name).map_or(-1, |depth| depth as i32))
        })
        .add("classLoaderDepth0", |t: &mut Thread, _: Obj| Ok(first_untrusted(t)?.map_or(-1, |(depth, _)| depth)))
        .add("currentLoadedClass0", |t: &mut Thread, _: Obj| Ok(first_untrusted(t)?.map(|(_, class)| t.mirror(class))))
        .add("currentClassLoader0", |t: &mut Thread, _: Obj| {
            Ok(first_untrusted(t)?.and_then(|(_, class)| t.loader_object(t.class(class).loader())))
        });
}

/// Natives and reflection are left out.
fn classes_of(t: &Thread, frames: impl Iterator<Item = StackFrame>) -> Vec<ClassId> {
    frames.filter(|frame| frame.pc.is_some() && !is_plumbing(t, frame.method)).map(|frame| frame.method.class).collect()
}

/// The depth and class of the innermost frame, short of a privileged one, whose loader is not the system's or above it.
fn first_untrusted(t: &mut Thread) -> Result<Option<(i32, ClassId)>> {
    const LOADER: &str = "java/lang/ClassLoader";
    let (mut trusted, mut next) = (vec![None], t.get_static(Field::new(LOADER, "scl"))?);
    while let Some(loader) = next {
        trusted.push(next);
        next = t.get(loader, Field::new(LOADER, "parent"))?;
    }
    let classes = classes_of(t, t.frames().take_while(|&frame| !is_privileged(t, frame)));
    Ok((0..).zip(classes).find(|&(_, class)| !trusted.contains(&t.loader_object(t.class(class).loader()))))
}

/// The frame that runs a privileged action: a native on JDK 8, and later a method that keeps its arguments alive.
fn is_privileged(t: &Thread, frame: StackFrame) -> bool {
    t.class(frame.method.class).name() == CONTROLLER
        && matches!((t.method(frame.method).name(), frame.pc), ("executePrivileged", _) | ("doPrivileged", None))
}

/// The protection domains up to the nearest `doPrivileged`. Null if there is one, and only the JDK's own code is running.
fn stack_context(t: &mut Thread) -> Result<Option<Obj>> {
    let frames: Vec<_> = t.frames().collect();
    let privileged = frames.iter().position(|&frame| is_privileged(t, frame));
    let (inner, outer) = frames.split_at(privileged.unwrap_or(frames.len()));
    let caller =
        outer.iter().find(|frame| t.class(frame.method.class).name() != CONTROLLER && !is_plumbing(t, frame.method));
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
    let domains = (!domains.is_empty())
        .then(|| t.object_array_from(domain_class, domains, |_, domain| Ok(domain)))
        .transpose()?;
    let context = t.new_instance(context_class)?;
    t.set(context, Field::new(CONTEXT, "context"), domains)?;
    t.set(context, Field::new(CONTEXT, "privilegedContext"), given)?;
    t.set(context, Field::new(CONTEXT, "isPrivileged"), privileged.is_some())?;
    t.set(context, Field::new(CONTEXT, "isAuthorized"), true)?;
    Ok(Some(context))
}
