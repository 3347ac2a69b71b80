//! Reading a class file with the format check (JVMS 4.8), and the error that a refusal becomes.

use bytes::Bytes;
use clinit_classfile::{Acceptance, ClassFile, ErrorKind};
use clinit_linker::{ErrorClass, Thrown};
use clinit_model::ClassDef;

/// Reads and checks a class file. `name` is the internal name that was asked for, if one was; comparing it with the
/// name inside is left to the caller.
pub fn read_class(bytes: Bytes, name: Option<&str>, acceptance: Acceptance) -> Result<ClassDef, Thrown> {
    ClassFile::parse_checked(bytes, name, acceptance).map(ClassDef::from).map_err(|error| {
        let class = match error.kind {
            ErrorKind::UnsupportedVersion(_) => ErrorClass::UnsupportedClassVersion,
            ErrorKind::NotAClass(_) => ErrorClass::NoClassDefFound,
            _ => ErrorClass::ClassFormat,
        };
        class.saying(error.java_message(name.unwrap_or("<Unknown>")))
    })
}
