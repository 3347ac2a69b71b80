//! Holding a signed jar against its signature files (JAR File Specification, "Signature Validation").
//!
//! A signature file has the digests of the manifest's sections, and those have the digests of the entries.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use clinit_container::limits::MANIFEST;
use clinit_container::{Attributes, Entry, Jar, Manifest};
use clinit_loaders::ReadClass;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::Digest;

use super::signature_block::signers;
use crate::read::tree::has_extension;
use crate::{Error, Result, limits};

const MAIN_DIGEST: &str = "-Digest-Manifest-Main-Attributes";

#[derive(Default)]
pub(crate) struct Signatures {
    /// If there is one, nothing can be read from the jar.
    pub stale: Option<StaleSignature>,
    /// By signature: the certificates of its signers.
    certificates: Vec<Vec<Box<[u8]>>>,
    /// By class, in the jar's order. It is empty if the jar is not signed.
    classes: Vec<SignedClass>,
}

pub(crate) struct StaleSignature {
    /// The entry of its block.
    pub file: String,
    pub message: String,
}

#[derive(Default)]
struct SignedClass {
    /// A bit for each signature that covers it.
    signatures: u32,
    /// The message for it, if it has changed since.
    alteration: Option<String>,
}

/// A signature that the JDK heeds.
struct Signature {
    certificates: Vec<Box<[u8]>>,
    may_use_sha1: bool,
    /// The entries that it covers.
    names: FxHashSet<String>,
}

/// The manifest's sections by name: their headers, and their bytes. Those of one name count as one.
type Sections = FxHashMap<String, (Vec<Attributes>, Vec<u8>)>;

impl Signatures {
    /// `classes` have been read from `entries`.
    pub(super) fn verify(jar: &Jar, entries: &[Entry], classes: &[ReadClass]) -> Result<Signatures> {
        let pairs = signature_files(jar)?;
        let Some(manifest) = jar.manifest().filter(|_| !pairs.is_empty()) else { return Ok(Signatures::default()) };
        let (sections, mut signatures) = (sections_of(manifest), Vec::new());
        for [block, file] in pairs {
            let (block_bytes, file_bytes) = (block.read_at_most(MANIFEST)?, file.read_at_most(MANIFEST)?);
            match validate(block.name(), &block_bytes, file_bytes, manifest, &sections) {
                Ok(signature) => signatures.extend(signature),
                Err(message) => {
                    let stale = Some(StaleSignature { file: block.name().to_owned(), message });
                    return Ok(Signatures { stale, ..Signatures::default() });
                }
            }
        }
        let judge = |(entry, class): (&Entry, &ReadClass)| {
            judge_class(entry.name(), class, &signatures, &sections).unwrap_or_default()
        };
        let classes = entries.par_iter().zip(classes).map(judge).collect();
        let certificates = signatures.into_iter().map(|signature| signature.certificates).collect();
        Ok(Signatures { stale: None, certificates, classes })
    }

    pub fn is_empty(&self) -> bool {
        self.certificates.is_empty()
    }

    /// The signers of the class at this place in the jar.
    pub fn certificates_of(&self, place: usize) -> BTreeSet<&[u8]> {
        let bits = self.classes.get(place).map_or(0, |class| class.signatures);
        let covering = self.certificates.iter().enumerate().filter(|(bit, _)| bits & 1 << bit != 0);
        covering.flat_map(|(_, certificates)| certificates).map(|certificate| &**certificate).collect()
    }

    /// The classes that have changed since they were signed: each one's place in the jar, and the message for it.
    pub fn altered_classes(&self) -> impl Iterator<Item = (usize, &str)> {
        self.classes.iter().enumerate().filter_map(|(place, class)| Some((place, class.alteration.as_deref()?)))
    }
}

/// Each signature block, with the signature file of its name. Either means nothing without the other.
fn signature_files(jar: &Jar) -> Result<Vec<[Entry<'_>; 2]>> {
    let is_in_meta_inf =
        |name: &str| name.rsplit_once('/').is_some_and(|(folder, _)| folder.eq_ignore_ascii_case("META-INF"));
    let stem = |entry: &Entry| entry.name().rsplit_once('.').map(|(stem, _)| stem.to_ascii_uppercase());
    let (mut blocks, mut files) = (Vec::new(), FxHashMap::default());
    for entry in jar.zip().entries().filter(|entry| is_in_meta_inf(entry.name())) {
        if has_extension(entry.name(), &["rsa", "dsa", "ec"]) {
            blocks.push(entry);
        } else if has_extension(entry.name(), &["sf"]) {
            files.insert(stem(&entry), entry);
        }
    }
    let pairs: Vec<_> = blocks.into_iter().filter_map(|block| Some([block, *files.get(&stem(&block))?])).collect();
    if pairs.len() > limits::SIGNATURE_BLOCKS {
        let limit = limits::SIGNATURE_BLOCKS;
        return Err(Error::new(jar.zip().location(), format_args!("it has more signatures than the limit of {limit}")));
    }
    Ok(pairs)
}

fn sections_of(manifest: &Manifest) -> Sections {
    let mut sections = Sections::default();
    for (attributes, bytes) in manifest.sections().map_while(Result::ok) {
        let Some(name) = attributes.get("Name") else { continue };
        let section = sections.entry(name.to_owned()).or_default();
        section.0.push(attributes);
        section.1.extend(bytes);
    }
    sections
}

/// Gives `None` for a signature that the JDK passes over, and for a stale one, the message of its exception.
fn validate(
    block_name: &str,
    block: &[u8],
    file: Bytes,
    manifest: &Manifest,
    sections: &Sections,
) -> Result<Option<Signature>, String> {
    let Some((signers, file)) = signers(block).zip(Manifest::parse(file).ok()) else { return Ok(None) };
    let may_use_sha1 = signers.iter().all(|signer| signer.may_use_sha1);
    if signers.is_empty() || file.main.get("Signature-Version") != Some("1.0") {
        return Ok(None);
    }
    for signer in &signers {
        let Some(actual) = digest(signer.algorithm, file.bytes(), may_use_sha1) else { return Ok(None) };
        if signer.digest.is_some_and(|stated| stated != actual) {
            let stem = block_name.rsplit_once('.').unwrap_or_default().0;
            return Err(format!("cannot verify signature block file {}", stem.to_ascii_uppercase()));
        }
    }

    // A manifest that has changed is still good if the sections that were signed have not.
    let is_unchanged = match compare(file.main.iter(), "-Digest-Manifest", manifest.bytes(), may_use_sha1) {
        Comparison::Disabled => return Ok(None),
        whole => whole == Comparison::Same,
    };
    match compare(file.main.iter(), MAIN_DIGEST, manifest.main_bytes(), may_use_sha1) {
        Comparison::Differs(_) if !is_unchanged => {
            return Err("Invalid signature file digest for Manifest main attributes".to_owned());
        }
        _ => {}
    }
    let mut names = FxHashSet::default();
    for (signed, _) in file.sections().map_while(Result::ok) {
        let Some(name) = signed.get("Name").filter(|&name| !names.contains(name)) else { continue };
        if !is_unchanged {
            let (_, bytes) =
                sections.get(name).ok_or(format!("no manifest section for signature file entry {name}"))?;
            if let Comparison::Differs(algorithm) = compare(signed.iter(), "-Digest", bytes, may_use_sha1) {
                return Err(format!("invalid {algorithm} signature file digest for {name}"));
            }
        }
        names.insert(name.to_owned());
    }
    let certificates = signers.iter().map(|signer| signer.certificate.into()).collect();
    Ok(Some(Signature { certificates, may_use_sha1, names }))
}

/// `None` if the class counts as unsigned.
fn judge_class(entry: &str, class: &ReadClass, signatures: &[Signature], sections: &Sections) -> Option<SignedClass> {
    let covering = || signatures.iter().enumerate().filter(|(_, signature)| signature.names.contains(entry));
    covering().next()?;
    let headers = sections.get(entry)?.0.iter().flat_map(Attributes::iter);
    let bytes = class.def.as_ref().ok()?.class_file()?.bytes();
    let alteration = match compare(headers, "-Digest", bytes, covering().all(|(_, signature)| signature.may_use_sha1)) {
        Comparison::Unstated | Comparison::Disabled => return None,
        Comparison::Same => None,
        Comparison::Differs(algorithm) => Some(format!("{algorithm} digest error for {entry}")),
    };
    Some(SignedClass { signatures: covering().map(|(bit, _)| 1 << bit).sum(), alteration })
}

#[derive(PartialEq, Eq)]
enum Comparison<'a> {
    Unstated,
    /// Each digest is of an algorithm that the JDK does not accept.
    Disabled,
    Same,
    /// By this algorithm, as the header spells it.
    Differs(&'a str),
}

/// Holds `bytes` against the headers that are named for an algorithm and then `suffix`.
fn compare<'a>(
    headers: impl Iterator<Item = (&'a str, &'a str)>,
    suffix: &str,
    bytes: &[u8],
    may_use_sha1: bool,
) -> Comparison<'a> {
    let algorithm_of = |header: &'a str| {
        let (algorithm, end) = header.split_at_checked(header.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(algorithm)
    };
    let (mut comparison, mut seen) = (Comparison::Unstated, FxHashSet::default());
    for (algorithm, stated) in headers.filter_map(|(header, value)| Some((algorithm_of(header)?, value))) {
        if !seen.insert(algorithm.to_ascii_uppercase()) {
            continue;
        }
        match digest(algorithm, bytes, may_use_sha1) {
            Some(actual) if STANDARD.encode(&actual) != stated.trim() => return Comparison::Differs(algorithm),
            Some(_) => comparison = Comparison::Same,
            None if comparison == Comparison::Unstated => comparison = Comparison::Disabled,
            None => {}
        }
    }
    comparison
}

/// `None` if the JDK does not accept the algorithm.
fn digest(algorithm: &str, bytes: &[u8], may_use_sha1: bool) -> Option<Vec<u8>> {
    Some(match &*algorithm.to_ascii_uppercase() {
        "SHA" | "SHA1" | "SHA-1" if may_use_sha1 => sha1::Sha1::digest(bytes).to_vec(),
        "SHA224" | "SHA-224" => sha2::Sha224::digest(bytes).to_vec(),
        "SHA256" | "SHA-256" => sha2::Sha256::digest(bytes).to_vec(),
        "SHA384" | "SHA-384" => sha2::Sha384::digest(bytes).to_vec(),
        "SHA512" | "SHA-512" => sha2::Sha512::digest(bytes).to_vec(),
        _ => return None,
    })
}
