//! The format of `corpus/cases.toml`. `corpus/README.md` describes each key.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cases {
    version: u32,
    pub healthy: Vec<Healthy>,
    #[serde(default)]
    pub apk: Vec<Apk>,
}

/// A program with a class path on which it works.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Healthy {
    pub name: String,
    pub program: String,
    pub bom: Option<String>,
    pub dependencies: Vec<String>,
    #[serde(default)]
    pub processors: Vec<String>,
    pub packager: Option<String>,
    #[serde(default)]
    pub java_options: Vec<String>,
    #[serde(default)]
    pub broken: Vec<Broken>,
}

/// A change to a healthy class path that makes its program throw.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Broken {
    pub name: String,
    #[serde(default)]
    pub with: Vec<String>,
    #[serde(default)]
    pub without: Vec<String>,
    pub throws: String,
    pub symbol: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Apk {
    pub name: String,
    /// `npm:NAME@VERSION` or `pypi:NAME==VERSION`.
    pub package: String,
    pub file: String,
    #[serde(default)]
    pub options: Vec<String>,
    /// The symbols of its real faults.
    #[serde(default)]
    pub errors: Vec<String>,
}

impl Cases {
    pub fn read(path: &Path) -> anyhow::Result<Cases> {
        let context = || format!("cannot read {}", path.display());
        let cases: Cases = toml::from_str(&fs::read_to_string(path).with_context(context)?).with_context(context)?;
        ensure!(cases.version == VERSION, "{} has version {}, not {VERSION}", path.display(), cases.version);
        Ok(cases)
    }
}

impl Healthy {
    /// The name of a broken variant, which is also that of its folder.
    pub fn name_of(&self, broken: &Broken) -> String {
        format!("{}.{}", self.name, broken.name)
    }
}
