//! The fingerprint by which GitHub's code scanning follows an alert from commit to commit: `primaryLocationLineHash`.
//!
//! It hashes the text from the start of a line on, so it lasts while lines are added elsewhere. The method is that of
//! `src/fingerprints.ts` in `github/codeql-action`.

use std::collections::HashMap;
use std::iter;

/// How many UTF-16 units count, leaving out blanks.
const WINDOW: usize = 100;
const END_OF_FILE: u16 = u16::MAX;

/// For each line, from the first. Lines with one hash are numbered, as in `c129715d7a2bc9a3:1`.
pub fn of_lines(text: &str) -> Vec<String> {
    let compact = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = compact.encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut counts = HashMap::<u64, u32>::new();
    let fingerprint = |start: usize| {
        let hash = hash(units[start..].iter().copied().chain(iter::repeat(0)).take(WINDOW));
        format!("{hash:x}:{}", counts.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    starts.map(fingerprint).collect()
}

/// One in the same form, for a result that is on no line of the repository.
pub fn of_text(text: &str) -> String {
    format!("{:x}:1", hash(text.encode_utf16()))
}

fn hash(units: impl Iterator<Item = u16>) -> u64 {
    units.fold(0, |hash: u64, unit| hash.wrapping_mul(37).wrapping_add(unit.into()))
}

#[cfg(test)]
mod tests {
    use super::of_lines;

    /// The values are from the tests of `github/codeql-action`.
    #[test]
    fn lines_hash_as_they_do_on_github() {
        assert_eq!(of_lines(""), ["c129715d7a2bc9a3:1"]);
        let expected = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
        assert_eq!(of_lines(" a\nb\n  \t\tc\n d"), expected);
        assert_eq!(of_lines("a\r\nb\rc\r\nd"), expected);
    }
}
