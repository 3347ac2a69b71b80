//! The files of an APK, for `AssetManager`. Android reads archives that the JDK's `ZipFile` refuses.

use std::path::Path;

use clinit_container::{Rules, Zip};
use clinit_reflect::mirror;
use clinit_vm::{Natives, Obj, Result, Thread};

const IO_EXCEPTION: &str = "java/io/IOException";

pub fn register(natives: &mut Natives) {
    natives.class("android/content/res/AssetManager", |class| {
        class.add("namesIn", names_in).add("read", read);
    });
}

fn open(t: &mut Thread, apk: Obj) -> Result<Zip> {
    Zip::open(Path::new(&t.string(apk)), Rules::Android).map_err(|error| t.throw(IO_EXCEPTION, error))
}

fn names_in(t: &mut Thread, apk: Obj) -> Result<Obj> {
    let zip = open(t, apk)?;
    mirror::strings(t, &Vec::from_iter(zip.entries().map(|entry| entry.name())))
}

/// Null if the APK has no such file.
fn read(t: &mut Thread, apk: Obj, name: Obj) -> Result<Option<Obj>> {
    let zip = open(t, apk)?;
    let Some(entry) = zip.find(&t.string(name)).filter(|entry| !entry.name().ends_with('/')) else { return Ok(None) };
    let content = entry.as_asset().read().map_err(|error| t.throw(IO_EXCEPTION, error))?;
    t.byte_array_from(&content).map(Some)
}
