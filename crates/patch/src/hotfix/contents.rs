//! The changes to an app's other files, none of which a dex patch can carry.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Build, Problem, ProblemKind};

pub fn warnings(old: &Build, new: &Build) -> Vec<Problem> {
    // Bare code says nothing about the rest of an app.
    if old.archives.is_empty() || new.archives.is_empty() || old.manifest.is_some() != new.manifest.is_some() {
        return Vec::new();
    }
    let (before, after) = (files(old), files(new));
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changes = |wanted| {
        let keys = keys.iter().filter(move |(name, _)| kind_of(name) == Some(wanted));
        keys.filter_map(|&key| match (before.get(key), after.get(key)) {
            (None, _) => Some(format!("{} is new", key.0)),
            (_, None) => Some(format!("{} is gone", key.0)),
            (was, is) => (was != is).then(|| format!("{} changed", key.0)),
        })
    };
    let manifest = Problem::new(
        ProblemKind::Manifest,
        "the manifest changed, and the device goes by the installed one",
        "ship a full update if the fix needs a new component, permission or setting",
    );
    let resources = Problem::new(
        ProblemKind::Resources,
        "resources changed, and patched code will see the old ones under the old ids",
        "keep the old ids with aapt2's --stable-ids, and ship a full update if the fix needs the new resources",
    );
    let libraries = Problem::new(
        ProblemKind::NativeLibraries,
        "native libraries changed, and patched code will load the old ones",
        "ship the libraries apart and put their folder first on the loader's library path, or ship a full update",
    );
    [
        manifest.about(changes(ProblemKind::Manifest).chain(new_components(old, new))),
        resources.about(changes(ProblemKind::Resources)),
        libraries.about(changes(ProblemKind::NativeLibraries)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The size and checksum of each file, by its name and its archive.
fn files(build: &Build) -> BTreeMap<(&str, usize), (u64, u32)> {
    let entries =
        build.archives.iter().enumerate().flat_map(|(place, zip)| zip.entries().map(move |entry| (place, entry)));
    entries.map(|(place, entry)| ((entry.name(), place), (entry.size(), entry.crc()))).collect()
}

/// `None` for code, and for what every build writes anew or the app never reads.
fn kind_of(name: &str) -> Option<ProblemKind> {
    let is_code = name.starts_with("classes") && name.ends_with(".dex");
    let is_about_build = name.starts_with("META-INF/") && !name.starts_with("META-INF/services/")
        || name.starts_with("assets/dexopt/")
        || name == "stamp-cert-sha256";
    match name {
        "AndroidManifest.xml" => Some(ProblemKind::Manifest),
        _ if is_code || is_about_build || name.ends_with('/') => None,
        _ if name.starts_with("lib/") => Some(ProblemKind::NativeLibraries),
        _ => Some(ProblemKind::Resources),
    }
}

fn new_components(old: &Build, new: &Build) -> Vec<String> {
    let known: BTreeSet<_> = old.manifest.iter().flat_map(|manifest| manifest.classes()).collect();
    let classes = new.manifest.iter().flat_map(|manifest| manifest.classes());
    classes.filter(|class| !known.contains(class)).map(|class| format!("the system will not start {class}")).collect()
}
