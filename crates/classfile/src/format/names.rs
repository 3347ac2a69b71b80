//! The rules for names (JVMS 4.2) and descriptors (JVMS 4.3). Each text is judged once for each use.

use super::version::{JAVA_5, JAVA_7};
use super::{Checker, text};
use crate::{CpIndex, Error, Primitive, Result};

pub(super) const CONSTRUCTOR: &[u8] = b"<init>";
pub(super) const INITIALIZER: &[u8] = b"<clinit>";
const MAX_DIMENSIONS: usize = 255;

/// What a text of the pool has been found fit to be.
#[derive(Clone, Copy, Default)]
pub(super) struct Approval {
    field_name: bool,
    method_name: bool,
    field_descriptor: bool,
    /// For a method descriptor, the slots that its parameters take.
    parameter_slots: Option<u16>,
}

// Classes of the bytes that an unqualified name may lack.
const PUNCTUATION: u8 = 1;
const SLASH: u8 = 2;
const ANGLE: u8 = 4;
/// Before version 49, a name had to be a Java identifier. Anything beyond ASCII is taken for a letter.
const NOT_IN_IDENTIFIER: u8 = 8;

const BYTE_CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'.' | b';' | b'[' => PUNCTUATION | NOT_IN_IDENTIFIER,
            b'/' => SLASH,
            b'<' | b'>' => ANGLE | NOT_IN_IDENTIFIER,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => 0,
            _ => NOT_IN_IDENTIFIER,
        };
        byte += 1;
    }
    classes
};

impl Checker<'_> {
    pub(super) fn legal_class_name(&self, index: CpIndex) -> Result<()> {
        let name = self.utf8(index);
        let is_legal = self.acceptance.built_in_loader
            || if name.starts_with(b"[") { self.is_field_type(name)? } else { self.is_class_name(name) };
        ensure!(self, is_legal, "Illegal class name \"{}\"", text(name));
        Ok(())
    }

    #[inline]
    pub(super) fn legal_field_name(&mut self, index: CpIndex) -> Result<()> {
        if !self.acceptance.built_in_loader && !self.approval(index).field_name {
            if !self.is_name(self.utf8(index), PUNCTUATION | SLASH) {
                return Err(self.illegal_name("field", index));
            }
            self.approval(index).field_name = true;
        }
        Ok(())
    }

    pub(super) fn legal_method_name(&mut self, index: CpIndex) -> Result<()> {
        if !self.acceptance.built_in_loader && !self.approval(index).method_name {
            let name = self.utf8(index);
            if !matches!(name, CONSTRUCTOR | INITIALIZER) && !self.is_name(name, PUNCTUATION | SLASH | ANGLE) {
                return Err(self.illegal_name("method", index));
            }
            self.approval(index).method_name = true;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn legal_field_descriptor(&mut self, name: CpIndex, descriptor: CpIndex) -> Result<()> {
        if !self.approval(descriptor).field_descriptor {
            if !self.is_field_type(self.utf8(descriptor))? {
                return Err(self.illegal_descriptor("Field", self.utf8(name), descriptor));
            }
            self.approval(descriptor).field_descriptor = true;
        }
        Ok(())
    }

    /// Gives the slots that the parameters take.
    pub(super) fn legal_method_descriptor(&mut self, name: &[u8], index: CpIndex) -> Result<u16> {
        let descriptor = self.utf8(index);
        let suits_name = match name {
            INITIALIZER if self.major >= JAVA_7 => descriptor == b"()V",
            [b'<', ..] => descriptor.ends_with(b")V"),
            _ => true,
        };
        if self.approval(index).parameter_slots.is_none() {
            self.approval(index).parameter_slots = self.parameter_slots(descriptor)?;
        }
        let slots = self.approval(index).parameter_slots.filter(|_| suits_name);
        slots.ok_or_else(|| self.illegal_descriptor("Method", name, index))
    }

    #[inline]
    fn approval(&mut self, index: CpIndex) -> &mut Approval {
        &mut self.approvals[usize::from(index.0)]
    }

    /// `None` unless this is a method descriptor.
    fn parameter_slots(&self, descriptor: &[u8]) -> Result<Option<u16>> {
        let Some(mut rest) = descriptor.strip_prefix(b"(") else { return Ok(None) };
        let mut slots = 0u16;
        while let Some(after) = self.skip_field_type(rest)? {
            slots = slots.saturating_add(if matches!(rest[0], b'J' | b'D') { 2 } else { 1 });
            rest = after;
        }
        let Some(result) = rest.strip_prefix(b")") else { return Ok(None) };
        Ok((result == b"V" || self.is_field_type(result)?).then_some(slots))
    }

    fn is_field_type(&self, descriptor: &[u8]) -> Result<bool> {
        Ok(self.skip_field_type(descriptor)?.is_some_and(<[u8]>::is_empty))
    }

    /// What follows the field type that `text` starts with, if it starts with one.
    #[inline]
    fn skip_field_type<'t>(&self, text: &'t [u8]) -> Result<Option<&'t [u8]>> {
        let dimensions = text.iter().take_while(|&&byte| byte == b'[').count();
        ensure!(self, dimensions <= MAX_DIMENSIONS, "Array type descriptor has more than 255 dimensions");
        let rest = match &text[dimensions..] {
            [b'L', rest @ ..] => rest,
            [letter, rest @ ..] => return Ok(Primitive::from_descriptor(*letter).map(|_| rest)),
            [] => return Ok(None),
        };
        let Some(end) = memchr::memchr(b';', rest) else { return Ok(None) };
        if self.is_class_name(&rest[..end]) {
            return Ok(Some(&rest[end + 1..]));
        }
        ensure!(self, self.major < JAVA_5, "Class name is empty or contains illegal character in descriptor");
        Ok(None)
    }

    #[inline]
    fn is_class_name(&self, name: &[u8]) -> bool {
        // Folds without early exits, so that the compiler can vectorise them.
        let has_empty_part =
            name.iter().zip(name.iter().skip(1)).fold(false, |found, (&a, &b)| found | (a == b'/') & (b == b'/'));
        if self.major < JAVA_5 {
            return !has_empty_part && self.is_name(name, PUNCTUATION);
        }
        let has_punctuation = name.iter().fold(false, |found, &byte| found | matches!(byte, b'.' | b';' | b'['));
        !(has_empty_part || has_punctuation || matches!(name, [] | [b'/', ..] | [.., b'/']))
    }

    #[inline]
    fn is_name(&self, name: &[u8], forbidden: u8) -> bool {
        let classes = name.iter().fold(0, |classes, &byte| classes | BYTE_CLASSES[usize::from(byte)]);
        let is_identifier = || classes & NOT_IN_IDENTIFIER == 0 && !name[0].is_ascii_digit();
        !name.is_empty() && classes & forbidden == 0 && (self.major >= JAVA_5 || is_identifier())
    }

    #[cold]
    fn illegal_name(&self, kind: &str, name: CpIndex) -> Error {
        self.refusal(format_args!("Illegal {kind} name \"{}\" in class {}", text(self.utf8(name)), self.name))
    }

    #[cold]
    pub(super) fn illegal_descriptor(&self, owner: &str, name: &[u8], descriptor: CpIndex) -> Error {
        let (name, class, descriptor) = (text(name), self.name, text(self.utf8(descriptor)));
        self.refusal(format_args!("{owner} \"{name}\" in class {class} has illegal signature \"{descriptor}\""))
    }
}
