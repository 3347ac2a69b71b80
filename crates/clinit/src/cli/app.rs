//! `clinit app`: install an app and start it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use clinit_android::{Components, launch_app};
use clinit_apk::{AppManifest, ComponentKind};
use clinit_container::{Jdk, PathEntry};
use clinit_device::{App, Machine};
use clinit_launch::Startup;

use super::java_options::JavaOptions;
use super::launch::{self, DeviceOptions};
use super::options::JdkOption;

const EXAMPLES: &str = "\
It calls the Application's attachBaseContext, each provider's onCreate, the Application's onCreate, and then the
activity's, and ends when the app is idle. Log goes to standard error.

Examples:
  clinit app shop.apk
  clinit app --api 19 --device kitkat shop.apk --activity .MainActivity
  clinit app shop.xapk";

/// Install an Android app and start it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An APK, or split APKs as an .apks or .xapk file or a folder
    apk: PathBuf,

    /// Start this activity too
    #[arg(long, value_name = "CLASS")]
    activity: Option<String>,

    /// Start no content provider, for an app whose libraries need more of Android than clinit has
    #[arg(long)]
    no_providers: bool,

    #[command(flatten)]
    jdk: JdkOption,

    #[command(flatten)]
    device: DeviceOptions,

    #[command(flatten)]
    java: JavaOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let app = App::of(&args.apk, &PathEntry::open(&args.apk)?)?.with_context(|| {
        format!("{}: not an APK or a set of them; for code without a manifest, use `clinit run`", args.apk.display())
    })?;
    let activity = args.activity.as_deref().map(|name| declared_activity(&app, name)).transpose()?;
    let jdk = Jdk::find(args.jdk.jdk.as_deref())?;
    let mut machine = Machine::new(jdk.clone(), &args.device.machine(), Some(app.manifest()))?;
    let installed = machine.install(&app)?;
    let startup = Startup::new(jdk, Some(machine), args.java.run_options(), args.device.uses_cache());
    let components = Components { providers: !args.no_providers, activity };
    launch::execute(&startup, |t| launch_app(t, &installed, &components))
}

/// A device starts only an activity that the manifest declares.
fn declared_activity(app: &App, name: &str) -> anyhow::Result<String> {
    let components = app.manifests().flat_map(|manifest: &AppManifest| &manifest.components);
    let activities = components.filter(|component| component.kind == ComponentKind::Activity);
    let classes: Vec<_> = activities.map(|activity| activity.class.as_str()).collect();
    let qualified = app.manifest().qualify(name);
    match classes.iter().find(|&&class| class == name || class == qualified) {
        Some(class) => Ok(class.to_string()),
        None if classes.is_empty() => bail!("{name}: the manifest declares no activity"),
        None => bail!("{name}: the manifest declares no such activity; it has\n{}", classes.join("\n")),
    }
}
