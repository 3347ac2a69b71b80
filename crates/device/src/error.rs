//! Why a file could not be opened or installed, in clinit's words and in a device's.

use std::io;
use std::path::{Path, PathBuf};

use clinit_container::ErrorKind;
use clinit_dex::DexError;
use clinit_linker::{Device, Rule, Thrown};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Container(#[from] clinit_container::Error),
    #[error(transparent)]
    Apk(#[from] clinit_apk::Error),
    #[error("{}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
    #[error("{location}: holds no classes.dex; convert its classes with d8")]
    NoDex { location: String },
    #[error("{location}: damaged dex: {error} (byte {})", error.offset)]
    Dex { location: String, error: DexError },
    #[error("{location}: API {api} does not open dex version {version:03}; build it with `d8 --min-api {api}`")]
    DexVersion { location: String, version: u32, api: u32 },
    #[error("{location}: {thrown}")]
    Class { location: String, thrown: Thrown },
    #[error("{}: {reason}", app.display())]
    Install { app: PathBuf, reason: String },
    #[error("{}: another version of clinit laid this device out; remove it, or pass --device DIR", .0.display())]
    DeviceVersion(PathBuf),
    #[error("there is no cache folder to keep the device in; pass --device DIR")]
    NoDevice,
    #[error("{location}: {reason}")]
    Framework { location: String, reason: String },
    #[error("there is no folder to keep platforms in; set HOME or XDG_DATA_HOME")]
    NoDataFolder,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::Io { path: path.to_owned(), error }
    }

    /// The message of the `IOException` with which a device fails to open `source`.
    pub fn device_text(&self, device: Device, source: &str) -> String {
        match self {
            _ if device.has(Rule::Dalvik) => "unable to open DEX file".to_owned(),
            Error::NoDex { .. } if device.has(Rule::NoOriginalDexMessage) => {
                format!("No original dex files found for dex location {source}")
            }
            _ => format!("Failed to open dex files from {source} because: {}", self.art_reason()),
        }
    }

    /// What ART's dex loader says.
    pub fn art_reason(&self) -> String {
        match self {
            Error::NoDex { .. } => "Entry not found".to_owned(),
            Error::Dex { location, error } => format!("Failure to verify dex file '{location}': {error}"),
            Error::DexVersion { location, version, .. } => {
                format!("Unrecognized version number in {location}: 0 {} {}", version / 10, version % 10)
            }
            Error::Container(error) => match &error.kind {
                ErrorKind::Zip { fault, .. } => fault.android_text().to_owned(),
                ErrorKind::Empty => "Failed to find magic".to_owned(),
                ErrorKind::UnknownFormat => "Expected valid zip or dex file".to_owned(),
                ErrorKind::Io(cause) => format!("Unable to open '{}' : {cause}", error.location),
                _ => error.to_string(),
            },
            _ => self.to_string(),
        }
    }
}
