//! Text on its way in from a user's file, and on its way out to a terminal.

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
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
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
    use super::Safe;

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(Safe("a\x1b[2J\n\u{9b}\u{202e}é").to_string(), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
    }
}
