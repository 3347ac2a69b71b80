//! Starting an installed app, and telling `clinit.PackageParser` what its manifest says.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clinit_apk::{AppManifest, ComponentKind, MetaValue};
use clinit_container::{Rules, Zip};
use clinit_device::InstalledApp;
use clinit_reflect::mirror::{self, optional_string};
use clinit_vm::{Natives, Obj, Result, Thread, Value};

use crate::state::{current_run, state};

const LOOPER: &str = "android/os/Looper";

// Those of `ApplicationInfo`.
const FLAG_DEBUGGABLE: i32 = 1 << 1;
const FLAG_HAS_CODE: i32 = 1 << 2;
const FLAG_EXTRACT_NATIVE_LIBS: i32 = 1 << 28;

pub fn register(natives: &mut Natives) {
    natives
        .class("clinit/PackageParser", |class| {
            class.add("read", read_manifest);
        })
        .class("clinit/Splits", |class| {
            class
                .add("areIsolated", |t: &mut Thread| Ok(current_run(t).machine.isolates_splits))
                .add("nameOf", |t: &mut Thread, file| read_from_manifest(t, file, |manifest| manifest.split))
                .add("usedBy", |t: &mut Thread, file| read_from_manifest(t, file, |manifest| manifest.uses_split));
        })
        .class("clinit/Idleness", |class| {
            class
                .add("othersAreIdle", |t: &mut Thread, millis: i64| {
                    Ok(t.others_are_idle(Duration::from_millis(millis.try_into().unwrap_or(0))))
                })
                .add("announce", |t: &mut Thread| state(t).when_idle.take().map_or(Ok(()), |listener| listener(t)));
        });
}

/// Which of an app's components to start, beside its `Application`.
pub struct Components {
    pub providers: bool,
    /// The class of an activity.
    pub activity: Option<String>,
}

/// Starts an app, and runs its main thread. Once it has nothing left to do, this calls `when_idle` and ends the VM.
pub fn launch_app(
    t: &mut Thread,
    app: &InstalledApp,
    components: &Components,
    when_idle: impl FnOnce(&mut Thread) -> Result<()> + 'static,
) -> Result<()> {
    state(t).when_idle = Some(Box::new(when_idle));
    let apks: Vec<_> = app.apks.iter().map(|apk| apk.to_string_lossy()).collect();
    let arguments = (
        mirror::strings(t, &apks)?,
        t.new_string(&app.data_folder.to_string_lossy())?,
        t.new_string(&app.library_path)?,
        components.providers,
        optional_string(t, components.activity.as_ref())?,
    );
    let descriptor = "([Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/lang/String;)V";
    let starter = starter(t);
    t.call_static(starter, "launch", descriptor, arguments)
}

/// An `Application` over the system loader, which has the package's resources. It is of the app's own class, and is
/// started with its providers, only if `starts_app`.
pub fn application_for_calls(
    t: &mut Thread,
    package: &str,
    apks: &[PathBuf],
    data_folder: &Path,
    starts_app: bool,
) -> Result<Obj> {
    let apks: Vec<_> = apks.iter().map(|apk| apk.to_string_lossy()).collect();
    let (package, data_folder) = (t.new_string(package)?, t.new_string(&data_folder.to_string_lossy())?);
    let arguments = (mirror::strings(t, &apks)?, package, data_folder, starts_app);
    let descriptor = "([Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Z)Landroid/app/Application;";
    let starter = starter(t);
    t.call_static(starter, "applicationForCalls", descriptor, arguments)
}

/// The class that starts an app's process.
fn starter(t: &mut Thread) -> &'static str {
    if current_run(t).machine.boot.real.is_some() {
        "clinit/system/app/AppProcess"
    } else {
        "android/app/ActivityThread"
    }
}

/// Makes the calling thread the one that `Looper.getMainLooper` serves.
pub fn prepare_main_looper(t: &mut Thread) -> Result<()> {
    t.call_static(LOOPER, "prepareMainLooper", "()V", ())
}

fn read_manifest(t: &mut Thread, parser: Obj, apk: Obj, is_base: bool) -> Result<()> {
    const IO_EXCEPTION: &str = "java/io/IOException";
    let apk = t.string(apk);
    let manifest = Zip::open(Path::new(&apk), Rules::Android)
        .map_err(clinit_apk::Error::from)
        .and_then(|zip| AppManifest::of(&zip));
    let manifest = manifest.map_err(|error| t.throw(IO_EXCEPTION, error))?;
    let manifest = manifest.ok_or_else(|| t.throw(IO_EXCEPTION, format!("{apk}: no AndroidManifest.xml")))?;

    if is_base {
        describe_package(t, parser, &manifest)?;
    }
    add_components(t, parser, &manifest)
}

/// Null if the file is no APK.
fn read_from_manifest(t: &mut Thread, file: Obj, read: fn(AppManifest) -> Option<String>) -> Result<Option<Obj>> {
    let apk = Zip::open(Path::new(&t.string(file)), Rules::Android).ok();
    let manifest = apk.and_then(|apk| AppManifest::of(&apk).ok()?);
    optional_string(t, manifest.and_then(read))
}

fn describe_package(t: &mut Thread, parser: Obj, manifest: &AppManifest) -> Result<()> {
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
    add_meta_data(t, parser, &manifest.meta_data)
}

fn add_components(t: &mut Thread, parser: Obj, manifest: &AppManifest) -> Result<()> {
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
            component.exported,
            optional_string(t, component.process.as_ref())?,
        );
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;ZZLjava/lang/String;)V";
        t.call_virtual::<()>(parser, "component", descriptor, arguments)?;
        let split = optional_string(t, component.split.as_ref().or(manifest.split.as_ref()))?;
        t.call_virtual::<()>(parser, "split", "(Ljava/lang/String;)V", (split,))?;
        if component.kind == ComponentKind::Provider {
            let authorities = optional_string(t, component.authorities.as_ref())?;
            let arguments = (authorities, component.init_order, component.grants_uri_permissions);
            t.call_virtual::<()>(parser, "provider", "(Ljava/lang/String;IZ)V", arguments)?;
        }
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
