//! A zip as a JVM's class path sees it: with a manifest, and with the versions of a multi-release jar laid over it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{Entry, Error, Manifest, Result, Rules, Zip, limits};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";

#[derive(Clone, Debug)]
pub struct Jar {
    zip: Zip,
    manifest: Option<Manifest>,
    /// The releases under `META-INF/versions` that apply, newest first.
    versions: Vec<u16>,
}

impl Jar {
    pub fn open(path: &Path, release: u16) -> Result<Jar> {
        Jar::new(Zip::open(path, Rules::Java)?, release)
    }

    /// `release` is the JDK's feature version, which picks among the versions of a class.
    pub fn new(zip: Zip, release: u16) -> Result<Jar> {
        let manifest = read_manifest(&zip)?;
        let mut versions = Vec::new();
        if release > 8 && manifest.as_ref().is_some_and(Manifest::is_multi_release) {
            let all = zip.entries().filter_map(|entry| Some(split_version(entry.name())?.0));
            versions.extend(all.filter(|version| (8..=release).contains(version)));
            versions.sort_unstable_by(|a, b| b.cmp(a));
            versions.dedup();
        }
        Ok(Jar { zip, manifest, versions })
    }

    pub fn zip(&self) -> &Zip {
        &self.zip
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// The entry that a loader gets when it asks for `name`.
    pub fn find(&self, name: &str) -> Option<Entry<'_>> {
        let versions = if name.starts_with("META-INF/") { &[][..] } else { &self.versions };
        let versioned = versions.iter().find_map(|version| self.zip.find(&format!("{VERSIONS}{version}/{name}")));
        versioned.or_else(|| self.zip.find(name))
    }

    /// The entry of a class, by its name in internal form.
    pub fn find_class(&self, name: &str) -> Option<Entry<'_>> {
        self.find(&[name, ".class"].concat())
    }

    /// The name of every entry that a loader could get, once, as `JarFile.versionedStream` has them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let names = self.zip.entries().filter_map(|entry| match split_version(entry.name()) {
            _ if !self.manifest().is_some_and(Manifest::is_multi_release) => Some(entry.name()),
            Some((version, file)) => Some(file).filter(|file| self.versions.contains(&version) && !file.is_empty()),
            None => Some(entry.name()).filter(|name| !name.starts_with(VERSIONS)),
        });
        names.filter(move |&name| seen.insert(name))
    }

    /// Every class that a loader could get, once, with its name in internal form.
    pub fn classes(&self) -> impl Iterator<Item = (&str, Entry<'_>)> {
        let mut seen = HashSet::new();
        self.zip.entries().filter_map(move |entry| {
            let file = split_version(entry.name()).map_or(entry.name(), |(_, file)| file);
            let name = file.strip_suffix(".class").filter(|&name| name != "module-info")?;
            if self.versions.is_empty() {
                return (!entry.name().starts_with(VERSIONS)).then_some((name, entry));
            }
            seen.insert(name).then(|| Some((name, self.find(file)?)))?
        })
    }

    /// The local paths in the manifest's `Class-Path`, for the jar at `path`. A loader searches them straight after it.
    pub fn class_path(&self, path: &Path) -> Vec<PathBuf> {
        let urls = self.manifest().and_then(|manifest| manifest.main.get("Class-Path")).unwrap_or_default();
        let target = if path.is_symlink() { path.canonicalize().ok() } else { None };
        let folder = target.as_deref().unwrap_or(path).parent().unwrap_or(Path::new(""));
        let files = urls.split_ascii_whitespace().filter_map(local_path);
        files.map(|file| folder.join(&*percent_decode_str(file).decode_utf8_lossy())).collect()
    }
}

fn read_manifest(zip: &Zip) -> Result<Option<Manifest>> {
    let any_case = || zip.entries().find(|entry| entry.name().eq_ignore_ascii_case(MANIFEST));
    let Some(entry) = zip.find(MANIFEST).or_else(any_case) else { return Ok(None) };
    let manifest = Manifest::parse(entry.read_at_most(limits::MANIFEST)?);
    manifest.map(Some).map_err(|kind| Error::new(entry.location(), kind))
}

fn split_version(name: &str) -> Option<(u16, &str)> {
    let (version, file) = name.strip_prefix(VERSIONS)?.split_once('/')?;
    Some((version.parse().ok()?, file))
}

/// The path in a relative or `file:` URL. Java passes over other schemes in a local jar's manifest.
fn local_path(url: &str) -> Option<&str> {
    match url.split_once(':') {
        Some((scheme, path)) if scheme.eq_ignore_ascii_case("file") => Some(path.strip_prefix("//").unwrap_or(path)),
        Some((scheme, _)) if !scheme.contains('/') => None,
        _ => Some(url),
    }
}
