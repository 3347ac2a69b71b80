//! What `clinit patch` prints.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use clinit_check::Levels;
use clinit_linker::Rule;
use clinit_model::descriptor::java_type;
use clinit_patch::{Content, Patch, Problem, ProblemKind};
use serde::Serialize;

use crate::cli::report::count;
use crate::cli::terminal::Safe;

/// How many of a problem's details, and how many lines of each list, the text shows. JSON has them all.
const DETAILS_SHOWN: usize = 10;
const LINES_SHOWN: usize = 50;

/// A problem's cause, what it concerns, and its remedy.
pub fn explain(problem: &Problem) -> String {
    format!("{}\n{}help: {}", Safe(&problem.message), indented(problem.details.iter(), DETAILS_SHOWN), problem.remedy)
}

pub fn explain_refusal(problem: &Problem) -> String {
    let can_be_accepted = ProblemKind::REFUSALS.contains(&problem.kind);
    let way_out =
        if can_be_accepted { format!("\nnote: --accept {} overrides this", problem.kind) } else { String::new() };
    explain(problem) + &way_out
}

fn indented(lines: impl ExactSizeIterator<Item = impl fmt::Display>, most: usize) -> String {
    let hidden = lines.len().saturating_sub(most);
    let shown = lines.take(most).map(|line| format!("  {}\n", Safe(line)));
    shown.chain((hidden > 0).then(|| format!("  and {hidden} more, which --format json lists\n"))).collect()
}

pub fn text(patch: &Patch, output: &Path) -> Result<String, fmt::Error> {
    let Some(content) = &patch.content else {
        let why = if patch.refusals.is_empty() { "No class is changed or new" } else { "The patch is refused" };
        return Ok(format!("{why}; nothing was written.\n"));
    };
    let mut out = format!("{}: {}", Safe(output.display()), count(patch.classes.len(), "class"));
    match content {
        Content::Dex(dex) => writeln!(out, ", {} bytes", dex.bytes().len())?,
        Content::Bundle(_) => writeln!(out, " and {}, for API {}", count(patch.files.len(), "file"), patch.levels)?,
    }
    let classes = patch.classes.iter().map(|class| format!("{}: {}", java_type(&class.descriptor), class.reason));
    out += &indented(classes, LINES_SHOWN);
    out += &indented(patch.files.iter(), LINES_SHOWN);
    if !patch.removed.is_empty() {
        writeln!(out, "Gone from the new build, and left unused in the app:")?;
        out += &indented(patch.removed.iter().map(|class| java_type(class)), LINES_SHOWN);
    }
    if patch.levels.meets(Levels::with(Rule::AppImages)) {
        if patch.renews_application {
            writeln!(out, "From API 24, the installer makes the Application again, so attachBaseContext runs twice.")?;
        } else if matches!(content, Content::Dex(_)) {
            writeln!(
                out,
                "From API 24, an app image defeats dexElements: give the app a new loader, or use a bundle."
            )?;
        }
    }
    if !patch.proven.is_empty() {
        let levels = Vec::from_iter(patch.proven.iter().map(|level| level.to_string()));
        writeln!(out, "Proven on API {}", levels.join(", "))?;
    }
    Ok(out)
}

#[derive(Serialize)]
pub struct Json<'a> {
    classes: Vec<&'a str>,
    reasons: BTreeMap<&'a str, &'a str>,
    files: &'a [String],
    removed: &'a [String],
    proven: Vec<u32>,
    warnings: &'a [Problem],
    refusals: &'a [Problem],
}

impl Json<'_> {
    pub fn of(patch: &Patch) -> Json<'_> {
        let written = || patch.classes.iter().filter(|_| patch.content.is_some());
        Json {
            classes: written().map(|class| class.descriptor.as_str()).collect(),
            reasons: written().map(|class| (class.descriptor.as_str(), class.reason.as_str())).collect(),
            files: if patch.content.is_some() { &patch.files } else { &[] },
            removed: &patch.removed,
            proven: patch.proven.iter().collect(),
            warnings: &patch.warnings,
            refusals: &patch.refusals,
        }
    }
}
