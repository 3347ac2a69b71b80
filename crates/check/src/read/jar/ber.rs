//! Values in ASN.1's basic encoding (X.690 §8.1). Signing tools write indefinite lengths, which a DER reader refuses.

use crate::limits;

const CONSTRUCTED: u8 = 0x20;
const LONG_LENGTH: u8 = 0x80;
const END_OF_CONTENT: &[u8] = &[0, 0];

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub tag: u8,
    pub content: &'a [u8],
}

impl<'a> Value<'a> {
    /// The value that `bytes` start with.
    pub fn parse(bytes: &'a [u8]) -> Option<Value<'a>> {
        Some(split(bytes, 0)?.0)
    }

    /// The members of a sequence or a set, up to the first that is malformed.
    pub fn members(self) -> impl Iterator<Item = Value<'a>> {
        let mut rest = if self.tag & CONSTRUCTED == 0 { &[] } else { self.content };
        std::iter::from_fn(move || {
            let member;
            (member, rest) = split(rest, 0)?;
            Some(member)
        })
    }

    pub fn member(self, index: usize) -> Option<Value<'a>> {
        self.members().nth(index)
    }
}

/// The first value, and what follows it.
fn split(bytes: &[u8], depth: usize) -> Option<(Value<'_>, &[u8])> {
    let (&[tag, length], rest) = bytes.split_first_chunk().filter(|_| depth < limits::SIGNATURE_NESTING)?;
    let (content, rest) = match length {
        ..LONG_LENGTH => rest.split_at_checked(length.into())?,
        LONG_LENGTH => {
            let mut end = rest;
            while !end.starts_with(END_OF_CONTENT) {
                end = split(end, depth + 1)?.1;
            }
            (&rest[..rest.len() - end.len()], &end[END_OF_CONTENT.len()..])
        }
        _ => {
            let (digits, rest) = rest.split_at_checked((length - LONG_LENGTH).into())?;
            let length = digits.iter().try_fold(0usize, |sum, &digit| Some(sum.checked_mul(256)? + usize::from(digit)));
            rest.split_at_checked(length?)?
        }
    };
    Some((Value { tag, content }, rest))
}

#[cfg(test)]
mod tests {
    use super::Value;

    #[test]
    fn a_length_is_short_long_or_indefinite() {
        let sequence = Value::parse(b"\x30\x80\x04\x01a\x04\x81\x02bc\x30\x80\0\0\0\0rest").unwrap();
        let contents: Vec<_> = sequence.members().map(|member| member.content).collect();
        assert_eq!(contents, [&b"a"[..], b"bc", b""]);
    }

    #[test]
    fn a_value_that_does_not_end_is_refused() {
        assert!(Value::parse(&b"\x30\x80".repeat(100_000)).is_none());
        assert!(Value::parse(b"\x04\x89\xff\xff\xff\xff\xff\xff\xff\xff\xff").is_none());
    }
}
