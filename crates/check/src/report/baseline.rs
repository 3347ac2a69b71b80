//! Taking the findings that a project has accepted out of a report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use clinit_container::write_whole;
use clinit_loaders::Smali;
use clinit_model::descriptor::binary_name;
use serde::{Deserialize, Serialize};

use super::stored::{VERSION, read_versioned};
use super::{Finding, Report, Use};
use crate::{Result, Severity};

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
        read_versioned(path, "baseline", "a baseline", "make one with --write-baseline")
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

impl Report {
    /// Takes out the known uses. A finding goes once only notes are left of it.
    pub(super) fn suppress(&mut self, mut is_known: impl FnMut(&Finding, &Use) -> bool) {
        let count = self.findings.len();
        self.findings.retain_mut(|finding| {
            let known: Vec<bool> = finding.uses.iter().map(|entry| is_known(finding, entry)).collect();
            if !known.contains(&true) {
                return true;
            }
            if known[0] {
                finding.path.clear();
            }
            let mut known = known.into_iter();
            finding.uses.retain(|_| known.next() == Some(false));
            finding.severity = finding.uses.iter().map(|entry| entry.severity).max().unwrap_or(Severity::Note);
            finding.severity > Severity::Note
        });
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        self.suppressed += count - self.findings.len();
    }
}
