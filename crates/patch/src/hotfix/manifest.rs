//! Says what changed in a manifest. A device goes by the installed one, whatever a patch holds.

use std::collections::{BTreeMap, BTreeSet};

use clinit_apk::{ManifestOutline, manifest_outline};

use crate::{Build, Problem, ProblemKind, Result};

/// The attributes of `<manifest>` that only tell one build from another.
const OF_THE_BUILD: [&str; 7] = [
    "versionCode",
    "versionCodeMajor",
    "versionName",
    "compileSdkVersion",
    "compileSdkVersionCodename",
    "platformBuildVersionCode",
    "platformBuildVersionName",
];

const ROOT: &str = "<manifest>";

pub fn refusal(old: &Build, new: &Build) -> Result<Option<Problem>> {
    let mut details = Vec::new();
    if old.archives.len() != new.archives.len() {
        details.push(format!("the old build has {} APKs, and the new one {}", old.archives.len(), new.archives.len()));
    } else {
        for (before, after) in old.archives.iter().zip(&new.archives) {
            details.extend(changes(&manifest_outline(before)?, &manifest_outline(after)?));
        }
    }
    let minimum = |build: &Build| build.manifest.as_ref().and_then(|manifest| manifest.min_sdk).unwrap_or(1);
    let (message, remedy) = if minimum(new) > minimum(old) {
        let (from, to) = (minimum(old), minimum(new));
        let message = format!(
            "the minimum API level has risen from {from} to {to}, so the new code may not run where the old does"
        );
        (message, format!("build the fix with minSdk {from}, or ship a full update"))
    } else {
        let remedy = "ship a full update if the fix needs a new component, permission or setting";
        ("the manifest changed, and a device goes by the installed one".into(), remedy.into())
    };
    Ok(Problem::new(ProblemKind::Manifest, message, remedy).about(details))
}

fn changes(before: &ManifestOutline, after: &ManifestOutline) -> Vec<String> {
    let (mut changes, mut lone_element) = (Vec::new(), None);
    // An element comes right before those inside it.
    for path in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let shown = path.strip_prefix(ROOT).map(str::trim_start).filter(|rest| !rest.is_empty()).unwrap_or(path);
        match (before.get(path), after.get(path)) {
            (Some(was), Some(is)) => {
                changes.extend(attribute_changes(was, is, path == ROOT).map(|change| format!("{shown}: {change}")));
            }
            _ if lone_element.as_ref().is_some_and(|outer| path.starts_with(outer)) => {}
            (was, _) => {
                changes.push(format!("{shown} is {}", if was.is_some() { "gone" } else { "new" }));
                lone_element = Some(format!("{path} "));
            }
        }
    }
    changes
}

fn attribute_changes<'a>(
    before: &'a BTreeMap<String, String>,
    after: &'a BTreeMap<String, String>,
    is_root: bool,
) -> impl Iterator<Item = String> {
    let names = BTreeSet::from_iter(before.keys().chain(after.keys())).into_iter();
    let names = names.filter(move |name| !(is_root && OF_THE_BUILD.contains(&name.as_str())));
    names.filter(|&name| before.get(name) != after.get(name)).map(|name| {
        let [was, is] = [before.get(name), after.get(name)].map(|value| value.map_or("not set", String::as_str));
        format!("{name} was {was}, and is {is}")
    })
}
