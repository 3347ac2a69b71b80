//! Folders of built files, named by a hash of all that went into them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

pub(crate) fn root() -> PathBuf {
    let root = crate::workspace_root().join("target/testkit");
    fs::create_dir_all(&root).unwrap();
    root
}

pub(crate) struct Key(DefaultHasher);

impl Key {
    pub(crate) fn new(recipe: impl Hash) -> Key {
        let mut hasher = DefaultHasher::new();
        recipe.hash(&mut hasher);
        Key(hasher)
    }

    /// Adds the contents of files and folders, wherever they are.
    pub(crate) fn contents(mut self, paths: &[PathBuf]) -> Key {
        paths.len().hash(&mut self.0);
        for path in paths {
            if path.is_dir() {
                for file in crate::files_under(path) {
                    (&file, fs::read(path.join(&file)).unwrap()).hash(&mut self.0);
                }
            } else {
                fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).hash(&mut self.0);
            }
        }
        self
    }

    /// The folder for this key, which `fill` fills if it is new.
    pub(crate) fn folder(self, fill: impl FnOnce(&Path)) -> PathBuf {
        let folder = root().join(format!("{:016x}", self.0.finish()));
        if !folder.exists() {
            let draft = tempfile::tempdir_in(root()).unwrap();
            fill(draft.path());
            // Another test may have built the same meanwhile.
            if let Err(error) = fs::rename(draft.path(), &folder) {
                assert!(folder.exists(), "{}: {error}", folder.display());
            }
        }
        folder
    }
}
