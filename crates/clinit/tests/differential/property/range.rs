//! A check of a range of API levels is the union of the checks of its levels.
//!
//! A warning and a note count alike. Code that only other levels run looks unreachable to one level, which warns of it,
//! while the range sees that it is guarded.

use std::collections::{BTreeMap, BTreeSet};

use clinit::{Report, Severity};

use super::Disagreement;
use crate::batch::Batch;
use crate::case::seed_in;

/// `own` is the report for the level `api` alone.
pub fn range_is_union_of_levels(batch: &Batch, api: u32, own: &Report) -> Vec<Disagreement> {
    let range = batch.setup.range.clone();
    let others: Vec<_> =
        range.clone().filter(|&level| level != api).map(|level| batch.open(Some(level..=level)).check()).collect();
    let whole = batch.open(Some(range)).check();
    let (expected, found) = (summarise(others.iter().chain([own])), summarise([&whole]));

    let mut disagreements = Vec::new();
    for symbol in expected.keys().chain(found.keys()).collect::<BTreeSet<_>>() {
        let (expected, found) = (expected.get(symbol), found.get(symbol));
        if expected.zip(found).is_some_and(|(expected, found)| found.is_union(expected)) {
            continue;
        }
        let [expected_users, found_users] = [expected, found].map(|summary| summary.map(|summary| &summary.uses));
        let users = expected_users.into_iter().chain(found_users).flat_map(BTreeMap::keys).map(|&(method, _)| method);
        let seed = [*symbol].into_iter().chain(users).find_map(seed_in).unwrap_or(batch.cases[0].seed);
        let what = format!("the range differs for {symbol}:\nits levels {expected:?}\nthe range  {found:?}");
        disagreements.push(Disagreement { seed, what });
    }
    disagreements
}

/// What some reports say of one symbol.
#[derive(Debug, Default)]
struct Summary<'a> {
    /// For each method in each file: whether it has an error.
    uses: BTreeMap<(&'a str, &'a str), bool>,
    /// The lowest and the highest level of each finding that is an error.
    levels: BTreeSet<u32>,
    /// The highest level, the error and the message of each.
    texts: BTreeSet<(u32, &'a str, &'a str)>,
}

impl Summary<'_> {
    fn bounds(&self) -> [Option<&u32>; 2] {
        [self.levels.first(), self.levels.last()]
    }

    fn is_union(&self, of_levels: &Summary) -> bool {
        self.uses == of_levels.uses && self.bounds() == of_levels.bounds() && self.texts.is_subset(&of_levels.texts)
    }
}

fn summarise<'a>(reports: impl IntoIterator<Item = &'a Report>) -> BTreeMap<&'a str, Summary<'a>> {
    let mut summaries = BTreeMap::<_, Summary>::new();
    for finding in reports.into_iter().flat_map(Report::findings) {
        // A hazard such as a duplicate class throws nothing, and so is at no level.
        let Some(levels) = finding.api_levels().filter(|_| finding.error().starts_with("java.")) else { continue };
        let summary = summaries.entry(finding.symbol()).or_default();
        for place in finding.uses() {
            let is_error = place.severity() == Severity::Error;
            // That a class lacks a method is left unsaid where a call of the method says it.
            if is_error || place.method().contains("->") || !finding.symbol().contains("->") {
                *summary.uses.entry((place.method(), place.location())).or_default() |= is_error;
            }
        }
        if finding.severity() == Severity::Error {
            summary.levels.extend([levels.start(), levels.end()]);
            summary.texts.insert((*levels.end(), finding.error(), finding.message()));
        }
    }
    summaries
}
