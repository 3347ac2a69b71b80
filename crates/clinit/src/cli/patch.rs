//! `clinit patch`: build a hot-fix dex.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clinit_check::Levels;
use clinit_model::descriptor::java_type;
use clinit_patch::{Build, Patch, PatchOptions, Problem};
use serde::Serialize;

use super::options::{Format, FormatOption};
use super::report::count;
use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
Exits with 1, and writes nothing, if the patch would not link or could not take effect.

Examples:
  clinit patch app-1.0.apk app-1.1.apk -o patch.dex
  clinit patch old.dex new.dex --api 19..34 --own-loader -o patch.jar";

/// How many of a problem's details the text shows. JSON has them all.
const DETAILS_SHOWN: usize = 10;

/// Build a hot-fix dex from two builds of an app
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The build that users have: an APK, split APKs, a dex file or an archive of them
    old: PathBuf,

    /// The build with the fix
    new: PathBuf,

    /// Where to write the patch; a name in .jar, .zip or .apk makes an archive
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Build for a patch that gets a class loader of its own
    #[arg(long)]
    own_loader: bool,

    /// The API levels that the patch must link on [default: from the manifest's minimum to the newest]
    #[arg(long, value_name = "N|A..B")]
    api: Option<Levels>,

    #[command(flatten)]
    format: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let builds = Build::open_all(&[&args.old, &args.new])?;
    let patch = Patch::new(&builds[0], &builds[1], PatchOptions { own_loader: args.own_loader, levels: args.api })?;
    patch.save(&args.output)?;
    patch.warnings.iter().for_each(|problem| terminal::warning(explain(problem)));
    patch.refusals.iter().for_each(|problem| terminal::error(explain(problem)));
    if patch.dex.is_none() && args.output.is_file() {
        terminal::warning(format_args!("{} is from an earlier run, and is left as it was", args.output.display()));
    }
    match args.format.format {
        Format::Json => terminal::print_json(&Json::of(&patch))?,
        Format::Text => terminal::print(&text(&patch, &args.output)?)?,
    }
    Ok(if patch.refusals.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A problem's cause, what it concerns, and its remedy.
pub fn explain(problem: &Problem) -> String {
    let mut lines = vec![Safe(&problem.message).to_string()];
    lines.extend(problem.details.iter().take(DETAILS_SHOWN).map(|detail| format!("  {}", Safe(detail))));
    let hidden = problem.details.len().saturating_sub(DETAILS_SHOWN);
    lines.extend((hidden > 0).then(|| format!("  and {hidden} more, which --format json lists")));
    lines.push(format!("help: {}", problem.remedy));
    lines.join("\n")
}

fn text(patch: &Patch, output: &Path) -> Result<String, std::fmt::Error> {
    let Some(dex) = &patch.dex else {
        let why = if patch.refusals.is_empty() { "No class is changed or new" } else { "The patch is refused" };
        return Ok(format!("{why}; nothing was written.\n"));
    };
    let mut out = String::new();
    let classes = count(patch.classes.len(), "class");
    writeln!(out, "{}: {classes}, {} bytes", Safe(output.display()), dex.bytes().len())?;
    for class in &patch.classes {
        writeln!(out, "  {}: {}", Safe(java_type(&class.descriptor)), Safe(&class.reason))?;
    }
    if !patch.removed.is_empty() {
        writeln!(out, "Gone from the new build, and left unused in the app:")?;
        patch.removed.iter().try_for_each(|class| writeln!(out, "  {}", Safe(java_type(class))))?;
    }
    Ok(out)
}

#[derive(Serialize)]
struct Json<'a> {
    classes: Vec<&'a str>,
    reasons: BTreeMap<&'a str, &'a str>,
    removed: &'a [String],
    warnings: &'a [Problem],
    refusals: &'a [Problem],
}

impl Json<'_> {
    fn of(patch: &Patch) -> Json<'_> {
        let written = || patch.classes.iter().filter(|_| patch.dex.is_some());
        Json {
            classes: written().map(|class| class.descriptor.as_str()).collect(),
            reasons: written().map(|class| (class.descriptor.as_str(), class.reason.as_str())).collect(),
            removed: &patch.removed,
            warnings: &patch.warnings,
            refusals: &patch.refusals,
        }
    }
}
