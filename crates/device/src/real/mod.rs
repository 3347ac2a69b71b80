//! Android's real framework: one level's compiled classes and resources, in a jar.

mod release;
mod store;

use std::path::Path;

use bytes::Bytes;
use clinit_container::{Rules, Zip, map_file};
use clinit_model::ClassDef;
use quick_xml::events::{BytesStart, Event};

pub use self::release::{RELEASES, Release};
pub use self::store::platforms_folder;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct RealFramework {
    pub release: Release,
    jar: Zip,
}

impl RealFramework {
    /// Opens a jar that `clinit platform install` has written.
    pub fn open_installed(release: Release, path: &Path) -> Result<RealFramework> {
        let open = || Zip::parse(map_file(path)?, path.display().to_string(), Rules::Java);
        let damaged = |cause: &dyn std::fmt::Display| Error::Framework {
            location: path.display().to_string(),
            reason: format!("{cause}; run `clinit platform install {}` again", release.level),
        };
        let jar = open().map_err(|error| damaged(&error.kind))?;
        if jar.file().size() as u64 != release.size {
            return Err(damaged(&"it has been changed"));
        }
        Ok(RealFramework { release, jar })
    }

    /// `None` unless the jar is a whole framework: the SDK's stubs have no `ActivityThread`.
    pub(crate) fn in_jar(jar: &Zip) -> Result<Option<RealFramework>> {
        if jar.find("android/app/ActivityThread.class").is_none() || jar.find("resources.arsc").is_none() {
            return Ok(None);
        }
        let properties = jar.read("build.prop")?.unwrap_or_default();
        let properties = String::from_utf8_lossy(&properties);
        let level = properties.lines().find_map(|line| line.strip_prefix("ro.build.version.sdk=")?.parse().ok());
        let release = level.and_then(Release::installable).ok_or_else(|| Error::Framework {
            location: jar.location().to_owned(),
            reason: "clinit cannot run on this framework; `clinit platform list` shows those that it can".to_owned(),
        })?;
        Ok(Some(RealFramework { release, jar: jar.clone() }))
    }

    /// What tells this jar from any other.
    pub fn identity(&self) -> String {
        let modified = std::fs::metadata(self.jar.location()).and_then(|file| file.modified()).ok();
        format!("{} {} {modified:?}", self.jar.location(), self.jar.file().size())
    }

    /// It is also the framework's APK of resources.
    pub fn jar(&self) -> &Zip {
        &self.jar
    }

    pub fn has_class(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    pub fn class(&self, name: &str) -> Result<Option<ClassDef>> {
        let Some(entry) = self.entry(name) else { return Ok(None) };
        let damaged = |error| Error::Framework { location: entry.location(), reason: format!("{error}") };
        ClassDef::parse(entry.read()?).map(Some).map_err(damaged)
    }

    /// A file that a class of the framework reads from the boot class path, such as ICU's data.
    pub fn resource(&self, name: &str) -> Result<Option<Bytes>> {
        let is_in_package = ["android/", "com/android/", "libcore/"].iter().any(|package| name.starts_with(package));
        Ok(if is_in_package && !name.ends_with(".class") { self.jar.read(name)? } else { None })
    }

    fn entry(&self, name: &str) -> Option<clinit_container::Entry<'_>> {
        self.jar.find(&format!("{name}.class"))
    }

    /// The changes in behaviour that not every app gets. From API 30 the framework asks for them by id, and the jar
    /// describes each class's in a file beside it.
    pub fn gated_changes(&self) -> Result<Vec<GatedChange>> {
        let mut changes = Vec::new();
        for entry in self.jar.entries().filter(|entry| entry.name().ends_with("compat_config.xml")) {
            let text = entry.read()?;
            let mut reader = quick_xml::Reader::from_reader(&text[..]);
            while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
                if let Event::Start(element) | Event::Empty(element) = event {
                    changes.extend(GatedChange::of(&element));
                }
            }
        }
        Ok(changes)
    }
}

pub struct GatedChange {
    pub id: i64,
    /// The lowest target SDK of an app that gets it.
    pub since: i64,
}

impl GatedChange {
    fn of(element: &BytesStart) -> Option<GatedChange> {
        let text = |name| String::from_utf8(element.try_get_attribute(name).ok()??.value.into_owned()).ok();
        let number = |name| text(name)?.parse::<i64>().ok();
        let never = text("disabled").filter(|flag| flag == "true").map(|_| i64::MAX);
        let since = never.or(number("enableSinceTargetSdk")).or(number("enableAfterTargetSdk").map(|level| level + 1));
        Some(GatedChange { id: number("id")?, since: since? })
    }
}
