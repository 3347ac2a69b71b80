//! The natives of `clinit.DexRuntime`: opening dex files, and defining classes from them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clinit_device::OpenDex;
use clinit_linker::Rule;
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_reflect::mirror;
use clinit_vm::{ClassId, LoaderId, Natives, NewClass, Obj, Result, Thread};

use crate::failures::unless_failed;
use crate::state::{Cookie, current_run, state};
use crate::system::device;
use crate::{app_image, boot_classes, verify};

const IO_EXCEPTION: &str = "java/io/IOException";

pub fn register(natives: &mut Natives) {
    natives.class("clinit/DexRuntime", |class| {
        class
            .add("open", open)
            .add("openBytes", open_bytes)
            .add("close", close)
            .add("define", define_native)
            .add("classNames", class_names)
            .add("size", |t: &mut Thread, cookie| Ok(require_open(t, cookie)?.size() as i64))
            .add("needsOptimizing", needs_optimizing)
            .add("isInstalled", |t: &mut Thread, path| Ok(current_run(t).machine.is_installed(t.string(path).as_ref())))
            .add("isForeign", |t: &mut Thread, path| {
                Ok(fs::metadata(t.string(path)).is_ok_and(|file| file.uid() != rustix::process::getuid().as_raw()))
            });
    });
}

fn open(t: &mut Thread, source: Obj, output: Option<Obj>) -> Result<i32> {
    let (source, output) = (t.string(source), output.map(|output| PathBuf::from(t.string(output))));
    let run = current_run(t);
    let machine = &run.machine;
    // By its mode bits, so that root sees the rule too.
    let is_writable = || fs::metadata(&source).is_ok_and(|file| !file.permissions().readonly());
    if t.platform.has(Rule::WritableDexRefused) && !machine.is_installed(Path::new(&source)) && is_writable() {
        return Err(t.throw("java/lang/SecurityException", format!("Writable dex file '{source}' is not allowed.")));
    }
    match t.blocking(|| machine.open(&source, output.as_deref())) {
        Ok(dex) => Ok(state(t).cookies.add(dex)),
        Err(error) => Err(t.throw(IO_EXCEPTION, error.device_text(machine.device(), &source))),
    }
}

fn open_bytes(t: &mut Thread, arrays: Obj) -> Result<i32> {
    let copy = |array: Obj| Bytes::from(t.heap.elements::<u8>(array));
    let buffers = t.heap.elements::<Option<Obj>>(arrays).into_iter().flatten().map(copy).collect();
    match OpenDex::in_memory(buffers, device(t)) {
        Ok(dex) => Ok(state(t).cookies.add(Arc::new(dex))),
        Err(error) => {
            Err(t.throw(IO_EXCEPTION, format!("Failed to open dex files from memory: {}", error.art_reason())))
        }
    }
}

fn close(t: &mut Thread, cookie: i32) -> Result<()> {
    state(t).cookies.open.remove(&cookie).iter().for_each(save);
    Ok(())
}

/// Keeps this run's verification results for the next.
pub fn save_all(t: &mut Thread) {
    state(t).cookies.open.values().for_each(save);
}

fn save(cookie: &Cookie) {
    // What is not saved is verified again.
    let _ = cookie.dex.save_verified();
}

fn require_open(t: &mut Thread, cookie: i32) -> Result<Arc<OpenDex>> {
    match state(t).cookies.open.get(&cookie).map(|open| open.dex.clone()) {
        Some(dex) => Ok(dex),
        None if t.platform.has(Rule::Dalvik) => Err(t.throw("java/lang/RuntimeException", "invalid DexFile cookie")),
        None => Err(t.throw("java/lang/NullPointerException", "dex_file_address == null")),
    }
}

fn define_native(t: &mut Thread, cookie: i32, name: Obj, loader: Option<Obj>) -> Result<Option<Obj>> {
    let dex = require_open(t, cookie)?;
    let (name, boot_loader) = (internal_name(&t.string(name)), current_run(t).boot_loader(t));
    // ART takes null for the boot loader. Here the class goes to the `BootClassLoader` object and not among the JDK's
    // own, so that it is verified like any other, and cannot stand in for a class that the JDK has yet to load.
    let loader = loader.or(boot_loader);
    if loader == boot_loader
        && dex.find(&name).is_some()
        && let Some(class) = boot_classes::find(t, &name)?
    {
        return Ok(Some(t.mirror(class)));
    }
    let loader = t.loader_id(loader);
    Ok(define(t, cookie, &name, loader)?.map(|class| t.mirror(class)))
}

/// Defines a class in `loader`, if the cookie's files have it. A class that the loader already has by that name stays.
pub fn define(t: &mut Thread, cookie: i32, name: &str, loader: LoaderId) -> Result<Option<ClassId>> {
    let Some(open) = state(t).cookies.open.get_mut(&cookie) else { return Ok(None) };
    let dex = open.dex.clone();
    let Some(class) = dex.find(name) else { return Ok(None) };
    let location = class.location().clone();
    if *open.owners.entry(location.clone()).or_insert(loader) != loader && t.platform.has(Rule::DexBelongsToOneLoader) {
        let message = format!("Attempt to register dex file {location} with multiple class loaders");
        return Err(t.throw("java/lang/InternalError", message));
    }
    for profiled in app_image::take_image(t, &location) {
        // dex2oat leaves out a class that does not load.
        let _ = t.scope(|t| define(t, cookie, &profiled, loader).map(drop));
    }
    if let Some(earlier) = t.loaded_class(loader, name) {
        return Ok(Some(earlier));
    }
    let def = class.def().map_err(|error| t.throw("java/lang/ClassFormatError", error))?;
    verify::distrust_other_hierarchies(t, &def);
    let define = |t: &mut Thread| clinit_jdk::define_class(t, NewClass::new(loader, def, location.clone()), None);
    let class = unless_failed(t, loader, name, define)?;
    app_image::note_loaded(t, &location, name);
    Ok(Some(class))
}

fn class_names(t: &mut Thread, cookie: i32) -> Result<Obj> {
    let dex = require_open(t, cookie)?;
    let names: BTreeSet<_> = dex.classes().filter_map(|class| Some(format!("{};", class.name().ok()?))).collect();
    // ART sorts them by descriptor.
    let names: Vec<_> = names.iter().map(|name| binary_name(name.trim_end_matches(';'))).collect();
    mirror::strings(t, &names)
}

fn needs_optimizing(t: &mut Thread, source: Obj) -> Result<bool> {
    let (source, run) = (t.string(source), current_run(t));
    if !Path::new(&source).exists() {
        return Err(t.throw("java/io/FileNotFoundException", source));
    }
    let needs = run.machine.store.needs_optimizing(&source, run.machine.is_installed(source.as_ref()));
    needs.map_err(|error| t.throw(IO_EXCEPTION, error.device_text(run.machine.device(), &source)))
}
