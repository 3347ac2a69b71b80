//! One device, as a command line describes it: its level, its boot classes, and what is installed on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clinit_apk::AppManifest;
use clinit_container::Jdk;
use clinit_linker::{Device, Rule};

use crate::{App, BootPath, DeviceFolder, DexStore, Error, InstalledApp, OpenDex, Release, Result};

/// What the user chose.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct MachineOptions {
    pub api: Option<u32>,
    pub target_sdk: Option<u32>,
    pub folder: Option<PathBuf>,
    pub no_cache: bool,
    /// More boot classes.
    pub boot: Vec<PathBuf>,
    /// The jar of the level's real framework. Without one, the built-in classes serve.
    pub platform: Option<PathBuf>,
}

impl MachineOptions {
    /// Uses the level's real framework, if the user has installed it.
    pub fn with_installed_platform(self) -> MachineOptions {
        let release = Release::installable(self.api.unwrap_or(Device::NEWEST_API));
        MachineOptions { platform: release.and_then(Release::installed), ..self }
    }
}

#[derive(Clone)]
pub struct Machine {
    pub store: DexStore,
    pub boot: Arc<BootPath>,
    pub is_debuggable: bool,
    /// Whether each of the app's splits has a class loader of its own.
    pub isolates_splits: bool,
    /// Whether the code is no app and no level is named. It is then run for its result, and not to learn what a device does.
    pub is_any_device: bool,
    /// The system loader's own library path.
    pub library_path: Option<String>,
    /// By canonical path. A file that has no dex for this level is installed all the same, for its resources.
    installed: Vec<(PathBuf, Option<Arc<OpenDex>>)>,
    /// The archive of split APKs on the class path, and where they have been installed.
    unpacked: Option<(PathBuf, Vec<PathBuf>)>,
}

impl Machine {
    /// `manifest` is that of the app that is to run, if there is one.
    pub fn new(jdk: Jdk, options: &MachineOptions, manifest: Option<&AppManifest>) -> Result<Machine> {
        let target_sdk = options.target_sdk.or_else(|| manifest?.target_sdk);
        let device = Device { api: options.api.unwrap_or(Device::NEWEST_API), target_sdk };
        let store =
            DexStore { device, folder: DeviceFolder::new(options.folder.as_deref()), caches: !options.no_cache };
        let boot = Arc::new(BootPath::new(jdk, &store, &options.boot, options.platform.as_deref())?);
        let is_debuggable = manifest.is_some_and(|manifest| manifest.debuggable);
        let isolates_splits =
            manifest.is_some_and(|manifest| manifest.isolated_splits) && device.has(Rule::SplitsIsolated);
        Ok(Machine {
            store,
            boot,
            is_debuggable,
            isolates_splits,
            is_any_device: options.api.is_none() && manifest.is_none(),
            library_path: None,
            installed: Vec::new(),
            unpacked: None,
        })
    }

    pub fn device(&self) -> Device {
        self.store.device
    }

    /// Makes a file count as installed, and opens its dex. The cache knows it by `original`, the file it is a copy of.
    pub fn add_installed(&mut self, path: &Path, original: &Path) -> Result<Arc<OpenDex>> {
        let canonical = fs::canonicalize(path).map_err(Error::io(path))?;
        let dex = self.store.open_installed(path, &path.to_string_lossy(), original).map(Arc::new);
        self.installed.push((canonical, dex.as_ref().ok().cloned()));
        dex
    }

    /// Installs an app, unless the package manager would refuse it, and opens its code.
    pub fn install(&mut self, app: &App) -> Result<InstalledApp> {
        let installed = app.install(self.device(), &self.store.folder)?;
        for apk in &installed.apks {
            // `dexopt` has the user's own file to go by.
            match self.add_installed(apk, if installed.apks.len() == 1 { app.path() } else { apk }) {
                Ok(_) | Err(Error::NoDex { .. }) => {}
                Err(error) => {
                    let reason = format!("INSTALL_FAILED_DEXOPT: {error}");
                    return Err(Error::Install { app: app.path().to_owned(), reason });
                }
            }
        }
        Ok(installed)
    }

    /// Installs the APKs of an archive on the class path, to stand in its place.
    pub(crate) fn unpack(&mut self, app: &App) -> Result<()> {
        self.unpacked = Some((app.path().to_owned(), app.install(self.device(), &self.store.folder)?.apks));
        Ok(())
    }

    /// The files that an entry of the class path stands for.
    pub fn files_of(&self, entry: &Path) -> Vec<PathBuf> {
        match &self.unpacked {
            Some((archive, apks)) if archive == entry => apks.clone(),
            _ => vec![entry.to_owned()],
        }
    }

    pub fn is_installed(&self, path: &Path) -> bool {
        self.find_installed(path).is_some()
    }

    /// Opens a file for a loader. `path` and `output` are absolute.
    pub fn open(&self, path: &str, output: Option<&Path>) -> Result<Arc<OpenDex>> {
        let is_redirected = output.is_some() && self.device().has(Rule::OptimizedDirectoryUsed);
        match self.find_installed(path.as_ref()) {
            Some(Some(dex)) if !is_redirected => Ok(dex.clone()),
            _ => self.store.open(path, output).map(Arc::new),
        }
    }

    fn find_installed(&self, path: &Path) -> Option<&Option<Arc<OpenDex>>> {
        let canonical = fs::canonicalize(path).ok()?;
        self.installed.iter().find(|(known, _)| *known == canonical).map(|(_, dex)| dex)
    }
}
