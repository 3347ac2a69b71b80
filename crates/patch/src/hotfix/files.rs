//! The changes to an app's files other than its code and its manifest.

use std::collections::{BTreeMap, BTreeSet};

use clinit_container::{Entry, is_dex_entry_name};

use crate::{Build, Problem, ProblemKind};

const SERVICES: &str = "META-INF/services/";

pub struct FileChange<'b> {
    pub name: &'b str,
    /// Whether it is in a split APK, and not in the base.
    pub is_in_split: bool,
    pub is_new: bool,
    /// `None` if the new build lacks the file.
    pub entry: Option<Entry<'b>>,
}

impl FileChange<'_> {
    pub fn is_library(&self) -> bool {
        self.name.starts_with("lib/")
    }

    pub fn describe(&self) -> String {
        let what = match (self.is_new, self.entry) {
            (true, _) => "is new",
            (_, None) => "is gone",
            _ => "changed",
        };
        format!("{} {what}", self.name)
    }
}

/// In order of name.
pub fn changes<'b>(old: &'b Build, new: &'b Build) -> Vec<FileChange<'b>> {
    let (before, after) = (files(old), files(new));
    let content = |entry: Option<&Entry>| entry.map(|entry| (entry.size(), entry.crc()));
    let keys = BTreeSet::from_iter(before.keys().chain(after.keys()).copied());
    let changed = keys.into_iter().filter(|key| content(before.get(key)) != content(after.get(key)));
    let change = |key @ (name, place)| FileChange {
        name,
        is_in_split: place > 0,
        is_new: !before.contains_key(&key),
        entry: after.get(&key).copied(),
    };
    changed.map(change).collect()
}

/// The files that the app may read, by their names and the places of their archives.
fn files(build: &Build) -> BTreeMap<(&str, usize), Entry<'_>> {
    let archives = build.archives.iter().enumerate();
    let entries = archives.flat_map(|(place, zip)| zip.entries().map(move |entry| ((entry.name(), place), entry)));
    entries.filter(|&((name, _), _)| is_content(name)).collect()
}

/// It is not, if it is code or the manifest, or if every build writes it anew.
fn is_content(name: &str) -> bool {
    let is_about_build = name.starts_with("META-INF/") && !name.starts_with(SERVICES)
        || name.starts_with("assets/dexopt/")
        || name == "stamp-cert-sha256";
    !(is_about_build || is_dex_entry_name(name) || name == "AndroidManifest.xml" || name.ends_with('/'))
}

/// A bare dex carries none of the changes.
pub fn refusals_for_dex(changes: &[FileChange]) -> impl Iterator<Item = Problem> {
    const REMEDY: &str = "name the output FILE.patch, for a bundle that carries them";
    let resources = Problem::new(ProblemKind::Resources, "resources changed, and a dex cannot carry them", REMEDY);
    let libraries =
        Problem::new(ProblemKind::NativeLibraries, "native libraries changed, and a dex cannot carry them", REMEDY);
    let listed =
        |is_library| changes.iter().filter(move |file| file.is_library() == is_library).map(FileChange::describe);
    resources.about(listed(false)).into_iter().chain(libraries.about(listed(true)))
}

/// A bundle replaces the resources of the base APK alone. And `ServiceLoader` would read an old list beside its new one.
pub fn is_beyond_bundle(change: &FileChange) -> bool {
    change.is_in_split && !change.is_library() || change.name.starts_with(SERVICES) && !change.is_new
}

pub fn refusal_for_bundle(changes: &[FileChange]) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::Resources,
        "a bundle cannot replace the resources of a split APK, or a list of services",
        "leave these files as they were, or ship a full update",
    );
    problem.about(changes.iter().filter(|change| is_beyond_bundle(change)).map(FileChange::describe))
}
