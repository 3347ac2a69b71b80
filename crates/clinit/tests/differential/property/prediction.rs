//! The invariant: each error that `run` throws is one that `check` predicts, in the same words, and the reverse.

use std::collections::HashMap;

use clinit::{Report, Severity};

use super::{Disagreement, is_aftermath, is_linkage_error};
use crate::batch::{Batch, Record, Records};
use crate::case::{Action, Case, ProbeRef, Step, seed_in};

/// One use of a finding.
struct Prediction<'a> {
    symbol: &'a str,
    method: &'a str,
    is_error: bool,
    /// As `Throwable.toString` gives it.
    text: String,
}

pub fn check_predicts_run(batch: &Batch, records: &Records, report: &Report) -> Vec<Disagreement> {
    let by_seed = predictions(batch, report);
    let mut disagreements = Vec::new();
    for (case, records) in batch.cases.iter().zip(records) {
        let predictions = by_seed.get(&case.seed).map_or(&[][..], Vec::as_slice);
        let comparison = Comparison { batch, case, records, predictions };
        if let Some(what) = comparison.unpredicted_error().or_else(|| comparison.unfulfilled_prediction()) {
            let listed = predictions.iter().map(|prediction| format!("\n{prediction}"));
            disagreements.push(Disagreement { seed: case.seed, what: what + &listed.collect::<String>() });
        }
    }
    disagreements
}

fn predictions<'a>(batch: &Batch, report: &'a Report) -> HashMap<u64, Vec<Prediction<'a>>> {
    let mut by_seed = HashMap::<_, Vec<_>>::new();
    // The other findings are hazards, which need not throw.
    for finding in report.findings().filter(|finding| is_linkage_error(finding.error())) {
        for place in finding.uses() {
            let Some(seed) = seed_in(place.method()) else { continue };
            by_seed.entry(seed).or_default().push(Prediction {
                symbol: finding.symbol(),
                method: place.method(),
                is_error: place.severity() == Severity::Error,
                text: with_plain_loader(&batch.without_accidents(&place.throws().replace('\n', "\\n"))),
            });
        }
    }
    by_seed
}

/// `check` takes a plugin's loader for a `URLClassLoader`.
fn with_plain_loader(text: &str) -> String {
    text.replace("Driver$ChildFirst", "java.net.URLClassLoader").replace("java/net/URL", "java.net.URL")
}

struct Comparison<'a> {
    batch: &'a Batch,
    case: &'a Case,
    records: &'a [Record],
    predictions: &'a [Prediction<'a>],
}

impl Comparison<'_> {
    fn failures(&self) -> impl Iterator<Item = (usize, Step, &str)> {
        let steps = self.case.steps.iter().zip(self.records).enumerate();
        steps.filter_map(|(index, (&step, record))| Some((index, step, record.thrown()?)))
    }

    /// What a probe throws must be an error. What the driver provokes by reflection may be a finding of any severity.
    fn unpredicted_error(&self) -> Option<String> {
        for (index, step, thrown) in self.failures() {
            let (text, needs_error) = (with_plain_loader(thrown), matches!(step, Step::Run { receiver: None, .. }));
            let fits = |prediction: &Prediction| prediction.text == text && (prediction.is_error || !needs_error);
            if is_linkage_error(thrown)
                && !self.predictions.iter().any(fits)
                && !is_aftermath(thrown, &self.records[..index], self.batch.setup.api)
                && !self.is_refused_for_predicted_cause(&self.records[index])
            {
                return Some(format!("check does not predict what `{}` throws", self.batch.describe(self.case, step)));
            }
        }
        None
    }

    /// Android refuses the subclass of a class that has failed, even if that was earlier in the same step.
    fn is_refused_for_predicted_cause(&self, record: &Record) -> bool {
        let mut causes = record.0.lines().filter_map(|line| line.strip_prefix("because "));
        record.thrown().is_some_and(|thrown| thrown.starts_with("java.lang.VerifyError"))
            && causes.any(|cause| self.predictions.iter().any(|prediction| prediction.text == cause))
    }

    /// Each finding that is an error must be thrown by one of its uses, unless the run stopped short of them all.
    fn unfulfilled_prediction(&self) -> Option<String> {
        let thrown: Vec<_> = self.failures().map(|(_, _, thrown)| with_plain_loader(thrown)).collect();
        let is_thrown = |symbol| {
            self.predictions.iter().any(|prediction| prediction.symbol == symbol && thrown.contains(&prediction.text))
        };
        let mut errors = self.predictions.iter().filter(|prediction| prediction.is_error);
        let unfulfilled = errors
            .find(|error| !is_thrown(error.symbol) && !self.stops_short_of(error.method) && !self.is_latent(error))?;
        Some(format!("run does not throw what check predicts for {} in {}", unfulfilled.symbol, unfulfilled.method))
    }

    /// Whether the error waits for something that `check` expects of a real program, and that these never do.
    fn is_latent(&self, error: &Prediction) -> bool {
        // A handle is only resolved here. Calling it would initialise its class.
        let has_handle = self.case.probes.iter().any(|probe| matches!(probe.action, Action::Handle { .. }));
        // A constraint is violated once both loaders have loaded the class. The middle one of three is not asked to.
        let has_middle_loader = self.batch.setup.loaders.len() > 2;
        has_handle && error.method.ends_with("<clinit>()V")
            || has_middle_loader && error.text.contains("loader constraint violation")
    }

    /// Whether a probe that may lead to the method threw something else. A null receiver is noticed only after
    /// resolution, so it hides nothing.
    fn stops_short_of(&self, method: &str) -> bool {
        let owner = probe_in(method).map(|probe| self.case.original(probe));
        self.failures().any(|(_, step, thrown)| {
            let may_lead_there = match step {
                Step::Run { probe, .. } => owner.is_none_or(|owner| owner == self.case.original(probe)),
                Step::Load(_) | Step::Make(_) => false,
            };
            may_lead_there && !thrown.starts_with("java.lang.NullPointerException")
        })
    }
}

/// The probe that alone runs a method: number 2 for those of the class `P2`, and for a method `p2`.
fn probe_in(method: &str) -> Option<ProbeRef> {
    let (_, rest) = method.split_once("/P").or_else(|| method.split_once("->p"))?;
    rest.split([';', '(']).next()?.parse().ok()
}

impl std::fmt::Display for Prediction<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let severity = if self.is_error { "error" } else { "no error" };
        write!(f, "check: {severity} for {} in {}: {}", self.symbol, self.method, self.text)
    }
}
