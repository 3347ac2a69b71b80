//! The natives behind `java.lang.instrument.Instrumentation`.

use clinit_os::platform_path;
use clinit_reflect::mirror;
use clinit_vm::{ClassId, ClassNatives, Natives, Obj, Result, Thread};

use super::{Agent, INSTRUMENTATION, append_to_boot_path, append_to_class_path, redefine, start};
use crate::state::state;

pub fn register(natives: &mut Natives) {
    natives.class(INSTRUMENTATION, instrumentation);
}

fn instrumentation(class: &mut ClassNatives) {
    class
        // Each class is offered to each agent, whether it has transformers or not.
        .nothing_to_do("setHasTransformers")
        .nothing_to_do("setHasRetransformableTransformers")
        .add("loadAgent0", |t: &mut Thread, jar: Obj| {
            let agent = Agent { jar: platform_path(t, jar)?, options: Some(String::new()) };
            let outcome = start(t, &agent, "Launcher-Agent-Class", "loadClassAndCallAgentmain");
            // The launcher only says that the agent did not load.
            if let Some(exception) = outcome.err().and_then(|thrown| thrown.exception()) {
                t.call_virtual::<()>(exception, "printStackTrace", "()V", ())?;
            }
            outcome
        })
        .add("jarFile", |t: &mut Thread, _: Obj, agent: i64| {
            let jar = state(t).agents.started[agent as usize].jar.clone();
            t.new_string(&jar.to_string_lossy())
        })
        .add("isRetransformClassesSupported0", |t: &mut Thread, _: Obj, agent: i64| {
            Ok(state(t).agents.started[agent as usize].can_retransform)
        })
        .add("isModifiableClass0", |t: &mut Thread, _: Obj, _agent: i64, class: Obj| {
            Ok(t.is_modifiable(t.mirrored(class)))
        })
        .add("retransformClasses0", redefine::retransform)
        .add("redefineClasses0", redefine::redefine)
        .add("getObjectSize0", |t: &mut Thread, _: Obj, _agent: i64, object| Ok(i64::from(t.size_of(object))))
        .add("getAllLoadedClasses0", |t: &mut Thread, _: Obj, _agent: i64| {
            let classes = t.all_classes().filter(|class| !class.linked().is_primitive());
            mirrors(t, classes.map(|class| class.id()).collect())
        })
        .add("getInitiatedClasses0", |t: &mut Thread, _: Obj, _agent: i64, loader: Option<Obj>| {
            let loader = t.loader_id(loader);
            let classes = t.all_classes().filter(|class| t.loaded_class(loader, class.name()) == Some(class.id()));
            mirrors(t, classes.map(|class| class.id()).collect())
        })
        .add("appendToClassLoaderSearch0", |t: &mut Thread, _: Obj, _agent: i64, jar: Obj, is_for_boot: bool| {
            let jar = platform_path(t, jar)?;
            if is_for_boot { append_to_boot_path(t, &jar) } else { append_to_class_path(t, &jar) }
        });
}

/// Making the array could otherwise unload some of them.
fn mirrors(t: &mut Thread, classes: Vec<ClassId>) -> Result<Obj> {
    for &class in &classes {
        t.root(t.mirror(class));
    }
    mirror::array(t, &classes)
}
