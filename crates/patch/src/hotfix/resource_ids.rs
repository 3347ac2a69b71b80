//! Finds the resources whose ids differ between two builds. Old code has the old ids as constants, and so have the
//! installed manifest and whatever the app has handed to the system.

use std::collections::BTreeMap;

use clinit_apk::resource_names;
use hashbrown::HashMap;

use crate::{Build, Problem, ProblemKind, Result};

pub fn refusal(old: &Build, new: &Build) -> Result<Option<Problem>> {
    let (before, after) = (names(old)?, names(new)?);
    let new_ids: HashMap<_, _> = after.iter().map(|(&id, name)| (name, id)).collect();
    let changed = before.iter().filter(|&(id, name)| after.get(id) != Some(name));
    let moves = changed.filter_map(|(id, name)| match new_ids.get(name) {
        Some(new_id) => Some(format!("{name} was {id:#010x}, and is {new_id:#010x}")),
        None => Some(format!("{id:#010x} was {name}, and is {}", after.get(id)?)),
    });
    let problem = Problem::new(
        ProblemKind::Resources,
        "resource ids moved, and the installed app goes by the old ones",
        "link the old build with aapt2's --emit-ids FILE, and the new one with --stable-ids FILE",
    );
    Ok(problem.about(moves))
}

fn names(build: &Build) -> Result<BTreeMap<u32, String>> {
    let mut names = BTreeMap::new();
    for archive in &build.archives {
        names.append(&mut resource_names(archive)?);
    }
    Ok(names)
}
