//! `run` does what `java` does: what is thrown and in which words, which method runs, and the order of loading and of
//! initialisation.

use super::Disagreement;
use crate::batch::{Batch, Record, Records};

pub fn run_does_what_java_does(batch: &Batch, records: &Records) -> Vec<Disagreement> {
    let mut disagreements = Vec::new();
    for ((case, ours), theirs) in batch.cases.iter().zip(records).zip(batch.run_on_java()) {
        let differs =
            |&step: &usize| ours[step] != theirs[step] && !is_private_or_overpass(batch, &ours[step], &theirs[step]);
        // Later steps may differ only because an earlier one did.
        if let Some(step) = (0..case.steps.len()).find(differs) {
            let what = format!("java differs in `{}`:\n{}", batch.describe(case, case.steps[step]), theirs[step].0);
            disagreements.push(Disagreement { seed: case.seed, what });
        }
    }
    disagreements
}

/// On JDK 8 a class can have both a private method and an overpass of one name and descriptor. An interface call mostly
/// finds the first, as it always does in clinit, but at times the second.
fn is_private_or_overpass(batch: &Batch, ours: &Record, theirs: &Record) -> bool {
    let private = ours.thrown().and_then(|thrown| thrown.strip_prefix("java.lang.IllegalAccessError: "));
    let overpass = theirs.thrown().and_then(|thrown| thrown.strip_prefix("java.lang.AbstractMethodError: Method "));
    let overpass = overpass.and_then(|rest| rest.strip_suffix(" is abstract"));
    batch.setup.jdk.release == 8
        && private
            .zip(overpass)
            .is_some_and(|(private, overpass)| private.replace('/', ".") == overpass.replace('/', "."))
}
