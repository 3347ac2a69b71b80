//! The developer's private key, which signs bundles.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clinit_container::read_text;
use ring::rand::SystemRandom;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use rustls_pki_types::PrivatePkcs8KeyDer;
use rustls_pki_types::pem::PemObject;

use crate::{Error, Result};

const SEQUENCE: u8 = 0x30;
const BIT_STRING: u8 = 0x03;
/// The `AlgorithmIdentifier` of `rsaEncryption` (RFC 3279 §2.3.1).
const RSA_ALGORITHM: &[u8] = b"\x30\x0d\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01\x05\x00";

#[derive(Debug)]
pub struct SigningKey(RsaKeyPair);

impl SigningKey {
    pub fn open(path: &Path) -> Result<SigningKey> {
        let bad = |cause| Error::Key { path: path.into(), cause };
        let der = PrivatePkcs8KeyDer::from_pem_slice(read_text(path)?.as_bytes());
        let der = der.map_err(|_| bad("it has no valid `BEGIN PRIVATE KEY` block"))?;
        let pair = RsaKeyPair::from_pkcs8(der.secret_pkcs8_der());
        pair.map(SigningKey).map_err(|_| bad("it is not an RSA key of 2048 to 4096 bits"))
    }

    /// What the app gives the installer: the Base64 of a `SubjectPublicKeyInfo` (RFC 5280 §4.1).
    pub fn public_key(&self) -> String {
        // Each value is longer than 255 bytes, so two bytes are the shortest form of its length.
        let encode = |tag: u8, value: &[u8]| [&[tag, 0x82][..], &(value.len() as u16).to_be_bytes(), value].concat();
        let key = encode(BIT_STRING, &[&[0], self.0.public().as_ref()].concat());
        BASE64_STANDARD.encode(encode(SEQUENCE, &[RSA_ALGORITHM, &key].concat()))
    }

    pub(super) fn signature_length(&self) -> usize {
        self.0.public().modulus_len()
    }

    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let mut signature = vec![0; self.signature_length()];
        let signed = self.0.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut signature);
        signed.map(|()| signature).map_err(|_| Error::Bundle("the key makes no valid signature".into()))
    }
}
