//! `which` names the file that `run` loads a class from, and none if the run cannot load it.

use std::path::PathBuf;

use super::{Disagreement, is_aftermath};
use crate::batch::{Batch, Records};
use crate::case::Step;

pub fn which_names_the_file(batch: &Batch, records: &Records, checked: &clinit::Program) -> Vec<Disagreement> {
    let mut disagreements = Vec::new();
    for (case, records) in batch.cases.iter().zip(records) {
        for (index, (&step, record)) in case.steps.iter().zip(records).enumerate() {
            let Step::Load(request) = step else { continue };
            let answer = checked.which(case.name(request.class), batch.setup.loaders[request.loader].name).unwrap();
            let loaded_from = record.origin(&batch.setup).map(|file| batch.path_of(file));
            // Android refuses to load a class again once its verification or its initialiser has failed.
            let is_refused =
                |thrown| !batch.setup.loads_first && is_aftermath(thrown, &records[..index], batch.setup.api);
            if answer.location().map(PathBuf::from) != loaded_from && !record.thrown().is_some_and(is_refused) {
                let what = format!("which differs in `{}`:\n{answer}", batch.describe(case, step));
                disagreements.push(Disagreement { seed: case.seed, what });
            }
        }
    }
    disagreements
}
