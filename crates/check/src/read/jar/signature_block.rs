//! Who has signed a signature file, from the `.RSA`, `.DSA` or `.EC` beside it (RFC 5652 §5).
//!
//! The signature itself is not verified. A build leaves stale ones behind, but does not forge them.

use super::ber::Value;

const SIGNED_ATTRIBUTES: u8 = 0xa0;
const UNSIGNED_ATTRIBUTES: u8 = 0xa1;

// Object identifiers, as they are encoded.
const MESSAGE_DIGEST: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x04";
const TIME_STAMP: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x02\x0e";
const ALGORITHMS: [(&[u8], &str); 5] = [
    (b"\x2b\x0e\x03\x02\x1a", "SHA-1"),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x01", "SHA-256"),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x02", "SHA-384"),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x03", "SHA-512"),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x04", "SHA-224"),
];

/// `jdk.jar.disabledAlgorithms` in a JDK's `java.security` has `SHA1 denyAfter 2019-01-01`.
const SHA1_DENIED_FROM: &[u8] = b"2019";

pub(super) struct Signer<'a> {
    /// The issuer and the serial number of its certificate.
    pub certificate: &'a [u8],
    /// Empty for one that the JDK has disabled, such as MD5.
    pub algorithm: &'static str,
    /// That of the signature file, if the block states it.
    pub digest: Option<&'a [u8]>,
    /// Whether a time stamp shows that it signed while SHA-1 was still allowed.
    pub may_use_sha1: bool,
}

/// `None` if the block is malformed, in which case `java` passes over it too.
pub(super) fn signers(block: &[u8]) -> Option<Vec<Signer<'_>>> {
    signed_data(Value::parse(block)?)?.members().last()?.members().map(signer).collect()
}

fn signed_data(content_info: Value) -> Option<Value> {
    content_info.member(1)?.member(0)
}

fn signer(info: Value) -> Option<Signer> {
    let attribute = |tag: u8, name: &[u8]| {
        let mut attributes = info.members().find(|member| member.tag == tag)?.members();
        attributes.find(|attribute| attribute.member(0).is_some_and(|id| id.content == name))?.member(1)?.member(0)
    };
    let algorithm = info.member(2)?.member(0)?.content;
    let time = attribute(UNSIGNED_ATTRIBUTES, TIME_STAMP).and_then(time_of_stamp);
    Some(Signer {
        certificate: info.member(1)?.content,
        algorithm: ALGORITHMS.iter().find(|&&(id, _)| id == algorithm).map_or("", |&(_, name)| name),
        digest: attribute(SIGNED_ATTRIBUTES, MESSAGE_DIGEST).map(|digest| digest.content),
        may_use_sha1: time.is_some_and(|time| time < SHA1_DENIED_FROM),
    })
}

/// The `genTime` of a time-stamp token (RFC 3161 §2.4.2), which starts with its year.
fn time_of_stamp(token: Value<'_>) -> Option<&[u8]> {
    let octets = signed_data(token)?.member(2)?.member(1)?.member(0)?;
    // A string of octets may be cut into pieces, of which the first is enough.
    let info = Value::parse(octets.member(0).unwrap_or(octets).content)?;
    Some(info.member(4)?.content)
}
