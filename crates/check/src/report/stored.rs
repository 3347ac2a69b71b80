//! Reading a JSON file that states the version of its format.

use std::collections::BTreeMap;
use std::path::Path;

use clinit_container::read_text;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

/// Each format is in its first version.
pub(super) const VERSION: u32 = 1;

/// The version is under `key`. An error calls the file `what`, and gives the `remedy`.
pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path, key: &str, what: &str, remedy: &str) -> Result<T> {
    let text = read_text(path)?;
    let refuse = |cause: &dyn std::fmt::Display| Error::new(path.display(), format!("not {what} ({cause}); {remedy}"));
    let fields: BTreeMap<String, Value> = serde_json::from_str(&text).map_err(|cause| refuse(&cause))?;
    match fields.get(key) {
        None => Err(refuse(&format_args!("it has no `{key}`"))),
        Some(version) if *version == VERSION => serde_json::from_str(&text).map_err(|cause| refuse(&cause)),
        Some(other) => Err(Error::new(
            path.display(),
            format!("this clinit reads {what} of version {VERSION}, not {other}; {remedy}"),
        )),
    }
}
