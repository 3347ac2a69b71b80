//! The options of `java` that change how the JDK boots: its boot class path and its modules.

use std::env;
use std::path::PathBuf;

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
}

impl BootOptions {
    /// The system properties by which HotSpot hands these options to the JDK.
    pub fn module_properties(&self) -> Vec<(String, String)> {
        let main = self.module.as_deref().and_then(|main| main.split('/').next());
        let single = [("path", self.module_path.as_deref()), ("main", main)];
        let single = single.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let lists = [
            ("addmods", &self.add_modules),
            ("addexports", &self.add_exports),
            ("addopens", &self.add_opens),
            ("addreads", &self.add_reads),
            ("enable.native.access", &self.enable_native_access),
        ];
        let numbered = lists.into_iter().flat_map(|(name, values)| {
            values.iter().enumerate().map(move |(index, value)| (format!("{name}.{index}"), value.as_str()))
        });
        single.chain(numbered).map(|(name, value)| (format!("jdk.module.{name}"), value.to_owned())).collect()
    }

    pub fn for_run(&self, run: &RunOptions) -> clinit_jdk::BootOptions {
        let mut options = clinit_jdk::BootOptions {
            class_path: self.boot_class_path.as_ref().map(|path| entries([path])),
            prepend: entries(self.boot_prepend.iter().rev()),
            append: entries(&self.boot_append),
            ..clinit_jdk::BootOptions::for_run(run)
        };
        options.properties.extend(self.module_properties());
        options
    }
}

fn entries<'a>(paths: impl IntoIterator<Item = &'a String>) -> Vec<PathBuf> {
    paths.into_iter().flat_map(env::split_paths).collect()
}
