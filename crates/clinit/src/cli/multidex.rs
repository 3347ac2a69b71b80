//! `clinit multidex`: lay classes out over `classes.dex`, `classes2.dex` and so on.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clinit_patch::{Build, DexSummary, Multidex, MultidexOptions, Problem};
use serde::Serialize;

use super::options::{Format, FormatOption};
use super::patch::explain;
use super::report::count;
use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
Examples:
  clinit multidex app.dex library.dex -o out
  clinit multidex app.apk --max-refs 48000 --main-dex-list main.txt --no-preverify -o out";

/// Lay classes out over classes.dex, classes2.dex...
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// APKs, dex files or archives of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The folder for the dex files, which replace any that it has
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The most methods, fields or types that one dex file may refer to
    #[arg(long, value_name = "N", default_value_t = 65_536, value_parser = clap::value_parser!(u32).range(1..=65_536))]
    max_refs: u32,

    /// Classes to keep in classes.dex, one a line, as com/example/App.class
    #[arg(long, value_name = "FILE")]
    main_dex_list: Option<PathBuf>,

    /// Keep Dalvik from pre-verifying classes, so that they can be patched up to API 20
    #[arg(long)]
    no_preverify: bool,

    #[command(flatten)]
    format: FormatOption,
}

#[derive(Serialize)]
struct Json<'a> {
    files: &'a [DexSummary],
    warnings: &'a [Problem],
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let builds = Build::open_all(&args.inputs)?;
    let main_dex_list = args.main_dex_list.as_deref();
    let options = MultidexOptions { max_refs: args.max_refs, main_dex_list, no_preverify: args.no_preverify };
    let layout = Multidex::new(&builds, options)?;
    layout.save(&args.output, &[&args.inputs, args.main_dex_list.as_slice()].concat())?;
    layout.warnings.iter().for_each(|problem| terminal::warning(explain(problem)));
    let files = layout.summaries();
    match args.format.format {
        Format::Json => terminal::print_json(&Json { files: &files, warnings: &layout.warnings })?,
        Format::Text => terminal::print(&text(&files)?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn text(files: &[DexSummary]) -> Result<String, std::fmt::Error> {
    let mut out = String::new();
    for DexSummary { name, classes, methods, fields, types, packages, .. } in files {
        let counts = [(classes, "class"), (methods, "method"), (fields, "field"), (types, "type")];
        let counts = counts.map(|(&number, noun)| count(number as usize, noun));
        writeln!(out, "{name}: {}", counts.join(", "))?;
        if !packages.is_empty() {
            writeln!(out, "  methods  fields  package")?;
        }
        for package in packages {
            let name = if package.name.is_empty() { "(unnamed package)" } else { &package.name };
            writeln!(out, "  {:>7} {:>7}  {}", package.methods, package.fields, Safe(name))?;
        }
    }
    Ok(out)
}
