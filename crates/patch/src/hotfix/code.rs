//! The code of a patch: its classes in one dex, and what speaks against them.

use clinit_check::{Codebase, Levels, StartUp};
use clinit_dex::{DexFile, TypeIdx};
use clinit_linker::Rule;
use clinit_model::descriptor::class_name_of;
use hashbrown::HashSet;
use indexmap::IndexMap;

use super::bundle::{Reach, Sharing};
use super::compiled::{OldCode, StaleSearch};
use super::packages::{self, Partners};
use super::selection::{Selection, Selector};
use super::{Delivery, PatchOptions, early, obfuscation};
use crate::class_set::ClassSet;
use crate::diff::Diff;
use crate::hierarchy::Hierarchy;
use crate::startup::{self, EarlyClasses};
use crate::tree::{Detail, Pool};
use crate::write::{version_for, write};
use crate::{Build, Error, Problem, ProblemKind, Result};

#[derive(Clone, Debug)]
pub struct PatchedClass {
    pub descriptor: String,
    pub reason: String,
}

#[derive(Default)]
pub struct PatchCode {
    /// In order of name.
    pub classes: Vec<PatchedClass>,
    /// The descriptors of the old build's classes that the new one lacks, in order.
    pub removed: Vec<String>,
    /// `None` if no class differs, or the builds cannot be compared.
    pub dex: Option<DexFile>,
    /// For a bundle that the installer may give a new loader.
    pub sharing: Option<Sharing>,
    /// A line for each patched class that is loaded too early.
    pub loaded_early: Vec<String>,
    pub refusals: Vec<Problem>,
}

/// The build that users have.
pub struct Shipped<'a> {
    pub build: &'a Build,
    pub codebase: &'a Codebase,
    pub start_up: &'a StartUp,
    pub levels: Levels,
}

/// Two builds that differ.
struct Comparison<'a> {
    shipped: &'a Shipped<'a>,
    options: &'a PatchOptions,
    pool: &'a Pool<'a>,
    diff: &'a Diff,
    new_classes: &'a ClassSet<'a>,
    old: &'a Hierarchy<'a>,
    new: &'a Hierarchy<'a>,
    early: EarlyClasses,
}

impl PatchCode {
    pub fn new(shipped: &Shipped, new_build: &Build, options: &PatchOptions) -> Result<PatchCode> {
        let mut pool = Pool::default();
        let old_classes = &ClassSet::new(&shipped.build.dex_files, &mut pool)?;
        let new_classes = &ClassSet::new(&new_build.dex_files, &mut pool)?;
        let (pool, mut code) = (&pool, PatchCode::default());
        let diff = &Diff::new(old_classes, new_classes, pool)?;
        code.removed = diff.removed.iter().map(|&class| pool.descriptor(class).into()).collect();
        code.removed.sort();
        if diff.changed.is_empty() && diff.added.is_empty() {
            return Ok(code);
        }
        code.refusals.extend(obfuscation::check(diff, old_classes, new_classes, pool)?);
        if !code.refusals.is_empty() && !options.accepted.contains(&ProblemKind::Obfuscation) {
            return Ok(code);
        }

        let (old, new) = rayon::join(|| Hierarchy::new(old_classes, pool), || Hierarchy::new(new_classes, pool));
        let (old, new) = (&old?, &new?);
        let early = early::classes(shipped.build, shipped.start_up, old);
        let comparison = Comparison { shipped, options, pool, diff, new_classes, old, new, early };
        let selection = comparison.select(&OldCode::new(old_classes, old)?)?;
        comparison.fill(&mut code, selection)?;
        Ok(code)
    }
}

impl Comparison<'_> {
    /// The levels at which the installer's new loader makes ART drop all the old compiled code.
    fn with_new_loader(&self) -> Levels {
        match self.options.delivery {
            Delivery::Bundle(_) => self.shipped.levels & Levels::with(Rule::AppImages),
            Delivery::Dex | Delivery::OwnLoader => Levels::NONE,
        }
    }

    fn select(&self, code: &OldCode) -> Result<Selection> {
        let Comparison { shipped, pool, old, new, .. } = *self;
        let partners = match self.options.delivery {
            Delivery::OwnLoader => packages::partners(self.new_classes, new)?,
            Delivery::Dex | Delivery::Bundle(_) => Partners::new(),
        };
        let is_preverified = |class| shipped.codebase.is_preverified(class_name_of(&pool.descriptor(class)));
        let selector = Selector {
            old,
            new,
            code,
            is_loaded_early: &|class| self.early.contains_key(&class),
            is_preverified: shipped.levels.meets(Levels::with(Rule::Dalvik)).then_some(&is_preverified),
            partners: &partners,
        };
        // To follow profiles takes much of an app, which is a waste where no compiled code should be left.
        let follows_profiles = self.with_new_loader().is_empty();
        Ok(selector.select(self.diff, StaleSearch::new(old, new, code, shipped.levels, follows_profiles)))
    }

    fn fill(&self, code: &mut PatchCode, Selection { mut classes, left_out }: Selection) -> Result<()> {
        let (pool, diff) = (self.pool, self.diff);
        classes.sort_by_cached_key(|&class, _| pool.descriptor(class));
        let reasons: IndexMap<_, _> =
            classes.iter().map(|(&class, reason)| (class, reason.describe(diff, pool))).collect();
        code.loaded_early = early::patched_classes(&reasons, &self.early, pool);

        let still_compiled = left_out.into_iter().map(|(class, (reason, levels))| {
            (format!("{}: {}", pool.java_name(class), reason.describe(diff, pool)), levels - self.with_new_loader())
        });
        code.refusals.extend(early::stale_code(still_compiled.filter(|(_, levels)| !levels.is_empty()).collect()));

        let types = Vec::from_iter(reasons.keys().copied());
        if matches!(self.options.delivery, Delivery::Bundle(_)) {
            let patched = types.iter().copied().collect();
            let application = startup::application(self.shipped.build, pool);
            code.sharing = Some(Sharing::new(self.new_classes, self.new, application, &patched)?);
            code.loaded_early.extend(self.used_by_component_factory(&patched)?);
        }
        let version = version_for(types.iter().map(|&class| self.new_classes.version(class)));
        let written = write(pool, &self.new_classes.map(&types, Detail::Everything, |class| class)?, version);
        code.dex = Some(written.map_err(|cause| Error::Write { what: "the patch".into(), cause })?);
        let describe = |(class, reason)| PatchedClass { descriptor: pool.descriptor(class).into(), reason };
        code.classes = reasons.into_iter().map(describe).collect();
        Ok(())
    }

    /// The factory cannot be replaced, and so all that it uses comes from the old loader.
    fn used_by_component_factory(&self, patched: &HashSet<TypeIdx>) -> Result<Vec<String>> {
        let factory = startup::component_factory(self.shipped.build, self.pool);
        let factory = factory.filter(|_| !self.with_new_loader().is_empty());
        let reach = Reach::of(self.new_classes, self.pool, factory, &Partners::new())?;
        let used = reach.classes.into_iter().filter(|class| patched.contains(class) && !self.early.contains_key(class));
        Ok(used
            .map(|class| format!("{}: the manifest's appComponentFactory uses it", self.pool.java_name(class)))
            .collect())
    }
}
