//! Modules that are tied together by hashes, as most of the JDK's are to `java.base`, and as `jar --hash-modules` does.

use clinit_container::Jar;
use sha2::{Digest, Sha256};

use super::ModuleContent;
use super::fault::{BootFault, FIND};
use super::resolve::Graph;

/// From this release the hash is of a jar's names and contents. Before, it is of the file.
const HASH_OF_CONTENTS: u16 = 15;

pub(super) fn mismatches(graph: &Graph, release: u16) -> Vec<BootFault> {
    let help = "the two modules were built together; use both from one build";
    let mut faults = Vec::new();
    for recorder in graph.values() {
        for (name, expected) in &recorder.descriptor.hashes {
            let Some(module) = graph.get(&**name) else { continue };
            let actual = match &module.content {
                None => continue,
                Some(ModuleContent::Jar(jar)) => hash(jar, release).ok(),
                Some(ModuleContent::Folder(_)) => None,
            };
            let message = match actual {
                Some(actual) if actual == *expected => continue,
                Some(actual) => format!(
                    "Hash of {name} ({}) differs to expected hash ({}) recorded in {}",
                    hex(&actual),
                    hex(expected),
                    recorder.name()
                ),
                None => format!("Unable to compute the hash of module {name}"),
            };
            faults.push(BootFault::of(module, FIND, message, help).with_origin_of(recorder));
        }
    }
    faults
}

fn hash(jar: &Jar, release: u16) -> clinit_container::Result<Vec<u8>> {
    if release < HASH_OF_CONTENTS {
        return Ok(Sha256::digest(jar.zip().file().read_all()?).to_vec());
    }
    jar.zip().check_total_size(jar.zip().entries())?;
    let (mut digest, mut names) = (Sha256::new(), Vec::from_iter(jar.names()));
    names.sort_unstable();
    for name in names {
        digest.update(name);
        digest.update(jar.find(name).map(|entry| entry.read()).transpose()?.unwrap_or_default());
    }
    Ok(digest.finalize().to_vec())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
