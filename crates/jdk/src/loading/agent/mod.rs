//! Java agents, which may rewrite each class that a loader other than the boot loader is about to define.
//!
//! A class that is loaded stays as it is: to an agent, none is modifiable.

mod natives;

use std::path::Path;

use bytes::Bytes;
use clinit_container::Jar;
use clinit_model::descriptor::package_of;
use clinit_reflect::mirror;
use clinit_vm::{LoaderId, Obj, Result, Thread, Thrown, Value};

pub use self::natives::register;
use super::module;
use crate::options::Agent;
use crate::state::{StartedAgent, open_jdk, run_options, state};

const INSTRUMENTATION: &str = "sun/instrument/InstrumentationImpl";

/// Calls the `premain` of each agent on the command line.
pub fn start_all(t: &mut Thread) -> Result<()> {
    run_options(t).agents.iter().try_for_each(|agent| start(t, agent, "Premain-Class", "loadClassAndCallPremain"))
}

/// `attribute` names the agent's class in the manifest, and `caller` is the JDK's method that calls it.
fn start(t: &mut Thread, agent: &Agent, attribute: &str, caller: &str) -> Result<()> {
    let jar = Jar::open(&agent.jar, t.jdk_release()).map_err(|error| refuse(t, error))?;
    let get = |name| jar.manifest()?.main.get(name).map(str::trim);
    let allows = |name| get(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let class = get(attribute).ok_or_else(|| refuse(t, format_args!("{}: no {attribute}", agent.jar.display())))?;
    let boot_path = get("Boot-Class-Path").unwrap_or_default().split_whitespace();
    for entry in boot_path.map(|entry| agent.jar.with_file_name(entry)).filter(|entry| entry.exists()) {
        append_to_boot_path(t, &entry)?;
    }
    append_to_class_path(t, &agent.jar)?;

    let id = state(t).agents.started.len() as i64;
    let (redefines, prefixes_natives) = (allows("Can-Redefine-Classes"), false);
    let instrumentation = if t.jdk_release() < 21 {
        t.construct(INSTRUMENTATION, "(JZZ)V", (id, redefines, prefixes_natives))?
    } else {
        t.construct(INSTRUMENTATION, "(JZZZ)V", (id, redefines, prefixes_natives, false))?
    };
    let (global, can_retransform) = (t.new_global(instrumentation), allows("Can-Retransform-Classes"));
    state(t).agents.started.push(StartedAgent { instrumentation: global, jar: agent.jar.clone(), can_retransform });
    let arguments = (t.new_string(class)?, mirror::optional_string(t, agent.options.as_ref())?);
    t.call_virtual(instrumentation, caller, "(Ljava/lang/String;Ljava/lang/String;)V", arguments)
}

fn refuse(t: &mut Thread, why: impl std::fmt::Display) -> Thrown {
    t.throw("java/lang/IllegalArgumentException", why)
}

fn append_to_boot_path(t: &mut Thread, path: &Path) -> Result<()> {
    open_jdk(t).boot_loader.append(path).map_err(|error| refuse(t, error))
}

fn append_to_class_path(t: &mut Thread, path: &Path) -> Result<()> {
    let loader = t.call_static("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", ())?;
    let path = t.new_string(&path.to_string_lossy())?;
    t.call_virtual(loader, "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V", (path,))
}

pub fn is_any_started(t: &mut Thread) -> bool {
    !state(t).agents.started.is_empty()
}

/// The bytes to define, once every transformer has seen them.
pub fn transform(
    t: &mut Thread,
    loader: LoaderId,
    name: Option<&str>,
    domain: Option<Obj>,
    bytes: Bytes,
) -> Result<Bytes> {
    let thread = t.id();
    if loader == LoaderId::BOOT || !is_any_started(t) || state(t).agents.transforming.contains(&thread) {
        return Ok(bytes);
    }
    let module = t.modules.module_of_package(loader, name.map_or("", package_of));
    let module = module.name.is_some().then(|| module::object_of(t, &module)).transpose()?.flatten();
    let (name, original) = (mirror::optional_string(t, name)?, t.byte_array_from(&bytes)?);
    let class = Offered { module, loader: t.loader_object(loader), name, domain };
    state(t).agents.transforming.push(thread);
    let transformed = offer_to_all(t, &class, original);
    state(t).agents.transforming.retain(|&other| other != thread);
    let transformed = transformed?;
    if module.is_some() && transformed != original {
        let descriptor = "(Ljava/lang/Module;)V";
        t.call_static::<()>("jdk/internal/module/Modules", "transformedByAgent", descriptor, (module,))?;
    }
    Ok(Bytes::copy_from_slice(t.heap.elements(transformed)))
}

struct Offered {
    /// `None` for an unnamed module.
    module: Option<Obj>,
    loader: Option<Obj>,
    name: Option<Obj>,
    domain: Option<Obj>,
}

/// The transformers that could retransform come after all the others.
fn offer_to_all(t: &mut Thread, class: &Offered, mut bytes: Obj) -> Result<Obj> {
    let has_modules = t.jdk_has_modules();
    let module = if has_modules { "Ljava/lang/Module;" } else { "" };
    let descriptor = format!(
        "({module}Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B"
    );
    let agents: Vec<_> = state(t).agents.started.iter().map(|agent| agent.instrumentation).collect();
    for can_retransform in [false, true] {
        for &agent in &agents {
            let objects = [class.loader, class.name, None, class.domain, Some(bytes)];
            let objects = has_modules.then_some(class.module).into_iter().chain(objects);
            let arguments: Vec<Value> = objects.map(Value::from).chain([can_retransform.into()]).collect();
            let agent = t.global(agent).expect("the reference is strong");
            bytes = t.call_virtual::<Option<Obj>>(agent, "transform", &descriptor, &arguments[..])?.unwrap_or(bytes);
        }
    }
    Ok(bytes)
}
