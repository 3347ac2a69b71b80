//! The TOML file that describes loaders.

use std::path::{Path, PathBuf};

use clinit_container::read_text;
use serde::Deserialize;

use super::{GraphSpec, LoaderSpec};
use crate::{Error, Result};

const FILE_VERSION: u32 = 1;

/// It is read first, since a later version may have other keys. A file without one is of version 1.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    loader: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    name: String,
    path: Vec<PathBuf>,
    parent: Option<String>,
    #[serde(default)]
    parents: Vec<String>,
    #[serde(default)]
    child_first: bool,
    #[serde(default)]
    shared: Vec<String>,
    #[serde(default)]
    provided: Vec<String>,
    #[serde(default)]
    patches: Vec<PathBuf>,
    #[serde(default)]
    dependencies: Vec<PathBuf>,
    #[serde(default)]
    entry_points: Vec<String>,
}

impl GraphSpec {
    /// Adds the loaders of a TOML file. Its paths are relative to its own folder.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let refuse = |cause: &dyn std::fmt::Display| Error::new(path.display(), cause);
        let text = read_text(path)?;
        let Versioned { version } = toml::from_str(&text).map_err(|error| refuse(&error))?;
        if let Some(version) = version.filter(|&version| version != FILE_VERSION) {
            return Err(refuse(&format_args!("this clinit reads version {FILE_VERSION}, not {version}")));
        }
        let file: File = toml::from_str(&text).map_err(|error| refuse(&error))?;
        if file.loader.is_empty() {
            return Err(refuse(&"it describes no loader; add a [[loader]] table"));
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        file.loader
            .into_iter()
            .try_for_each(|table| self.add(table.into_loader(folder)).map_err(|error| refuse(&error)))
    }
}

impl Table {
    fn into_loader(self, folder: &Path) -> LoaderSpec {
        let mut loader = LoaderSpec::new(self.name, self.path.iter().map(|path| folder.join(path)));
        loader = self.parent.into_iter().chain(self.parents).fold(loader, LoaderSpec::parent);
        loader = self.entry_points.into_iter().fold(loader, LoaderSpec::entry_point);
        loader = self.patches.iter().fold(loader, |loader, patch| loader.patch(folder.join(patch)));
        loader = self.dependencies.iter().fold(loader, |loader, path| loader.dependency(folder.join(path)));
        loader = self.shared.iter().fold(loader, |loader, package| loader.shared(package));
        loader = self.provided.iter().fold(loader, |loader, package| loader.provided(package));
        if self.child_first { loader.child_first() } else { loader }
    }
}
