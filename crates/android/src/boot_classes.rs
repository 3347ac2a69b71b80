//! The boot classes as an app sees them: of all that the JDK has, only what the device's API level has too.

use clinit_linker::{LinkError, Lookup, Symbol};
use clinit_model::descriptor::internal_name;
use clinit_platform::Presence;
use clinit_vm::{ClassId, LoaderId, Obj, Result, Thread};

use crate::state::{Run, running, state};

/// Every class of the JDK's platform loader is under one of these, so the framework's classes need not ask it.
const PLATFORM_PACKAGES: &[&str] =
    &["com/sun/", "java/", "javax/", "jdk/", "org/ietf/", "org/jcp/", "org/w3c/", "sun/"];

/// What `BootClassLoader` gives for `name`.
pub fn find(t: &mut Thread, name: &str) -> Result<Option<ClassId>> {
    let Some(run) = running(t) else { return Ok(None) };
    let mut app_lacks_it = || state(t).cookies.open.values().all(|cookie| cookie.dex.find(name).is_none());
    let is_of_java = || name.starts_with("java/") || name.starts_with("javax/");
    let is_visible = match run.emulation.presence(name) {
        Presence::Listed(..) | Presence::Internal => true,
        // An app that brings its own copy of such a class does so because devices lack it.
        Presence::Doubtful(_) => app_lacks_it(),
        Presence::Absent => run.machine.is_any_device && is_of_java() && app_lacks_it(),
    };
    let found = if is_visible { find_on_boot_path(t, &run, name)? } else { None };
    Ok(found.or_else(|| defined_by_app(t, &run, name)))
}

/// A class of the JDK's boot or platform loader, of the framework, or of `--boot`.
fn find_on_boot_path(t: &mut Thread, run: &Run, name: &str) -> Result<Option<ClassId>> {
    let may_be_platform = PLATFORM_PACKAGES.iter().any(|package| name.starts_with(package));
    let platform = may_be_platform.then(|| run.platform_loader(t)).flatten();
    for loader in [LoaderId::BOOT].into_iter().chain(platform.map(|loader| t.loader_id(Some(loader)))) {
        match t.find_class(loader, name) {
            Lookup::Found(class) => return Ok(Some(class.id)),
            Lookup::Failed(thrown) => return Err(thrown),
            Lookup::Missing(_) | Lookup::Unknown => {}
        }
    }
    Ok(None)
}

/// A class that the app has put in the boot loader itself, with `DexFile.loadClass(name, null)`.
fn defined_by_app(t: &mut Thread, run: &Run, name: &str) -> Option<ClassId> {
    let object = run.boot_loader(t);
    let loader = t.loader_id(Some(object?));
    t.loaded_class(loader, name).filter(|&class| t.class(class).loader() == loader)
}

/// The message for a class that is missing here though a device has it, or `None` for any other.
pub fn explain_missing_class(t: &mut Thread, name: Obj) -> Result<Option<Obj>> {
    let name = t.string(name);
    let gap = running(t).and_then(|run| run.emulation.class_gap(&internal_name(&name)));
    gap.map(|gap| t.new_string(&format!("{name}: {gap}"))).transpose()
}

/// What to add to the error for a member that is missing here though a device has it.
pub fn explain_missing_member(t: &mut Thread, error: &LinkError) -> Option<String> {
    let (LinkError::NoSuchMethod { symbol, .. } | LinkError::NoSuchField { symbol, .. }) = error else { return None };
    let Symbol { class, name, descriptor } = symbol;
    Some(running(t)?.emulation.member_gap(class, name, descriptor)?.to_string())
}
