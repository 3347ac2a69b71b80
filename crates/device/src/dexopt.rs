//! What dexopt does ahead of a run.

use std::sync::Arc;

use clinit_linker::Thrown;
use rayon::prelude::*;

use crate::{BootPath, Context, DexClass, OpenDex, Result, SideClasses};

/// How one entry of a path fared.
#[derive(Debug, Default)]
pub struct Optimized {
    pub verified: usize,
    /// Classes that are verified again at run time: an earlier copy hides them, or they need a class that is missing.
    pub deferred: usize,
    /// What using each of the others will throw.
    pub rejected: Vec<Thrown>,
}

/// Verifies every class of a class path, as one loader sees them, and saves the results.
pub fn dexopt(boot: &Arc<BootPath>, path: &[Arc<OpenDex>]) -> Result<Vec<Optimized>> {
    let optimize = |(position, dex): (usize, &Arc<OpenDex>)| {
        let verify = |side: &mut SideClasses, class: DexClass| {
            let Ok(name) = class.name() else { return Ok(None) };
            let is_hidden = path[..position].iter().any(|earlier| earlier.find(name).is_some())
                || dex.find(name).is_some_and(|first| first.location() != class.location());
            if is_hidden { Ok(None) } else { side.verify(Context::ONLY_LOADER, name, Some(class), &|_, _| None) }
        };
        let classes: Vec<_> = dex.classes().collect();
        let per_thread = classes.len().div_ceil(rayon::current_num_threads()).max(1);
        let new_side = || SideClasses::new(boot.clone(), Context::of_path(path), &[]);
        let verdicts: Vec<_> =
            classes.into_par_iter().with_min_len(per_thread / 2).map_init(new_side, verify).collect();

        let mut outcome = Optimized::default();
        for verdict in verdicts {
            match verdict {
                Ok(Some(assumptions)) if assumptions.is_empty() => outcome.verified += 1,
                Ok(_) => outcome.deferred += 1,
                Err(thrown) => outcome.rejected.push(thrown),
            }
        }
        dex.save().map(|()| outcome)
    };
    path.iter().enumerate().map(optimize).collect()
}

/// Whether Dalvik's dexopt, which sees only the boot classes and the one dex, marks this class of it as pre-verified.
pub fn is_preverified(boot: &Arc<BootPath>, dex: &Arc<OpenDex>, name: &str) -> bool {
    SideClasses::new(boot.clone(), Context::of_path(std::slice::from_ref(dex)), &[]).is_preverified(name)
}
