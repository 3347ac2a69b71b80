//! Checks a patch in front of the old build, and keeps what the patch is to blame for.

use clinit_check::{
    APP, Codebase, Finding, GraphSpec, Input, Levels, LoaderSpec, Options, Report, Severity, Use, readable,
};
use clinit_dex::DexFile;
use hashbrown::HashMap;

use crate::{Build, Problem, ProblemKind, Result};

/// What findings give as the patch's location.
const PATCH: &str = "<patch>";

#[derive(Default)]
pub struct Verdict {
    pub warnings: Vec<Problem>,
    pub refusals: Vec<Problem>,
}

/// `removed` is sorted. Nothing can reach those classes once the patch is in, so their faults do not count.
pub fn check(old: &Build, patch: &DexFile, removed: &[String], levels: Option<Levels>) -> Result<Verdict> {
    let app = LoaderSpec::new(APP, [old.path.clone()]);
    let mut patched = report(app.clone().patch(Input::bytes(PATCH, patch.bytes().clone())), levels)?;
    let is_removed = |used: &Use| {
        let class = used.method.split("->").next().unwrap_or_default();
        removed.binary_search_by(|other| other.as_str().cmp(class)).is_ok()
    };
    for finding in &mut patched.findings {
        let is_hazard = finding.is_preverified();
        finding.uses.retain(|used| match used.severity {
            _ if is_removed(used) => false,
            Severity::Error => true,
            Severity::Warning => is_hazard || used.location == PATCH && used.excuse.is_some(),
            Severity::Note => false,
        });
    }
    patched.unchecked.iter_mut().for_each(|unchecked| unchecked.uses.retain(|used| used.location == PATCH));
    if uses(&patched).next().is_some() {
        forget_inherited(&mut patched, &report(app, levels)?);
    }

    let (hazards, faults): (Vec<_>, Vec<_>) = patched
        .findings
        .iter()
        .filter(|finding| !finding.uses.is_empty())
        .partition(|finding| finding.is_preverified());
    let mut verdict = Verdict::default();
    for finding in faults {
        let is_reachable = finding.uses.iter().any(|used| used.severity == Severity::Error);
        if is_reachable { &mut verdict.refusals } else { &mut verdict.warnings }.push(linkage(finding, is_reachable));
    }
    verdict.warnings.extend(preverified(&hazards));
    verdict.warnings.extend(unchecked(&patched));
    Ok(verdict)
}

fn report(loader: LoaderSpec, levels: Option<Levels>) -> Result<Report> {
    let mut graph = GraphSpec::default();
    graph.add(loader)?;
    let codebase = Codebase::open(&graph, &Options { levels, ..Options::default() })?;
    let report = codebase.check()?;
    // Freeing a large program takes a tenth as long as checking it.
    rayon::spawn(|| drop(codebase));
    Ok(report)
}

/// Each use with the symbol that it needs.
fn uses(report: &Report) -> impl Iterator<Item = (&str, &Use)> {
    let findings = report.findings.iter().map(|finding| (&finding.symbol, &finding.uses));
    let all = findings.chain(report.unchecked.iter().map(|unchecked| (&unchecked.what, &unchecked.uses)));
    all.flat_map(|(symbol, uses)| uses.iter().map(|used| (symbol.as_str(), used)))
}

/// Drops the uses that are as bad without the patch.
fn forget_inherited(patched: &mut Report, unpatched: &Report) {
    let mut worst = HashMap::new();
    for (symbol, used) in uses(unpatched) {
        let severity = worst.entry((symbol.to_owned(), used.method.clone())).or_insert(used.severity);
        *severity = used.severity.max(*severity);
    }
    let findings = patched.findings.iter_mut().map(|finding| (&finding.symbol, &mut finding.uses));
    for (symbol, uses) in
        findings.chain(patched.unchecked.iter_mut().map(|unchecked| (&unchecked.what, &mut unchecked.uses)))
    {
        uses.retain(|used| worst.get(&(symbol.clone(), used.method.clone())) < Some(&used.severity));
    }
}

fn linkage(finding: &Finding, is_reachable: bool) -> Problem {
    let what =
        if is_reachable { "the patch would not link" } else { "code that no entry point reaches would not link" };
    let at = finding.api.map(|levels| format!(" at API {levels}")).unwrap_or_default();
    let remedy = finding.help.as_deref().unwrap_or("fix the new build; `clinit check` on it says more");
    let problem = Problem::new(ProblemKind::Linkage, format!("{what}{at}: {}", finding.thrown()), remedy);
    Problem {
        details: finding.uses.iter().map(|used| format!("needed by {}", readable(&used.method))).collect(),
        ..problem
    }
}

fn preverified(findings: &[&Finding]) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::Preverified,
        "up to API 20, these pre-verified callers throw IllegalAccessError when they use a patched class",
        "ship builds that are laid out by `clinit multidex --no-preverify`, or offer this patch only from API 21",
    );
    problem.about(findings.iter().flat_map(|finding| {
        finding.uses.iter().map(|used| format!("{} uses {}", readable(&used.method), readable(&finding.symbol)))
    }))
}

fn unchecked(report: &Report) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::Unchecked,
        "the patch uses things that could not be checked",
        "try it on a device, or run `clinit check --patch` with --platform",
    );
    let used = report.unchecked.iter().filter(|unchecked| !unchecked.uses.is_empty());
    problem.about(used.map(|unchecked| format!("{}: {}", readable(&unchecked.what), unchecked.reason)))
}
