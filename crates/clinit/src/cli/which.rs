//! `clinit which`: say which copy of a class wins, and why.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use clinit_check::{Crash, Diagnosis, Levels, Options, Outcome, Program, Resolution, Severity, Step};

use super::loaders::{LoaderOptions, PlatformOptions, present_entries};
use super::options::{Format, FormatOption};
use super::report::{BOLD, heading, remark, render_finding};
use super::terminal::{self, ERROR, Safe};

const WINS: Style = AnsiColor::Green.on_default().bold();
const DIM: Style = Style::new().dimmed();

/// The longest run of places without a copy that the tree lists one by one.
const MOST_ABSENT: usize = 3;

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
    let path = args.class_path.or_else(|| std::env::var_os("CLASSPATH").filter(|_| args.loaders.loaders.is_none()));
    let inputs = path.as_deref().map(present_entries).unwrap_or_default();
    anyhow::ensure!(path.is_none() || !inputs.is_empty(), "no entry of the class path exists");
    let (graph, mapping) = (args.loaders.graph(&inputs, &[], &[])?, args.platform.mapping()?);
    let (from, is_json) = (args.from.as_deref(), args.format.format == Format::Json);
    let loads = if let Some(file) = &args.crash {
        let crash = read_crash(file)?;
        // The log does not say which device it is from.
        let program =
            Program::open(&graph, &Options { fallback_levels: Some(Levels::ALL), ..args.platform.options() })?;
        let diagnosis = program.diagnose(&crash, from, mapping.as_ref())?;
        if is_json {
            terminal::print_json(&diagnosis)?
        } else {
            terminal::print(&render_diagnosis(&diagnosis))?
        }
        diagnosis.resolution.is_none_or(|resolution| resolution.loader.is_some())
    } else {
        let class = args.class.unwrap_or_default();
        let class = mapping.as_ref().map_or(&*class, |mapping| mapping.obfuscated_name(&class));
        let resolution = Program::open(&graph, &args.platform.options())?.which(class, from)?;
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
        bytes.extend(clinit_container::map_file(file)?);
    }
    let log = anstream::adapter::strip_str(&clinit_container::decode_text(&bytes).0).to_string();
    Crash::find(&log).with_context(|| {
        format!(
            "{}: no error of class loading in it; paste the whole trace, with its `Caused by` lines",
            file.display()
        )
    })
}

fn render_diagnosis(Diagnosis { crash, verdict, findings, resolution }: &Diagnosis) -> String {
    let mut out = format!("{BOLD}crash:{BOLD:#} {}: {}\n", Safe(&crash.error), Safe(&crash.message));
    crash.frame.iter().for_each(|frame| remark(&mut out, "in", Safe(frame)));
    remark(&mut out, "verdict", verdict);
    for finding in findings {
        out += &format!("\n{}", render_finding(finding, false));
    }
    match resolution {
        Some(resolution) if findings.is_empty() => out + "\n" + &render(resolution),
        Some(resolution) => out + "\n" + &render_walk(resolution),
        None => out,
    }
}

fn render(resolution: &Resolution) -> String {
    let mut out = render_walk(resolution);
    if let Some(thrown) = &resolution.throws {
        out += &format!("\n{}", heading(Severity::Error, thrown));
    }
    resolution.notes.iter().for_each(|note| remark(&mut out, "note", Safe(note)));
    resolution.help.iter().for_each(|help| remark(&mut out, "help", Safe(help)));
    out
}

fn render_walk(resolution: &Resolution) -> String {
    let (class, reason) = (Safe(&resolution.class), Safe(&resolution.reason));
    let mut out = match resolution.loader.as_ref().zip(resolution.location.as_ref()) {
        Some((loader, location)) => {
            format!(
                "{BOLD}{class}{BOLD:#} comes from {BOLD}{}{BOLD:#}, loader {}: {reason}\n",
                Safe(location),
                Safe(loader)
            )
        }
        None => format!("{BOLD}{class}{BOLD:#} does not load: {reason}\n"),
    };
    _ = writeln!(out, "\n{}", Safe(&resolution.walk.name));
    draw(&mut out, resolution, &resolution.walk, "");
    let is_off_the_walk = |loader: &str| !mentions(&resolution.walk, loader);
    for copy in resolution.copies.iter().filter(|copy| is_off_the_walk(&copy.loader)) {
        let (location, loader, differs) = (Safe(&copy.location), Safe(&copy.loader), difference(copy.differs));
        _ = writeln!(out, "\nNot on this walk: {location}, loader {loader} ({differs})");
    }
    out
}

fn mentions(step: &Step, loader: &str) -> bool {
    step.name == loader || step.steps.iter().any(|step| mentions(step, loader))
}

fn difference(differs: bool) -> &'static str {
    if differs { "differs" } else { "the same" }
}

fn draw(out: &mut String, resolution: &Resolution, loader: &Step, indent: &str) {
    let is_absent = |step: &Step| step.outcome == Some(Outcome::Absent) && step.name != "boot";
    let runs = loader.steps.chunk_by(|a, b| is_absent(a) && is_absent(b));
    let rows: Vec<_> = runs.flat_map(|run| run.chunks(if run.len() > MOST_ABSENT { run.len() } else { 1 })).collect();
    for (index, row) in rows.iter().enumerate() {
        let (branch, below) = if index + 1 == rows.len() { ("└─", "   ") } else { ("├─", "│  ") };
        let (step, name) = (&row[0], Safe(&row[0].name));
        let copy = resolution.copies.iter().find(|copy| copy.location == step.name && copy.loader == loader.name);
        let differs = difference(copy.is_some_and(|copy| copy.differs));
        let line = match step.outcome {
            None => name.to_string(),
            Some(Outcome::Absent) if row.len() > 1 => {
                format!("{DIM}{name} and {} more: not there{DIM:#}", row.len() - 1)
            }
            Some(Outcome::Absent) => format!("{DIM}{name}: not there{DIM:#}"),
            Some(Outcome::Wins) => format!("{name}: {WINS}wins{WINS:#}"),
            Some(Outcome::Fails) => format!("{name}: {ERROR}fails to load{ERROR:#}"),
            Some(Outcome::Hidden) => format!("{name}: hidden, {differs}"),
            Some(_) => format!("{name}: has a copy, but it is not searched"),
        };
        _ = writeln!(out, "{indent}{branch} {line}");
        draw(out, resolution, step, &format!("{indent}{below}"));
    }
}
