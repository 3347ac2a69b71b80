//! Builds the smallest dex that makes an old build behave as a new one when it comes first in `dexElements`.

mod contents;
mod link;
mod obfuscation;
mod packages;
mod selection;
mod stale;

use std::path::Path;

use clinit_check::Levels;
use clinit_dex::{DexFile, TypeIdx};
use indexmap::IndexMap;

use self::selection::{Reason, Selection, Selector};
use crate::class_set::ClassSet;
use crate::diff::Diff;
use crate::hierarchy::Hierarchy;
use crate::tree::{Detail, Pool};
use crate::write::{version_for, write};
use crate::{Build, Error, Problem, ProblemKind, Result, output, startup};

#[derive(Clone, Copy, Debug, Default)]
pub struct PatchOptions {
    /// The patch will be given a class loader of its own.
    pub own_loader: bool,
    /// The devices that it must link on. By default, all that the old build supports.
    pub levels: Option<Levels>,
}

#[derive(Debug, Default)]
pub struct Patch {
    /// In order of name.
    pub classes: Vec<PatchedClass>,
    /// The descriptors of the old build's classes that the new one lacks. They stay in the app, unused.
    pub removed: Vec<String>,
    pub warnings: Vec<Problem>,
    pub refusals: Vec<Problem>,
    /// `None` if the builds do not differ, or the patch is refused.
    pub dex: Option<DexFile>,
}

#[derive(Clone, Debug)]
pub struct PatchedClass {
    pub descriptor: String,
    pub reason: String,
}

impl Patch {
    pub fn new(old: &Build, new: &Build, options: PatchOptions) -> Result<Patch> {
        let mut patch = Patch { warnings: contents::warnings(old, new), ..Patch::default() };
        patch.assemble(old, new, options)?;
        if let Some(dex) = &patch.dex {
            let verdict = link::check(old, dex, &patch.removed, options.levels)?;
            patch.warnings.extend(verdict.warnings);
            patch.refusals.extend(verdict.refusals);
        }
        patch.dex.take_if(|_| !patch.refusals.is_empty());
        Ok(patch)
    }

    /// Saves the dex, if there is one.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.dex.as_ref().map_or(Ok(()), |dex| output::save_dex(path, dex))
    }

    fn assemble(&mut self, old_build: &Build, new_build: &Build, options: PatchOptions) -> Result<()> {
        let mut pool = Pool::default();
        let old = ClassSet::new(&old_build.dex_files, &mut pool)?;
        let new = ClassSet::new(&new_build.dex_files, &mut pool)?;
        let pool = &pool;
        let diff = Diff::new(&old, &new, pool)?;
        self.removed = diff.removed.iter().map(|&ty| pool.descriptor(ty).into()).collect();
        self.removed.sort();
        if diff.changed.is_empty() && diff.added.is_empty() {
            return Ok(());
        }
        if let Some(refusal) = obfuscation::check(&diff, &old, &new, pool)? {
            self.refusals.push(refusal);
            return Ok(());
        }

        let hierarchies = || rayon::join(|| Hierarchy::new(&old, pool), || Hierarchy::new(&new, pool));
        let (early, (before, after)) = rayon::join(|| startup::early_classes(&[old_build], pool), hierarchies);
        let (mut early, before, after) = (early?, before?, after?);
        for &class in startup::component_factory(old_build, pool).map_or(&[][..], |factory| before.ancestors(factory)) {
            early.entry(class).or_insert_with(|| vec!["the manifest's appComponentFactory".into()]);
        }
        let selector = Selector {
            old: &before,
            new: &after,
            program: &new,
            is_loaded_early: &|class| early.contains_key(&class),
            own_loader: options.own_loader,
        };
        let Selection { mut classes, left_out } = selector.select(&diff)?;
        classes.sort_by_cached_key(|&ty, _| pool.descriptor(ty));
        self.refusals.extend(loaded_early(&classes, &early, pool));
        self.warnings.extend(left_stale(&left_out, pool));

        let types = Vec::from_iter(classes.keys().copied());
        let version = version_for(types.iter().map(|&ty| new.version(ty)));
        let written = write(pool, &new.map(&types, Detail::Everything, |class| class)?, version);
        self.dex = Some(written.map_err(|cause| Error::Write { what: "the patch".into(), cause })?);
        self.classes = (classes.iter())
            .map(|(&ty, reason)| PatchedClass { descriptor: pool.descriptor(ty).into(), reason: reason.describe(pool) })
            .collect();
        Ok(())
    }
}

fn loaded_early<'a>(
    classes: &'a IndexMap<TypeIdx, Reason>,
    early: &'a IndexMap<TypeIdx, Vec<String>>,
    pool: &'a Pool,
) -> impl Iterator<Item = Problem> {
    classes.iter().filter_map(|(class, reason)| {
        let (name, reason) = (pool.java_name(*class), reason.describe(pool));
        let problem = Problem::new(
            ProblemKind::LoadedEarly,
            format!(
                "{name} ({reason}) is loaded before a patch can be installed, and a loaded class is never replaced"
            ),
            "move the change to a class that is first used after the patch is installed, or ship a full update",
        );
        let path = early.get(class)?;
        let steps = path
            .iter()
            .enumerate()
            .map(|(place, step)| format!("{} {step}", if place == 0 { "from" } else { "through" }));
        let details = if path.is_empty() {
            vec!["it is the Application, or one of its supertypes".into()]
        } else {
            steps.collect()
        };
        Some(Problem { details, ..problem })
    })
}

fn left_stale(classes: &IndexMap<TypeIdx, Reason>, pool: &Pool) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::StaleCode,
        "classes that are loaded before the patch cannot be replaced, and their compiled code would be stale",
        "keep fields and virtual methods where they are, and add static or private ones to a new class instead",
    );
    problem.about(classes.iter().map(|(&ty, reason)| format!("{}: {}", pool.java_name(ty), reason.describe(pool))))
}
