//! Manifests built byte by byte.

use clinit_apk::AppManifest;

/// Binary XML in which element 0 holds the rest, each with one string attribute: (tag, name, value) as pool indices.
fn binary_xml(strings: &[&str], ids: &[u32], elements: &[[u32; 3]]) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let chunk =
        |kind: u32, header: u32, rest: Vec<u8>| [words(&[header << 16 | kind, 8 + rest.len() as u32]), rest].concat();
    let (mut offsets, mut text) = (Vec::new(), Vec::new());
    for string in strings {
        offsets.push(text.len() as u32);
        text.extend([&[string.len() as u8; 2], string.as_bytes(), &[0]].concat());
    }
    let count = strings.len() as u32;
    let pool = chunk(1, 28, [words(&[count, 0, 0x100, 28 + 4 * count, 0]), words(&offsets), text].concat());
    let mut body = [pool, chunk(0x180, 8, words(ids))].concat();
    for &[tag, name, value] in elements {
        body.extend(chunk(
            0x102,
            16,
            words(&[0, !0, !0, tag, 20 << 16 | 20, 1, 0, !0, name, value, 3 << 24 | 8, value]),
        ));
    }
    chunk(3, 8, body)
}

#[test]
fn a_binary_manifest_knows_attributes_by_number() {
    let strings = ["spoilt", "manifest", "package", "a.b", "application", ".App", "provider", "Files"];
    let good = binary_xml(&strings, &[0x0101_0003], &[[1, 2, 3], [4, 0, 5], [6, 0, 7]]);
    assert_eq!(AppManifest::parse(&good).unwrap().classes().collect::<Vec<_>>(), ["a.b.App", "a.b.Files"]);
    for offset in 0..good.len() {
        assert!(AppManifest::parse(&good[..offset]).is_err());
        let mut damaged = good.clone();
        damaged[offset] = 0xff;
        if let Ok(manifest) = AppManifest::parse(&damaged) {
            assert!(!manifest.package.is_empty());
        }
    }
}
