//! Reading a graph of loaders from its Java objects. Nothing is kept, so an edit by reflection counts at once.

use std::sync::Arc;

use clinit_device::OpenDex;
use clinit_linker::Rule;
use clinit_loaders::dexopt::LoaderContext;
use clinit_loaders::{Delegation, Loader};
use clinit_vm::{Field, LoaderId, Obj, Result, Thread};
use rustc_hash::FxHashMap;

use crate::callers::{CLASS_LOADER, PARENT};
use crate::state::opened_by;

const BASE_LOADER: &str = "dalvik/system/BaseDexClassLoader";
const DELEGATE_LAST: &str = "dalvik/system/DelegateLastClassLoader";

pub const PATH_LIST: Field<Option<Obj>> = Field::new(BASE_LOADER, "pathList");
const LIBRARIES_BEFORE: Field<Option<Obj>> = Field::new(BASE_LOADER, "sharedLibraryLoaders");
const LIBRARIES_AFTER: Field<Option<Obj>> = Field::new(BASE_LOADER, "sharedLibraryLoadersAfter");
const DEFINING_CONTEXT: Field<Option<Obj>> = Field::new("dalvik/system/DexPathList", "definingContext");
const ELEMENTS: Field<Option<Obj>> = Field::new("dalvik/system/DexPathList", "dexElements");
const DEX_FILE: Field<Option<Obj>> = Field::new("dalvik/system/DexPathList$Element", "dexFile");

/// Which loaders count as transparent. Any other is opaque.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those that ART searches natively at this API level.
    Known,
    /// Also those whose Java code would do the same.
    Predictable,
}

/// One of a loader's `dexElements`.
pub struct DexOnPath {
    pub cookie: i32,
    pub dex: Arc<OpenDex>,
}

/// A loader, which comes first, and those that it delegates to. The boot loader is not among them.
#[derive(Default)]
pub struct Chain {
    pub delegation: Delegation,
    /// In the order of `delegation`.
    pub objects: Vec<Obj>,
    /// In the same order.
    pub paths: Vec<Vec<DexOnPath>>,
    ids: FxHashMap<Obj, LoaderId>,
}

impl Chain {
    pub fn of(t: &mut Thread, loader: Option<Obj>, reach: Reach) -> Result<Chain> {
        let mut chain = Chain::default();
        chain.id_of(t, loader);
        // Reading one loader adds to the list those that it asks.
        while let Some(&object) = chain.objects.get(chain.paths.len()) {
            let (loader, path) = chain.read(t, object, reach)?;
            chain.delegation.add(loader);
            chain.paths.push(path);
        }
        Ok(chain)
    }

    /// `None` for the boot loader. To ART's own search, a null parent is the boot loader too.
    fn id_of(&mut self, t: &Thread, loader: Option<Obj>) -> Option<LoaderId> {
        let loader = loader.filter(|&loader| !is_boot(t, loader))?;
        Some(*self.ids.entry(loader).or_insert_with(|| {
            self.objects.push(loader);
            Delegation::id_at(self.objects.len() - 1)
        }))
    }

    fn read(&mut self, t: &mut Thread, object: Obj, reach: Reach) -> Result<(Loader, Vec<DexOnPath>)> {
        let parent = t.get(object, PARENT)?;
        if !(is_known(t, object, parent) || reach == Reach::Predictable && is_predictable(t, object, parent)?) {
            return Ok((Loader { is_opaque: true, ..Loader::default() }, Vec::new()));
        }
        let parent = self.id_of(t, parent);
        let (mut asks_before, mut asks_after) =
            (self.libraries(t, object, LIBRARIES_BEFORE)?, self.libraries(t, object, LIBRARIES_AFTER)?);
        if t.class_of(object).name() == DELEGATE_LAST {
            asks_after.extend(parent);
        } else {
            asks_before.splice(..0, parent);
        }
        Ok((Loader { asks_before, asks_after, ..Loader::default() }, own_path(t, object)?))
    }

    /// The loaders of the shared libraries in a field that only the later levels have.
    fn libraries(&mut self, t: &mut Thread, loader: Obj, field: Field<Option<Obj>>) -> Result<Vec<LoaderId>> {
        let array = if t.has_field(field)? { t.get(loader, field)? } else { None };
        let libraries = array.map(|array| t.object_elements(array)).unwrap_or_default();
        Ok(libraries.into_iter().filter_map(|library| self.id_of(t, library)).collect())
    }

    /// The chain without its Java objects, for the verifier.
    pub fn into_context(self, t: &mut Thread) -> LoaderContext {
        let running_ids = self.objects.iter().map(|&object| t.loader_id(Some(object))).collect();
        let paths = self.paths.into_iter().map(|path| path.into_iter().map(|element| element.dex).collect());
        LoaderContext { delegation: self.delegation, running_ids, paths: paths.collect() }
    }
}

fn own_path(t: &mut Thread, loader: Obj) -> Result<Vec<DexOnPath>> {
    let mut path = Vec::new();
    let Some(list) = t.get(loader, PATH_LIST)? else { return Ok(path) };
    let Some(elements) = t.get(list, ELEMENTS)? else { return Ok(path) };
    for element in t.object_elements(elements).into_iter().flatten() {
        let open = t.get(element, DEX_FILE)?.and_then(|file| opened_by(t, file));
        path.extend(open.map(|(cookie, dex)| DexOnPath { cookie, dex }));
    }
    Ok(path)
}

pub fn is_boot(t: &Thread, loader: Obj) -> bool {
    let class = t.class_of(loader);
    class.loader() == LoaderId::BOOT && class.name() == "java/lang/BootClassLoader"
}

/// ART goes by the exact class, so a subclass is never known.
fn is_known(t: &Thread, loader: Obj, parent: Option<Obj>) -> bool {
    let class = t.class_of(loader);
    let rule = match class.name() {
        _ if class.loader() != LoaderId::BOOT => return false,
        "dalvik/system/PathClassLoader" if parent.is_some_and(|parent| is_boot(t, parent)) => Rule::PathLoaderKnown,
        "dalvik/system/PathClassLoader" => Rule::LoaderChainsKnown,
        "dalvik/system/DexClassLoader" | DELEGATE_LAST => Rule::DexLoaderKnown,
        "dalvik/system/InMemoryDexClassLoader" => Rule::InMemoryLoaderKnown,
        _ => return false,
    };
    t.platform.has(rule)
}

/// Whether a loader finds classes as `BaseDexClassLoader` does, and defines them in itself.
fn is_predictable(t: &mut Thread, loader: Obj, parent: Option<Obj>) -> Result<bool> {
    let class = t.class_of(loader).id();
    let inherits = |t: &Thread, owner: &str, name, descriptor| {
        let declarer = t.find_method(class, name, descriptor).map(|method| method.class);
        declarer.is_some() && declarer == t.loaded_class(LoaderId::BOOT, owner)
    };
    let is_unchanged = inherits(t, BASE_LOADER, "findClass", "(Ljava/lang/String;)Ljava/lang/Class;")
        && inherits(t, CLASS_LOADER, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;")
        && inherits(t, CLASS_LOADER, "loadClass", "(Ljava/lang/String;Z)Ljava/lang/Class;");
    if !is_unchanged || parent.is_none() {
        return Ok(false);
    }
    let Some(list) = t.get(loader, PATH_LIST)? else { return Ok(false) };
    Ok(t.get(list, DEFINING_CONTEXT)? == Some(loader))
}
