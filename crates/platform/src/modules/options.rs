//! The options of `java` that shape the boot layer.

use std::path::PathBuf;

use crate::{Error, Result};

pub const ALL_MODULE_PATH: &str = "ALL-MODULE-PATH";
pub(super) const ALL_DEFAULT: &str = "ALL-DEFAULT";
pub(super) const ALL_SYSTEM: &str = "ALL-SYSTEM";
pub(super) const ALL_UNNAMED: &str = "ALL-UNNAMED";

/// Each field is the option of that name. Texts are as `java` takes them.
#[derive(Clone, Debug, Default)]
pub struct ModuleOptions {
    pub module_path: Vec<PathBuf>,
    pub upgrade_module_path: Vec<PathBuf>,
    /// `MODULE` or `MODULE/CLASS`.
    pub module: Option<String>,
    pub add_modules: Vec<String>,
    pub limit_modules: Vec<String>,
    /// Each is `MODULE=PATH`.
    pub patch_module: Vec<String>,
    /// Each is `MODULE=TARGET,...`.
    pub add_reads: Vec<String>,
    /// Each is `MODULE/PACKAGE=TARGET,...`. Without a target, it is `ALL-UNNAMED`.
    pub add_exports: Vec<String>,
    /// The same.
    pub add_opens: Vec<String>,
}

/// One target of an `--add-exports` or an `--add-opens`.
pub(super) struct Grant<'a> {
    pub module: &'a str,
    pub package: String,
    pub target: &'a str,
}

impl ModuleOptions {
    /// Whether they do more than give access to packages.
    pub fn shape_the_graph(&self) -> bool {
        let lists = [&self.add_modules, &self.limit_modules, &self.patch_module, &self.add_reads];
        self.module.is_some()
            || !self.module_path.is_empty()
            || !self.upgrade_module_path.is_empty()
            || lists.iter().any(|list| !list.is_empty())
    }

    pub fn main_module(&self) -> Option<&str> {
        self.module.as_deref()?.split('/').next()
    }

    /// With dots.
    pub fn main_class(&self) -> Option<&str> {
        Some(self.module.as_deref()?.split_once('/')?.1)
    }

    /// Each module that is patched, with its patches.
    pub(super) fn patches(&self) -> Result<Vec<(&str, Vec<PathBuf>)>> {
        let mut patches: Vec<(&str, _)> = Vec::new();
        for text in &self.patch_module {
            let (module, path) = split_pair(text).ok_or_else(|| malformed("--patch-module", text, "MODULE=PATH"))?;
            if patches.iter().any(|&(patched, _)| patched == module) {
                return Err(Error::ModuleOption(format!("--patch-module names {module} more than once")));
            }
            patches.push((module, std::env::split_paths(path).collect()));
        }
        Ok(patches)
    }

    /// Each reader, with a module that it is to read.
    pub(super) fn reads(&self) -> Result<Vec<(&str, &str)>> {
        let mut reads = Vec::new();
        for text in &self.add_reads {
            let (module, targets) = split_pair(text).ok_or_else(|| malformed("--add-reads", text, "MODULE=TARGET"))?;
            reads.extend(targets.split(',').map(|target| (module, target)));
        }
        Ok(reads)
    }

    pub(super) fn exports(&self) -> Result<Vec<Grant<'_>>> {
        grants("--add-exports", &self.add_exports)
    }

    pub(super) fn opens(&self) -> Result<Vec<Grant<'_>>> {
        grants("--add-opens", &self.add_opens)
    }
}

fn grants<'a>(option: &str, texts: &'a [String]) -> Result<Vec<Grant<'a>>> {
    let mut grants = Vec::new();
    for text in texts {
        let (source, targets) = text.split_once('=').unwrap_or((text, ALL_UNNAMED));
        let parts = source.split_once('/').filter(|(module, package)| ![*module, *package, targets].contains(&""));
        let (module, package) = parts.ok_or_else(|| malformed(option, text, "MODULE/PACKAGE=TARGET"))?;
        grants.extend(targets.split(',').map(|target| Grant { module, package: package.replace('.', "/"), target }));
    }
    Ok(grants)
}

fn split_pair(text: &str) -> Option<(&str, &str)> {
    text.split_once('=').filter(|(key, value)| !key.is_empty() && !value.is_empty())
}

fn malformed(option: &str, text: &str, form: &str) -> Error {
    Error::ModuleOption(format!("{option} {text}: expected {form}"))
}
