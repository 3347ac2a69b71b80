//! ART's own search of the loaders that it knows, which calls no `loadClass`.

use clinit_linker::{Lookup, Rule};
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_vm::{ClassId, LoaderId, Natives, Obj, Result, Thread, Thrown};

use crate::chain::{BASE_LOADER, Reach, Walk};
use crate::dex_files;
use crate::start::{CLASS_LOADER, running};
use crate::state::current_run;

/// Every class of the JDK's platform loader is under one of these, so an app's classes need not ask it.
const PLATFORM_PACKAGES: &[&str] =
    &["com/sun/", "java/", "javax/", "jdk/", "org/ietf/", "org/jcp/", "org/w3c/", "sun/"];

enum Search {
    Found(ClassId),
    /// No dex has it, or the first that did failed with this.
    Missing(Option<Obj>),
    /// The chain has a loader that ART does not know.
    Undecided,
}

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/BootClassLoader", |class| {
            class.add("findBootClass", |t: &mut Thread, name: Obj| {
                let Some(name) = class_name(t, name) else { return Ok(None) };
                Ok(find_boot_class(t, &name)?.map(|class| t.mirror(class)))
            });
        })
        .class(CLASS_LOADER, |class| {
            class.add("findLoadedClass0", find_loaded_class);
        })
        .class("java/lang/VMClassLoader", |class| {
            class.add("findLoadedClass", find_loaded_class);
        })
        .class("clinit/DexRuntime", |class| {
            class.add("explainMissing", explain_missing);
        });
}

/// The internal name of a class or interface. `None` for an array's, which no loader is asked for.
fn class_name(t: &Thread, name: Obj) -> Option<String> {
    Some(internal_name(&t.string(name))).filter(|name| !name.starts_with('['))
}

/// The runtime's answer for `loader`, or `None` to ask its `loadClass`.
pub fn load_class(t: &mut Thread, loader: Obj, name: &str) -> Result<Option<Lookup<Thrown>>> {
    let Some(run) = running(t) else { return Ok(None) };
    let is_terse = t.platform.has(Rule::FastClassNotFound) && !run.machine.is_debuggable;
    let failure = match search(t, loader, name)? {
        Search::Found(class) => return Ok(Some(Lookup::Found(t.class(class).linked().clone()))),
        Search::Missing(failure) if (is_terse || failure.is_some()) && run.boot_loader(t) != Some(loader) => failure,
        _ => return Ok(None),
    };
    let name = t.new_string(&binary_name(name))?;
    let descriptor = "(Ljava/lang/String;ZLjava/lang/Throwable;)Ljava/lang/ClassNotFoundException;";
    let miss = t.call_special(loader, BASE_LOADER, "missed", descriptor, (name, is_terse, failure))?;
    Ok(Some(Lookup::Missing(Some(Thrown::Exception(miss)))))
}

/// On ART this runs the search, so it may load the class.
fn find_loaded_class(t: &mut Thread, this: Obj, name: Option<Obj>) -> Result<Option<Obj>> {
    let Some(name) = name.and_then(|name| class_name(t, name)) else { return Ok(None) };
    let loader = t.loader_id(Some(this));
    let class = match t.loaded_class(loader, &name) {
        Some(class) => class,
        None => match search(t, this, &name)? {
            Search::Found(class) => class,
            _ => return Ok(None),
        },
    };
    Ok(Some(t.mirror(class)))
}

fn search(t: &mut Thread, loader: Obj, name: &str) -> Result<Search> {
    let Walk { stops, is_open, .. } = Walk::of(t, loader, Reach::Known)?;
    if is_open && stops.is_empty() {
        return Ok(Search::Undecided);
    }
    if let Some(class) = find_boot_class(t, name)? {
        return Ok(Search::Found(class));
    }
    let mut failure = None;
    for stop in stops {
        let definer = t.loader_id(Some(stop.loader));
        let defined = t.loaded_class(definer, name).filter(|&class| t.class(class).loader() == definer);
        match defined.map_or_else(|| dex_files::define(t, stop.cookie, name, definer), |class| Ok(Some(class))) {
            Ok(Some(class)) => return Ok(Search::Found(class)),
            Ok(None) => {}
            Err(thrown) if t.is_exception(thrown, "java/lang/NoClassDefFoundError") => {
                failure = failure.or(thrown.exception());
            }
            Err(thrown) => return Err(thrown),
        }
    }
    Ok(if is_open && failure.is_none() { Search::Undecided } else { Search::Missing(failure) })
}

/// A class of the JDK's boot or platform loader, of the framework, or of `--boot`.
fn find_boot_class(t: &mut Thread, name: &str) -> Result<Option<ClassId>> {
    let may_be_platform = PLATFORM_PACKAGES.iter().any(|package| name.starts_with(package));
    let platform = running(t).filter(|_| may_be_platform).and_then(|run| run.platform_loader(t));
    for loader in [LoaderId::BOOT].into_iter().chain(platform.map(|loader| t.loader_id(Some(loader)))) {
        match t.find_class(loader, name) {
            Lookup::Found(class) => return Ok(Some(class.id)),
            Lookup::Failed(thrown) => return Err(thrown),
            Lookup::Missing(_) | Lookup::Unknown => {}
        }
    }
    Ok(None)
}

fn explain_missing(t: &mut Thread, name: Obj) -> Result<Option<Obj>> {
    let name = t.string(name);
    if !current_run(t).machine.boot.is_unprovided(&internal_name(&name)) {
        return Ok(None);
    }
    t.new_string(&format!("{name}: clinit doesn't provide this class of Android's; add your own with --boot PATH"))
        .map(Some)
}
