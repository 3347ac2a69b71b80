//! What the user gives a loader.

use std::path::{Path, PathBuf};

use bytes::Bytes;

/// A folder, jar, class file, dex, APK, set of split APKs, AAB, AAR, WAR or Spring Boot jar, told apart by content.
/// The path `dir/*` stands for the jars in `dir`.
#[derive(Clone, Debug)]
pub enum Input {
    Path(PathBuf),
    /// The content of a file that is not on disk. Reports call it `location`.
    Memory {
        location: String,
        bytes: Bytes,
    },
}

impl Input {
    pub fn bytes(location: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Input {
        Input::Memory { location: location.into(), bytes: bytes.into().into() }
    }

    pub(crate) fn location(&self) -> String {
        match self {
            Input::Path(path) => path.display().to_string(),
            Input::Memory { location, .. } => location.clone(),
        }
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Input {
        Input::Path(path.as_ref().to_owned())
    }
}

/// What some code is to its loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Patch,
    Own,
    /// Its own, and a container or a framework, or the users of a library, may call any of its classes.
    Exposed,
    /// A library that a build has resolved for the loader's own code. It starts nothing by itself.
    Dependency,
}
