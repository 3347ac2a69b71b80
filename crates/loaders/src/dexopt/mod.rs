//! What dexopt does: verifying dex files in their loader context, ahead of a run or during one.

mod context;
mod verifier;

use std::sync::Arc;

use clinit_device::{BootPath, DexClass, OpenDex, Result};
use clinit_linker::{Host, Lookup, Thrown};
use clinit_platform::APP_LOADER;
use rayon::prelude::*;

pub use self::context::LoaderContext;
use self::verifier::run_verifier;
pub use self::verifier::{Preverifier, SideVerifier, Verdict};
use crate::Budget;

/// How one entry of a path fared.
#[derive(Debug, Default)]
pub struct Optimized {
    pub verified: usize,
    /// Classes that are verified again at run time: another copy hides them, they need a class that is missing, or the
    /// path as a whole has taken too many steps.
    pub deferred: usize,
    /// What using each of the others will throw.
    pub rejected: Vec<Thrown>,
}

/// Verifies every class of a class path, as one loader sees them, and saves the results.
pub fn optimize(boot: &Arc<BootPath>, path: &[Arc<OpenDex>]) -> Result<Vec<Optimized>> {
    let verifier = SideVerifier::new(boot, LoaderContext::of_path(path), &[]);
    let steps = Budget::of_steps(verifier.graph.copy_count());
    path.iter().map(|dex| optimize_entry(&verifier, &steps, dex)).collect()
}

fn optimize_entry(verifier: &SideVerifier, steps: &Budget, dex: &OpenDex) -> Result<Optimized> {
    let classes: Vec<_> = dex.classes().collect();
    let verdicts: Vec<_> = classes.into_par_iter().map(|class| verify_ahead(verifier, steps, class)).collect();
    let mut outcome = Optimized::default();
    for verdict in verdicts {
        match verdict {
            Some(Ok(assumptions)) if assumptions.is_empty() => outcome.verified += 1,
            Some(Err(thrown)) => outcome.rejected.push(thrown),
            Some(Ok(_)) | None => outcome.deferred += 1,
        }
    }
    dex.save()?;
    Ok(outcome)
}

/// `None` if the loader would not give this copy, as far as can be told without running, or if `steps` are spent.
fn verify_ahead(verifier: &SideVerifier, steps: &Budget, origin: DexClass) -> Option<Verdict> {
    let mut probe = verifier.graph.probe_beside(None);
    let Lookup::Found(class) = probe.find_class(APP_LOADER, origin.name().ok()?) else { return None };
    if steps.overrun().is_some() || !class.def().is_some_and(|def| origin.is_origin_of(def)) {
        return None;
    }
    let verdict = verifier.unless_vouched_for(Some(origin), || run_verifier(&mut probe, &class));
    if let Some(copy) = verifier.graph.copy_of(&class) {
        steps.spend(copy, probe.steps());
    }
    Some(verdict)
}
