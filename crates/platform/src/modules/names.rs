//! Which names the module system accepts.

const RESERVED: &str = "_ abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native new \
    null package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try void volatile while";

/// JLS §3.8.
fn is_identifier(word: &str) -> bool {
    let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    word.starts_with(|first: char| !first.is_numeric())
        && word.chars().all(is_part)
        && !RESERVED.split(' ').any(|reserved| reserved == word)
}

/// The first part of a name with dots or slashes that is no identifier.
pub(super) fn bad_part(name: &str) -> Option<&str> {
    name.split(['.', '/']).find(|part| !is_identifier(part))
}
