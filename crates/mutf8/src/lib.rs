//! Modified UTF-8 (JVMS §4.4.7), the encoding of strings in class files, in dex files and in JNI.
//!
//! It differs from UTF-8 in two ways: NUL takes two bytes, and each half of a surrogate pair takes three.
//!
//! The crates `cesu8` and `simd_cesu8` convert to and from `str`. That would lose a surrogate without its other half,
//! which a Java string may hold.

use std::borrow::Cow;
use std::cmp::Ordering;

/// Decodes to UTF-16. A byte that starts no valid sequence stands for itself, as in HotSpot.
#[inline]
pub fn utf16(mut bytes: &[u8]) -> impl Iterator<Item = u16> + Clone {
    let low = |byte: u8| u16::from(byte & 0x3f);
    std::iter::from_fn(move || {
        let (unit, length) = match *bytes {
            [] => return None,
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (u16::from(a & 0x1f) << 6 | low(b), 2),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => (u16::from(a) << 12 | low(b) << 6 | low(c), 3),
            [a, ..] => (u16::from(a), 1),
        };
        bytes = &bytes[length..];
        Some(unit)
    })
}

/// Decodes to text, with U+FFFD for an unpaired surrogate.
pub fn to_str(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => char::decode_utf16(utf16(bytes)).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
    }
}

/// Whether `bytes` are well formed. An *overlong* character takes more bytes than it needs, which a class file before
/// version 48 allows.
#[inline]
pub fn is_valid(bytes: &[u8], allow_overlong: bool) -> bool {
    // No early exit, so that the usual case is vectorised.
    bytes.iter().fold(true, |plain, &byte| plain & (byte as i8 > 0)) || is_valid_beyond_ascii(bytes, allow_overlong)
}

fn is_valid_beyond_ascii(mut bytes: &[u8], allow_overlong: bool) -> bool {
    loop {
        let (length, is_shortest) = match *bytes {
            [] => return true,
            [1..=0x7f, ..] => (1, true),
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (2, a >= 0xc2 || [a, b] == [0xc0, 0x80]),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, 0x80..=0xbf, ..] => (3, a > 0xe0 || b >= 0xa0),
            _ => return false,
        };
        if !is_shortest && !allow_overlong {
            return false;
        }
        bytes = &bytes[length..];
    }
}

/// Encodes UTF-16.
pub fn encode(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let tail = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    let mut bytes = Vec::new();
    for unit in units {
        match unit {
            1..=0x7f => bytes.push(unit as u8),
            0..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, tail(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    bytes
}

/// Orders two strings by their UTF-16 code units, as the string table of a dex file is ordered.
#[inline]
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    // Comparing bytes gives the same order, except for U+0000. It is the only unit whose first byte is 0xc0.
    let rank = |byte: u8| if byte == 0xc0 { 0 } else { byte };
    let same_words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).take_while(|(a, b)| a == b).count();
    match a[same_words * 8..].iter().zip(&b[same_words * 8..]).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a`, NUL, `é`, the surrogate pair of U+1F600 and a lone surrogate, as `DataOutputStream.writeUTF` writes them.
    const UNITS: [u16; 6] = [0x61, 0, 0xe9, 0xd83d, 0xde00, 0xd800];
    const BYTES: &[u8] = b"a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80\xed\xa0\x80";

    #[test]
    fn nul_and_surrogates_have_forms_of_their_own() {
        assert_eq!(encode(UNITS), BYTES);
        assert_eq!(Vec::from_iter(utf16(BYTES)), UNITS);
        assert_eq!(to_str(BYTES), "a\0é\u{1f600}\u{fffd}");
        assert!(is_valid(BYTES, false));
        assert!(!is_valid(b"\0", true) && !is_valid("\u{1f600}".as_bytes(), true));
    }
}
