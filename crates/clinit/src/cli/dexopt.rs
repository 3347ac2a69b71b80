//! `clinit dexopt`: fill the cache of optimised dex ahead of a run.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use clinit_cache::Shelf;
use clinit_container::{Jdk, PathEntry, split_class_path};
use clinit_device::{ClassPath, Notice, holds_dex};
use clinit_loaders::dexopt::{Optimized, optimize};

use super::options::{BootPathOption, JdkOption, LevelOptions};
use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
The inputs form one class path, in order. The results serve runs with that path, API level and JDK.

Examples:
  clinit dexopt app.apk
  clinit dexopt --api 23 patch.dex app.apk";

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

    let options = args.boot.machine(&args.levels);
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
    terminal::print(&summary)?;
    Ok(ExitCode::SUCCESS)
}
