//! Taking known findings out of a report: those of a baseline, and those that a rule names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::str::FromStr;

use clinit_container::{read_text, write_whole};
use clinit_loaders::{Smali, readable};
use clinit_model::descriptor::binary_name;
use serde::{Deserialize, Serialize};

use super::{Finding, Report, Use};
use crate::{Error, Result, Severity};

const VERSION: u32 = 1;

/// The errors and warnings that a project has accepted, each with the classes that use its symbol.
///
/// It holds no lines, methods or paths, so that it lasts while the code moves. A use by another class is new.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    baseline: u32,
    findings: Vec<Accepted>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Accepted {
    severity: Severity,
    error: String,
    symbol: String,
    classes: BTreeSet<String>,
}

/// The outermost class, since compilers renumber anonymous ones.
fn user(entry: &Use) -> String {
    binary_name(Smali::parse(&entry.method).class.split('$').next().unwrap_or_default())
}

impl Baseline {
    pub fn of(report: &Report) -> Baseline {
        let accept = |finding: &Finding| Accepted {
            severity: finding.severity,
            error: finding.error.clone(),
            symbol: finding.symbol.clone(),
            classes: finding.uses.iter().filter(|entry| entry.severity > Severity::Note).map(user).collect(),
        };
        let findings = report.findings.iter().filter(|finding| finding.severity > Severity::Note);
        Baseline { baseline: VERSION, findings: findings.map(accept).collect() }
    }

    pub fn read(path: &Path) -> Result<Baseline> {
        #[derive(Deserialize)]
        struct Versioned {
            baseline: u32,
        }
        let text = read_text(path)?;
        let refuse = |cause| {
            Error::new(path.display(), format_args!("not a baseline ({cause}); make one with --write-baseline"))
        };
        match serde_json::from_str::<Versioned>(&text).map_err(refuse)?.baseline {
            VERSION => serde_json::from_str(&text).map_err(refuse),
            other => Err(Error::new(
                path.display(),
                format_args!(
                    "this clinit reads baselines of version {VERSION}, not {other}; write it again with --write-baseline"
                ),
            )),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).expect("it is plain data") + "\n";
        Ok(write_whole(path, text.as_bytes())?)
    }

    /// Takes the accepted uses out of the report. A warning that has become an error is new.
    pub fn apply(&self, report: &mut Report) {
        // A symbol has several findings if levels in between lack the fault.
        let mut by_cause = BTreeMap::<_, Vec<&Accepted>>::new();
        for accepted in &self.findings {
            by_cause.entry((&*accepted.error, &*accepted.symbol)).or_default().push(accepted);
        }
        report.suppress(|finding, entry| {
            let mut known = by_cause.get(&(&*finding.error, &*finding.symbol)).into_iter().flatten();
            known.any(|accepted| entry.severity <= accepted.severity && accepted.classes.contains(&user(entry)))
        });
    }
}

/// Names findings to leave out: `SYMBOL`, or `SYMBOL from USER` for only the uses that `USER` makes.
///
/// Each is a class or a member, written as in Java (`p.C.m`) or in smali form. A class stands for its members too, and
/// a final `*` for any ending.
#[derive(Clone, Debug)]
pub struct IgnoreRule {
    text: String,
    symbol: String,
    user: Option<String>,
}

impl FromStr for IgnoreRule {
    type Err = String;

    fn from_str(text: &str) -> Result<IgnoreRule, String> {
        let compact = text.replace(", ", ",");
        let (symbol, user) = match compact.split_whitespace().collect::<Vec<_>>()[..] {
            [symbol] => (symbol, None),
            [symbol, "from", user] => (symbol, Some(user)),
            _ => return Err("write SYMBOL or `SYMBOL from USER`, such as `org.slf4j.* from com.example.Log`".into()),
        };
        if symbol == "*" && user.is_none_or(|user| user == "*") {
            return Err("this would ignore everything; name a package, a class or a member".into());
        }
        if [symbol].iter().chain(&user).any(|pattern| pattern.trim_end_matches('*').contains('*')) {
            return Err("`*` may stand only at the end of a name".into());
        }
        Ok(IgnoreRule { text: text.trim().to_owned(), symbol: symbol.to_owned(), user: user.map(str::to_owned) })
    }
}

impl std::fmt::Display for IgnoreRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl IgnoreRule {
    /// Reads one rule from each line. Blank lines, and all after a `#`, are skipped.
    pub fn read_all(path: &Path) -> Result<Vec<IgnoreRule>> {
        let text = read_text(path)?;
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default()).zip(1..);
        let parse = |(line, number): (&str, u32)| {
            line.parse().map_err(|cause| Error::new(format_args!("{}:{number}", path.display()), cause))
        };
        lines.filter(|(line, _)| !line.trim().is_empty()).map(parse).collect()
    }

    /// Takes the uses that the rule names out of the report, and gives whether there were any.
    pub fn apply(&self, report: &mut Report) -> bool {
        report.suppress(|finding, entry| {
            matches(&self.symbol, &finding.symbol) && self.user.as_ref().is_none_or(|user| matches(user, &entry.method))
        })
    }
}

fn matches(pattern: &str, symbol: &str) -> bool {
    let text = if pattern.contains([';', '/']) { symbol.to_owned() } else { readable(symbol).replace(", ", ",") };
    match pattern.strip_suffix('*') {
        Some(start) => text.starts_with(start),
        None => text.strip_prefix(pattern).is_some_and(|rest| {
            let is_member = rest.strip_prefix('.').is_some_and(|_| binary_name(Smali::parse(symbol).class) == pattern);
            rest.is_empty() || is_member || rest.starts_with(['(', '$', ':']) || rest.starts_with("->")
        }),
    }
}

impl Report {
    /// A finding goes once only notes are left of it. Gives whether any use went.
    fn suppress(&mut self, is_known: impl Fn(&Finding, &Use) -> bool) -> bool {
        let (count, mut has_matched) = (self.findings.len(), false);
        self.findings.retain_mut(|finding| {
            let kept: Vec<_> = finding.uses.iter().filter(|entry| !is_known(finding, entry)).cloned().collect();
            if kept.len() == finding.uses.len() {
                return true;
            }
            has_matched = true;
            if finding.uses.first().is_some_and(|first| is_known(finding, first)) {
                finding.path.clear();
            }
            finding.severity = kept.iter().map(|entry| entry.severity).max().unwrap_or(Severity::Note);
            finding.uses = kept;
            finding.severity > Severity::Note
        });
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        self.suppressed += count - self.findings.len();
        has_matched
    }
}
