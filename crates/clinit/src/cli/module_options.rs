//! `java`'s module options, as `check` and `which` take them.

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Modules")]
pub struct ModuleOptions {
    /// Folders and jars of modules, parted by `:`
    #[arg(short = 'p', long, value_name = "PATH", overrides_with = "module_path")]
    module_path: Option<OsString>,

    /// The module that the program starts in
    #[arg(short, long, value_name = "MODULE[/MAIN]")]
    module: Option<String>,

    /// Resolve these modules too
    #[arg(long, value_name = "MODULE,...", value_delimiter = ',')]
    add_modules: Vec<String>,

    /// Hide all modules but these and what they require
    #[arg(long, value_name = "MODULE,...", value_delimiter = ',')]
    limit_modules: Vec<String>,

    /// Modules that take the place of the JDK's upgradeable ones
    #[arg(long, value_name = "PATH", overrides_with = "upgrade_module_path")]
    upgrade_module_path: Option<OsString>,

    /// Add or replace classes in a module
    #[arg(long, value_name = "MODULE=PATH")]
    patch_module: Vec<String>,

    /// Let a module read another
    #[arg(long, value_name = "MODULE=TARGET")]
    add_reads: Vec<String>,

    /// Export a package to another module [default target: ALL-UNNAMED]
    #[arg(long, value_name = "MODULE/PACKAGE[=TARGET]")]
    add_exports: Vec<String>,

    /// The same, and let reflection make its private members accessible
    #[arg(long, value_name = "MODULE/PACKAGE[=TARGET]")]
    add_opens: Vec<String>,
}

impl ModuleOptions {
    /// Whether they name code to look at, so that no other input is needed.
    pub fn have_path(&self) -> bool {
        self.module_path.is_some()
    }

    pub fn to_options(&self) -> clinit_check::ModuleOptions {
        clinit_check::ModuleOptions {
            module_path: entries(self.module_path.as_ref()),
            upgrade_module_path: entries(self.upgrade_module_path.as_ref()),
            module: self.module.clone(),
            add_modules: self.add_modules.clone(),
            limit_modules: self.limit_modules.clone(),
            patch_module: self.patch_module.clone(),
            add_reads: self.add_reads.clone(),
            add_exports: self.add_exports.clone(),
            add_opens: self.add_opens.clone(),
        }
    }
}

fn entries(path: Option<&OsString>) -> Vec<PathBuf> {
    path.into_iter().flat_map(std::env::split_paths).collect()
}
