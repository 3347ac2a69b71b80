//! The device's boot class path: the JDK, Android's framework, and the user's own classes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clinit_container::{BootClasses, Folder, Jdk, PathEntry, Zip};
use clinit_framework::{Framework, SystemClasses, is_android_name, is_essential, is_of_runtime, location};
use clinit_linker::{Class, Device};
use clinit_model::ClassDef;
use clinit_verify::{Acceptance, read_class};

use crate::{DexStore, Error, OpenDex, RealFramework, Release, Result, digest};

pub struct BootPath {
    pub device: Device,
    jdk: Jdk,
    jdk_classes: OnceLock<Option<BootClasses>>,
    built_in: Framework,
    /// If there is one, it takes the place of the built-in classes.
    pub real: Option<RealFramework>,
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
    /// `installed` is the jar of the level's real framework. One among the `added` entries wins over it.
    pub fn new(jdk: Jdk, store: &DexStore, added: &[PathBuf], installed: Option<&Path>) -> Result<BootPath> {
        let (device, mut real, mut entries) = (store.device, None, Vec::new());
        for path in added {
            match PathEntry::open(path)? {
                PathEntry::Folder(folder) => entries.push(Added::Folder(folder)),
                PathEntry::Jar(zip) => match RealFramework::in_jar(&zip)? {
                    Some(found) => real = real.or(Some(found)),
                    None => entries.push(Added::Jar(zip)),
                },
                _ => entries.push(Added::Dex(Box::new(store.open_installed(path, &path.to_string_lossy(), path)?))),
            }
        }
        if let (None, Some(jar), Some(release)) = (&real, installed, Release::installable(device.api)) {
            real = Some(RealFramework::open_installed(release, jar)?);
        }
        real.iter().try_for_each(|real| require_usable(real, device, &jdk))?;
        Ok(BootPath { device, jdk, jdk_classes: OnceLock::new(), built_in: Framework::default(), real, added: entries })
    }

    /// A class that is not the JDK's, and its location.
    pub fn find_android(&self, name: &str) -> Result<Found> {
        let locate = |def: Option<ClassDef>| Some((def?, location(name).into()));
        let built_in = || locate(self.built_in.class(name, self.device.api));
        if let Some(real) = &self.real {
            let own = if is_of_runtime(name) { built_in() } else { None };
            if let Some(own) = own.or_else(|| locate(SystemClasses::get().class(name))) {
                return Ok(Some(own));
            }
            return locate(real.class(name)?).map_or_else(|| self.find_added(name), |found| Ok(Some(found)));
        }
        if is_essential(name) && self.built_in.levels(name).is_some() {
            return Ok(built_in());
        }
        Ok(match self.find_added(name)? {
            Some(found) if is_sdk_stub(&found.0) => built_in().or(Some(found)),
            added => added.or_else(built_in),
        })
    }

    fn find_added(&self, name: &str) -> Result<Found> {
        self.added.iter().find_map(|entry| entry.find(name, self.jdk.release().into()).transpose()).transpose()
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
        self.real.is_none() && is_android_name(name) && self.built_in.levels(name).is_none()
    }

    /// Tells apart the paths on which verification could differ. A user's class files have no checksum to go by.
    pub fn fingerprint(&self) -> Option<u64> {
        let added = self.added.iter().map(|entry| match entry {
            Added::Dex(dex) => Some(dex.checksums()),
            _ => None,
        });
        let real = self.real.as_ref().map(|real| real.jar().file().size());
        Some(digest((self.device.api, self.jdk.version(), real, added.collect::<Option<Vec<_>>>()?)))
    }

    /// Whether a class is clinit's own stand-in for one of the framework, of which it has only some members.
    pub fn is_partial(&self, class: &Class) -> bool {
        self.real.is_none() && class.name().starts_with("android/") && *class.location == *location(class.name())
    }
}

fn require_usable(real: &RealFramework, device: Device, jdk: &Jdk) -> Result<()> {
    let (level, oldest_jdk) = (real.release.level, real.release.oldest_jdk());
    let reason = if level != device.api {
        format!("this is the framework of API {level}, not of API {}; pass --api {level}", device.api)
    } else if jdk.release() < oldest_jdk {
        format!("the framework of API {level} needs JDK {oldest_jdk} or later; pass --jdk DIR, or --no-platform")
    } else {
        return Ok(());
    };
    Err(Error::Framework { location: real.jar().location().to_owned(), reason })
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
