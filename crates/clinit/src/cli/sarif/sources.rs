//! Finding in a repository the source file that a class was compiled from.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

/// The most files and folders that are looked at.
const MOST_ENTRIES: usize = 2_000_000;
const EXTENSIONS: [&str; 5] = ["java", "kt", "scala", "groovy", "clj"];

/// The Git repository that the current folder is in, or else that folder.
pub fn enclosing_repository() -> anyhow::Result<PathBuf> {
    let current = std::env::current_dir().context("the current folder")?;
    Ok(current.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&current).to_owned())
}

pub struct Sources {
    root: PathBuf,
    /// The source files by their names without the extension. The paths are relative to the root.
    by_stem: HashMap<String, Vec<PathBuf>>,
}

impl Sources {
    pub fn under(root: &Path) -> anyhow::Result<Sources> {
        let name = root.display();
        let root = root.canonicalize().with_context(|| name.to_string())?;
        ensure!(root.is_dir(), "{name}: the root of the sources must be a folder");
        let mut by_stem = HashMap::<_, Vec<_>>::new();
        let entries = WalkDir::new(&root).min_depth(1).same_file_system(true).into_iter();
        // A folder that cannot be read has nothing to annotate.
        for (count, entry) in entries.filter_entry(may_hold_sources).flatten().enumerate() {
            ensure!(count < MOST_ENTRIES, "{name}: it has over {MOST_ENTRIES} files; name a smaller --source-root");
            let parts = entry.file_name().to_str().and_then(|name| name.rsplit_once('.'));
            let source = parts.filter(|(_, extension)| EXTENSIONS.contains(extension) && entry.file_type().is_file());
            if let (Some((stem, _)), Ok(path)) = (source, entry.path().strip_prefix(&root)) {
                by_stem.entry(stem.to_owned()).or_default().push(path.to_owned());
            }
        }
        Ok(Sources { root, by_stem })
    }

    /// The source of `class`, which is in internal form. `file` is the name that the class states for it, and `input`
    /// is where the class was read.
    pub fn find(&self, class: &str, file: Option<&str>, input: &str) -> Option<&Path> {
        let (package, simple_name) = class.rsplit_once('/').unwrap_or(("", class));
        let stated = file.and_then(|file| Some(file.rsplit_once('.')?.0));
        let namesakes = self.by_stem.get(stated.or(simple_name.split('$').next())?)?;
        let input = self.relative(input).unwrap_or_default();
        let in_package = namesakes.iter().filter(|path| self.is_in_package(path, package));
        // Several modules or source sets may have the class. The one that is nearest to the input has built it.
        let rank = |path: &&PathBuf| {
            let shared_folders = path.iter().zip(&input).take_while(|(first, second)| first == second).count();
            let is_generated = path.iter().any(|folder| folder == "build" || folder == "target");
            let is_main = path.iter().any(|folder| folder == "main");
            (is_generated, Reverse(shared_folders), !is_main, (*path).clone())
        };
        in_package.min_by_key(rank).map(PathBuf::as_path)
    }

    /// An input's path from the root, if it is there.
    pub fn relative(&self, input: &str) -> Option<PathBuf> {
        Some(Path::new(input).canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_owned())
    }

    /// Empty if the file cannot be read.
    pub fn text(&self, path: &Path) -> String {
        String::from_utf8_lossy(&fs::read(self.root.join(path)).unwrap_or_default()).into_owned()
    }

    /// Kotlin and Scala allow a file in any folder, so there it is the `package` line that tells.
    fn is_in_package(&self, path: &Path, package: &str) -> bool {
        if !package.is_empty() && path.parent().is_some_and(|folder| folder.ends_with(package)) {
            return true;
        }
        let text = self.text(path);
        let declared =
            text.trim_start_matches('\u{feff}').lines().find_map(|line| line.trim().strip_prefix("package "));
        let declared = declared.and_then(|rest| rest.trim().split([';', ' ']).next()).unwrap_or_default();
        declared.replace('`', "").replace('.', "/") == package
    }
}

fn may_hold_sources(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !name.starts_with('.') && name != "node_modules"
}
