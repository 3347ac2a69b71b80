//! Chooses the classes for `classes.dex`, the only file that Dalvik reads by itself.

use std::path::Path;

use clinit_apk::{AppManifest, ComponentKind};
use clinit_container::read_text;
use clinit_dex::TypeIdx;
use clinit_linker::{Device, Rule};
use clinit_model::descriptor;
use indexmap::IndexSet;

use crate::class_set::ClassSet;
use crate::hierarchy::{Hierarchy, Use};
use crate::tree::{Detail, Pool};
use crate::{Build, Error, Problem, ProblemKind, Result, startup};

#[derive(Default)]
pub struct MainDex {
    /// Listed, or loaded before the other files are installed.
    pub required: IndexSet<TypeIdx>,
    /// Named by the code of a class that is loaded early. Dalvik verifies a class once, and an instruction whose class
    /// is missing then throws for good.
    pub wanted: IndexSet<TypeIdx>,
    pub warnings: Vec<Problem>,
}

impl MainDex {
    pub fn choose(builds: &[Build], list: Option<&Path>, program: &ClassSet, pool: &Pool) -> Result<MainDex> {
        // This enforces the limits on hierarchies, so it comes first even where no class needs the main dex.
        let hierarchy = Hierarchy::new(program, pool)?;
        let manifest =
            builds.iter().find_map(|build| build.manifest.as_ref()).filter(|manifest| runs_on_dalvik(manifest));
        if manifest.is_none() && list.is_none() {
            return Ok(MainDex::default());
        }
        let find = |name: &str| pool.find_class(name).filter(|&ty| program.defines(ty));
        let text = list.map(read_text).transpose()?.unwrap_or_default();
        if let Some(list) = list.filter(|_| listed(&text).next().is_none()) {
            return Err(Error::EmptyList(list.into()));
        }
        let unknown = Problem::new(
            ProblemKind::MainDex,
            "the main dex list names classes that the input lacks",
            "make the list from the same build, after obfuscation",
        );
        let unknown = unknown.about(listed(&text).filter(|name| find(name).is_none()).map(str::to_owned));

        let mut early: Vec<_> = manifest.into_iter().flat_map(started_first).filter_map(find).collect();
        if manifest.is_some() && builds.iter().any(startup::has_application) {
            let start_up = startup::open(&Vec::from_iter(builds), None)?.start_up();
            early.extend(startup::early_classes(&start_up, pool).into_keys());
        }
        let with_ancestors = |classes: Vec<_>| -> IndexSet<_> {
            classes.into_iter().flat_map(|ty| hierarchy.ancestors(ty)).copied().collect()
        };
        let early = Vec::from_iter(with_ancestors(early));
        let uses = program.map(&early, Detail::Behaviour, |class| Use::all(&class, pool))?;
        let wanted = with_ancestors(uses.into_iter().flatten().map(|used| used.class(pool)).collect());
        let required = with_ancestors(early.into_iter().chain(listed(&text).filter_map(find)).collect());
        Ok(MainDex { wanted: &wanted - &required, required, warnings: Vec::from_iter(unknown) })
    }
}

pub fn runs_on_dalvik(manifest: &AppManifest) -> bool {
    Device { api: manifest.min_sdk.unwrap_or(Device::OLDEST_API), target_sdk: None }.has(Rule::Dalvik)
}

/// What the system instantiates before, or instead of, calling the app's `attachBaseContext`.
fn started_first(manifest: &AppManifest) -> impl Iterator<Item = &str> {
    let is_first = |kind| matches!(kind, ComponentKind::Instrumentation | ComponentKind::BackupAgent);
    let components = manifest.components.iter().filter(move |component| is_first(component.kind));
    manifest.application.iter().chain(components.map(|component| &component.class)).map(String::as_str)
}

/// One class a line: `a/B.class` as dx and D8 take it, `a.B` or `La/B;`. A `#` starts a comment.
fn listed(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    lines
        .filter(|line| !line.is_empty())
        .map(|line| descriptor::class_name_of(line.strip_suffix(".class").unwrap_or(line)))
}
