//! A check's findings as text.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{Display, Write as _};

use anstyle::{AnsiColor, Style};
use clinit_check::{Excuse, Finding, Levels, Report, Severity, Unchecked, Use, readable};

use super::terminal::{ERROR, NOTE, Safe, WARNING};

pub const BOLD: Style = Style::new().bold();
const GUTTER: Style = AnsiColor::Blue.on_default().bold();

/// Without `--verbose`: the most warnings that are printed at all, the most lines of any list, and of a path.
const MOST_WARNINGS: usize = 10;
const MOST_LINES: usize = 5;
const PATH_ENDS: usize = 3;
/// The most findings of one cause that are each printed in full.
const MOST_APART: usize = 2;

/// How much of a report is printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Brief,
    AllWarnings,
    All,
}

pub fn render(report: &Report, detail: Detail) -> String {
    let least = match detail {
        Detail::All => Severity::Note,
        Detail::Brief if report.count(Severity::Warning) > MOST_WARNINGS => Severity::Error,
        _ => Severity::Warning,
    };
    let is_verbose = detail == Detail::All;
    let mut out = String::new();
    let shown: Vec<_> = report.findings.iter().filter(|finding| finding.severity >= least).collect();
    let groups = if is_verbose { shown.into_iter().map(|finding| vec![finding]).collect() } else { by_cause(&shown) };
    for group in groups {
        out += &render_finding(group[0], is_verbose);
        out += &render_others(&group[1..]);
        out += "\n";
    }
    if least == Severity::Error {
        out += &summarize_warnings(report);
    }
    if !report.unchecked.is_empty() {
        out += &render_unchecked(&report.unchecked, is_verbose);
    }
    out + &summarize(report, least)
}

/// What several findings have in common, so that one change mends them all.
#[derive(PartialEq, Eq, Hash)]
enum SharedCause<'a> {
    Conflict(&'a [String; 2]),
    /// A library that is left off the path, by the start of its packages.
    Absent {
        library: Vec<&'a str>,
        api: Option<Levels>,
        help: Option<&'a str>,
    },
}

impl<'a> SharedCause<'a> {
    fn of(finding: &'a Finding) -> Option<SharedCause<'a>> {
        if let Some(pair) = finding.conflict.as_ref().filter(|_| finding.api.is_none()) {
            return Some(SharedCause::Conflict(pair));
        }
        let (package, _) =
            finding.symbol.rsplit_once('/').filter(|_| finding.error.ends_with("NoClassDefFoundError"))?;
        let is_reversed_domain = package.find('/').is_some_and(|end| end <= "Lcom".len());
        let library = package.split('/').take(if is_reversed_domain { 3 } else { 1 }).collect();
        Some(SharedCause::Absent { library, api: finding.api, help: finding.help.as_deref() })
    }
}

/// Groups the findings of one cause and severity, each group where its first finding was. A few stay apart.
fn by_cause<'a>(findings: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    let key = |finding: &'a Finding| Some((SharedCause::of(finding)?, finding.severity));
    let mut sizes = HashMap::<_, usize>::new();
    for cause in findings.iter().filter_map(|finding| key(finding)) {
        *sizes.entry(cause).or_default() += 1;
    }
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for &finding in findings {
        let shared = key(finding).filter(|cause| sizes[cause] > MOST_APART);
        let place = shared.map_or(groups.len(), |cause| *places.entry(cause).or_insert(groups.len()));
        match groups.get_mut(place) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

/// Names the symbols of a group's findings after the first.
fn render_others(others: &[&Finding]) -> String {
    let Some(first) = others.first() else { return String::new() };
    let mut out = String::new();
    let what = count(others.len(), &format!("more {}", first.severity));
    match &first.conflict {
        Some([user, owner]) => remark(&mut out, "also", Safe(format!("{what} between {user} and {owner}"))),
        None => remark(&mut out, "also", format!("{what} for the same library")),
    }
    for finding in others.iter().take(MOST_LINES) {
        _ = writeln!(out, "        {}", Safe(readable(&finding.symbol)));
    }
    if others.len() > MOST_LINES {
        _ = writeln!(out, "        and {} more", others.len() - MOST_LINES);
    }
    out
}

pub fn render_finding(finding: &Finding, is_verbose: bool) -> String {
    let throws = finding.error.contains('.');
    let mut out = heading(finding.severity, &if throws { finding.thrown() } else { finding.message.clone() });
    // The message of a clash between copies names them already.
    let all: Vec<_> = finding.uses.iter().filter(|site| throws || site.method.contains("->")).collect();
    let mut uses = all.clone();
    if !is_verbose {
        uses.retain(|entry| entry.severity == finding.severity);
        uses.dedup_by_key(|entry| &entry.method);
    }
    let shown = if is_verbose { uses.len() } else { uses.len().min(MOST_LINES) };
    for entry in &uses[..shown] {
        _ = writeln!(out, "  {GUTTER}-->{GUTTER:#} {}", Safe(describe_use(entry)));
    }
    if all.len() > shown {
        let lesser = all.iter().filter(|entry| entry.severity < finding.severity).count();
        let excused = if lesser > 0 { format!(", {lesser} of them excused") } else { String::new() };
        _ = writeln!(out, "      and {}{excused}", count(all.len() - shown, "more use"));
    }
    if throws && !names_symbol(finding) {
        remark(&mut out, "cause", readable(&finding.symbol));
    }
    finding.api.inspect(|&levels| remark(&mut out, "levels", describe_levels(levels)));
    if finding.path.len() > 1 {
        remark(&mut out, "path", describe_path(&finding.path, is_verbose));
    }
    finding.notes.iter().for_each(|note| remark(&mut out, "note", Safe(note)));
    finding.help.iter().for_each(|help| remark(&mut out, "help", Safe(help)));
    out
}

/// Whether the message has the symbol's class and member in it, in any runtime's spelling.
fn names_symbol(finding: &Finding) -> bool {
    let (message, symbol) = (finding.message.replace('/', "."), readable(&finding.symbol));
    let name = symbol.split('(').next().unwrap_or_default();
    let member = name.rsplit_once('.').filter(|_| finding.symbol.contains("->"));
    message.contains(name)
        || member.is_some_and(|(class, member)| message.contains(class) && message.contains(&format!(" {member}")))
}

/// The text of a `VerifyError` has several lines.
pub fn heading(severity: Severity, text: &str) -> String {
    let style = match severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Note => NOTE,
    };
    let mut lines = text.lines().map(Safe);
    let first = format!("{style}{severity}:{style:#} {BOLD}{}{BOLD:#}\n", lines.next().unwrap_or(Safe("")));
    lines.fold(first, |out, line| out + &format!("   {GUTTER}|{GUTTER:#} {line}\n"))
}

/// `text` must be safe to print.
pub fn remark(out: &mut String, label: &str, text: impl Display) {
    _ = writeln!(out, "   {GUTTER}={GUTTER:#} {BOLD}{label}:{BOLD:#} {text}");
}

/// As a stack trace has it, with its input after it.
fn describe_use(entry: &Use) -> String {
    let name = readable(&entry.method);
    let place = match (name.split_once('('), &entry.file, entry.line) {
        (None, ..) => format!("class {name}"),
        (Some((method, _)), Some(file), Some(line)) => format!("{method}({file}:{line})"),
        (Some((method, _)), None, Some(line)) => format!("{method}(line {line})"),
        (Some(_), _, None) => name,
    };
    let excuse = match entry.excuse {
        Some(Excuse::Caught) => ", caught",
        Some(Excuse::Guarded) => ", guarded",
        Some(Excuse::Unreachable) => ", not reached from an entry point",
        Some(Excuse::Optional) => ", on only some paths through a dependency",
        Some(Excuse::Unlikely) => ", in code of a dependency that few runs get to",
        _ => "",
    };
    format!("{place} in {}{excuse}", entry.location)
}

pub fn describe_levels(levels: Levels) -> String {
    format!("API {}", levels.to_string().replace("..", " to "))
}

fn describe_path(path: &[String], is_verbose: bool) -> String {
    let mut steps: Vec<_> = path.iter().map(|method| Safe(readable(method)).to_string()).collect();
    if !is_verbose && steps.len() > 2 * PATH_ENDS + 1 {
        let middle = PATH_ENDS..steps.len() - PATH_ENDS;
        steps.splice(middle.clone(), [format!("({})", count(middle.len(), "more call"))]);
    }
    steps.join("\n        -> ")
}

/// Copies that clash are counted by the pair of inputs that they are in, since one stray library makes hundreds.
fn summarize_warnings(report: &Report) -> String {
    let mut groups = BTreeMap::<String, usize>::new();
    for finding in report.findings.iter().filter(|finding| finding.severity == Severity::Warning) {
        let places = || finding.uses.iter().map(|entry| &*entry.location).collect::<Vec<_>>().join(" and ");
        let group = match (&*finding.error, finding.uses.first().and_then(|entry| entry.excuse)) {
            ("duplicate-class", _) if finding.uses.len() == 1 => {
                format!("in {}, hidden by the platform's own classes", places())
            }
            ("duplicate-class", _) => format!("for classes that are in both {}", places()),
            ("split-package", _) => format!("for packages that are split between {}", places()),
            ("removed-api", _) => "for APIs that Android has removed".to_owned(),
            _ if finding.conflict.is_some() => {
                let pair = finding.conflict.iter().flatten().map(String::as_str);
                format!("for versions that disagree: {}", pair.collect::<Vec<_>>().join(" and "))
            }
            (_, Some(Excuse::Optional)) => "for absent libraries that a dependency needs on only some paths".to_owned(),
            (_, Some(Excuse::Unreachable)) => "in code that no entry point reaches".to_owned(),
            (error, _) => format!("for a possible {}", error.rsplit('.').next().unwrap_or(error)),
        };
        *groups.entry(group).or_default() += 1;
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    let mut out =
        heading(Severity::Warning, &format!("{} not shown", count(report.count(Severity::Warning), "warning")));
    for (group, size) in groups.iter().take(2 * MOST_LINES) {
        _ = writeln!(out, "  {size:>5} {}", Safe(group));
    }
    out + "\n"
}

fn render_unchecked(unchecked: &[Unchecked], is_verbose: bool) -> String {
    let mut out =
        format!("{NOTE}unchecked:{NOTE:#} {BOLD}{} could not be judged{BOLD:#}\n", count(unchecked.len(), "thing"));
    let shown = if is_verbose { unchecked.len() } else { unchecked.len().min(MOST_LINES) };
    for entry in &unchecked[..shown] {
        let what = if entry.uses.is_empty() { entry.what.clone() } else { readable(&entry.what) };
        let levels = entry.api.map(|levels| format!(" on {}", describe_levels(levels))).unwrap_or_default();
        _ = writeln!(out, "  {}{levels}: {}", Safe(what), Safe(&entry.reason));
        for entry in entry.uses.iter().filter(|_| is_verbose) {
            _ = writeln!(out, "    {GUTTER}-->{GUTTER:#} {}", Safe(describe_use(entry)));
        }
    }
    if unchecked.len() > shown {
        _ = writeln!(out, "  and {} more", unchecked.len() - shown);
    }
    out + "\n"
}

fn summarize(report: &Report, least: Severity) -> String {
    let platform = report.api.map(describe_levels).or(report.jdk.map(|release| format!("JDK {release}")));
    let mut counts = vec![count(report.count(Severity::Error), "error")];
    let others = [(report.count(Severity::Warning), "warning"), (report.count(Severity::Note), "note")];
    counts.extend(others.into_iter().filter(|&(number, _)| number > 0).map(|(number, noun)| count(number, noun)));
    let aside = [(report.unchecked.len(), "unchecked"), (report.suppressed, "suppressed")];
    counts.extend(aside.into_iter().filter(|&(number, _)| number > 0).map(|(number, what)| format!("{number} {what}")));
    let has_more =
        report.findings.iter().any(|finding| finding.severity < least) || report.unchecked.len() > MOST_LINES;
    let hint = if has_more && least > Severity::Note { " (--verbose shows all)" } else { "" };
    let classes = count(report.classes, "class");
    let start = match &report.main_classes[..] {
        [] => String::new(),
        [main] => format!(", starting from {}", Safe(main)),
        [main, others @ ..] => format!(", starting from {} and {} more", Safe(main), others.len()),
    };
    format!("{BOLD}Checked{BOLD:#} {classes} on {}{start}: {}{hint}\n", platform.unwrap_or_default(), counts.join(", "))
}

pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}
