//! Text on its way in from a user's file, and on its way out to a terminal.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};
use std::path::Path;

use crate::{Error, ErrorKind, InputFile, Result, limits};

/// A user's text file, as [`decode_text`] gives it. It may have no bad bytes.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = InputFile::open(path)?.read_at_most(limits::TEXT_FILE)?;
    match decode_text(&bytes) {
        (text, None) => Ok(text),
        (_, Some(fault)) => Err(Error::new(path.display(), fault)),
    }
}

/// The text with `\n` ending its lines, and what is wrong with it, if anything is. It is UTF-8, unless its byte-order
/// mark says UTF-16, as after PowerShell's `>`.
pub fn decode_text(bytes: &[u8]) -> (String, Option<ErrorKind>) {
    let (text, has_errors) = match bytes {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => (String::from_utf8_lossy(rest), str::from_utf8(rest).is_err()),
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let line_of = |offset: usize| text[..offset].matches('\n').count() + 1;
    // UTF-16 without its mark is often valid UTF-8, with a NUL beside each letter.
    let fault = match text.find('\0') {
        Some(offset) => Some(ErrorKind::NulInText { line: line_of(offset) }),
        None if has_errors => {
            text.find(char::REPLACEMENT_CHARACTER).map(|offset| ErrorKind::NotText { line: line_of(offset) })
        }
        None => None,
    };
    (text, fault)
}

/// The text, with U+FFFD for each unit that is malformed, and whether any is.
fn from_utf16(bytes: &[u8], read_unit: fn([u8; 2]) -> u16) -> (Cow<'_, str>, bool) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(read_unit).collect();
    let mut text = String::from_utf16_lossy(&units);
    text.extend(odd_byte.iter().map(|_| char::REPLACEMENT_CHARACTER));
    (text.into(), !odd_byte.is_empty() || String::from_utf16(&units).is_err())
}

/// Whether a terminal would act on this character, or reorder the text around it, instead of showing it.
pub fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Displays text that came from input, with each character that [steers a terminal](steers_terminal) escaped.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut escaped = String::new();
        for character in self.0.to_string().chars() {
            if steers_terminal(character) {
                write!(escaped, "{}", character.escape_default())?;
            } else {
                escaped.push(character);
            }
        }
        f.pad(&escaped)
    }
}

#[cfg(test)]
mod tests {
    use super::{ErrorKind, Safe, decode_text};

    #[test]
    fn a_byte_order_mark_chooses_the_encoding() {
        for bytes in [&b"\xc3\xa9\r\n"[..], b"\xef\xbb\xbf\xc3\xa9\n", b"\xff\xfe\xe9\0\n\0", b"\xfe\xff\0\xe9\0\n"] {
            assert!(matches!(decode_text(bytes), (text, None) if text == "é\n"), "{bytes:x?}");
        }
        for bytes in [&b"\n\xe9"[..], b"\xff\xfe\n\0a", b"\xfe\xff\0\n\xd8\0"] {
            assert!(matches!(decode_text(bytes).1, Some(ErrorKind::NotText { line: 2 })), "{bytes:x?}");
        }
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(Safe("a\x1b[2J\n\u{9b}\u{202e}é").to_string(), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
    }
}
