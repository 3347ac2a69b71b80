//! What a patch cannot replace, because the app has loaded it before the patch is installed.

use clinit_check::{INSTALLER_CLASS, Levels, StartUp};
use clinit_dex::TypeIdx;
use clinit_model::descriptor::package_of;
use indexmap::IndexMap;

use crate::hierarchy::Hierarchy;
use crate::startup::{self, EarlyClasses};
use crate::tree::Pool;
use crate::{Build, Problem, ProblemKind};

pub fn classes(build: &Build, start_up: &StartUp, hierarchy: &Hierarchy) -> EarlyClasses {
    let pool = hierarchy.pool;
    let mut early = startup::early_classes(start_up, pool);
    for &class in startup::component_factory(build, pool).map_or(&[][..], |factory| hierarchy.ancestors(factory)) {
        early.entry(class).or_insert_with(|| vec!["the manifest's appComponentFactory".into()]);
    }
    for class in hierarchy.types().filter(|&class| is_of_installer(class, pool)) {
        early.entry(class).or_insert_with(|| vec!["the installer itself".into()]);
    }
    early
}

pub fn is_of_installer(class: TypeIdx, pool: &Pool) -> bool {
    pool.package(class) == package_of(INSTALLER_CLASS).as_bytes()
}

pub fn refusal(details: impl IntoIterator<Item = String>) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::LoadedEarly,
        "these are loaded before the patch is installed, and what is loaded is never replaced",
        "move the change to code that is first used after the patch is installed, or ship a full update",
    );
    problem.about(details)
}

/// A line for each of the patch's classes that is loaded early. `reasons` says why each is in the patch.
pub fn patched_classes(reasons: &IndexMap<TypeIdx, String>, early: &EarlyClasses, pool: &Pool) -> Vec<String> {
    let describe = |(&class, reason): (&TypeIdx, &String)| {
        let place = match early.get(&class)?.as_slice() {
            [] => "it is the Application, or one of its supertypes".into(),
            path => format!("from {}", path.join(" through ")),
        };
        Some(format!("{} ({reason}): {place}", pool.java_name(class)))
    };
    reasons.iter().filter_map(describe).collect()
}

/// Each item is a class's name and reason, with the levels at which its code is stale.
pub fn stale_code(classes: Vec<(String, Levels)>) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::StaleCode,
        "these classes are loaded before the patch is installed, and their compiled code would be stale",
        "keep the change out of their sight: in a longer method that they call, or in a new class",
    );
    let levels = classes.iter().map(|&(_, levels)| levels).collect();
    problem.at(levels).about(classes.into_iter().map(|(text, _)| text))
}
