//! A scenario's folder and its `scenario.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub struct Scenario {
    pub name: String,
    pub folder: PathBuf,
    pub settings: Settings,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Jvm,
    Android,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub only: Option<Platform>,
    pub release: Option<u32>,
    pub jdks: Vec<u32>,
    pub apis: Vec<u32>,
    pub javac_options: Vec<String>,
    pub d8_options: Vec<String>,
    pub remove: Vec<String>,
    pub class_path: Vec<String>,
    pub options: Vec<String>,
    pub main: Option<String>,
    pub args: Vec<String>,
    pub status: i32,
    pub stderr: Vec<String>,
    pub clinit_stderr: Vec<String>,
    pub no_platform: bool,
    pub no_stress: bool,
    pub check: CheckSettings,
}

/// The loaders that the program makes, and where it goes beyond what `check` can know.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CheckSettings {
    pub patches: Vec<String>,
    pub plugins: Vec<String>,
    pub child_first_plugins: Vec<String>,
    /// Part of the text of an error that is printed but not predicted, and why.
    pub unforeseen: BTreeMap<String, String>,
    /// Part of the text of an error that is predicted but not printed, and why.
    pub unprinted: BTreeMap<String, String>,
}

impl Scenario {
    pub fn all() -> Vec<Scenario> {
        subfolders(&clinit_testkit::workspace_root().join("tests/scenarios")).into_iter().map(Scenario::open).collect()
    }

    fn open(folder: PathBuf) -> Scenario {
        let name = name_of(&folder).to_owned();
        let text = fs::read_to_string(folder.join("scenario.toml")).unwrap_or_default();
        let settings = toml::from_str(&text).unwrap_or_else(|error| panic!("{name}/scenario.toml: {error}"));
        Scenario { name, folder, settings }
    }

    pub fn runs_on(&self, platform: Platform) -> bool {
        self.settings.only.is_none_or(|only| only == platform)
    }

    /// The Java release that its sources are written for.
    pub fn release(&self) -> u32 {
        self.settings.release.unwrap_or(8)
    }

    pub fn oldest_jdk(&self) -> u32 {
        self.settings.jdks.iter().copied().min().unwrap_or(self.release())
    }

    /// The units on the class path.
    pub fn class_path(&self) -> Vec<&str> {
        let units = &self.settings.class_path;
        if units.is_empty() { vec!["src"] } else { units.iter().map(String::as_str).collect() }
    }

    pub fn main_class(&self) -> &str {
        self.settings.main.as_deref().unwrap_or("Main")
    }

    /// The folders that each become a jar and a dex.
    pub fn units(&self) -> Vec<PathBuf> {
        subfolders(&self.folder).into_iter().filter(|folder| !["src2", "files"].contains(&name_of(folder))).collect()
    }
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).expect("a plain name")
}
