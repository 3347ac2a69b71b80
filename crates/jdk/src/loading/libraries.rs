//! The natives behind the JDK's `System.loadLibrary`. Its Java code does the searching.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use clinit_jni::{LoadFailure, NO_HANDLE};
use clinit_os::platform_path;
use clinit_vm::{ClassNatives, Field, Natives, Obj, Result, Thread};

use crate::state::{native_libraries, open_jdk};

const LIBRARY: &str = "jdk/internal/loader/NativeLibraries$NativeLibraryImpl";
/// Up to JDK 11.
const OLD_LIBRARY: &str = "java/lang/ClassLoader$NativeLibrary";

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/System", |class| {
            class.add("mapLibraryName", |t: &mut Thread, name: Obj| {
                t.new_string(&[DLL_PREFIX, &t.string(name), DLL_SUFFIX].concat())
            });
        })
        .class("java/lang/ClassLoader", none_built_in)
        .class("jdk/internal/loader/NativeLibraries", none_built_in)
        .class("jdk/internal/loader/NativeLibraries", |class| {
            // How many flags follow the path differs, even between the updates of one JDK.
            class
                .add("load", |t: &mut Thread, library: Obj, path: Obj, _: bool, _: bool| {
                    load(t, LIBRARY, library, path)
                })
                .add("load", |t: &mut Thread, library: Obj, path: Obj, _: bool, _: bool, _: bool| {
                    load(t, LIBRARY, library, path)
                })
                .add("unload", |t: &mut Thread, path: Obj, _: bool, _handle: i64| unload(t, path))
                .add("unload", |t: &mut Thread, path: Obj, _: bool, _: bool, _handle: i64| unload(t, path));
        })
        .class(OLD_LIBRARY, |class| {
            class
                .add("load", |t: &mut Thread, this: Obj, path: Obj, _: bool| {
                    let is_loaded = load(t, OLD_LIBRARY, this, path)?;
                    t.set(this, Field::new(OLD_LIBRARY, "loaded"), is_loaded)
                })
                .add("load0", |t: &mut Thread, this: Obj, path: Obj, _: bool| load(t, OLD_LIBRARY, this, path))
                .add("load0", |t: &mut Thread, this: Obj, path: Obj, _: bool, _: bool| load(t, OLD_LIBRARY, this, path))
                .add("unload", |t: &mut Thread, _: Obj, path: Obj, _: bool| unload(t, path))
                .add("unload", |t: &mut Thread, path: Obj, _: bool, _handle: i64| unload(t, path));
        });
}

/// As on HotSpot, no library is linked into the executable.
fn none_built_in(class: &mut ClassNatives) {
    class.add("findBuiltinLib", |_: &mut Thread, _name: Obj| Ok(None::<Obj>));
}

fn load(t: &mut Thread, class: &'static str, library: Obj, name: Obj) -> Result<bool> {
    let handle = Field::new(class, "handle");
    t.set(library, handle, NO_HANDLE)?;
    let path = platform_path(t, name)?;
    let libraries = native_libraries(t);
    if !open_jdk(t).libraries.prepare(t, &libraries, &path)? {
        return Ok(true);
    }
    let caller: Option<Obj> = t.get(library, Field::new(class, "fromClass"))?;
    let loader = caller.and_then(|caller| t.loader_object(t.class(t.mirrored(caller)).loader()));
    let message = match (libraries.load(t, loader, &path)?, path.display()) {
        (Ok(()), _) => return t.set(library, handle, libraries.handle(&path).unwrap_or(NO_HANDLE)).map(|()| true),
        (Err(LoadFailure::Dlopen(why)), path) => format!("{path}: {why}"),
        (Err(LoadFailure::BadVersion(version)), path) => {
            format!("unsupported JNI version {version:#010X} required by {path}")
        }
        (Err(LoadFailure::AlreadyLoadedBy(_)), path) => {
            format!("Native Library {path} already loaded in another classloader")
        }
    };
    Err(t.throw("java/lang/UnsatisfiedLinkError", message))
}

fn unload(t: &mut Thread, name: Obj) -> Result<()> {
    let path = platform_path(t, name)?;
    native_libraries(t).close(t, &path)
}
