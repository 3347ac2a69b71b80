//! APKs, made without aapt.

use std::path::PathBuf;

use crate::cache::Key;

/// Packs a manifest, given as text, with these files, and returns the APK.
pub fn apk(manifest: &str, files: &[(&str, &[u8])]) -> PathBuf {
    crate::jar(Key::new(("apk", manifest, files)).folder(|folder| {
        crate::write(folder.join("AndroidManifest.xml"), binary_manifest(manifest));
        files.iter().for_each(|(name, bytes)| crate::write(folder.join(name), bytes));
    }))
}

/// Encodes plain XML, whose values are in double quotes. Attributes keep their names and get no resource ids.
pub fn binary_manifest(text: &str) -> Vec<u8> {
    const NONE: u32 = !0;
    let mut strings = Strings::default();
    let mut nodes = Vec::new();
    for tag in text.split('<').filter_map(|rest| Some(rest.split_once('>')?.0)) {
        let name = tag.trim_matches('/').split_whitespace().next().expect("a tag has a name");
        let head = [0, NONE, NONE, strings.index(name)];
        if !tag.starts_with('/') {
            let parts: Vec<_> = tag[name.len()..].split('"').collect();
            let attributes: Vec<_> =
                parts.chunks_exact(2).flat_map(|pair| strings.attribute(pair[0], pair[1])).collect();
            let layout = [20 << 16 | 20, attributes.len() as u32 / 5, 0];
            nodes.extend(chunk(0x102, 16, &words(&[&head[..], &layout, &attributes].concat())));
        }
        if tag.starts_with('/') || tag.ends_with('/') {
            nodes.extend(chunk(0x103, 16, &words(&head)));
        }
    }
    chunk(3, 8, &[strings.pool(), nodes].concat())
}

#[derive(Default)]
struct Strings {
    offsets: Vec<u32>,
    text: Vec<u8>,
}

impl Strings {
    fn index(&mut self, string: &str) -> u32 {
        self.offsets.push(self.text.len() as u32);
        let units = [string.encode_utf16().count() as u16].into_iter().chain(string.encode_utf16()).chain([0]);
        self.text.extend(units.flat_map(u16::to_le_bytes));
        self.offsets.len() as u32 - 1
    }

    fn attribute(&mut self, name: &str, value: &str) -> [u32; 5] {
        let (name, raw) =
            (self.index(name.trim().trim_end_matches('=').trim_start_matches("android:")), self.index(value));
        let (kind, data) = match (value.parse::<i32>(), value.parse::<bool>()) {
            (Ok(number), _) => (0x10, number as u32),
            (_, Ok(flag)) => (0x12, flag.into()),
            _ => (0x03, raw),
        };
        [!0, name, raw, kind << 24 | 8, data]
    }

    fn pool(self) -> Vec<u8> {
        let count = self.offsets.len() as u32;
        chunk(1, 28, &[words(&[count, 0, 0, 28 + 4 * count, 0]), words(&self.offsets), self.text].concat())
    }
}

fn chunk(kind: u32, header_size: u32, rest: &[u8]) -> Vec<u8> {
    [&words(&[header_size << 16 | kind, 8 + rest.len() as u32]), rest].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
