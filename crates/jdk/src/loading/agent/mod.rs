//! Java agents, which may rewrite each class as it is defined, and give it new code later.

pub mod attach;
mod natives;
mod redefine;
mod transform;

use std::path::Path;

use clinit_container::Jar;
use clinit_reflect::mirror;
use clinit_vm::{Result, Thread, Thrown};
use percent_encoding::percent_decode_str;

pub use self::natives::register;
pub use self::transform::transform;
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
    let boot_path = boot_path.map(|entry| percent_decode_str(entry).decode_utf8_lossy());
    for entry in boot_path.map(|entry| agent.jar.with_file_name(&*entry)).filter(|entry| entry.exists()) {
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
