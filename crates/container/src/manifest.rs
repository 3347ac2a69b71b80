//! `META-INF/MANIFEST.MF`, as `java.util.jar.Manifest` reads it.

use std::iter::Peekable;

use crate::{ErrorKind, limits};

/// The headers of one section.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Vec<(String, String)>);

impl Attributes {
    /// Names are compared without case, and the last of a name wins.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Each name with its value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub main: Attributes,
    /// The sections of packages and files. A signed jar has one for each file, and few are asked for.
    rest: bytes::Bytes,
    bytes: bytes::Bytes,
}

impl Manifest {
    pub fn parse(bytes: bytes::Bytes) -> Result<Manifest, ErrorKind> {
        let mut lines = lines(&bytes).peekable();
        let main = section(&mut lines)?;
        let rest = lines.next().map_or(bytes.len(), |line| line.offset);
        Ok(Manifest { main, rest: bytes.slice(rest..), bytes: bytes.clone() })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether any package or file has a section of its own.
    pub fn has_sections(&self) -> bool {
        !self.rest.trim_ascii().is_empty()
    }

    /// The main section as it is written, with the blank line that ends it. A signature covers these bytes.
    pub fn main_bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - self.rest.len()]
    }

    /// The sections after the main one, each with its bytes in the same way. A blank line too many is an empty section.
    pub fn sections(&self) -> impl Iterator<Item = Result<(Attributes, &[u8]), ErrorKind>> {
        let mut lines = lines(&self.rest).peekable();
        std::iter::from_fn(move || {
            let start = lines.peek()?.offset;
            let attributes = section(&mut lines);
            let end = lines.peek().map_or(self.rest.len(), |line| line.offset);
            Some(attributes.map(|attributes| (attributes, &self.rest[start..end])))
        })
    }

    /// The headers of the sections called `name`, such as `com/example/`.
    pub fn section(&self, name: &str) -> Result<Attributes, ErrorKind> {
        let mut merged = Vec::new();
        for section in self.sections() {
            let (attributes, _) = section?;
            if attributes.get("Name") == Some(name) {
                merged.extend(attributes.0);
            }
        }
        Ok(Attributes(merged))
    }

    /// `Main-Class`, with dots.
    pub fn main_class(&self) -> Option<&str> {
        self.main.get("Main-Class").map(str::trim)
    }

    pub fn is_multi_release(&self) -> bool {
        self.main.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }
}

struct Line<'a> {
    number: usize,
    offset: usize,
    text: &'a [u8],
}

/// Lines end with CR, LF or both. As in Java, a last line without an ending does not count.
fn lines(bytes: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut next = 0;
    (1..).map_while(move |number| {
        let (offset, rest) = (next, &bytes[next..]);
        let length = rest.iter().position(|byte| matches!(byte, b'\r' | b'\n'))?;
        next += length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(Line { number, offset, text: &rest[..length] })
    })
}

/// Reads up to and including a blank line.
fn section<'a>(lines: &mut Peekable<impl Iterator<Item = Line<'a>>>) -> Result<Attributes, ErrorKind> {
    let mut headers = Vec::new();
    while let Some(line) = lines.next().filter(|line| !line.text.is_empty()) {
        if headers.len() == limits::MANIFEST_HEADERS {
            return Err(ErrorKind::TooManyHeaders);
        }
        // Lines are folded at 72 bytes, which may be inside a character.
        let mut header = line.text.to_vec();
        while let Some(continued) = lines.next_if(|line| line.text.starts_with(b" ")) {
            header.extend(&continued.text[1..]);
        }
        let header = String::from_utf8_lossy(&header);
        let (name, value) = header.split_once(": ").ok_or(ErrorKind::JarManifest { line: line.number })?;
        headers.push((name.to_owned(), value.to_owned()));
    }
    Ok(Attributes(headers))
}
