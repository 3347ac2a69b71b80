//! What an Android device keeps on disk, and what it does to code before running any: installing apps, opening dex
//! files, and verifying them into optimised files. It knows no VM.

mod abi;
mod boot_path;
mod class_path;
mod context;
mod dexopt;
mod error;
mod folder;
mod install;
mod machine;
mod odex;
mod open_dex;
mod side;
mod source;
mod store;

pub use abi::Abi;
pub use boot_path::{BootPath, is_partial};
pub use class_path::{ClassPath, Notice, holds_dex};
pub use context::{Context, SearchOrder};
pub use dexopt::{Optimized, dexopt, is_preverified};
pub use error::{Error, Result};
pub use folder::DeviceFolder;
pub use install::{App, InstalledApp};
pub use machine::{Machine, MachineOptions};
pub use open_dex::{DexClass, OpenDex};
pub use side::SideClasses;
pub use store::DexStore;

/// A digest that one build of clinit always computes alike. It tells versions apart, and is no defence against forgery.
fn digest(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
