//! `run` does what `java` does: what is thrown and in which words, which method runs, and the order of loading and of
//! initialisation.

use super::Disagreement;
use crate::batch::{Batch, Records};

pub fn run_does_what_java_does(batch: &Batch, records: &Records) -> Vec<Disagreement> {
    let mut disagreements = Vec::new();
    for ((case, ours), theirs) in batch.cases.iter().zip(records).zip(batch.run_on_java()) {
        // Later steps may differ only because an earlier one did.
        if let Some(step) = (0..case.steps.len()).find(|&step| ours[step] != theirs[step]) {
            let what = format!("java differs in `{}`:\n{}", batch.describe(case, case.steps[step]), theirs[step].0);
            disagreements.push(Disagreement { seed: case.seed, what });
        }
    }
    disagreements
}
