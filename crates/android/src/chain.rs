//! Reading a chain of loaders from its Java objects. Nothing is kept, so an edit by reflection counts at once.

use std::sync::Arc;

use clinit_device::{Context, OpenDex, SearchOrder};
use clinit_linker::Rule;
use clinit_vm::{ClassId, Field, LoaderId, Obj, Result, Thread};

use crate::dex_files;
use crate::start::{CLASS_LOADER, PARENT};

pub const BASE_LOADER: &str = "dalvik/system/BaseDexClassLoader";
const DELEGATE_LAST: &str = "dalvik/system/DelegateLastClassLoader";

const PATH_LIST: Field<Option<Obj>> = Field::new(BASE_LOADER, "pathList");
const LIBRARIES_BEFORE: Field<Option<Obj>> = Field::new(BASE_LOADER, "sharedLibraryLoaders");
const LIBRARIES_AFTER: Field<Option<Obj>> = Field::new(BASE_LOADER, "sharedLibraryLoadersAfter");
const DEFINING_CONTEXT: Field<Option<Obj>> = Field::new("dalvik/system/DexPathList", "definingContext");
const ELEMENTS: Field<Option<Obj>> = Field::new("dalvik/system/DexPathList", "dexElements");
const DEX_FILE: Field<Option<Obj>> = Field::new("dalvik/system/DexPathList$Element", "dexFile");

/// Which loaders a walk sees through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those that ART searches natively at this API level.
    Known,
    /// Also those whose Java code would do the same.
    Predictable,
}

/// One dex that a loader searches.
pub struct Stop {
    pub loader: Obj,
    pub cookie: i32,
    pub dex: Arc<OpenDex>,
}

/// What a loader searches after the boot classes, up to the first loader that is out of reach.
pub struct Walk {
    reach: Reach,
    pub stops: Vec<Stop>,
    /// Whether it met such a loader.
    pub is_open: bool,
}

impl Walk {
    pub fn of(t: &mut Thread, loader: Obj, reach: Reach) -> Result<Walk> {
        let mut walk = Walk { reach, stops: Vec::new(), is_open: false };
        walk.visit(t, Some(loader))?;
        Ok(walk)
    }

    fn visit(&mut self, t: &mut Thread, loader: Option<Obj>) -> Result<()> {
        t.check_native_stack()?;
        let Some(loader) = loader.filter(|&loader| !self.is_open && !is_boot(t, loader)) else { return Ok(()) };
        let parent = t.get(loader, PARENT)?;
        if !(is_known(t, loader, parent) || self.reach == Reach::Predictable && is_predictable(t, loader, parent)?) {
            self.is_open = true;
            return Ok(());
        }
        let delegates_last = t.class_of(loader).name() == DELEGATE_LAST;
        if !delegates_last {
            self.visit(t, parent)?;
        }
        self.visit_libraries(t, loader, LIBRARIES_BEFORE)?;
        if !self.is_open {
            self.add_own_path(t, loader)?;
        }
        self.visit_libraries(t, loader, LIBRARIES_AFTER)?;
        if delegates_last { self.visit(t, parent) } else { Ok(()) }
    }

    fn visit_libraries(&mut self, t: &mut Thread, loader: Obj, field: Field<Option<Obj>>) -> Result<()> {
        let libraries = if t.has_field(field)? { t.get(loader, field)? } else { None };
        let libraries = libraries.map(|array| t.object_elements(array)).unwrap_or_default();
        libraries.into_iter().try_for_each(|library| self.visit(t, library))
    }

    fn add_own_path(&mut self, t: &mut Thread, loader: Obj) -> Result<()> {
        let Some(list) = t.get(loader, PATH_LIST)? else { return Ok(()) };
        let Some(elements) = t.get(list, ELEMENTS)? else { return Ok(()) };
        for element in t.object_elements(elements).into_iter().flatten() {
            let open = t.get(element, DEX_FILE)?.and_then(|file| dex_files::opened_by(t, file));
            self.stops.extend(open.map(|(cookie, dex)| Stop { loader, cookie, dex }));
        }
        Ok(())
    }
}

fn is_boot(t: &Thread, loader: Obj) -> bool {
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

/// What the verifier may take the classes of `class`'s loader to see.
pub fn context_of(t: &mut Thread, class: ClassId) -> Result<Context> {
    let mut context = Context::default();
    let mut loaders = vec![t.class(class).loader()];
    while let Some(&loader) = loaders.get(context.0.len()) {
        let object = t.loader_object(loader).expect("boot classes are not verified");
        let Walk { stops, is_open, .. } = Walk::of(t, object, Reach::Predictable)?;
        let stops: Vec<_> = stops.into_iter().map(|stop| (t.loader_id(Some(stop.loader)), stop.dex)).collect();
        for (definer, _) in &stops {
            if !loaders.contains(definer) {
                loaders.push(*definer);
            }
        }
        context.0.push((loader, SearchOrder { stops, is_open }));
    }
    Ok(context)
}
