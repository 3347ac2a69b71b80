//! ART's own search of the loaders that it knows, which calls no `loadClass`.

use clinit_linker::{Lookup, PlatformView, Rule};
use clinit_loaders::{Delegation, Places};
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_platform::APP_LOADER;
use clinit_reflect::mirror::class_already_given;
use clinit_vm::{ClassId, LoaderId, Mutator, Natives, Obj, Result, Thread, Thrown};
use smallvec::{SmallVec, smallvec};

use crate::callers::CLASS_LOADER;
use crate::chain::{Chain, PATH_LIST, Reach, is_boot};
use crate::state::{current_run, running};
use crate::{boot_classes, dex_files};

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/BootClassLoader", |class| {
            class.add("findBootClass", |t: &mut Thread, name: Obj| {
                let Some(name) = class_name(t, name) else { return Ok(None) };
                Ok(boot_classes::find(t, &name)?.map(|class| t.mirror(class)))
            });
            class.add("readBootResource", |t: &mut Thread, name: Obj| {
                let (run, name) = (current_run(t), t.string(name));
                let content = run.machine.boot.real.as_ref().map(|real| real.resource(&name)).transpose();
                let content = content.map_err(|error| t.throw("java/lang/InternalError", error))?.flatten();
                content.map(|content| t.byte_array_from(&content)).transpose()
            });
        })
        .class(CLASS_LOADER, |class| {
            class.add("findLoadedClass0", find_loaded_class).with_short_cut(if_already_given);
        })
        .class("java/lang/VMClassLoader", |class| {
            class.add("findLoadedClass", find_loaded_class).with_short_cut(if_already_given);
        })
        .class("clinit/DexRuntime", |class| {
            class.add("explainMissing", boot_classes::explain_missing_class);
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
        Lookup::Missing(failure) if (is_terse || failure.is_some()) && !is_boot(t, loader) => failure,
        Lookup::Missing(_) | Lookup::Unknown => return Ok(None),
        settled => return Ok(Some(settled)),
    };
    let path = if is_terse { None } else { t.get(loader, PATH_LIST)? };
    let arguments = (t.new_string(&binary_name(name))?, path, failure.and_then(Thrown::exception));
    let descriptor = "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Throwable;)Ljava/lang/ClassNotFoundException;";
    let miss = t.call_static("clinit/DexRuntime", "missed", descriptor, arguments)?;
    Ok(Some(Lookup::Missing(Some(Thrown::Exception(miss)))))
}

fn if_already_given(t: &mut Mutator, this: Obj, name: Obj) -> Option<Obj> {
    class_already_given(t, Some(this), name)
}

/// On ART this runs the search, so it may load the class.
fn find_loaded_class(t: &mut Thread, this: Obj, name: Option<Obj>) -> Result<Option<Obj>> {
    let Some(name) = name.and_then(|name| class_name(t, name)) else { return Ok(None) };
    let loader = t.loader_id(Some(this));
    let class = match t.loaded_class(loader, &name) {
        Some(class) => class,
        None => match search(t, this, &name)? {
            Lookup::Found(class) => class.id,
            Lookup::Failed(thrown) => return Err(thrown),
            Lookup::Missing(_) | Lookup::Unknown => return Ok(None),
        },
    };
    Ok(Some(t.mirror(class)))
}

/// `Unknown` if the search comes to a loader that ART does not know.
fn search(t: &mut Thread, loader: Obj, name: &str) -> Result<Lookup<Thrown>> {
    let chain = Chain::of(t, Some(loader), Reach::Known)?;
    let delegation = &chain.delegation;
    // A loader that ART does not know may answer even for a boot class.
    if delegation.order(t, APP_LOADER, name).first().is_some_and(|&first| delegation[first].is_opaque) {
        return Ok(Lookup::Unknown);
    }
    Ok(clinit_loaders::search(delegation, APP_LOADER, name, &mut RunningLoaders { t, chain: &chain, name }))
}

/// The places of one search, in which a copy that is found is really defined.
struct RunningLoaders<'a> {
    t: &'a mut Thread,
    chain: &'a Chain,
    name: &'a str,
}

enum RunningCopy {
    /// A class that its loader has defined stays, even if its dex has left the path.
    Defined(ClassId),
    InDex {
        loader: LoaderId,
        cookie: i32,
    },
}

impl Places for RunningLoaders<'_> {
    type Copy = RunningCopy;
    type Error = Thrown;

    fn platform(&self) -> &impl PlatformView {
        &self.t.platform
    }

    fn ask_platform(&mut self) -> Lookup<Thrown> {
        let found = boot_classes::find(self.t, self.name);
        self.answer(found)
    }

    fn copies_on_path_of(&mut self, loader: LoaderId) -> SmallVec<[RunningCopy; 2]> {
        let position = Delegation::position_of(loader).expect("the chain has none of the platform's loaders");
        let loader = self.t.loader_id(Some(self.chain.objects[position]));
        if let Some(class) =
            self.t.loaded_class(loader, self.name).filter(|&class| self.t.class(class).loader() == loader)
        {
            return smallvec![RunningCopy::Defined(class)];
        }
        let holders = self.chain.paths[position].iter().filter(|element| element.dex.find(self.name).is_some());
        holders.map(|element| RunningCopy::InDex { loader, cookie: element.cookie }).collect()
    }

    fn define(&mut self, copy: RunningCopy) -> Lookup<Thrown> {
        let defined = match copy {
            RunningCopy::Defined(class) => Ok(Some(class)),
            RunningCopy::InDex { loader, cookie } => dex_files::define(self.t, cookie, self.name, loader),
        };
        match defined {
            Err(thrown) if self.t.is_exception(thrown, "java/lang/NoClassDefFoundError") => {
                Lookup::Missing(Some(thrown))
            }
            outcome => self.answer(outcome),
        }
    }
}

impl RunningLoaders<'_> {
    fn answer(&self, outcome: Result<Option<ClassId>>) -> Lookup<Thrown> {
        match outcome {
            Ok(Some(class)) => Lookup::Found(self.t.class(class).linked().clone()),
            Ok(None) => Lookup::Missing(None),
            Err(thrown) => Lookup::Failed(thrown),
        }
    }
}
