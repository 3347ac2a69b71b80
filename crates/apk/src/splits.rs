//! Sets of split APKs.

use std::fs;
use std::path::Path;

use clinit_container::{self as container, PathEntry, Rules, Zip, has_extension};

use crate::{AppManifest, Error, Result};

/// The APKs of a split app, from an `.apks` or `.xapk` archive or a folder: the base, then the splits by name.
///
/// The list is empty if `entry` is no such set, as a jar or a folder of classes is not.
pub fn split_apks(entry: &PathEntry) -> Result<Vec<(Zip, AppManifest)>> {
    let (location, zips) = match entry {
        PathEntry::Folder(folder) => (folder.path().display().to_string(), apks_in_folder(folder.path())?),
        PathEntry::Jar(set) => (set.location().to_owned(), apks_in_archive(set)?),
        _ => return Ok(Vec::new()),
    };
    let mut apks = Vec::new();
    for zip in zips {
        apks.extend(AppManifest::of(&zip)?.map(|manifest| (zip, manifest)));
    }
    apks.sort_by(|(_, a), (_, b)| a.split.cmp(&b.split));
    // bundletool repeats a split for each range of devices, and a device installs one.
    if matches!(entry, PathEntry::Jar(set) if set.find("toc.pb").is_some()) {
        apks.dedup_by(|(_, a), (_, b)| a.split == b.split);
    }
    match apks.iter().filter(|(_, manifest)| manifest.split.is_none()).count() {
        bases if bases == 1 || apks.is_empty() => Ok(apks),
        count => Err(Error::BaseApks { location, count }),
    }
}

fn apks_in_folder(folder: &Path) -> container::Result<Vec<Zip>> {
    let listing = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let files = listing.map_err(|error| container::Error::io(folder, error))?.into_iter().map(|file| file.path());
    files
        .filter(|file| has_extension(file, "apk") && file.is_file())
        .map(|apk| Zip::open(&apk, Rules::Android))
        .collect()
}

fn apks_in_archive(set: &Zip) -> container::Result<Vec<Zip>> {
    if set.entries().any(|entry| entry.name().ends_with(".class")) {
        return Ok(Vec::new());
    }
    // Beside its splits, bundletool keeps whole APKs for devices that are too old for them.
    let folder = if set.entries().any(|entry| entry.name().starts_with("splits/")) { "splits/" } else { "" };
    let apks = set.entries().filter(|e| e.name().starts_with(folder) && has_extension(Path::new(e.name()), "apk"));
    set.open_nested(&Vec::from_iter(apks), Rules::Android)
}
