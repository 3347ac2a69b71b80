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

const ANDROID_NAMESPACE: &str = "http://schemas.android.com/apk/res/android";

/// The attributes that tests use, with their numbers in `android.R.attr`. The framework knows them by these alone.
#[rustfmt::skip]
const ATTRIBUTE_IDS: &[(&str, u32)] = &[
    ("theme", 0x0101_0000), ("label", 0x0101_0001), ("name", 0x0101_0003), ("authorities", 0x0101_0018),
    ("value", 0x0101_0024), ("id", 0x0101_00d0), ("layout_width", 0x0101_00f4), ("layout_height", 0x0101_00f5),
    ("src", 0x0101_0119), ("text", 0x0101_014f), ("minSdkVersion", 0x0101_020c), ("versionCode", 0x0101_021b),
    ("versionName", 0x0101_021c), ("targetSdkVersion", 0x0101_0270),
];

/// Encodes plain XML, whose values are in double quotes. A reference is written by its id, as `@0x01040000`.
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
    let ids = chunk(0x180, 8, &words(&strings.ids));
    chunk(3, 8, &[strings.pool(), ids, nodes].concat())
}

#[derive(Default)]
struct Strings {
    offsets: Vec<u32>,
    text: Vec<u8>,
    /// For each string, its resource id or zero.
    ids: Vec<u32>,
}

impl Strings {
    fn index(&mut self, string: &str) -> u32 {
        self.ids.push(0);
        self.offsets.push(self.text.len() as u32);
        let units = [string.encode_utf16().count() as u16].into_iter().chain(string.encode_utf16()).chain([0]);
        self.text.extend(units.flat_map(u16::to_le_bytes));
        self.offsets.len() as u32 - 1
    }

    fn attribute(&mut self, name: &str, value: &str) -> [u32; 5] {
        let namespace = if name.contains("android:") { self.index(ANDROID_NAMESPACE) } else { !0 };
        let plain_name = name.trim().trim_end_matches('=').trim_start_matches("android:");
        let (name, raw) = (self.index(plain_name), self.index(value));
        self.ids[name as usize] = ATTRIBUTE_IDS.iter().find(|(known, _)| *known == plain_name).map_or(0, |&(_, id)| id);
        let (kind, data) = match (value.parse::<i32>(), value.parse::<bool>()) {
            _ if value.starts_with("@0x") => (0x01, u32::from_str_radix(&value[3..], 16).unwrap()),
            (Ok(number), _) => (0x10, number as u32),
            (_, Ok(flag)) => (0x12, flag.into()),
            _ => (0x03, raw),
        };
        [namespace, name, raw, kind << 24 | 8, data]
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
