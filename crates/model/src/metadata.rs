//! What a class says about the Java that it was compiled from: nesting, generic signatures, records and the like.

use crate::access::AccessFlags;

/// One row of an `InnerClasses` attribute (JVMS §4.7.6).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    pub inner: &'a str,
    /// `None` for a local or anonymous class.
    pub outer: Option<&'a str>,
    /// `None` for an anonymous class.
    pub simple_name: Option<&'a str>,
    pub access: AccessFlags,
}

/// Where a local or anonymous class is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    pub class: &'a str,
    /// Name and descriptor; `None` inside an initialiser.
    pub method: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordComponent<'a> {
    pub name: &'a str,
    pub descriptor: &'a str,
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    pub name: Option<&'a str>,
    /// The index of its name leads to no text, which the format check lets pass (JVMS §4.8).
    pub has_bad_name: bool,
    pub access: AccessFlags,
}
