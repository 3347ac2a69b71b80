//! `System.load` and `System.loadLibrary` for an app's code. `clinit.NativeLibraries` searches, and this opens.

use std::path::{Path, PathBuf};

use clinit_jdk::native_libraries;
use clinit_jni::LoadFailure;
use clinit_linker::Rule;
use clinit_vm::{Natives, Obj, Result, Thread};

use crate::callers::{is_android_code, original};
use crate::real;
use crate::state::{current_run, state};

const LIBRARIES: &str = "clinit/NativeLibraries";
const UNSATISFIED: &str = "java/lang/UnsatisfiedLinkError";

/// On Android, loading a library from now on throws `UnsatisfiedLinkError` with this reason.
pub fn refuse_native_code(t: &mut Thread, reason: &'static str) {
    if t.platform.is_android() {
        state(t).native_code_refusal = Some(reason);
    }
}

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Runtime", |class| {
            for (replaced, replacement) in [("load0", "load"), ("loadLibrary0", "loadLibrary")] {
                class.replace(
                    replaced,
                    "(Ljava/lang/Class;Ljava/lang/String;)V",
                    move |t: &mut Thread, this, caller, name| load(t, replacement, this, caller, name),
                );
            }
        })
        .class(LIBRARIES, |class| {
            class
                .add("ask", |t: &mut Thread, loader, name: Obj| {
                    t.call_virtual::<Option<Obj>>(
                        loader,
                        "findLibrary",
                        "(Ljava/lang/String;)Ljava/lang/String;",
                        (name,),
                    )
                })
                .add("open", open)
                .add("close", |t: &mut Thread, file| {
                    let file = PathBuf::from(t.string(file));
                    native_libraries(t).close_if_orphaned(t, &file)
                });
        });
}

fn load(t: &mut Thread, method: &str, this: Obj, caller: Option<Obj>, name: Obj) -> Result<()> {
    let Some(class) = caller.map(|caller| t.mirrored(caller)).filter(|&class| is_android_code(t, class)) else {
        return original(t, (this, caller, name));
    };
    // The natives of the framework's own libraries are in `java/system/`.
    if real::level_if_real(t, class).is_some() {
        return Ok(());
    }
    if let Some(reason) = state(t).native_code_refusal {
        let name = t.string(name);
        return Err(t.throw(UNSATISFIED, format!("{name}: {reason}")));
    }
    let loader = t.loader_object(t.class(class).loader());
    let descriptor = "(Ljava/lang/ClassLoader;Ljava/lang/String;)Ljava/lang/Object;";
    let closer: Option<Obj> = t.call_static(LIBRARIES, method, descriptor, (loader, name))?;
    closer.inspect(|&closer| t.class(class).retain(closer));
    Ok(())
}

/// Gives the file that was opened.
fn open(t: &mut Thread, path: Obj, loader: Option<Obj>) -> Result<Obj> {
    let path = t.string(path);
    let folder = current_run(t).machine.store.folder.clone();
    let file = match path.split_once("!/") {
        Some((archive, entry)) => folder.unpack_library(archive.as_ref(), entry).map_err(|error| error.to_string()),
        // The host's own libraries are no part of the device.
        None if !Path::new(&path).is_file() => Err(format!("library \"{path}\" not found")),
        None => Path::new(&path).canonicalize().map_err(|error| error.to_string()),
    };
    let failure = match file {
        Ok(file) => match native_libraries(t).load(t, loader, &file)? {
            Ok(()) => return t.new_string(&file.to_string_lossy()),
            Err(failure) => failure,
        },
        Err(why) => LoadFailure::Dlopen(why),
    };
    let message = match failure {
        LoadFailure::Dlopen(why) => match android_library_in(&why) {
            Some(needed) => {
                format!("dlopen failed: {path} needs Android's {needed}, and clinit runs native code only for its host")
            }
            None => format!("dlopen failed: {why}"),
        },
        _ if t.platform.has(Rule::Dalvik) => "unknown failure".to_owned(),
        LoadFailure::BadVersion(-1) => format!("JNI_ERR returned from JNI_OnLoad in \"{path}\""),
        LoadFailure::BadVersion(version) => {
            format!("Bad JNI version returned from JNI_OnLoad in \"{path}\": {version}")
        }
        LoadFailure::AlreadyLoadedBy(owner) => {
            let (owner, loader) = (describe(t, t.loader_object(owner))?, describe(t, loader)?);
            format!(
                "Shared library \"{path}\" already opened by ClassLoader {owner}; can't open in ClassLoader {loader}"
            )
        }
    };
    Err(t.throw(UNSATISFIED, message))
}

/// The library of the NDK's that the host's dynamic linker blames, as in `liblog.so: cannot open shared object file`.
fn android_library_in(error: &str) -> Option<&str> {
    const NDK: &[&str] =
        &["libandroid.so", "libc.so", "libdl.so", "libjnigraphics.so", "liblog.so", "libm.so", "libstdc++.so"];
    error.split_once(": ")?.0.rsplit('/').next().filter(|name| NDK.contains(name))
}

fn describe(t: &mut Thread, loader: Option<Obj>) -> Result<String> {
    let address = format!("{:#x}", loader.map_or(0, |loader| t.root(loader).bits()));
    if !t.platform.has(Rule::DescriptiveLibraryOwner) {
        return Ok(address);
    }
    let text = t.call_static("java/lang/String", "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;", (loader,))?;
    Ok(format!("{address}({})", t.string(text)))
}
