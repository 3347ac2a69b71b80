//! Errors that name the file and the cause.

use std::fmt::Display;
use std::io;
use std::path::Path;

use crate::Safe;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", Safe(location))]
pub struct Error {
    /// The path as it was given, then `!` and the entry's name if the fault is in an entry.
    pub location: String,
    pub kind: ErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error("{0}")]
    Io(io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("not a jar, zip, APK, dex or class file, or cut short")]
    UnknownFormat,
    #[error("not UTF-8 text (line {line}); save it as UTF-8")]
    NotText { line: usize },
    #[error("not UTF-8 text (line {line} has NUL bytes, as UTF-16 without a byte-order mark has); save it as UTF-8")]
    NulInText { line: usize },
    #[error("the file was rewritten while clinit was using it; run the command again")]
    Changed,
    #[error("it is an input, which is never overwritten; name another output")]
    OutputIsInput,
    #[error("it exists and is not a {0}, so it is not overwritten; remove it, or name another output")]
    OutputIsOtherKind(&'static str),
    #[error("larger than the limit of {} MiB", limit >> 20)]
    TooLarge { limit: u64 },
    #[error("it inflates to over {} MiB, which is the limit for an archive of this size", limit >> 20)]
    Bomb { limit: u64 },
    #[error("damaged zip: {fault} (byte {offset})")]
    Zip { fault: ZipFault, offset: usize },
    #[error("invalid header field (line {line})")]
    JarManifest { line: usize },
    #[error("a section has more headers than the limit of {}", crate::limits::MANIFEST_HEADERS)]
    TooManyHeaders,
    #[error("damaged JDK image: {0}")]
    Jimage(&'static str),
    #[error("the image is compressed with {0:?}, which clinit cannot read; make it with `jlink --compress=2` or none")]
    JimageCompression(String),
    #[error(
        "no JDK found; install an OpenJDK 17, 21 or 25 from your system's packages or from https://adoptium.net, \
         then put its java on PATH, set JAVA_HOME or pass --jdk DIR"
    )]
    NoJdk,
    #[error("not a JDK ({0}); pass --jdk DIR or set JAVA_HOME to the folder that holds bin/java")]
    NotJdk(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ZipFault {
    #[error("no end record, so it is cut short or not a zip")]
    NoEndRecord,
    #[error("bad central directory")]
    BadDirectory,
    #[error("an entry's name is not valid")]
    BadName,
    #[error("an entry is encrypted")]
    Encrypted,
    #[error("unknown compression method {0}")]
    Method(u16),
    #[error("bad local header")]
    BadLocalHeader,
    #[error("the data is cut short, or does not inflate to its stated size")]
    BadData,
    #[error("Android refuses two entries of one name")]
    Duplicate,
    #[error("Android refuses an archive without entries")]
    NoEntries,
    #[error("Android refuses data before or after the archive")]
    Surrounded,
    #[error("Android refuses a local header that disagrees with the directory")]
    Inconsistent,
}

impl ZipFault {
    /// libziparchive's words, which ART quotes in its exceptions.
    pub fn android_text(self) -> &'static str {
        match self {
            Self::NoEndRecord | Self::BadDirectory | Self::Surrounded => "Invalid file",
            Self::BadName => "Invalid entry name",
            Self::BadLocalHeader => "Invalid offset",
            Self::Encrypted | Self::Method(_) | Self::BadData => "Zlib error",
            Self::Duplicate => "Duplicate entries in archive",
            Self::NoEntries => "Empty archive",
            Self::Inconsistent => "Inconsistent information",
        }
    }

    pub(crate) fn at(self, offset: usize) -> ErrorKind {
        ErrorKind::Zip { fault: self, offset }
    }
}

impl Error {
    pub fn new(location: impl Display, kind: ErrorKind) -> Self {
        Error { location: location.to_string(), kind }
    }

    pub fn io(path: &Path, error: io::Error) -> Self {
        Error::new(path.display(), ErrorKind::Io(error))
    }

    /// Whether the file is simply absent, which `java` forgives in a class path.
    pub fn is_not_found(&self) -> bool {
        use io::ErrorKind::{NotADirectory, NotFound};
        matches!(&self.kind, ErrorKind::Io(error) if matches!(error.kind(), NotFound | NotADirectory))
    }
}
