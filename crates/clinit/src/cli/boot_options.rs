//! The options of `java` that change how the JDK boots: its boot class path and its modules.

use std::path::PathBuf;
use std::{env, fs};

use clinit_container::has_extension;
use clinit_jdk::RunOptions;

#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Boot options")]
pub struct BootOptions {
    /// (-Xbootclasspath/a:) Search these after the JDK's own classes
    #[arg(long, value_name = "PATH")]
    boot_append: Vec<String>,

    /// (-Xbootclasspath/p:) Search these before the JDK's own classes (JDK 8)
    #[arg(long, value_name = "PATH")]
    boot_prepend: Vec<String>,

    /// (-Xbootclasspath:) Search these instead of the JDK's own classes (JDK 8)
    #[arg(long, value_name = "PATH", overrides_with = "boot_class_path")]
    boot_class_path: Option<String>,

    /// Folders and jars of modules
    #[arg(short = 'p', long, value_name = "PATH", overrides_with = "module_path")]
    module_path: Option<String>,

    /// Modules that take the place of the JDK's upgradeable ones
    #[arg(long, value_name = "PATH", overrides_with = "upgrade_module_path")]
    upgrade_module_path: Option<String>,

    /// Add or replace classes in a module
    #[arg(long, value_name = "MODULE=PATH")]
    patch_module: Vec<String>,

    /// Hide all modules but these and what they require
    #[arg(long, value_name = "MODULE,...", overrides_with = "limit_modules")]
    limit_modules: Option<String>,

    /// Run the main class of this module
    #[arg(short, long, value_name = "MODULE[/MAIN]")]
    pub module: Option<String>,

    /// Resolve these modules too
    #[arg(long, value_name = "MODULE,...")]
    add_modules: Vec<String>,

    /// Export a package to another module, or to ALL-UNNAMED
    #[arg(long, value_name = "MODULE/PACKAGE=TARGET")]
    add_exports: Vec<String>,

    /// Open a package to reflection by another module, or by ALL-UNNAMED
    #[arg(long, value_name = "MODULE/PACKAGE=TARGET")]
    add_opens: Vec<String>,

    /// Let a module read another
    #[arg(long, value_name = "MODULE=TARGET")]
    add_reads: Vec<String>,

    /// Let these modules load native code without a warning
    #[arg(long, value_name = "MODULE,...")]
    enable_native_access: Vec<String>,

    #[arg(long, hide = true, overrides_with = "illegal_native_access")]
    illegal_native_access: Option<String>,
}

impl BootOptions {
    pub fn needs_modules(&self) -> bool {
        self.module.is_some() || self.module_options().next().is_some()
    }

    /// The jars and the folders of classes that these options bring in.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = entries(self.boot_append.iter().chain(&self.boot_prepend).chain(&self.boot_class_path));
        for (_, path) in self.patch_module.iter().filter_map(|patch| patch.split_once('=')) {
            paths.extend(env::split_paths(path));
        }
        for entry in entries(self.module_path.iter().chain(&self.upgrade_module_path)) {
            let children = fs::read_dir(&entry).into_iter().flatten().flatten().map(|child| child.path());
            paths.extend(children.filter(|child| child.is_dir() || has_extension(child, "jar")));
            paths.push(entry);
        }
        paths
    }

    fn module_options(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let options = [
            ("--module-path", self.module_path.as_slice()),
            ("--upgrade-module-path", self.upgrade_module_path.as_slice()),
            ("--patch-module", &self.patch_module),
            ("--limit-modules", self.limit_modules.as_slice()),
            ("--add-modules", &self.add_modules),
            ("--add-exports", &self.add_exports),
            ("--add-opens", &self.add_opens),
            ("--add-reads", &self.add_reads),
            ("--enable-native-access", &self.enable_native_access),
            ("--illegal-native-access", self.illegal_native_access.as_slice()),
        ];
        options.into_iter().flat_map(|(option, values)| values.iter().map(move |value| (option, value.as_str())))
    }

    pub fn for_run(&self, run: &RunOptions) -> clinit_jdk::BootOptions {
        let mut options = clinit_jdk::BootOptions {
            class_path: self.boot_class_path.as_ref().map(|path| entries([path])),
            prepend: entries(self.boot_prepend.iter().rev()),
            append: entries(&self.boot_append),
            ..clinit_jdk::BootOptions::for_run(run)
        };
        self.module_options().for_each(|(option, value)| options.add_module_option(option, value));
        let main = self.module.as_deref().and_then(|main| main.split('/').next());
        options.properties.extend(main.map(|main| ("jdk.module.main".into(), main.into())));
        options
    }
}

fn entries<'a>(paths: impl IntoIterator<Item = &'a String>) -> Vec<PathBuf> {
    paths.into_iter().flat_map(env::split_paths).collect()
}
