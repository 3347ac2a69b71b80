//! Which versions a JVM runs (JVMS 4.1), and the versions in which the format changed.

use super::Acceptance;
use crate::{ErrorKind, Result, Version};

const JAVA_1: u16 = 45;
pub(super) const JAVA_1_4: u16 = 48;
pub(super) const JAVA_5: u16 = 49;
pub(super) const JAVA_6: u16 = 50;
pub(super) const JAVA_7: u16 = 51;
pub(super) const JAVA_8: u16 = 52;
pub(super) const JAVA_9: u16 = 53;
pub(super) const JAVA_11: u16 = 55;
const JAVA_12: u16 = 56;
pub(super) const JAVA_16: u16 = 60;
pub(super) const JAVA_17: u16 = 61;

const PREVIEW: u16 = u16::MAX;

pub(super) fn check(version: Version, name: Option<&str>, acceptance: Acceptance) -> Result<()> {
    let refusal =
        if acceptance.release <= 8 { refusal_by_8(version, name) } else { refusal(version, name, acceptance) };
    refusal.map_or(Ok(()), |message| Err(ErrorKind::UnsupportedVersion(message.into()).at(4)))
}

fn refusal(version: Version, name: Option<&str>, acceptance: Acceptance) -> Option<String> {
    let name = name.unwrap_or("<Unknown>");
    let newest = acceptance.release + u32::from(JAVA_1) - 1;
    let compiled_with = |what: &str| format!("{name} (class file version {version}) was compiled with {what}");
    Some(match version {
        Version { major: ..JAVA_1, .. } => compiled_with("an invalid major version"),
        Version { major, .. } if u32::from(major) > newest => too_new(version, name, newest),
        Version { major: ..JAVA_12, .. } | Version { minor: 0, .. } => return None,
        Version { major, minor: PREVIEW } if u32::from(major) < newest => compiled_with(&format!(
            "preview features that are unsupported. This version of the Java Runtime only recognizes preview features \
             for class file version {newest}.{PREVIEW}"
        )),
        Version { minor: PREVIEW, .. } if acceptance.preview => return None,
        Version { minor: PREVIEW, .. } => format!(
            "Preview features are not enabled for {name} (class file version {version}). \
             Try running with '--enable-preview'"
        ),
        _ => compiled_with("an invalid non-zero minor version"),
    })
}

fn refusal_by_8(version: Version, name: Option<&str>) -> Option<String> {
    let newest = Version { major: JAVA_8, minor: 0 };
    (version.major < JAVA_1 || version > newest).then(|| match name {
        Some(name) => too_new(version, name, JAVA_8.into()),
        None => format!("Unsupported class file version {version}, {RECOGNIZES} {newest}"),
    })
}

const RECOGNIZES: &str = "this version of the Java Runtime only recognizes class file versions up to";

fn too_new(version: Version, name: &str, newest: u32) -> String {
    format!(
        "{name} has been compiled by a more recent version of the Java Runtime (class file version {version}), \
         {RECOGNIZES} {newest}.0"
    )
}
