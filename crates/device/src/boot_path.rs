//! The device's boot class path: the JDK, clinit's Android classes, and the user's own.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use clinit_container::{BootClasses, Folder, Jdk, PathEntry, Zip};
use clinit_framework::{Framework, is_android_name, is_essential};
use clinit_linker::{Class, Device};
use clinit_model::ClassDef;
use clinit_verify::{Acceptance, read_class};

use crate::{DexStore, Error, OpenDex, Result, digest};

pub struct BootPath {
    pub device: Device,
    jdk: Jdk,
    jdk_classes: OnceLock<Option<BootClasses>>,
    framework: Framework,
    added: Vec<Added>,
}

/// An entry of `--boot`.
enum Added {
    Folder(Folder),
    Jar(Zip),
    Dex(Box<OpenDex>),
}

type Found = Option<(ClassDef, Arc<str>)>;

impl BootPath {
    pub fn new(jdk: Jdk, store: &DexStore, added: &[PathBuf]) -> Result<BootPath> {
        let open = |path: &PathBuf| {
            Ok(match PathEntry::open(path)? {
                PathEntry::Folder(folder) => Added::Folder(folder),
                PathEntry::Jar(zip) => Added::Jar(zip),
                _ => Added::Dex(Box::new(store.open_installed(path, &path.to_string_lossy(), path)?)),
            })
        };
        let added = added.iter().map(open).collect::<Result<_>>()?;
        Ok(BootPath { device: store.device, jdk, jdk_classes: OnceLock::new(), framework: Framework::default(), added })
    }

    /// A class that is not the JDK's, and its location.
    pub fn find_android(&self, name: &str) -> Result<Found> {
        let provided = || Some((self.framework.class(name, self.device.api)?, clinit_framework::location(name).into()));
        if is_essential(name) && self.framework.levels(name).is_some() {
            return Ok(provided());
        }
        let added = self.added.iter().find_map(|entry| entry.find(name, self.jdk.release().into()).transpose());
        Ok(match added.transpose()? {
            Some(found) if is_sdk_stub(&found.0) => provided().or(Some(found)),
            added => added.or_else(provided),
        })
    }

    /// Any class of the path. One that cannot be read counts as absent.
    pub fn find(&self, name: &str) -> Found {
        let classes = self.jdk_classes.get_or_init(|| self.jdk.boot_classes().ok()).as_ref()?;
        match classes.find(name).ok()? {
            Some(class) => Some((ClassDef::parse(class.bytes).ok()?, class.source.into())),
            None => self.find_android(name).ok()?,
        }
    }

    /// Whether the user has added a class of this name.
    pub fn has_added(&self, name: &str) -> bool {
        self.added.iter().any(|entry| !matches!(entry.find(name, self.jdk.release().into()), Ok(None)))
    }

    pub fn jdk_release(&self) -> u16 {
        self.jdk.release()
    }

    /// Whether a class that the path lacks may be one that a real device has.
    pub fn is_unprovided(&self, name: &str) -> bool {
        is_android_name(name) && self.framework.levels(name).is_none()
    }

    /// Tells apart the paths on which verification could differ. A user's class files have no checksum to go by.
    pub fn fingerprint(&self) -> Option<u64> {
        let added = self.added.iter().map(|entry| match entry {
            Added::Dex(dex) => Some(dex.checksums()),
            _ => None,
        });
        Some(digest((self.device.api, self.jdk.version(), added.collect::<Option<Vec<_>>>()?)))
    }
}

/// Whether a class is clinit's own stand-in for one of the framework, of which it has only some members.
pub fn is_partial(class: &Class) -> bool {
    class.name().starts_with("android/") && *class.location == *clinit_framework::location(class.name())
}

/// Whether a class is from the SDK's `android.jar`, whose every method throws.
fn is_sdk_stub(def: &ClassDef) -> bool {
    const UTF8_CONSTANT: &[u8] = b"\x01\x00\x05Stub!";
    def.class_file().is_some_and(|file| file.bytes().windows(UTF8_CONSTANT.len()).any(|bytes| bytes == UTF8_CONSTANT))
}

impl Added {
    fn find(&self, name: &str, release: u32) -> Result<Found> {
        let file = || format!("{name}.class");
        let (bytes, location) = match self {
            Added::Dex(dex) => {
                return dex.find(name).map(|class| Ok((class.def()?, class.location().clone()))).transpose();
            }
            Added::Folder(folder) => (folder.read(&file())?, folder.path().to_string_lossy()),
            Added::Jar(zip) => (zip.read(&file())?, zip.location().into()),
        };
        let Some(bytes) = bytes else { return Ok(None) };
        match read_class(bytes, Some(name), Acceptance { release, preview: false, built_in_loader: true }) {
            Ok(def) => Ok((def.name() == name).then(|| (def, location.into()))),
            Err(thrown) => Err(Error::Class { location: location.into(), thrown }),
        }
    }
}
