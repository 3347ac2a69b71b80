//! Checks a patch in front of the old build.

use clinit_check::Levels;
use clinit_dex::DexFile;

use crate::{Build, Problem, ProblemKind, Result};

#[derive(Default)]
pub struct Verdict {
    pub warnings: Vec<Problem>,
    pub refusals: Vec<Problem>,
}

pub fn check(old: &Build, _: &DexFile, _: &[String], _: Option<Levels>) -> Result<Verdict> {
    let message = format!("the patch is not checked against {}: that is not implemented yet", old.path.display());
    let unchecked = Problem::new(ProblemKind::Unchecked, message, "run clinit check with --patch");
    Ok(Verdict { warnings: vec![unchecked], refusals: Vec::new() })
}
