//! The grammar of member names and type descriptors, over modified UTF-8.

use crate::mutf8;

const MAX_DIMENSIONS: usize = 255;

pub(super) fn is_member_name(name: &[u8]) -> bool {
    let name = name.strip_prefix(b"<").and_then(|name| name.strip_suffix(b">")).unwrap_or(name);
    is_name(name) && !name.contains(&b'/')
}

pub(super) fn is_descriptor(descriptor: &[u8]) -> bool {
    let dimensions = descriptor.iter().take_while(|&&byte| byte == b'[').count();
    match &descriptor[dimensions..] {
        _ if dimensions > MAX_DIMENSIONS => false,
        b"V" => dimensions == 0,
        [primitive] => b"ZBSCIJFD".contains(primitive),
        [b'L', name @ .., b';'] => is_name(name) && has_no_empty_part(name),
        _ => false,
    }
}

fn has_no_empty_part(name: &[u8]) -> bool {
    let doubled = name.iter().zip(&name[1..]).fold(false, |found, (&a, &b)| found | (a == b'/') & (b == b'/'));
    !doubled && !name.starts_with(b"/") && !name.ends_with(b"/")
}

/// Whether `name` has only slashes and the characters of a `SimpleName`. The format allows spaces from version 040,
/// but ART accepts them in a file of any version.
fn is_name(name: &[u8]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | matches!(byte, b'$' | b'-' | b'_' | b' ' | b'/');
    let is_allowed = |c: char| match c {
        ..='\x7f' => is_plain(c as u8),
        _ => matches!(c, '\u{a0}'..='\u{200a}' | '\u{2010}'..='\u{2027}' | '\u{202f}'..='\u{ffef}' | '\u{10000}'..),
    };
    let is_all_plain = name.iter().fold(true, |plain, &byte| plain & is_plain(byte));
    !name.is_empty() && (is_all_plain || char::decode_utf16(mutf8::utf16(name)).all(|c| c.is_ok_and(is_allowed)))
}
