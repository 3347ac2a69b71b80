//! Checks a patch in front of the old build, and keeps what the patch is to blame for.

use clinit_check::{
    APP, Codebase, Finding, GraphSpec, Input, LOADED_EARLY, Levels, LoaderSpec, Options, Report, Severity, Use,
    readable,
};
use clinit_dex::DexFile;
use hashbrown::HashMap;

use crate::{Build, Problem, ProblemKind, Result};

/// What findings give as the patch's location.
const PATCH: &str = "<patch>";

pub struct Verdict {
    pub warnings: Vec<Problem>,
    pub refusals: Vec<Problem>,
}

/// `removed` is sorted. Nothing can reach those classes once the patch is in, so their faults do not count.
pub fn check(old: &Build, unpatched: &Codebase, patch: &DexFile, removed: &[String]) -> Result<Verdict> {
    let loader = LoaderSpec::new(APP, [old.path.clone()]).patch(Input::bytes(PATCH, patch.bytes().clone()));
    let mut patched = report(loader, unpatched.api_levels())?;
    // `early` says that with each class's reason.
    patched.findings.retain(|finding| finding.error != LOADED_EARLY);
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
        forget_inherited(&mut patched, &unpatched.check()?);
    }

    let (hazards, faults): (Vec<_>, Vec<_>) = patched
        .findings
        .iter()
        .filter(|finding| !finding.uses.is_empty())
        .partition(|finding| finding.is_preverified());
    let is_reachable = |finding: &&Finding| finding.uses.iter().any(|used| used.severity == Severity::Error);
    let (reachable, unreachable): (Vec<_>, Vec<_>) = faults.into_iter().partition(is_reachable);
    let refusals = [linkage("the patch would not link", &reachable), preverified(&hazards), unchecked(&patched)];
    Ok(Verdict {
        warnings: Vec::from_iter(linkage("code that no entry point reaches would not link", &unreachable)),
        refusals: refusals.into_iter().flatten().collect(),
    })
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

/// Drops the uses that the old build has too, unless the patch makes one an error. A library's note turns into a warning
/// merely by being in a patch.
fn forget_inherited(patched: &mut Report, unpatched: &Report) {
    let mut worst = HashMap::new();
    for (symbol, used) in uses(unpatched) {
        let severity = worst.entry((symbol.to_owned(), used.method.clone())).or_insert(Severity::Warning);
        *severity = used.severity.max(*severity);
    }
    let findings = patched.findings.iter_mut().map(|finding| (&finding.symbol, &mut finding.uses));
    for (symbol, uses) in
        findings.chain(patched.unchecked.iter_mut().map(|unchecked| (&unchecked.what, &mut unchecked.uses)))
    {
        uses.retain(|used| worst.get(&(symbol.clone(), used.method.clone())) < Some(&used.severity));
    }
}

fn linkage(message: &str, findings: &[&Finding]) -> Option<Problem> {
    let help = if let [only] = findings { only.help.as_deref() } else { None };
    let problem = Problem::new(
        ProblemKind::Linkage,
        message,
        help.unwrap_or("fix the new build; `clinit check` on it says more"),
    );
    let describe = |finding: &&Finding| {
        let at = finding.api.map(|levels| format!(" at API {levels}")).unwrap_or_default();
        let others =
            if finding.uses.len() > 1 { format!(" and {} more", finding.uses.len() - 1) } else { String::new() };
        format!("{}{at}, in {}{others}", finding.thrown(), readable(&finding.uses[0].method))
    };
    problem.at(levels_of(findings)).about(findings.iter().map(describe))
}

fn preverified(findings: &[&Finding]) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::Preverified,
        "up to API 20, these pre-verified classes cannot be replaced, and throw when they use a patched one",
        "ship builds that are laid out by `clinit multidex --no-preverify`",
    );
    problem.at(levels_of(findings)).about(findings.iter().flat_map(|finding| {
        finding.uses.iter().map(|used| format!("{} uses {}", readable(&used.method), readable(&finding.symbol)))
    }))
}

fn levels_of(findings: &[&Finding]) -> Levels {
    findings.iter().map(|finding| finding.api.unwrap_or(Levels::ALL)).collect()
}

fn unchecked(report: &Report) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::Unchecked,
        "the patch uses things that could not be checked",
        "try it on a device, or run `clinit check --patch` with the level's platform installed",
    );
    let used = || report.unchecked.iter().filter(|unchecked| !unchecked.uses.is_empty());
    let levels = used().map(|unchecked| unchecked.api.unwrap_or(Levels::ALL)).collect();
    problem.at(levels).about(used().map(|unchecked| format!("{}: {}", readable(&unchecked.what), unchecked.reason)))
}
