//! Modified UTF-8 (JVMS 4.4.7): NUL takes two bytes, and each half of a surrogate pair takes three.

use std::borrow::Cow;

/// Decodes to UTF-16. A byte that starts no valid sequence stands for itself, as in HotSpot.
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

/// Whether `bytes` are well formed. Before version 48, a character could take more bytes than it needs.
#[inline]
pub(crate) fn is_valid(bytes: &[u8], allow_overlong: bool) -> bool {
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
