//! `clinit check`: find the linkage errors that a run would throw.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use clinit_check::{Baseline, Codebase, Dependencies, IgnoreRule, Options, Severity};

use super::loaders::{LoaderOptions, PlatformOptions, present_entries};
use super::report::Detail;
use super::{progress, report, sarif, terminal};

const EXAMPLES: &str = "\
The exit status is 1 if there is an error (see --fail-on), and 2 if an input cannot be read.

Examples:
  clinit check app.jar -cp 'lib/*'
  clinit check -p mods -m com.example.app/com.example.Main
  clinit check app.apk --mapping mapping.txt --baseline clinit-baseline.json
  clinit check --api 19..34 app.apk --patch patch.dex
  clinit check host.jar --child-first-plugin plugin.jar --format sarif";

/// Find the linkage errors that a run would throw
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders, jars, dex files, APKs, AABs, AARs and WARs, which form one loader in this order
    #[arg(value_name = "INPUT", required_unless_present_any = ["loaders", "class_path", "dependencies", "module_path"])]
    inputs: Vec<PathBuf>,

    /// (-cp) Dependencies, parted by `:`, whose code counts only where the inputs reach it
    #[arg(long, value_name = "PATH")]
    class_path: Vec<std::ffi::OsString>,

    /// Dependencies as a build tool has resolved them, in JSON. The report then names their coordinates
    #[arg(long, value_name = "FILE")]
    dependencies: Option<PathBuf>,

    /// Classes that are called from outside, beside those that a manifest names: 'com.example.*'
    #[arg(long, value_name = "CLASS")]
    entry: Vec<String>,

    /// Count the classes that a run has used as entry points: the file of `run --trace`, or the output of -verbose:class
    #[arg(long, value_name = "FILE")]
    from_trace: Vec<PathBuf>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The folder to which SARIF's paths are relative [default: the Git repository around the current folder]
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,

    /// The least severe finding that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t)]
    fail_on: FailOn,

    /// Print every warning, note and use
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    known: KnownFindings,

    #[command(flatten)]
    loaders: LoaderOptions,

    #[command(flatten)]
    platform: PlatformOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Known findings")]
struct KnownFindings {
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Accept the present findings, by writing them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,

    /// Leave out a symbol, or only one user of it: 'org.slf4j.* from com.example.Log'
    #[arg(long, value_name = "RULE")]
    ignore: Vec<IgnoreRule>,

    /// A file of such rules, one on each line
    #[arg(long, value_name = "FILE")]
    ignore_file: Vec<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, Default)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

#[derive(ValueEnum, Clone, Copy, Default)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Never,
}

impl FailOn {
    fn fails(self, severity: Severity) -> bool {
        match self {
            FailOn::Error => severity >= Severity::Error,
            FailOn::Warning => severity >= Severity::Warning,
            FailOn::Never => false,
        }
    }
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let mut dependencies: Vec<_> = args.class_path.iter().flat_map(|path| present_entries(path)).collect();
    let resolved = args.dependencies.as_deref().map(Dependencies::read).transpose()?;
    dependencies.extend(resolved.iter().flat_map(Dependencies::files).map(PathBuf::from));
    let has_modules = args.platform.modules.have_path();
    if args.inputs.is_empty() && !has_modules {
        args.inputs.append(&mut dependencies);
        anyhow::ensure!(!args.inputs.is_empty() || args.loaders.loaders.is_some(), "no entry of the class path exists");
    }
    let graph = args.loaders.graph(&args.inputs, &dependencies, &args.entry)?;
    let options = Options { traces: args.from_trace, ..args.platform.options() };
    let (mapping, mut baseline) =
        (args.platform.mapping()?, args.known.baseline.as_deref().map(Baseline::read).transpose()?);
    let mut rules = args.known.ignore;
    for file in &args.known.ignore_file {
        rules.extend(IgnoreRule::read_all(file)?);
    }

    // The process is about to end, and freeing a large program and its report piece by piece takes a tenth of the time.
    let check = || Codebase::open(&graph, &options).and_then(|codebase| ManuallyDrop::new(codebase).check());
    let mut report = ManuallyDrop::new(progress::show_during(&options.progress, check)?);
    mapping.inspect(|mapping| mapping.apply(&mut report));
    resolved.inspect(|resolved| resolved.apply(&mut report));
    for rule in report.ignore(&rules) {
        terminal::warning(format_args!("the rule `{rule}` ignores nothing"));
    }
    if let Some(path) = &args.known.write_baseline {
        baseline.insert(Baseline::of(&report)).write(path)?;
    }
    baseline.inspect(|baseline| baseline.apply(&mut report));

    let detail = match args.fail_on {
        _ if args.verbose => Detail::All,
        FailOn::Warning => Detail::AllWarnings,
        _ => Detail::Brief,
    };
    match args.format {
        Format::Text => terminal::print(&report::render(&report, detail))?,
        Format::Json => terminal::print_json(&*report)?,
        Format::Sarif => {
            let root = args.source_root.map_or_else(sarif::enclosing_repository, Ok)?;
            terminal::print_json_text(&sarif::render(&report, &root)?)?;
        }
    }
    let fails = report.findings.iter().any(|finding| args.fail_on.fails(finding.severity));
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
