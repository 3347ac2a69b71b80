//! `clinit dexopt`: verify and compile a class path ahead of a run.

#[cfg_attr(not(target_os = "linux"), path = "no_vm.rs")]
mod compile;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clinit_cache::Shelf;
use clinit_container::{Jar, Jdk, PathEntry, split_class_path};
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
  clinit dexopt --device phone app.apk
  clinit dexopt --compiler-filter speed app.jar 'lib/*'";

/// Verify and compile dex files or jars ahead of a run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Dex files, and archives or APKs that hold them; or else jars
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// What to compile to machine code
    #[arg(long, value_name = "FILTER", value_enum, default_value = "speed-profile")]
    compiler_filter: Filter,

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

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
enum Filter {
    /// Nothing
    Verify,
    /// The methods that earlier runs have called often
    SpeedProfile,
    /// Every method
    Speed,
}

/// An entry of the path, and the internal names of its classes.
type Input = (PathBuf, Vec<String>);

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let split = |input: &PathBuf| if input.exists() { vec![input.clone()] } else { split_class_path(input.as_ref()) };
    let paths: Vec<_> = args.inputs.iter().flat_map(split).collect();
    let without_dex = paths.iter().map(|path| Ok((!holds_dex(path, &PathEntry::open(path)?)?).then_some(path)));
    let without_dex = Vec::from_iter(without_dex.collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten());
    let is_android = without_dex.len() < paths.len() || args.levels.api.is_some() || args.device.is_some();
    if let Some(path) = without_dex.first().filter(|_| is_android) {
        bail!("{}: holds no dex; convert its classes with d8", path.display());
    }
    ensure!(Shelf::OptimisedDex.is_writable(), "cannot write to the cache; set XDG_CACHE_HOME to a private folder");

    let (jdk, mut summary) = (Jdk::find(args.jdk.jdk.as_deref())?, String::new());
    let (machine, inputs) = match is_android {
        true => verify_dex(&args, &jdk, &paths, &mut summary).map(|(machine, inputs)| (Some(machine), inputs))?,
        false => (None, paths.iter().map(|path| classes_of_jar(path, &jdk)).collect::<anyhow::Result<_>>()?),
    };
    summary += &compile::run(jdk, machine, &paths, &inputs, args.compiler_filter)?;
    terminal::print(&summary)?;
    Ok(ExitCode::SUCCESS)
}

fn verify_dex(
    args: &Args,
    jdk: &Jdk,
    paths: &[PathBuf],
    summary: &mut String,
) -> anyhow::Result<(Machine, Vec<Input>)> {
    let options = MachineOptions { folder: args.device.clone(), ..args.boot.machine(&args.levels) };
    let path = ClassPath::install(jdk.clone(), &options, paths)?;
    if let Some(refusal) = path.notices.iter().find(|notice| matches!(notice, Notice::Refused(_))) {
        bail!("{refusal}");
    }
    let (files, code): (Vec<_>, Vec<_>) = path.code.into_iter().unzip();
    ensure!(!code.is_empty(), "{}: holds no dex", paths[0].display());

    for (file, Optimized { verified, deferred, rejected }) in files.iter().zip(optimize(&path.machine.boot, &code)?) {
        rejected.iter().for_each(terminal::warning);
        *summary += &verdicts(file, verified, deferred, rejected.len());
    }
    if args.device.is_some() {
        let app = path
            .app
            .with_context(|| format!("{}: only an APK has an app image; leave --device out", paths[0].display()))?;
        writeln!(summary, "{}: {}", Safe(app.path().display()), make_image(&app, &path.machine)?)?;
    }
    let names = code.iter().map(|dex| dex.classes().filter_map(|class| Some(class.name().ok()?.to_owned())).collect());
    Ok((path.machine, files.into_iter().zip(names).collect()))
}

fn classes_of_jar(path: &Path, jdk: &Jdk) -> anyhow::Result<Input> {
    ensure!(path.is_file(), "{}: holds no dex and is no jar; pack its classes with jar", path.display());
    let jar = Jar::open(path, jdk.release())?;
    let names = jar.classes().map(|(name, _)| name.to_owned()).filter(|name| name != "module-info");
    Ok((path.to_owned(), names.collect()))
}

fn verdicts(file: &Path, verified: usize, deferred: usize, rejected: usize) -> String {
    format!("{}: {verified} verified, {deferred} left for run time, {rejected} rejected\n", Safe(file.display()))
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
