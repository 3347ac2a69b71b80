//! Noticing that the code which a zygote holds has been built again.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clinit_container::{Jar, Jdk, Stamp};
use clinit_vm::{Class, Thread};

use super::preload::has_file;

/// The files that a zygote's classes come from, as they were when it started.
pub struct Stamps {
    /// `None` for a file that was absent. If it appears, it may hide a class that was found further along the path.
    files: Vec<(PathBuf, Option<Stamp>)>,
    /// The folders of classes, whose files matter only once they have been loaded.
    folders: Vec<PathBuf>,
    began: SystemTime,
}

impl Stamps {
    /// For before anything is loaded from these absolute paths. Takes in what their jars' `Class-Path` lines name.
    pub fn of_paths(jdk: &Jdk, mut paths: Vec<PathBuf>) -> Stamps {
        let mut stamps = Stamps { files: Vec::new(), folders: Vec::new(), began: SystemTime::now() };
        stamps.files.push((jdk.core_file(), stamp_of(&jdk.core_file())));
        let mut seen = HashSet::new();
        while let Some(path) = paths.pop() {
            if !seen.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone())) {
                continue;
            }
            if path.is_dir() {
                stamps.folders.push(path);
                continue;
            }
            stamps.files.push((path.clone(), stamp_of(&path)));
            // To open a pipe would use it up.
            if path.is_file()
                && let Ok(jar) = Jar::open(&path, jdk.release())
            {
                paths.extend(jar.class_path(&path));
            }
        }
        stamps
    }

    /// For after the preload. Takes in the place that each loaded class has, or would have, in each folder.
    pub fn add_loaded_classes(&mut self, jdk: &Jdk, t: &Thread) {
        let home = jdk.home().to_string_lossy();
        let is_of_jdk = |class: &Class| {
            let location = &class.linked().location;
            location.starts_with("jrt:") || location.contains(&*home)
        };
        let preloading = self.began..SystemTime::now();
        let is_new = |stamp: &Stamp| stamp.modified.is_some_and(|time| preloading.contains(&time));
        for class in t.all_classes().filter(|class| has_file(class) && !is_of_jdk(class)) {
            for folder in &self.folders {
                let file = folder.join(format!("{}.class", class.name()));
                // A file that was written during the preload may be newer than its class, so it counts as changed.
                let stamp = stamp_of(&file).filter(|stamp| !is_new(stamp));
                self.files.push((file, stamp));
            }
        }
    }

    pub fn first_changed(&self) -> Option<&Path> {
        self.files.iter().find(|(path, stamp)| stamp_of(path) != *stamp).map(|(path, _)| path.as_path())
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    fs::metadata(path).ok().map(|metadata| Stamp::of(&metadata))
}
