//! `@file` arguments, in the syntax of the `java` launcher.

use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use clinit_container::{Result, read_text};

/// Reads the arguments that a file holds.
pub fn read_argument_file(path: &Path) -> Result<Vec<String>> {
    read_text(path).map(|text| split(&text))
}

fn split(text: &str) -> Vec<String> {
    let mut chars = text.chars().peekable();
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    while let Some(c) = chars.next() {
        match c {
            '"' | '\'' => read_quoted(&mut chars, c, word.get_or_insert_default()),
            // A comment takes the word that it touches with it.
            '#' => {
                word = None;
                while chars.next_if(|&c| c != '\n').is_some() {}
            }
            _ if c.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    words
}

/// Reads up to the closing quote, or to the end of the line if there is none.
fn read_quoted(chars: &mut Peekable<Chars>, quote: char, word: &mut String) {
    while let Some(c) = chars.next_if(|&c| c != '\n') {
        if c == quote {
            return;
        }
        match if c == '\\' { chars.next() } else { Some(c) } {
            Some(next) if c != '\\' => word.push(next),
            Some('\n') => while chars.next_if(char::is_ascii_whitespace).is_some() {},
            Some('n') => word.push('\n'),
            Some('r') => word.push('\r'),
            Some('t') => word.push('\t'),
            Some('f') => word.push('\x0c'),
            other => word.extend(other),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_split_as_the_java_launcher_does() {
        let cases: &[(&str, &[&str])] = &[
            ("-cp a.jar\n\nMain\n", &["-cp", "a.jar", "Main"]),
            ("# comment\na #another\nb", &["a", "b"]),
            (r#""a b" c'd "e'f """#, &["a b", "cd \"ef", ""]),
            (r#"c:\dir "c:\\dir\t#""#, &[r"c:\dir", "c:\\dir\t#"]),
            ("\"a:\\\n    b\"", &["a:b"]),
            ("\"unclosed\nnext", &["unclosed", "next"]),
        ];
        for (text, words) in cases {
            assert_eq!(super::split(text), *words, "{text:?}");
        }
    }

    #[test]
    fn every_short_text_splits_into_words_that_survive_quoting() {
        const SYNTAX: [char; 7] = ['"', '\'', '\\', '#', '\n', ' ', 'n'];
        let quote = |word: &String| {
            let escaped = word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            format!("\"{escaped}\" ")
        };
        for number in 0..SYNTAX.len().pow(6) {
            let text: String = (0..6).map(|place| SYNTAX[number / SYNTAX.len().pow(place) % SYNTAX.len()]).collect();
            let words = super::split(&text);
            assert_eq!(super::split(&words.iter().map(quote).collect::<String>()), words, "{text:?}");
        }
    }
}
