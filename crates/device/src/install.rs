//! Installing an app: its APKs under `/data/app`, its native libraries, and its data folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE;
use clinit_apk::{AppManifest, split_apks};
use clinit_container::{Entry, PathEntry, Zip};
use clinit_linker::{Device, Rule};

use crate::folder::{remove_unless, update};
use crate::lease::PackageLock;
use crate::{Abi, DeviceFolder, Error, Result};

/// An APK, or a set of split APKs, that is not installed yet.
pub struct App {
    path: PathBuf,
    /// The base comes first.
    apks: Vec<(Zip, AppManifest)>,
    build: OnceLock<String>,
}

pub struct InstalledApp {
    /// The base comes first.
    pub apks: Vec<PathBuf>,
    pub data_folder: PathBuf,
    pub library_folder: PathBuf,
    /// The library path of the app's loader. The library folder comes first.
    pub library_path: String,
}

impl App {
    /// `None` if `entry` is neither an APK with a manifest nor a set of them.
    pub fn of(path: &Path, entry: &PathEntry) -> Result<Option<App>> {
        let apks = match entry {
            PathEntry::Apk(zip) => Vec::from_iter(AppManifest::of(zip)?.map(|manifest| (zip.clone(), manifest))),
            _ => split_apks(entry)?,
        };
        Ok((!apks.is_empty()).then(|| App { path: path.to_owned(), apks, build: OnceLock::new() }))
    }

    pub fn manifest(&self) -> &AppManifest {
        &self.apks[0].1
    }

    pub fn manifests(&self) -> impl Iterator<Item = &AppManifest> {
        self.apks.iter().map(|(_, manifest)| manifest)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` unless `entry` is an archive of split APKs, which no loader can read as it is.
    pub(crate) fn in_archive(path: &Path, entry: &PathEntry) -> Result<Option<App>> {
        if matches!(entry, PathEntry::Jar(_)) { App::of(path, entry) } else { Ok(None) }
    }

    /// Refuses what the package manager would.
    fn check(&self, device: Device) -> Result<()> {
        let AppManifest { package, min_sdk, split, .. } = self.manifest();
        if let Some(split) = split {
            return self
                .refuse(format!("this is only the split {split:?}; name the folder or archive with all the APKs"));
        }
        if let Some(min_sdk) = min_sdk.filter(|&min_sdk| min_sdk > device.api) {
            return self.refuse(format!(
                "INSTALL_FAILED_OLDER_SDK: the app needs API {min_sdk}; pass --api {min_sdk} or more"
            ));
        }
        if self.apks.len() > 1 && device.has(Rule::Dalvik) {
            return self.refuse("split APKs need API 21 or more".to_owned());
        }
        for split in self.manifests().flat_map(|manifest| &manifest.split) {
            self.checked_name(split)?;
        }
        match self.apks.iter().find(|(_, manifest)| manifest.package != *package) {
            Some((zip, other)) => {
                self.refuse(format!("{:?} is of {:?}, not {package:?}", zip.location(), other.package))
            }
            None => Ok(()),
        }
    }

    /// Waits until no other build of the package is running on the device, and keeps any other from starting while
    /// `folder` lives. They would share a data folder, where many an app keeps code.
    pub fn take_data_folder(&self, device: Device, folder: &DeviceFolder, before_waiting: impl FnOnce()) -> Result<()> {
        const DATA: &str = "data";
        self.check(device)?;
        let mut before_waiting = Some(before_waiting);
        loop {
            let lock = folder.lock_package(self.package()?)?;
            if let Some(lease) = lock.try_lease(DATA, self.build()?)? {
                folder.hold(lease);
                return Ok(());
            }
            before_waiting.take().into_iter().for_each(|notify| notify());
            lock.wait_until_free(DATA)?;
        }
    }

    /// Replaces any earlier version that is not running, and keeps its data. Files that are right are left as they are.
    pub(crate) fn install(&self, device: Device, folder: &DeviceFolder) -> Result<InstalledApp> {
        self.check(device)?;
        let extracts = !device.has(Rule::LibrariesInArchives) || self.manifest().extract_native_libs;
        let slot = self.take_slot(device, folder, extracts)?;
        let apks = self.copy_apks(&slot, folder)?;
        let data_folder = folder.create(&format!("data/data/{}", slot.package))?;
        let library_folder = self.fill_library_folder(&slot, folder, extracts)?;

        let mut library_path = library_folder.display().to_string();
        if device.has(Rule::LibrariesInArchives) {
            library_path.extend(apks.iter().map(|apk| format!(":{}!/lib/{}", apk.display(), self.abi().name)));
        }
        Ok(InstalledApp { apks, data_folder, library_folder, library_path })
    }

    /// Installs the native libraries alone, and gives their folder.
    pub(crate) fn extract_libraries(&self, device: Device, folder: &DeviceFolder) -> Result<String> {
        let slot = self.take_slot(device, folder, true)?;
        Ok(self.fill_library_folder(&slot, folder, true)?.display().to_string())
    }

    /// The first slot that no run of another build is using. No such run changes it while `folder` lives.
    fn take_slot(&self, device: Device, folder: &DeviceFolder, extracts: bool) -> Result<Slot<'_>> {
        let package = self.package()?;
        let lock = folder.lock_package(package)?;
        let contents = format!("{}{}", self.build()?, if extracts { "with libraries" } else { "" });
        let mut number = 1;
        loop {
            if let Some(lease) = lock.try_lease(&format!("code-{number}"), &contents)? {
                folder.hold(lease);
                return Ok(Slot { package, number, device, _lock: lock });
            }
            number += 1;
        }
    }

    /// What tells this build from others of its package.
    pub(crate) fn build(&self) -> Result<&str> {
        if let Some(build) = self.build.get() {
            return Ok(build);
        }
        let mut build = String::new();
        for (zip, _) in &self.apks {
            build += &format!("{} {:08x}\n", zip.file().size(), zip.file().checksum()?);
        }
        Ok(self.build.get_or_init(|| build))
    }

    fn copy_apks(&self, slot: &Slot, folder: &DeviceFolder) -> Result<Vec<PathBuf>> {
        let is_dalvik = slot.device.has(Rule::Dalvik);
        let code_folder = folder.create(&slot.code_folder())?;
        let mut apks = Vec::new();
        for (zip, manifest) in &self.apks {
            let apk = code_folder.join(match &manifest.split {
                _ if is_dalvik => format!("{}-{}.apk", slot.package, slot.number),
                Some(split) => format!("split_{split}.apk"),
                None => "base.apk".to_owned(),
            });
            update(&apk, &zip.file().read_all()?)?;
            apks.push(apk);
        }
        if !is_dalvik {
            remove_others(&code_folder, &apks)?;
        }
        Ok(apks)
    }

    /// A device would refuse an app with no libraries for its processor. Here it runs until it loads one.
    fn abi(&self) -> Abi {
        let mut abis = [Abi::HOST].into_iter().chain(Abi::ALL);
        abis.find(|&abi| self.libraries(abi).next().is_some()).unwrap_or(Abi::HOST)
    }

    fn fill_library_folder(&self, slot: &Slot, folder: &DeviceFolder, extracts: bool) -> Result<PathBuf> {
        let abi = self.abi();
        // Up to API 16 this is in the data folder, where the app may have left anything.
        remove_unless(&folder.locate(&slot.library_folder(abi))?, fs::FileType::is_dir)?;
        let library_folder = folder.create(&slot.library_folder(abi))?;

        let libraries: Vec<_> = self.libraries(abi).filter(|_| extracts).collect();
        self.apks[0].0.check_total_size(libraries.iter().map(|(_, entry)| *entry))?;
        let paths: Vec<_> = libraries.iter().map(|(name, _)| library_folder.join(name)).collect();
        paths.iter().zip(&libraries).try_for_each(|(path, (_, entry))| update(path, &entry.read()?))?;
        remove_others(&library_folder, &paths)?;
        Ok(library_folder)
    }

    /// The files `lib/<abi>/lib*.so`, with their names.
    fn libraries(&self, abi: Abi) -> impl Iterator<Item = (&str, Entry<'_>)> {
        self.apks.iter().flat_map(|(zip, _)| zip.entries()).filter_map(move |entry| {
            let name = entry.name().strip_prefix("lib/")?.strip_prefix(abi.name)?.strip_prefix('/')?;
            let is_safe = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+,-.=_".contains(&byte));
            (is_safe && name.starts_with("lib") && name.ends_with(".so")).then_some((name, entry))
        })
    }

    pub fn package(&self) -> Result<&str> {
        self.checked_name(&self.manifest().package)
    }

    /// The name of a package or a split becomes part of a path.
    fn checked_name<'a>(&self, name: &'a str) -> Result<&'a str> {
        let is_word = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphabetic())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if !name.split('.').all(is_word) {
            return self.refuse(format!("INSTALL_PARSE_FAILED_BAD_PACKAGE_NAME: {name:?} is not a valid name"));
        }
        Ok(name)
    }

    fn refuse<T>(&self, reason: String) -> Result<T> {
        Err(Error::Install { app: self.path.clone(), reason })
    }
}

/// One of the places where a package's code can be installed. A device has several too: it puts an update beside the
/// version that is running. Here the first serves unless another build is running from it.
struct Slot<'a> {
    package: &'a str,
    /// From 1.
    number: u32,
    device: Device,
    /// Nobody else installs the package meanwhile.
    _lock: PackageLock,
}

impl Slot<'_> {
    fn code_folder(&self) -> String {
        let Slot { package, number, device, .. } = self;
        if device.has(Rule::Dalvik) {
            "data/app".to_owned()
        } else if device.has(Rule::NestedInstallFolder) {
            format!("data/app/~~{}/{package}-{}", self.suffix(0), self.suffix(1))
        } else if device.has(Rule::RandomInstallFolder) {
            format!("data/app/{package}-{}", self.suffix(1))
        } else {
            format!("data/app/{package}-{number}")
        }
    }

    fn library_folder(&self, abi: Abi) -> String {
        let Slot { package, number, device, .. } = self;
        if !device.has(Rule::Dalvik) {
            format!("{}/lib/{}", self.code_folder(), abi.instruction_set)
        } else if device.has(Rule::AppLibFolder) || *number > 1 {
            format!("data/app-lib/{package}-{number}")
        } else {
            format!("data/data/{package}/lib")
        }
    }

    /// Where a device draws random bytes, these come from the slot, so that the path is the same at every run.
    fn suffix(&self, salt: u8) -> String {
        let name = if self.number == 1 { self.package.to_owned() } else { format!("{}-{}", self.package, self.number) };
        let word = |index: u8| crc32fast::hash(&[&[salt, index], name.as_bytes()].concat()).to_le_bytes();
        BASE64_URL_SAFE.encode([0, 1, 2, 3].map(word).concat())
    }
}

/// Removes the APKs and libraries of an earlier version.
fn remove_others(folder: &Path, wanted: &[PathBuf]) -> Result<()> {
    let present = fs::read_dir(folder).map_err(Error::io(folder))?.flatten().map(|file| file.path());
    let is_code = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "apk" || extension == "so");
    let mut stale = present.filter(|file| is_code(file) && !wanted.contains(file));
    stale.try_for_each(|file| remove_unless(&file, |_| false))
}
