//! What a jar says about its classes, beside their bytes: which packages it needs and seals, and who has signed what.

mod ber;
mod imports;
mod seals;
mod signature;
mod signature_block;

use std::collections::{HashMap, HashSet};

use clinit_container::limits::MANIFEST;
use clinit_container::{Entry, Jar, Zip};
use clinit_loaders::ReadClass;

use self::seals::Seals;
use self::signature::Signatures;
use super::java::SERVICES;
use crate::Result;

/// A folder or a dex has the default.
#[derive(Default)]
pub(crate) struct JarTraits {
    pub seals: Seals,
    /// The packages that its manifest says it cannot do without, in internal form.
    pub required: HashSet<String>,
    pub signatures: Signatures,
    /// The service files that the jar has twice, each with a provider that only the earlier entry names.
    pub lost_providers: Vec<(String, String)>,
    /// The classes that come from under `META-INF/versions`, each with its entry's name.
    pub versioned: HashMap<Box<str>, String>,
}

impl JarTraits {
    /// `classes` have been read from `entries`.
    pub(super) fn read(jar: &Jar, entries: &[Entry], classes: &[ReadClass]) -> Result<JarTraits> {
        let versioned = classes.iter().zip(entries).filter(|(_, entry)| entry.name().starts_with("META-INF/versions/"));
        Ok(JarTraits {
            versioned: versioned.map(|(class, entry)| (class.name.clone(), entry.name().to_owned())).collect(),
            seals: jar.manifest().map(Seals::of).unwrap_or_default(),
            required: jar.manifest().map(imports::required_packages).unwrap_or_default(),
            signatures: Signatures::verify(jar, entries, classes)?,
            lost_providers: lost_providers(jar.zip())?,
        })
    }
}

fn lost_providers(zip: &Zip) -> Result<Vec<(String, String)>> {
    let providers = |entry: Entry| -> Result<Vec<String>> {
        let text = String::from_utf8_lossy(&entry.read_at_most(MANIFEST)?).into_owned();
        let lines = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        Ok(lines.filter(|line| !line.is_empty()).map(str::to_owned).collect())
    };
    let replaced = zip.replaced_entries().filter(|entry| entry.name().starts_with(SERVICES));
    let pairs: Vec<_> = replaced.filter_map(|entry| Some([entry, zip.find(entry.name())?])).collect();
    zip.check_total_size(pairs.iter().flatten().copied())?;
    let mut lost = Vec::new();
    for [earlier, winner] in pairs {
        let kept: HashSet<_> = providers(winner)?.into_iter().collect();
        let first_lost = providers(earlier)?.into_iter().find(|provider| !kept.contains(provider));
        lost.extend(first_lost.map(|provider| (earlier.name()[SERVICES.len()..].to_owned(), provider)));
    }
    Ok(lost)
}
