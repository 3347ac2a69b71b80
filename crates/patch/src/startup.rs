//! The classes that an app loads before it can add to its own dex path.

use clinit_dex::TypeIdx;
use indexmap::IndexMap;

use crate::tree::Pool;
use crate::{Build, Result};

/// Each such class with the calls that lead to it from the `Application`. Code without a manifest has none.
pub fn early_classes(builds: &[&Build], pool: &Pool) -> Result<IndexMap<TypeIdx, Vec<String>>> {
    let applications = builds.iter().filter_map(|build| build.manifest.as_ref()?.application.as_ref());
    Ok(applications.filter_map(|name| Some((pool.find_class(name)?, Vec::new()))).collect())
}
