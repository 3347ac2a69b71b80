//! The system loader, which a child that brings a class path replaces with its own.

use std::path::PathBuf;

use clinit_linker::{Lookup, Platform};
use clinit_vm::{Field, Obj, Result, Thread};

const SYSTEM: Field<Obj> = Field::new("java/lang/ClassLoader", "scl");
const LAUNCHERS_COPY: Field<Obj> = Field::new("sun/launcher/LauncherHelper", "scloader");
const PARENT: Field<Option<Obj>> = Field::new("java/lang/ClassLoader", "parent");

pub fn system(t: &mut Thread) -> Result<Obj> {
    t.get_static(SYSTEM)
}

pub fn parent(t: &mut Thread, loader: Obj) -> Result<Option<Obj>> {
    t.get(loader, PARENT)
}

/// Replaces the JVM's system loader with one over `path` that has the same parent.
pub fn replace_system(t: &mut Thread, path: &[PathBuf]) -> Result<()> {
    let url = t.boot_class("java/net/URL")?;
    let urls = t.object_array_from(url, path, |t, entry| {
        let name = t.new_string(&entry.to_string_lossy())?;
        let file = t.construct("java/io/File", "(Ljava/lang/String;)V", (name,))?;
        t.call_static::<Obj>("sun/net/www/ParseUtil", "fileToEncodedURL", "(Ljava/io/File;)Ljava/net/URL;", (file,))
    })?;
    let parent = system(t).and_then(|old| parent(t, old))?;
    let own = t.construct("java/net/URLClassLoader", "([Ljava/net/URL;Ljava/lang/ClassLoader;)V", (urls, parent))?;
    t.set_static(SYSTEM, own)?;
    update_launcher(t)?;
    let thread = t.call_static("java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", ())?;
    t.call_virtual(thread, "setContextClassLoader", "(Ljava/lang/ClassLoader;)V", (own,))
}

/// JDK 8's launcher keeps the system loader from when its own class was initialised, which was in the zygote.
fn update_launcher(t: &mut Thread) -> Result<()> {
    if !matches!(t.platform, Platform::Jvm { release: 8 }) {
        return Ok(());
    }
    let loader = system(t)?;
    t.set_static(LAUNCHERS_COPY, loader)
}

/// Makes the zygote's loader the parent of the system loader, unless both have the class `rival`.
pub fn delegate_to(t: &mut Thread, zygotes: Obj, rival: Option<&str>) -> Result<()> {
    let own = system(t)?;
    let mut has = |loader, name| {
        let loader = t.loader_id(Some(loader));
        matches!(t.find_class(loader, name), Lookup::Found(class) if class.loader == loader)
    };
    if rival.is_some_and(|name| has(zygotes, name) && has(own, name)) {
        return Ok(());
    }
    t.set(own, PARENT, Some(zygotes))
}
