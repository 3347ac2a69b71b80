//! The packages that a manifest seals (JAR File Specification, "Package Sealing").

use clinit_container::{Attributes, Manifest};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Seals {
    by_default: bool,
    /// What the sections of packages say. The names are in internal form.
    by_package: FxHashMap<String, bool>,
}

impl Seals {
    pub(super) fn of(manifest: &Manifest) -> Seals {
        let is_sealed = |section: &Attributes| Some(section.get("Sealed")?.eq_ignore_ascii_case("true"));
        let of_package = |(section, _): (Attributes, _)| {
            Some((section.get("Name")?.strip_suffix('/')?.to_owned(), is_sealed(&section)?))
        };
        Seals {
            by_default: is_sealed(&manifest.main).unwrap_or_default(),
            by_package: manifest.sections().map_while(Result::ok).filter_map(of_package).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.by_default && self.by_package.is_empty()
    }

    /// The unnamed package is never sealed.
    pub fn has(&self, package: &str) -> bool {
        !package.is_empty() && self.by_package.get(package).copied().unwrap_or(self.by_default)
    }
}
