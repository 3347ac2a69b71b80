//! A `.patch` bundle: a signed archive of the patch's dex, the files that changed, and an index.
//!
//! The installer, in `java/installer/`, is its reader. `docs/hot-fixes.md` has the format.

mod key;
mod sharing;

use std::fmt::Write as _;

use clinit_container::{PATCH_INDEX, Zip};
use clinit_dex::DexFile;
use ring::digest::{SHA256, digest};

pub use self::key::SigningKey;
pub use self::sharing::{Reach, Sharing};
use super::files::{FileChange, is_beyond_bundle};
use crate::output::ArchiveWriter;
use crate::{Build, Error, Result};

/// The installer's classes. `cargo xtask framework` builds the jar.
pub const INSTALLER_JAR: &[u8] = include_bytes!("../../../installer.jar");

const FORMAT: u32 = 1;
/// The comment ends in its own length, in this many digits.
const LENGTH_DIGITS: usize = 4;

#[derive(Debug)]
pub struct BundleOptions {
    pub key: SigningKey,
    /// Of two patches whose new builds have one version code, that with the higher serial is the newer.
    pub serial: u64,
}

pub struct Bundle<'a> {
    pub old: &'a Build,
    pub new: &'a Build,
    pub dex: Option<&'a DexFile>,
    /// `None` if there is no dex.
    pub sharing: Option<&'a Sharing>,
    pub files: &'a [FileChange<'a>],
}

impl Bundle<'_> {
    pub fn write(&self, options: &BundleOptions) -> Result<Vec<u8>> {
        let mut archive = ArchiveWriter::default();
        archive.deflate(PATCH_INDEX, self.index(options.serial)?.as_bytes())?;
        self.dex.iter().try_for_each(|dex| archive.deflate("classes.dex", dex.bytes()))?;
        let entries = || self.carried_files().filter_map(|file| file.entry);
        self.new.archives[0].check_total_size(entries())?;
        for entry in entries() {
            // Android maps a stored file, and opens only such a file as a descriptor.
            let add = if entry.is_stored() { ArchiveWriter::store } else { ArchiveWriter::deflate };
            add(&mut archive, entry.name(), &entry.read()?)?;
        }
        sign(archive, &options.key)
    }

    fn carried_files(&self) -> impl Iterator<Item = &FileChange<'_>> {
        self.files.iter().filter(|file| !is_beyond_bundle(file))
    }

    fn index(&self, serial: u64) -> Result<String> {
        let version = self.new.manifest.as_ref().map_or(0, |manifest| manifest.version_code);
        let build = hex(digest(&SHA256, listing(&self.old.archives[0]).as_bytes()).as_ref());
        let mut lines = vec![format!("format {FORMAT}"), format!("build {build}")];
        lines.extend([format!("version {version}"), format!("serial {serial}")]);
        if let Some(sharing) = self.sharing {
            lines.push(format!("application {}", if sharing.renews_application { "renewed" } else { "kept" }));
            lines.extend(sharing.classes.iter().map(|class| format!("shared {class}")));
        }
        let removed = self.carried_files().filter(|file| file.entry.is_none() && !file.is_library());
        lines.extend(removed.map(|file| format!("removed {}", file.name)));
        match lines.iter().find(|line| line.contains('\n')) {
            Some(line) => Err(Error::Bundle(format!("its index cannot hold a name with a line break: {line:?}"))),
            None => Ok(lines.join("\n") + "\n"),
        }
    }
}

/// What the installer's `InstalledBuild` makes of the same APK, however that is aligned and signed.
fn listing(apk: &Zip) -> String {
    let is_listed = |name: &str| !name.ends_with('/') && !name.starts_with("META-INF/") && name != "stamp-cert-sha256";
    let mut entries = Vec::from_iter(apk.entries().filter(|entry| is_listed(entry.name())));
    // Java orders strings by their UTF-16 units.
    entries.sort_by(|first, second| first.name().encode_utf16().cmp(second.name().encode_utf16()));
    entries.iter().map(|entry| format!("{} {} {}\n", entry.name(), entry.size(), entry.crc())).collect()
}

/// The signature is the archive's comment, so the file stays an archive, and can be checked before it is parsed.
fn sign(archive: ArchiveWriter, key: &SigningKey) -> Result<Vec<u8>> {
    let comment_length = 2 * key.signature_length() + LENGTH_DIGITS;
    let mut bytes = archive.finish(vec![0; comment_length])?;
    bytes.truncate(bytes.len() - comment_length);
    let comment = format!("{}{comment_length:0LENGTH_DIGITS$x}", hex(&key.sign(&bytes)?));
    bytes.extend(comment.as_bytes());
    Ok(bytes)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
