//! The combinations of access flags that a class, a field and a method may have (JVMS 4.1, 4.5, 4.6).

use super::version::{JAVA_5, JAVA_6, JAVA_7, JAVA_8, JAVA_9, JAVA_17};
use super::{Checker, names, text};
use crate::{ErrorKind, Result};

const PUBLIC: u16 = 0x0001;
const PRIVATE: u16 = 0x0002;
const PROTECTED: u16 = 0x0004;
pub(super) const STATIC: u16 = 0x0008;
pub(super) const FINAL: u16 = 0x0010;
const SUPER: u16 = 0x0020;
const SYNCHRONIZED: u16 = 0x0020;
const VOLATILE: u16 = 0x0040;
const BRIDGE: u16 = 0x0040;
const TRANSIENT: u16 = 0x0080;
pub(super) const NATIVE: u16 = 0x0100;
pub(super) const INTERFACE: u16 = 0x0200;
pub(super) const ABSTRACT: u16 = 0x0400;
const STRICT: u16 = 0x0800;
const SYNTHETIC: u16 = 0x1000;
const ANNOTATION: u16 = 0x2000;
const ENUM: u16 = 0x4000;
const MODULE: u16 = 0x8000;

const VISIBILITY: u16 = PUBLIC | PRIVATE | PROTECTED;
const OF_CLASS: u16 = PUBLIC | FINAL | SUPER | INTERFACE | ABSTRACT | SYNTHETIC | ANNOTATION | ENUM;
const OF_FIELD: u16 = VISIBILITY | STATIC | FINAL | VOLATILE | TRANSIENT | SYNTHETIC | ENUM;

impl Checker<'_> {
    /// Reads and checks the class's own flags.
    pub(super) fn class_modifiers(&mut self) -> Result<u16> {
        self.type_modifiers(OF_CLASS)
    }

    /// Reads and checks the flags in a row of `InnerClasses`.
    pub(super) fn inner_class_modifiers(&mut self) -> Result<u16> {
        self.type_modifiers(OF_CLASS | VISIBILITY | STATIC)
    }

    fn type_modifiers(&mut self, known: u16) -> Result<u16> {
        let mut flags = self.reader.u16()? & (known | self.since(JAVA_9, MODULE));
        if flags & MODULE != 0 {
            let message = format!("{} is not a class because access_flag ACC_MODULE is set", self.name);
            return Err(ErrorKind::NotAClass(message.into()).at(self.reader.offset()));
        }
        if flags & INTERFACE != 0 && self.major < JAVA_6 {
            flags |= ABSTRACT;
        }
        let is_legal = if flags & INTERFACE != 0 {
            has(flags, ABSTRACT, FINAL | self.since(JAVA_5, SUPER | ENUM))
        } else {
            !has(flags, ABSTRACT | FINAL, 0) && flags & self.since(JAVA_5, ANNOTATION) == 0
        };
        if !is_legal {
            return Err(self.refusal(format_args!("Illegal class modifiers in class {}: 0x{flags:X}", self.name)));
        }
        Ok(flags)
    }

    /// Reads and checks a field's flags.
    pub(super) fn field_modifiers(&mut self) -> Result<u16> {
        let flags = self.reader.u16()? & OF_FIELD;
        let is_legal = if self.is_interface() {
            has(flags, PUBLIC | STATIC | FINAL, PRIVATE | PROTECTED | VOLATILE | TRANSIENT | self.since(JAVA_5, ENUM))
        } else {
            has_one_visibility(flags) && !has(flags, FINAL | VOLATILE, 0)
        };
        if !is_legal {
            return Err(self.refusal(format_args!("Illegal field modifiers in class {}: 0x{flags:X}", self.name)));
        }
        Ok(flags)
    }

    /// Checks a method's flags, and gives those that count.
    pub(super) fn method_modifiers(&self, flags: u16, name: &[u8]) -> Result<u16> {
        if name == names::INITIALIZER {
            let may_lack_static = self.major < JAVA_7 || self.acceptance.release <= 8;
            ensure!(self, may_lack_static || flags & STATIC != 0, "Method <clinit> is not static");
            return Ok(STATIC);
        }
        let is_legal =
            if self.is_interface() { self.suit_interface_method(flags) } else { self.suit_class_method(flags, name) };
        if !is_legal {
            let (name, class) = (text(name), self.name);
            return Err(self.refusal(format_args!("Method {name} in class {class} has illegal modifiers: 0x{flags:X}")));
        }
        Ok(flags)
    }

    fn suit_interface_method(&self, flags: u16) -> bool {
        if self.major < JAVA_8 {
            let newly_forbidden = self.since(JAVA_5, PRIVATE | PROTECTED | SYNCHRONIZED | STRICT);
            return has(flags, PUBLIC | ABSTRACT, STATIC | FINAL | NATIVE | newly_forbidden);
        }
        let forbidden = if flags & ABSTRACT != 0 { PRIVATE | STATIC | self.strict() } else { 0 };
        matches!(flags & VISIBILITY, PUBLIC | PRIVATE) && flags & (FINAL | SYNCHRONIZED | NATIVE | forbidden) == 0
    }

    fn suit_class_method(&self, flags: u16, name: &[u8]) -> bool {
        let forbidden = if name == names::CONSTRUCTOR {
            STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | self.since(JAVA_5, BRIDGE)
        } else if flags & ABSTRACT != 0 {
            PRIVATE | STATIC | FINAL | NATIVE | self.since(JAVA_5, SYNCHRONIZED | self.strict())
        } else {
            0
        };
        has_one_visibility(flags) && flags & forbidden == 0
    }

    /// `flags` if the file is of version `major` or later, else none.
    fn since(&self, major: u16, flags: u16) -> u16 {
        if self.major >= major { flags } else { 0 }
    }

    /// The flag, as long as it had a meaning.
    fn strict(&self) -> u16 {
        STRICT ^ self.since(JAVA_17, STRICT)
    }
}

fn has(flags: u16, all_of: u16, none_of: u16) -> bool {
    flags & (all_of | none_of) == all_of
}

fn has_one_visibility(flags: u16) -> bool {
    (flags & VISIBILITY).count_ones() <= 1
}
