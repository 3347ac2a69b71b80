//! Asking a `ClassLoader` for a class, and what it may ask of the VM.

use std::collections::BTreeSet;
use std::sync::Arc;

use clinit_linker::{LinkError, LoaderDescription, Lookup, Rule};
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_reflect::mirror::{self, class_already_given, class_of, look_up};
use clinit_vm::{ClassNatives, Field, Loaded, LoaderId, Mutator, Obj, Result, Thread, Thrown};

use super::module;
use crate::state::{LoadRequest, state};

const LOADER: &str = "java/lang/ClassLoader";
const PARENT: Field<Option<Obj>> = Field::new(LOADER, "parent");
const LOCKS_BY_NAME: Field<Option<Obj>> = Field::new(LOADER, "parallelLockMap");

pub fn natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .add("findBootstrapClass", find_bootstrap_class)
        .with_short_cut(|t: &mut Mutator, name| class_already_given(t, None, name))
        .add("findBootstrapClass", |t: &mut Thread, _: Obj, name| find_bootstrap_class(t, name))
        .with_short_cut(|t: &mut Mutator, _: Obj, name| class_already_given(t, None, name))
        .add("findLoadedClass0", |t: &mut Thread, this: Obj, name: Option<Obj>| {
            let loader = t.loader_id(Some(this));
            Ok(name
                .and_then(|name| t.loaded_class(loader, &internal_name(&t.string(name))))
                .map(|class| t.mirror(class)))
        })
        .with_short_cut(|t: &mut Mutator, this: Obj, name: Obj| match look_up(t, Some(this), name) {
            Loaded::Yes(class) => Some(Some(t.mirror(class))),
            Loaded::No => Some(None),
            Loaded::Nearly => None,
        })
        // HotSpot links nothing here either.
        .add("resolveClass0", |_: &mut Thread, _: Obj, _class: Obj| Ok(()));
}

pub fn boot_loader_natives(class: &mut ClassNatives) {
    class
        .add("setBootLoaderUnnamedModule0", module::adopt_boot_classes)
        .add("getSystemPackageNames", |t: &mut Thread| mirror::strings(t, &boot_packages(t)))
        .add("getSystemPackageLocation", |t: &mut Thread, name| {
            let location = boot_package_location(t, &t.string(name));
            mirror::optional_string(t, location)
        });
}

/// Calls `loadClass`, holding the loader's lock unless it is parallel capable.
pub fn ask(t: &mut Thread, loader: Obj, name: &str) -> Lookup<Thrown> {
    let load = |t: &mut Thread| {
        let name = t.new_string(&binary_name(name))?;
        t.call_virtual::<Option<Obj>>(loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", (name,))
    };
    let answer = t.scope(|t| match t.get(loader, LOCKS_BY_NAME)? {
        Some(_) => load(t),
        None => t.synchronized(loader, |t| ask_locked(t, loader, name, load))?,
    });
    match answer {
        Ok(Some(mirror)) if t.platform.is_android() && class_of(t, mirror).name() != name => {
            let (kind, given, asked) =
                (t.class_of(loader).binary_name(), class_of(t, mirror).java_name(), binary_name(name));
            let message = format!("Initiating class loader of type {kind} returned class {given} instead of {asked}.");
            Lookup::Failed(t.throw("java/lang/NoClassDefFoundError", message))
        }
        Ok(Some(mirror)) => Lookup::Found(class_of(t, mirror)),
        Ok(None) if t.platform.is_android() => {
            let message = format!("ClassLoader.loadClass returned null for {}", binary_name(name));
            Lookup::Failed(t.throw("java/lang/NullPointerException", message))
        }
        Ok(None) => Lookup::Missing(None),
        Err(thrown) if t.is_exception(thrown, "java/lang/ClassNotFoundException") => Lookup::Missing(Some(thrown)),
        Err(thrown) => Lookup::Failed(thrown),
    }
}

/// Asks a loader that is not parallel capable, whose lock this thread holds.
fn ask_locked(
    t: &mut Thread,
    loader: Obj,
    name: &str,
    load: impl FnOnce(&mut Thread) -> Result<Option<Obj>>,
) -> Result<Option<Obj>> {
    let request = LoadRequest { thread: t.id(), loader, name: name.to_owned() };
    // HotSpot does not ask such a loader for a class while the thread is already asking it for that one.
    if state(t).load_requests.contains(&request) && !t.platform.is_android() {
        return Err(t.throw_link_error(&LinkError::Circularity { name: name.into() }, None));
    }
    let is_being_loaded =
        |t: &mut Thread| state(t).load_requests.iter().any(|other| other.loader == loader && other.name == name);
    while t.platform.has(Rule::SecondRequestWaitsForFirst) && is_being_loaded(t) {
        t.notify_all(loader)?;
        t.wait_for_load(loader, |t| !is_being_loaded(t))?;
    }
    // Another thread may have loaded it while this one waited for the lock.
    let id = t.loader_id(Some(loader));
    if let Some(class) = t.loaded_class(id, name) {
        return Ok(Some(t.mirror(class)));
    }
    state(t).load_requests.push(request.clone());
    let answer = load(t);
    state(t).load_requests.retain(|other| *other != request);
    t.announce_load(loader);
    answer
}

pub fn describe(t: &mut Thread, id: LoaderId) -> Result<LoaderDescription> {
    let loader = t.loader_object(id);
    let class_name = loader.map(|loader| t.class_of(loader).name().to_owned()).unwrap_or_default();
    let is_built_in = class_name.starts_with("jdk/internal/loader/ClassLoaders$");
    let parent = loader.filter(|_| !is_built_in).map(|loader| t.get(loader, PARENT)).transpose()?;
    let parent = parent.map(|parent| t.loader_id(parent));
    let mut description = LoaderDescription { class_name, parent, ..LoaderDescription::default() };
    if t.jdk_has_modules() {
        let name: Option<Obj> = loader.map_or(Ok(None), |loader| t.get(loader, Field::new(LOADER, "nameAndId")))?;
        description.name_and_id = name.map_or_else(|| "'bootstrap'".into(), |name| t.string(name));
        description.unnamed_module_hash = module::unnamed(t, loader)?.map_or(0, Obj::identity_hash) as u32;
    }
    Ok(description)
}

fn find_bootstrap_class(t: &mut Thread, name: Option<Obj>) -> Result<Option<Obj>> {
    let Some(name) = name.map(|name| internal_name(&t.string(name))) else { return Ok(None) };
    match t.find_class(LoaderId::BOOT, &name) {
        Lookup::Found(class) => Ok(Some(t.mirror(class.id))),
        Lookup::Failed(thrown) => Err(thrown),
        Lookup::Missing(_) | Lookup::Unknown => Ok(None),
    }
}

fn boot_classes(t: &Thread) -> impl Iterator<Item = &clinit_linker::Class> {
    let classes = t.all_classes().map(|class| &**class.linked());
    classes.filter(|class| class.loader == LoaderId::BOOT && class.def().is_some() && !class.is_hidden())
}

/// The packages in which the boot loader has defined a class, in internal form.
pub fn boot_packages(t: &Thread) -> Vec<String> {
    let packages: BTreeSet<_> =
        boot_classes(t).map(|class| class.package()).filter(|package| !package.is_empty()).collect();
    packages.into_iter().map(String::from).collect()
}

pub fn boot_package_location(t: &Thread, package: &str) -> Option<Arc<str>> {
    boot_classes(t).find(|class| class.package() == package).map(|class| class.location.clone())
}
