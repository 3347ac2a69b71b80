//! Builds the smallest patch that makes an old build behave as a new one, or says why there is none.

mod bundle;
mod code;
mod compiled;
mod early;
mod files;
mod link;
mod manifest;
mod obfuscation;
mod packages;
mod reason;
mod resource_ids;
mod selection;

use std::path::Path;

use clinit_check::{EarlyLibrary, Levels, StartUp};
use clinit_container::write_whole;
use clinit_dex::DexFile;
use clinit_linker::Rule;

use self::bundle::Bundle;
pub use self::bundle::{BundleOptions, INSTALLER_JAR, SigningKey};
pub use self::code::PatchedClass;
use self::code::{PatchCode, Shipped};
use self::files::FileChange;
use crate::{Build, Error, Problem, ProblemKind, Result, output, startup};

#[derive(Debug)]
pub struct PatchOptions {
    pub delivery: Delivery,
    /// The devices that it must work on. By default, all that the old build supports.
    pub levels: Option<Levels>,
    /// The kinds of refusal that are only to be warnings.
    pub accepted: Vec<ProblemKind>,
}

/// How a patch gets into the app.
#[derive(Debug)]
pub enum Delivery {
    /// A bare dex, which the app puts in front of its own.
    Dex,
    /// A bare dex, to which the app gives a class loader of its own.
    OwnLoader,
    /// A bundle for clinit's installer.
    Bundle(Box<BundleOptions>),
}

#[derive(Debug, Default)]
pub struct Patch {
    /// The devices that it was built for.
    pub levels: Levels,
    /// In order of name.
    pub classes: Vec<PatchedClass>,
    /// The descriptors of the old build's classes that the new one lacks. They stay in the app, unused.
    pub removed: Vec<String>,
    /// What a bundle does to the app's other files, one a line.
    pub files: Vec<String>,
    /// Whether the installer makes the `Application` again, from API 24.
    pub renews_application: bool,
    /// The levels at which it has been seen to take effect.
    pub proven: Levels,
    pub warnings: Vec<Problem>,
    pub refusals: Vec<Problem>,
    /// `None` if the builds do not differ, or the patch is refused.
    pub content: Option<Content>,
}

#[derive(Debug)]
pub enum Content {
    Dex(Box<DexFile>),
    Bundle(Vec<u8>),
}

impl Content {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Content::Dex(dex) => dex.bytes(),
            Content::Bundle(bytes) => bytes,
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        match self {
            Content::Dex(dex) => output::save_dex(path, dex),
            Content::Bundle(bytes) => Ok(write_whole(path, bytes)?),
        }
    }
}

impl Patch {
    pub fn new(old: &Build, new: &Build, options: &PatchOptions) -> Result<Patch> {
        let bundle_options = match &options.delivery {
            Delivery::Bundle(bundle_options) => Some(bundle_options),
            Delivery::Dex | Delivery::OwnLoader => None,
        };
        if bundle_options.is_some() {
            [old, new].into_iter().try_for_each(require_installable)?;
        }
        let codebase = startup::open(&[old], options.levels)?;
        let (start_up, levels) = (codebase.start_up(), codebase.api_levels().unwrap_or(Levels::NEWEST));
        let mut code =
            PatchCode::new(&Shipped { build: old, codebase: &codebase, start_up: &start_up, levels }, new, options)?;
        let renews_application = code.sharing.as_ref().is_some_and(|sharing| sharing.renews_application);
        let mut patch =
            Patch { levels, renews_application, refusals: std::mem::take(&mut code.refusals), ..Patch::default() };

        // Bare code says nothing about the rest of an app.
        let are_apps = old.manifest.is_some() && new.manifest.is_some();
        let changed_files = if are_apps { files::changes(old, new) } else { Vec::new() };
        if are_apps {
            patch.judge_files(old, new, &changed_files, bundle_options.is_some())?;
        }
        if bundle_options.is_some() {
            code.loaded_early.extend(patch.early_libraries(&start_up, &changed_files));
            patch.warnings.extend((!start_up.calls_installer).then(no_installer));
        }
        patch.refusals.extend(early::refusal(std::mem::take(&mut code.loaded_early)));
        if let Some(dex) = &code.dex {
            let verdict = link::check(old, &codebase, dex, &code.removed)?;
            patch.warnings.extend(verdict.warnings);
            patch.refusals.extend(verdict.refusals);
        }
        // Freeing a large program takes a tenth as long as checking it.
        rayon::spawn(|| drop(codebase));
        patch.settle_refusals(&options.accepted);

        patch.content = match bundle_options {
            _ if !patch.refusals.is_empty() => None,
            Some(_) if code.dex.is_none() && patch.files.is_empty() => None,
            Some(options) => {
                let bundle =
                    Bundle { old, new, dex: code.dex.as_ref(), sharing: code.sharing.as_ref(), files: &changed_files };
                Some(Content::Bundle(bundle.write(options)?))
            }
            None => code.dex.map(|dex| Content::Dex(Box::new(dex))),
        };
        Ok(Patch { classes: code.classes, removed: code.removed, ..patch })
    }

    fn judge_files(&mut self, old: &Build, new: &Build, changes: &[FileChange], is_bundle: bool) -> Result<()> {
        self.refusals.extend(manifest::refusal(old, new)?);
        let has_new_table = changes.iter().any(|file| file.name == "resources.arsc");
        let moved_ids = if has_new_table { resource_ids::refusal(old, new)? } else { None };
        let mut uncarried = Vec::new();
        if is_bundle {
            uncarried.extend(files::refusal_for_bundle(changes));
            self.files =
                changes.iter().filter(|file| !files::is_beyond_bundle(file)).map(FileChange::describe).collect();
        } else {
            uncarried.extend(files::refusals_for_dex(changes));
        }
        // No other output would help with those.
        uncarried.retain(|problem| moved_ids.is_none() || problem.kind != ProblemKind::Resources);
        self.refusals.extend(moved_ids.into_iter().chain(uncarried));
        Ok(())
    }

    /// A library stays as it was first loaded, and belongs to the loader that did so.
    fn early_libraries(&self, start_up: &StartUp, changes: &[FileChange]) -> Vec<String> {
        let renews = self.renews_application && self.levels.meets(Levels::with(Rule::AppImages));
        let describe = |library: &EarlyLibrary| {
            let file = format!("lib{}.so", library.name);
            let is_it = |change: &FileChange| change.is_library() && change.name.rsplit('/').next() == Some(&file);
            if library.is_before_patch && changes.iter().any(is_it) {
                return Some(format!("{file} (changed): the Application loads it"));
            }
            renews
                .then(|| format!("{file}: from API 24 the Application is made again, and would load it a second time"))
        };
        start_up.libraries.iter().filter_map(describe).collect()
    }

    /// Turns those that the user accepts into warnings, orders the rest, and names the levels that are free of them.
    fn settle_refusals(&mut self, accepted: &[ProblemKind]) {
        self.warnings.extend(self.refusals.extract_if(.., |refusal| accepted.contains(&refusal.kind)));
        self.refusals.sort_by_key(|refusal| refusal.kind);
        self.warnings.sort_by_key(|warning| warning.kind);

        let levels = self.levels;
        let mut partial = Vec::from_iter(self.refusals.iter_mut().filter(|refusal| !refusal.levels.covers(levels)));
        let free = levels - partial.iter().map(|refusal| refusal.levels).collect();
        let Some((first, last)) = free.runs().last() else { return };
        for refusal in &mut partial {
            refusal.remedy +=
                &format!("; or offer the patch only to the levels of --api {}", Levels::between(first, last));
        }
    }
}

fn require_installable(build: &Build) -> Result<()> {
    match &build.manifest {
        None => Err(Error::NotAnApp(build.path.clone())),
        Some(manifest) if manifest.isolated_splits => Err(Error::IsolatedSplits(build.path.clone())),
        Some(_) => Ok(()),
    }
}

/// It is no refusal, since the call may be one that is not seen without running the app.
fn no_installer() -> Problem {
    Problem::new(
        ProblemKind::Installer,
        "the old build's Application is not seen to call HotFix.apply",
        "ship a build that has the jar of `clinit patch --installer`; if this one has, --prove will tell",
    )
}
