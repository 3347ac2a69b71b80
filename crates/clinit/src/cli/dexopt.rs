//! `clinit dexopt`: fill the cache of optimised dex ahead of a run.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clinit_cache::Shelf;
use clinit_container::{Jdk, PathEntry, split_class_path};
use clinit_device::{App, ClassPath, Machine, MachineOptions, Notice, holds_dex};
use clinit_loaders::dexopt::{Optimized, optimize};

use super::options::{BootPathOption, JdkOption, LevelOptions};
use super::report::count;
use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
The inputs form one class path, in order. The results serve runs with that path, API level and JDK.

Examples:
  clinit dexopt app.apk
  clinit dexopt --api 23 patch.dex app.apk
  clinit dexopt --device phone app.apk";

/// Extract and verify dex files ahead of a run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Dex files, and archives or APKs that hold them
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    jdk: JdkOption,

    #[command(flatten)]
    levels: LevelOptions,

    #[command(flatten)]
    boot: BootPathOption,

    /// Also make the app's image on this device: from API 24, `app` then starts with the classes of its last run loaded
    #[arg(long, value_name = "DIR")]
    device: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let split = |input: &PathBuf| if input.exists() { vec![input.clone()] } else { split_class_path(input.as_ref()) };
    let inputs: Vec<_> = args.inputs.iter().flat_map(split).collect();
    for input in &inputs {
        ensure!(
            holds_dex(input, &PathEntry::open(input)?)?,
            "{}: holds no dex; convert its classes with d8",
            input.display()
        );
    }
    ensure!(Shelf::OptimisedDex.is_writable(), "cannot write to the cache; set XDG_CACHE_HOME to a private folder");

    let options = MachineOptions { folder: args.device.clone(), ..args.boot.machine(&args.levels) };
    let path = ClassPath::install(Jdk::find(args.jdk.jdk.as_deref())?, &options, &inputs)?;
    if let Some(refusal) = path.notices.iter().find(|notice| matches!(notice, Notice::Refused(_))) {
        bail!("{refusal}");
    }
    let (files, code): (Vec<_>, Vec<_>) = path.code.into_iter().unzip();
    ensure!(!code.is_empty(), "{}: holds no dex", inputs[0].display());

    let mut summary = String::new();
    for (file, Optimized { verified, deferred, rejected }) in files.iter().zip(optimize(&path.machine.boot, &code)?) {
        rejected.iter().for_each(terminal::warning);
        let (file, rejected) = (Safe(file.display()), rejected.len());
        writeln!(summary, "{file}: {verified} verified, {deferred} left for run time, {rejected} rejected")?;
    }
    if args.device.is_some() {
        let app = path
            .app
            .with_context(|| format!("{}: only an APK has an app image; leave --device out", inputs[0].display()))?;
        writeln!(summary, "{}: {}", Safe(app.path().display()), make_image(&app, &path.machine)?)?;
    }
    terminal::print(&summary)?;
    Ok(ExitCode::SUCCESS)
}

/// Says what it has done.
fn make_image(app: &App, machine: &Machine) -> anyhow::Result<String> {
    let folder = &machine.store.folder;
    let Some(profile) = app.profile(machine.device(), folder)? else {
        return Ok("no app image, which needs API 24 and a build that is not debuggable".into());
    };
    let classes = profile.classes();
    app.save_image(folder, &classes)?;
    Ok(match classes.len() {
        0 => "an empty app image, since this build has not run on the device".into(),
        loaded => format!("an app image of {}", count(loaded, "class")),
    })
}
