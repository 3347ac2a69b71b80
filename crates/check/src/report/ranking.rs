//! The order of the findings, and which of many alike stands for the rest.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, first_crash};
use crate::Severity;
use crate::judge::{Blame, Chance};

/// How many of the classes that two inputs both have are warnings.
const MOST_DUPLICATES: usize = 5;

/// A finding, with what is known of its worst use.
pub(super) struct Candidate<'a> {
    pub finding: Finding,
    pub blame: Option<Blame<'a>>,
    /// Those of its uses that are as severe as the finding, the likeliest first.
    pub chances: Vec<Chance>,
    /// Whether that use is in a library's code.
    pub is_in_library: bool,
}

/// The most severe first. Among errors, the likeliest to be the one that a run dies of comes first.
pub(super) fn in_order(mut candidates: Vec<Candidate>) -> Vec<Finding> {
    candidates.sort_by(|first, second| by_name(&first.finding).cmp(&by_name(&second.finding)));
    let errors = candidates.partition_point(|candidate| candidate.finding.severity == Severity::Error);
    put_first_thrown_first(&mut candidates[..errors]);
    keep_one_warning_for_each_cause(&mut candidates[errors..]);
    keep_few_duplicates_of_each_pair(&mut candidates[errors..]);
    candidates.sort_by_key(|candidate| Reverse(candidate.finding.severity));
    candidates.into_iter().map(|candidate| candidate.finding).collect()
}

fn by_name(finding: &Finding) -> impl Ord {
    (Reverse(finding.severity), &finding.symbol, &finding.error, finding.api)
}

fn put_first_thrown_first(errors: &mut [Candidate]) {
    let mut shares = first_crash::shares(&Vec::from_iter(errors.iter().map(|error| &error.chances[..]))).into_iter();
    // The bits of a float that is not negative sort as the float does.
    errors.sort_by_cached_key(|_| Reverse(shares.next().map(f64::to_bits)));
}

/// One absent library or one pair of versions is one thing to act on, however many symbols it costs. The likeliest stays
/// a warning, and the others become notes.
fn keep_one_warning_for_each_cause(candidates: &mut [Candidate]) {
    let is_warning =
        |candidate: &&mut Candidate| candidate.finding.severity == Severity::Warning && candidate.is_in_library;
    let mut warnings: Vec<_> = candidates.iter_mut().filter(is_warning).collect();
    warnings.sort_by_key(|warning| warning.chances.first().map_or(u16::MAX, |chance| chance.doubt));
    let mut causes = FxHashSet::default();
    for Candidate { finding, blame, .. } in warnings {
        if blame.is_some_and(|blame| blame != Blame::Packaging && !causes.insert(blame)) {
            make_note(finding);
        }
    }
}

/// One stray library repeats hundreds of classes.
fn keep_few_duplicates_of_each_pair(candidates: &mut [Candidate]) {
    let mut counts = FxHashMap::<Vec<String>, usize>::default();
    for Candidate { finding, .. } in candidates.iter_mut().filter(|other| other.finding.error == "duplicate-class") {
        let count = counts.entry(finding.uses.iter().map(|entry| entry.location.clone()).collect()).or_default();
        *count += usize::from(finding.severity == Severity::Warning);
        if *count > MOST_DUPLICATES {
            make_note(finding);
        }
    }
}

fn make_note(finding: &mut Finding) {
    finding.severity = Severity::Note;
    finding.uses.iter_mut().for_each(|entry| entry.severity = Severity::Note);
}

impl From<Finding> for Candidate<'_> {
    fn from(finding: Finding) -> Self {
        Candidate { finding, blame: None, chances: Vec::new(), is_in_library: false }
    }
}
