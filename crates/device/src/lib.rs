//! What an Android device keeps on disk: its boot class path, installed apps, and dex files with their optimised files.
//! It knows no VM, and links nothing.

mod abi;
mod app_image;
mod boot_path;
mod class_path;
mod dex_source;
mod error;
mod folder;
mod install;
mod lease;
mod machine;
mod odex;
mod open_dex;
mod real;
mod store;

pub use abi::Abi;
pub use app_image::Profile;
pub use boot_path::BootPath;
pub use class_path::{ClassPath, Notice, holds_dex};
pub use error::{Error, Result};
pub use folder::DeviceFolder;
pub use install::{App, InstalledApp};
pub use machine::{Machine, MachineOptions};
pub use open_dex::{DexClass, OpenDex};
pub use real::{RELEASES, RealFramework, Release, platforms_folder};
pub use store::DexStore;

/// A digest that one build of clinit always computes alike. It tells versions apart, and is no defence against forgery.
pub fn digest(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
