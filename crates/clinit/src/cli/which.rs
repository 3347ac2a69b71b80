//! `clinit which`: say which copy of a class wins, and why.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clinit_check::{Codebase, Crash, Levels, Options};

use super::loaders::{LoaderOptions, PlatformOptions, present_entries};
use super::options::{Format, FormatOption};
use super::terminal;
use super::walk::{render, render_diagnosis};

const EXAMPLES: &str = "\
The exit status is 1 if no copy of the class loads.

Examples:
  clinit which -cp 'app.jar:lib/*' org.slf4j.Logger
  clinit which -cp host.jar --child-first-plugin plugin.jar com.example.Api
  adb logcat -d | clinit which -cp app.apk --crash -";

/// Say which copy of a class wins, and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// (-cp, -classpath) Folders, jars, dex files and APKs, parted by `:` [default: CLASSPATH]
    #[arg(long, value_name = "PATH", overrides_with = "class_path")]
    class_path: Option<OsString>,

    /// The class, such as com.example.Main
    #[arg(required_unless_present = "crash", conflicts_with = "crash")]
    class: Option<String>,

    /// Explain the stack trace or logcat in this file, or with `-`, on standard input
    #[arg(long, value_name = "FILE")]
    crash: Option<PathBuf>,

    /// The loader to ask [default: the last one that has a copy]
    #[arg(long, value_name = "LOADER")]
    from: Option<String>,

    #[command(flatten)]
    format: FormatOption,

    #[command(flatten)]
    loaders: LoaderOptions,

    #[command(flatten)]
    platform: PlatformOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let has_other_code = args.loaders.loaders.is_some() || args.platform.modules.have_path();
    let path = args.class_path.or_else(|| std::env::var_os("CLASSPATH").filter(|_| !has_other_code));
    let inputs = path.as_deref().map(present_entries).unwrap_or_default();
    anyhow::ensure!(path.is_none() || !inputs.is_empty(), "no entry of the class path exists");
    if path.is_none() && !has_other_code {
        terminal::note("there is no class path; give one with -cp");
    }
    let (graph, mapping) = (args.loaders.graph(&inputs, &[], &[])?, args.platform.mapping()?);
    let (from, is_json) = (args.from.as_deref(), args.format.format == Format::Json);
    let loads = if let Some(file) = &args.crash {
        let crash = read_crash(file)?;
        // The log does not say which device it is from.
        let codebase =
            Codebase::open(&graph, &Options { fallback_levels: Some(Levels::ALL), ..args.platform.options() })?;
        let diagnosis = codebase.diagnose(&crash, from, mapping.as_ref())?;
        if is_json {
            terminal::print_json(&diagnosis)?
        } else {
            terminal::print(&render_diagnosis(&diagnosis))?
        }
        diagnosis.resolution.is_none_or(|resolution| resolution.loader.is_some())
    } else {
        let class = args.class.unwrap_or_default();
        let class = mapping.as_ref().map_or(&*class, |mapping| mapping.obfuscated_name(&class));
        let resolution = Codebase::open(&graph, &args.platform.options())?.which(class, from)?;
        if is_json {
            terminal::print_json(&resolution)?
        } else {
            terminal::print(&render(&resolution))?
        }
        resolution.loader.is_some()
    };
    Ok(if loads { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A log may hold any bytes around the trace.
fn read_crash(file: &Path) -> anyhow::Result<Crash> {
    let mut bytes = Vec::new();
    if file == Path::new("-") {
        std::io::stdin().take(clinit_container::limits::STREAM).read_to_end(&mut bytes).context("standard input")?;
    } else {
        bytes.extend(clinit_container::read_file(file)?);
    }
    let (text, fault) = clinit_container::decode_text(&bytes);
    // A trace that was copied from a web page has no-break spaces.
    let log = anstream::adapter::strip_str(&text.replace('\u{a0}', " ")).to_string();
    Crash::find(&log).with_context(|| match fault {
        Some(fault @ clinit_container::ErrorKind::NulInText { .. }) => format!("{}: {fault}", file.display()),
        _ => format!(
            "{}: no error of class loading in it; paste the whole trace, with its `Caused by` lines",
            file.display()
        ),
    })
}
