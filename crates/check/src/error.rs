//! Why a program could not be opened or a file read.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An input or a setting that cannot be used. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(location: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
        Error(format!("{location}: {cause}"))
    }
}

impl From<clinit_container::Error> for Error {
    fn from(error: clinit_container::Error) -> Error {
        Error(error.to_string())
    }
}

impl From<clinit_apk::Error> for Error {
    fn from(error: clinit_apk::Error) -> Error {
        Error(error.to_string())
    }
}

impl From<clinit_platform::Error> for Error {
    fn from(error: clinit_platform::Error) -> Error {
        Error(error.to_string())
    }
}
