//! A loader's walk for a class, and the diagnosis of a crash, as text.

use std::fmt::Write as _;

use anstyle::{AnsiColor, Style};
use clinit_check::{Diagnosis, Outcome, Resolution, Severity, Step};

use super::report::{BOLD, heading, remark, render_finding};
use super::terminal::{ERROR, Safe};

const WINS: Style = AnsiColor::Green.on_default().bold();
const DIM: Style = Style::new().dimmed();

/// The longest run of places without a copy that the tree lists one by one.
const MOST_ABSENT: usize = 3;

pub fn render_diagnosis(Diagnosis { crash, verdict, findings, resolution }: &Diagnosis) -> String {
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

pub fn render(resolution: &Resolution) -> String {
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
