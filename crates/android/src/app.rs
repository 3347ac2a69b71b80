//! Starting an installed app, and telling `clinit.PackageParser` what its manifest says.

use std::path::Path;

use clinit_container::{AppManifest, ComponentKind, MetaValue, Rules, Zip};
use clinit_device::InstalledApp;
use clinit_jdk::mirror::{self, optional_string};
use clinit_vm::{Natives, Obj, Result, Thread, Value};

pub const ACTIVITY_THREAD: &str = "android/app/ActivityThread";
const LOOPER: &str = "android/os/Looper";

// Those of `ApplicationInfo`.
const FLAG_DEBUGGABLE: i32 = 1 << 1;
const FLAG_HAS_CODE: i32 = 1 << 2;
const FLAG_EXTRACT_NATIVE_LIBS: i32 = 1 << 28;

pub fn register(natives: &mut Natives) {
    natives.class("clinit/PackageParser", |class| {
        class.add("read", read_manifest);
    });
}

/// Starts the app's `Application` and providers, and then the activity of this class, if any, and runs
/// what they post to the main thread.
pub fn launch_app(t: &mut Thread, app: &InstalledApp, activity: Option<&str>) -> Result<()> {
    let apks: Vec<_> = app.apks.iter().map(|apk| apk.to_string_lossy()).collect();
    let arguments = (
        mirror::strings(t, &apks)?,
        t.new_string(&app.data_folder.to_string_lossy())?,
        t.new_string(&app.library_path)?,
        optional_string(t, activity)?,
    );
    let descriptor = "([Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V";
    prepare_main_looper(t)?;
    t.call_static::<()>(ACTIVITY_THREAD, "launch", descriptor, arguments)?;
    t.call_static(LOOPER, "loopUntilIdle", "()V", ())
}

pub fn prepare_main_looper(t: &mut Thread) -> Result<()> {
    t.call_static(LOOPER, "prepareMainLooper", "()V", ())
}

fn read_manifest(t: &mut Thread, parser: Obj, apk: Obj) -> Result<()> {
    const IO_EXCEPTION: &str = "java/io/IOException";
    let apk = t.string(apk);
    let manifest = Zip::open(Path::new(&apk), Rules::Android).and_then(|zip| AppManifest::of(&zip));
    let manifest = manifest.map_err(|error| t.throw(IO_EXCEPTION, error))?;
    let manifest = manifest.ok_or_else(|| t.throw(IO_EXCEPTION, format!("{apk}: no AndroidManifest.xml")))?;

    let level = |level: Option<u32>| level.unwrap_or(1) as i32;
    let (package, version) = (t.new_string(&manifest.package)?, optional_string(t, manifest.version_name.as_ref())?);
    let target_sdk = level(crate::system::device(t).target_sdk.or(manifest.target_sdk));
    let arguments = (package, manifest.version_code, version, level(manifest.min_sdk), target_sdk);
    t.call_virtual::<()>(parser, "manifest", "(Ljava/lang/String;ILjava/lang/String;II)V", arguments)?;

    let flags = i32::from(manifest.debuggable) * FLAG_DEBUGGABLE
        + i32::from(manifest.has_code) * FLAG_HAS_CODE
        + i32::from(manifest.extract_native_libs) * FLAG_EXTRACT_NATIVE_LIBS;
    let class = optional_string(t, manifest.application.as_ref())?;
    let factory = optional_string(t, manifest.component_factory.as_ref())?;
    t.call_virtual::<()>(parser, "application", "(Ljava/lang/String;Ljava/lang/String;I)V", (class, factory, flags))?;
    add_meta_data(t, parser, &manifest.meta_data)?;

    for component in &manifest.components {
        let kind = match component.kind {
            ComponentKind::Activity => "activity",
            ComponentKind::Service => "service",
            ComponentKind::Receiver => "receiver",
            ComponentKind::Provider => "provider",
            ComponentKind::Instrumentation | ComponentKind::BackupAgent => continue,
        };
        let arguments = (
            t.new_string(kind)?,
            t.new_string(&component.class)?,
            component.enabled,
            optional_string(t, component.process.as_ref())?,
            optional_string(t, component.authorities.as_ref())?,
            component.init_order,
        );
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;ZLjava/lang/String;Ljava/lang/String;I)V";
        t.call_virtual::<()>(parser, "component", descriptor, arguments)?;
        add_meta_data(t, parser, &component.meta_data)?;
    }
    Ok(())
}

/// Adds to the element that the parser heard of last.
fn add_meta_data(t: &mut Thread, parser: Obj, entries: &[(String, MetaValue)]) -> Result<()> {
    for (key, value) in entries {
        let (setter, descriptor, value): (_, _, Value) = match value {
            MetaValue::String(text) => ("putString", "Ljava/lang/String;", t.new_string(text)?.into()),
            MetaValue::Int(number) => ("putInt", "I", (*number).into()),
            MetaValue::Reference(id) => ("putInt", "I", (*id as i32).into()),
            MetaValue::Bool(flag) => ("putBoolean", "Z", (*flag).into()),
            MetaValue::Float(number) => ("putFloat", "F", (*number).into()),
        };
        let (bundle, key) = (t.call_virtual(parser, "metaData", "()Landroid/os/Bundle;", ())?, t.new_string(key)?);
        t.call_virtual::<()>(bundle, setter, &format!("(Ljava/lang/String;{descriptor})V"), (key, value))?;
    }
    Ok(())
}
