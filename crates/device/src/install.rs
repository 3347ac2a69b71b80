//! Installing an app: its APKs under `/data/app`, its native libraries, and its data folder.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE;
use clinit_apk::{AppManifest, split_apks};
use clinit_container::{Entry, PathEntry, Zip};
use clinit_linker::{Device, Rule};

use crate::folder::update;
use crate::{Abi, DeviceFolder, Error, Result};

/// An APK, or a set of split APKs, that is not installed yet.
pub struct App {
    path: PathBuf,
    /// The base comes first.
    apks: Vec<(Zip, AppManifest)>,
}

pub struct InstalledApp {
    /// The base comes first.
    pub apks: Vec<PathBuf>,
    pub data_folder: PathBuf,
    /// The library path of the app's loader. Its native library folder comes first.
    pub library_path: String,
}

impl App {
    /// `None` if `entry` is neither an APK with a manifest nor a set of them.
    pub fn of(path: &Path, entry: &PathEntry) -> Result<Option<App>> {
        let apks = match entry {
            PathEntry::Apk(zip) => Vec::from_iter(AppManifest::of(zip)?.map(|manifest| (zip.clone(), manifest))),
            _ => split_apks(entry)?,
        };
        Ok((!apks.is_empty()).then(|| App { path: path.to_owned(), apks }))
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
        match self.apks.iter().find(|(_, manifest)| manifest.package != *package) {
            Some((zip, other)) => {
                self.refuse(format!("{:?} is of {:?}, not {package:?}", zip.location(), other.package))
            }
            None => Ok(()),
        }
    }

    /// Replaces any earlier version and keeps its data. Files that are already right are left as they are.
    pub(crate) fn install(&self, device: Device, folder: &DeviceFolder) -> Result<InstalledApp> {
        self.check(device)?;
        let package = self.package()?;
        let mut files = Vec::new();
        for (zip, manifest) in &self.apks {
            let name = match &manifest.split {
                _ if device.has(Rule::Dalvik) => format!("{package}-1.apk"),
                Some(split) => format!("split_{}.apk", self.checked_name(split)?),
                None => "base.apk".to_owned(),
            };
            files.push((name, zip.file().read_all()?));
        }
        let code_folder = folder.create(&code_folder(package, device))?;
        let apks: Vec<_> = files.iter().map(|(name, _)| code_folder.join(name)).collect();
        apks.iter().zip(&files).try_for_each(|(apk, (_, bytes))| update(apk, bytes))?;
        if !device.has(Rule::Dalvik) {
            remove_others(&code_folder, &apks)?;
        }
        let data_folder = folder.create(&format!("data/data/{package}"))?;
        let extracts = !device.has(Rule::LibrariesInArchives) || self.manifest().extract_native_libs;
        let in_archives = apks.iter().filter(|_| device.has(Rule::LibrariesInArchives));
        let in_archives = in_archives.map(|apk| format!(":{}!/lib/{}", apk.display(), self.abi().name));
        let library_path = self.fill_library_folder(device, folder, extracts)? + &in_archives.collect::<String>();
        Ok(InstalledApp { apks, data_folder, library_path })
    }

    /// Installs the native libraries alone, and gives their folder.
    pub(crate) fn extract_libraries(&self, device: Device, folder: &DeviceFolder) -> Result<String> {
        self.fill_library_folder(device, folder, true)
    }

    /// A device would refuse an app with no libraries for its processor. Here it runs until it loads one.
    fn abi(&self) -> Abi {
        let mut abis = [Abi::HOST].into_iter().chain(Abi::ALL);
        abis.find(|&abi| self.libraries(abi).next().is_some()).unwrap_or(Abi::HOST)
    }

    fn fill_library_folder(&self, device: Device, folder: &DeviceFolder, extracts: bool) -> Result<String> {
        let (abi, package) = (self.abi(), self.package()?);
        let library_folder = folder.create(&if device.has(Rule::AppLibFolder) {
            format!("data/app-lib/{package}-1")
        } else if device.has(Rule::Dalvik) {
            format!("data/data/{package}/lib")
        } else {
            format!("{}/lib/{}", code_folder(package, device), abi.instruction_set)
        })?;

        let libraries: Vec<_> = self.libraries(abi).filter(|_| extracts).collect();
        self.apks[0].0.check_total_size(libraries.iter().map(|(_, entry)| *entry))?;
        let paths: Vec<_> = libraries.iter().map(|(name, _)| library_folder.join(name)).collect();
        paths.iter().zip(&libraries).try_for_each(|(path, (_, entry))| update(path, &entry.read()?))?;
        remove_others(&library_folder, &paths)?;
        Ok(library_folder.display().to_string())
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

/// Where a device draws random bytes, these come from the package's name, so that the path is the same at every run.
fn code_folder(package: &str, device: Device) -> String {
    let word = |salt: u8, index: u8| crc32fast::hash(&[&[salt, index], package.as_bytes()].concat()).to_le_bytes();
    let suffix = |salt: u8| BASE64_URL_SAFE.encode([0, 1, 2, 3].map(|index| word(salt, index)).concat());
    if device.has(Rule::Dalvik) {
        "data/app".to_owned()
    } else if device.has(Rule::NestedInstallFolder) {
        format!("data/app/~~{}/{package}-{}", suffix(0), suffix(1))
    } else if device.has(Rule::RandomInstallFolder) {
        format!("data/app/{package}-{}", suffix(1))
    } else {
        format!("data/app/{package}-1")
    }
}

/// Removes the APKs and libraries of an earlier version.
fn remove_others(folder: &Path, wanted: &[PathBuf]) -> Result<()> {
    let present = fs::read_dir(folder).map_err(Error::io(folder))?.flatten().map(|file| file.path());
    let is_code = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "apk" || extension == "so");
    let mut stale = present.filter(|file| is_code(file) && !wanted.contains(file));
    stale.try_for_each(|file| fs::remove_file(&file).map_err(Error::io(&file)))
}
