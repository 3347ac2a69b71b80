//! The natives of `clinit.DexRuntime`: open dex files, by the cookies that `DexFile` objects hold.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clinit_device::OpenDex;
use clinit_linker::{Class, Rule};
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_reflect::mirror;
use clinit_vm::{ClassId, FieldId, Kind, LoaderId, Natives, NewClass, Obj, Result, Thread, Value};
use rustc_hash::FxHashMap;

use crate::failures::unless_failed;
use crate::state::{current_run, state};
use crate::system::device;

const IO_EXCEPTION: &str = "java/io/IOException";

#[derive(Default)]
pub(crate) struct Cookies {
    open: FxHashMap<i32, Cookie>,
    last: i32,
}

struct Cookie {
    dex: Arc<OpenDex>,
    /// The loader that each dex file, by its location, has defined classes in.
    owners: FxHashMap<Arc<str>, LoaderId>,
    preverified: FxHashMap<Box<str>, bool>,
}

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
        Ok(dex) => Ok(add(t, dex)),
        Err(error) => Err(t.throw(IO_EXCEPTION, error.device_text(machine.device(), &source))),
    }
}

fn open_bytes(t: &mut Thread, arrays: Obj) -> Result<i32> {
    let copy = |array: Obj| Bytes::copy_from_slice(t.heap.elements(array));
    let buffers = t.heap.elements::<Option<Obj>>(arrays).iter().copied().flatten().map(copy).collect();
    match OpenDex::in_memory(buffers, device(t)) {
        Ok(dex) => Ok(add(t, Arc::new(dex))),
        Err(error) => {
            Err(t.throw(IO_EXCEPTION, format!("Failed to open dex files from memory: {}", error.art_reason())))
        }
    }
}

fn add(t: &mut Thread, dex: Arc<OpenDex>) -> i32 {
    let cookies = &mut state(t).cookies;
    cookies.last += 1;
    cookies.open.insert(cookies.last, Cookie { dex, owners: FxHashMap::default(), preverified: FxHashMap::default() });
    cookies.last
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

/// The cookie in a `DexFile` and what it stands for, unless that is closed. The field's type depends on the level.
pub fn opened_by(t: &mut Thread, file: Obj) -> Option<(i32, Arc<OpenDex>)> {
    let class = t.class_of(file);
    let field = FieldId { class: class.id(), index: class.def()?.fields_named("mCookie").next()?.index() };
    let cookie = match t.get_field(file, field) {
        Value::Reference(array) => {
            let array = array.filter(|&array| t.class_of(array).element_kind() == Some(Kind::Long))?;
            *t.heap.elements::<i64>(array).get(1)? as i32
        }
        number => number.bits() as i32,
    };
    Some((cookie, state(t).cookies.open.get(&cookie)?.dex.clone()))
}

fn require_open(t: &mut Thread, cookie: i32) -> Result<Arc<OpenDex>> {
    match state(t).cookies.open.get(&cookie).map(|open| open.dex.clone()) {
        Some(dex) => Ok(dex),
        None if t.platform.has(Rule::Dalvik) => Err(t.throw("java/lang/RuntimeException", "invalid DexFile cookie")),
        None => Err(t.throw("java/lang/NullPointerException", "dex_file_address == null")),
    }
}

fn define_native(t: &mut Thread, cookie: i32, name: Obj, loader: Option<Obj>) -> Result<Option<Obj>> {
    require_open(t, cookie)?;
    let (name, loader) = (internal_name(&t.string(name)), t.loader_id(loader));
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
    if let Some(earlier) = t.loaded_class(loader, name) {
        return Ok(Some(earlier));
    }
    let def = class.def().map_err(|error| t.throw("java/lang/ClassFormatError", error))?;
    let define = |t: &mut Thread| clinit_jdk::define_class(t, NewClass::new(loader, def, location), None);
    unless_failed(t, loader, name, define).map(Some)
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

pub fn is_preverified(t: &mut Thread, class: &Class) -> bool {
    let boot = current_run(t).machine.boot.clone();
    let has_class = |open: &&mut Cookie| class.def().is_some_and(|def| open.dex.origin_of(def).is_some());
    let Some(Cookie { dex, preverified, .. }) = state(t).cookies.open.values_mut().find(has_class) else {
        return false;
    };
    *preverified.entry(class.name().into()).or_insert_with(|| clinit_device::is_preverified(&boot, dex, class.name()))
}

pub fn forget_loader(t: &mut Thread, loader: LoaderId) {
    state(t).cookies.open.values_mut().for_each(|open| open.owners.retain(|_, owner| *owner != loader));
}
