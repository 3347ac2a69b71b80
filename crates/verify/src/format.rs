//! Reading a class file with the format check (JVMS 4.8), and the error that a refusal becomes.

use bytes::Bytes;
use clinit_linker::{ErrorClass, Thrown};
use clinit_model::ClassDef;

/// Which class files a JVM takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acceptance {
    /// The feature release: 8, 17, 21...
    pub release: u32,
    /// Whether `--enable-preview` was given.
    pub preview: bool,
}

/// Reads and checks a class file. `name` is the internal name that was asked for, if one was; comparing it with the
/// name inside is left to the caller.
pub fn read_class(bytes: Bytes, name: Option<&str>, _acceptance: Acceptance) -> Result<ClassDef, Thrown> {
    ClassDef::parse(bytes)
        .map_err(|error| ErrorClass::ClassFormat.saying(error.java_message(name.unwrap_or("<Unknown>"))))
}
