//! An error in its final form: the class of an exception, and its message.

use std::fmt;

use clinit_model::descriptor::binary_name;

/// The exception classes that linking throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ErrorClass {
    AbstractMethod,
    ClassCast,
    ClassCircularity,
    ClassFormat,
    IllegalAccess,
    IncompatibleClassChange,
    Instantiation,
    Linkage,
    NoClassDefFound,
    NoSuchField,
    NoSuchMethod,
    StackOverflow,
    UnsupportedClassVersion,
    Verify,
}

impl ErrorClass {
    /// The internal name of the class.
    pub fn name(self) -> &'static str {
        match self {
            ErrorClass::AbstractMethod => "java/lang/AbstractMethodError",
            ErrorClass::ClassCast => "java/lang/ClassCastException",
            ErrorClass::ClassCircularity => "java/lang/ClassCircularityError",
            ErrorClass::ClassFormat => "java/lang/ClassFormatError",
            ErrorClass::IllegalAccess => "java/lang/IllegalAccessError",
            ErrorClass::IncompatibleClassChange => "java/lang/IncompatibleClassChangeError",
            ErrorClass::Instantiation => "java/lang/InstantiationError",
            ErrorClass::Linkage => "java/lang/LinkageError",
            ErrorClass::NoClassDefFound => "java/lang/NoClassDefFoundError",
            ErrorClass::NoSuchField => "java/lang/NoSuchFieldError",
            ErrorClass::NoSuchMethod => "java/lang/NoSuchMethodError",
            ErrorClass::StackOverflow => "java/lang/StackOverflowError",
            ErrorClass::UnsupportedClassVersion => "java/lang/UnsupportedClassVersionError",
            ErrorClass::Verify => "java/lang/VerifyError",
        }
    }

    pub fn saying(self, message: impl Into<String>) -> Thrown {
        Thrown { class: self, message: Some(message.into()) }
    }

    /// The exception with a null message.
    pub(crate) fn bare(self) -> Thrown {
        Thrown { class: self, message: None }
    }
}

/// An exception to throw. It displays as `Throwable.toString` would.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thrown {
    pub class: ErrorClass,
    pub message: Option<String>,
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&binary_name(self.class.name()))?;
        match &self.message {
            Some(message) => write!(f, ": {message}"),
            None => Ok(()),
        }
    }
}
