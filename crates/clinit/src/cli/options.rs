//! Options that several commands share. A command takes the groups it needs with `#[command(flatten)]`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueEnum;
use clinit_container::split_class_path;
use clinit_device::MachineOptions;

/// Which JDK supplies the class library.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct JdkOption {
    /// The JDK whose class library to use [default: JAVA_HOME, else the java on PATH]
    #[arg(long, value_name = "DIR")]
    pub jdk: Option<PathBuf>,
}

/// Which Android the code meets.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct LevelOptions {
    /// Behave as an Android device of this API level, from 14 to 36 [default for dex input: 36]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(14..=36))]
    pub api: Option<u32>,

    /// The app's target SDK [default: from an APK's manifest, else no target-SDK rule applies]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub target_sdk: Option<u32>,
}

/// Which of Android's classes the code runs on.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct BootPathOption {
    /// Android classes that clinit does not provide: dex files, jars and folders, parted by `:`
    #[arg(long, value_name = "PATH")]
    boot: Vec<OsString>,

    /// Use the built-in Android classes, even if the level's platform is installed
    #[arg(long)]
    no_platform: bool,
}

impl BootPathOption {
    pub fn entries(&self) -> Vec<PathBuf> {
        self.boot.iter().flat_map(|path| split_class_path(path)).collect()
    }

    /// A device with these classes.
    pub fn machine(&self, levels: &LevelOptions) -> MachineOptions {
        let LevelOptions { api, target_sdk } = *levels;
        let options = MachineOptions { api, target_sdk, boot: self.entries(), ..MachineOptions::default() };
        if self.no_platform { options } else { options.with_installed_platform() }
    }
}

/// Where a run keeps files.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct StorageOptions {
    /// The root of the Android device's files [default: in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub device: Option<PathBuf>,

    /// Read and write no snapshot and no optimised dex
    #[arg(long)]
    pub no_cache: bool,
}

/// How to print the result.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct FormatOption {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
}
