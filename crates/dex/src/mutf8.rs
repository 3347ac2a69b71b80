//! Modified UTF-8, in which dex strings are stored.

use std::cmp::Ordering;

/// The UTF-16 code units of `bytes`. Malformed input gives some units, never a panic.
pub fn units(bytes: &[u8]) -> impl Iterator<Item = u16> + '_ {
    let mut bytes = bytes.iter().map(|&byte| u16::from(byte));
    std::iter::from_fn(move || {
        let first = bytes.next()?;
        let mut trailing = || bytes.next().unwrap_or(0) & 0x3f;
        Some(match first {
            ..0x80 => first,
            0x80..0xe0 => (first & 0x1f) << 6 | trailing(),
            0xe0.. => (first & 0x0f) << 12 | trailing() << 6 | trailing(),
        })
    })
}

/// Unpaired surrogates become U+FFFD.
pub fn to_string_lossy(bytes: &[u8]) -> String {
    char::decode_utf16(units(bytes)).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The order of the string table, by UTF-16 code unit.
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    // Comparing bytes gives the same order, except for U+0000. It is the only unit whose first byte is 0xc0.
    let rank = |byte: u8| if byte == 0xc0 { 0 } else { byte };
    let same_words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).take_while(|(a, b)| a == b).count();
    match a[same_words * 8..].iter().zip(&b[same_words * 8..]).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}
