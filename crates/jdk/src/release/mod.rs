//! What differs from one JDK to another. A JDK's file says only how it differs from the one before, except that
//! JDK 8 and 11 say how they differ from 17.
//!
//! A native that merely exists in some JDKs and not in others is with the rest of its class, since it is bound by name.

mod jdk11;
mod jdk17;
mod jdk21;
mod jdk25;
mod jdk8;

use clinit_vm::{InjectedField, Kind};

use crate::state::{PrintStreamFactory, Release, ThreadFields};

const fn reference(name: &'static str) -> InjectedField {
    InjectedField { name, kind: Kind::Reference }
}

/// `None` for a JDK that clinit does not support.
pub fn by_number(number: u16) -> Option<&'static Release> {
    let all = [&jdk8::RELEASE, &jdk11::RELEASE, &jdk17::RELEASE, &jdk21::RELEASE, &jdk25::RELEASE];
    all.into_iter().find(|release| release.number == number)
}
