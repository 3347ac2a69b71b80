//! The options that `run` and `zygote` share, and the VM that they ask for.

use std::env;
use std::path::PathBuf;

use anyhow::bail;
use clinit_container::{Jdk, PathEntry};
use clinit_device::Machine;
use clinit_launch::Startup;

use super::boot_options::BootOptions;
use super::java_options::JavaOptions;
use super::launch::DeviceOptions;
use super::options::JdkOption;
use super::terminal;

/// What went with the extension loader. `java` refuses them too.
const CLASSIC_FOLDERS: [&str; 2] = ["java.ext.dirs", "java.endorsed.dirs"];

#[derive(clap::Args, Clone)]
pub struct VmOptions {
    #[command(flatten)]
    pub jdk: JdkOption,

    #[command(flatten)]
    pub device: DeviceOptions,

    #[command(flatten)]
    pub java: JavaOptions,

    #[command(flatten)]
    pub boot: BootOptions,
}

impl VmOptions {
    pub fn find_jdk(&self) -> clinit_container::Result<Jdk> {
        Jdk::find(self.jdk.jdk.as_deref())
    }

    /// Finds the JDK, and chooses the platform by what is on the class path.
    pub fn startup(&self, path: &[PathBuf]) -> anyhow::Result<Startup> {
        let jdk = self.find_jdk()?;
        if jdk.release() == 8 && self.boot.needs_modules() {
            bail!("{}: JDK 8 has no modules; pass --jdk DIR or set JAVA_HOME to a later one", jdk.home().display());
        }
        let mut folders = self.java.properties.iter().filter_map(|property| property.split_once('='));
        let classic = folders.find(|(name, value)| CLASSIC_FOLDERS.contains(name) && !matches!(*value, "" | "\"\""));
        if let Some((name, _)) = classic.filter(|_| jdk.release() > 8) {
            bail!("Could not create the Java Virtual Machine: -D{name} needs JDK 8; with a later one, use -cp");
        }
        let has_dex = open_entries(path)?.iter().any(PathEntry::is_android);
        let is_android = has_dex || self.device.levels.api.is_some();
        let machine = is_android.then(|| self.device.install(&jdk, path)).transpose()?.map(|path| path.machine);
        self.startup_on(jdk, machine, path)
    }

    /// `machine` has `path` installed.
    pub fn startup_on(&self, jdk: Jdk, machine: Option<Machine>, path: &[PathBuf]) -> anyhow::Result<Startup> {
        self.java.warn_of_unheeded();
        let mut options = self.java.run_options();
        options.class_path = Some(env::join_paths(path)?.to_string_lossy().into_owned());
        let mut startup = Startup::new(jdk, machine, options, self.device.uses_cache());
        startup.boot_options = self.boot.for_run(&startup.run_options);
        startup.boot_options.append.retain(|entry| match PathEntry::open(entry) {
            Err(error) if !error.is_not_found() => {
                warn_of_damaged(&error);
                false
            }
            _ => true,
        });
        Ok(startup)
    }
}

/// `java` passes over an entry that it cannot read. So does `run`, with a warning, unless that leaves it none.
fn open_entries(path: &[PathBuf]) -> clinit_container::Result<Vec<PathEntry>> {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for entry in path {
        match PathEntry::open(entry) {
            Ok(entry) => entries.push(entry),
            Err(error) => errors.extend((!error.is_not_found()).then_some(error)),
        }
    }
    let fatal = errors.pop_if(|_| entries.is_empty());
    errors.iter().for_each(warn_of_damaged);
    fatal.map_or(Ok(entries), Err)
}

fn warn_of_damaged(error: &clinit_container::Error) {
    terminal::warning(format_args!("{error}; no class can be loaded from it"));
}
