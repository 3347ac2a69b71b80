//! Why a platform's classes could not be opened.

use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Container(#[from] clinit_container::Error),
    #[error(transparent)]
    Device(#[from] clinit_device::Error),
    #[error("{}: no class files; give an SDK's platforms/android-N/android.jar", .0.display())]
    EmptyPlatformJar(PathBuf),
    #[error("the JDK's module {0}: its descriptor is damaged")]
    DamagedModule(String),
    #[error("{0}")]
    ModuleOption(String),
}
