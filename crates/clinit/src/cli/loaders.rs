//! The options by which `check` and `which` describe loaders and the platform beneath them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clinit_check::{APP, GraphSpec, Levels, LoaderSpec, Mapping, Options};
use clinit_container::{class_path_entries, expand_wildcard};

use super::module_options::ModuleOptions;
use super::options::JdkOption;
use super::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Loaders")]
pub struct LoaderOptions {
    /// A hot fix, which goes in front of the inputs
    #[arg(long, value_name = "FILE")]
    patch: Vec<PathBuf>,

    /// A package that the host supplies at run time: 'de.robv.android.xposed'
    #[arg(long, value_name = "PACKAGE")]
    provided: Vec<String>,

    /// Add a child loader, which asks the inputs' loader first. Several files are parted by `:`
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,

    /// Add a child loader, which searches its own files first
    #[arg(long, value_name = "FILE")]
    child_first_plugin: Vec<PathBuf>,

    /// Add the loaders that this TOML file describes
    #[arg(long, value_name = "FILE")]
    pub loaders: Option<PathBuf>,
}

impl LoaderOptions {
    /// The inputs' loader comes first, unless a file describes the whole graph.
    pub fn graph(
        &self,
        inputs: &[PathBuf],
        dependencies: &[PathBuf],
        entry_points: &[String],
    ) -> anyhow::Result<GraphSpec> {
        let mut graph = GraphSpec::default();
        if !inputs.is_empty() || self.loaders.is_none() {
            let app = self.patch.iter().fold(LoaderSpec::new(APP, inputs), LoaderSpec::patch);
            let app = dependencies.iter().fold(app, LoaderSpec::dependency);
            let app = self.provided.iter().fold(app, |app, package| app.provided(package));
            graph.add(entry_points.iter().fold(app, LoaderSpec::entry_point))?;
        } else if !self.patch.is_empty() || !self.provided.is_empty() || !entry_points.is_empty() {
            anyhow::bail!(
                "--patch, --provided and --entry apply to the inputs, and there are none; use `patches`, `provided` and `entry-points` in the file"
            );
        }
        self.loaders.iter().try_for_each(|file| graph.add_file(file))?;
        let host = graph.names().next().unwrap_or(APP).to_owned();
        let plugins =
            self.plugin.iter().map(|path| (path, false)).chain(self.child_first_plugin.iter().map(|path| (path, true)));
        for (path, is_child_first) in plugins {
            let files: Vec<_> = if path.exists() { vec![path.clone()] } else { std::env::split_paths(path).collect() };
            let plugin = LoaderSpec::new(plugin_name(&graph, files.first().unwrap_or(path)), files).parent(&host);
            graph.add(if is_child_first { plugin.child_first() } else { plugin })?;
        }
        Ok(graph)
    }
}

/// The file's name without its extension, and with a number if that is taken.
fn plugin_name(graph: &GraphSpec, file: &Path) -> String {
    let stem = file.file_stem().unwrap_or(file.as_os_str()).to_string_lossy();
    let is_free = |name: &String| graph.names().chain(["boot", "platform"]).all(|taken| taken != name);
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.to_string()].into_iter().chain(numbered).find(is_free).expect("the numbers do not end")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Platform")]
pub struct PlatformOptions {
    #[command(flatten)]
    jdk: JdkOption,

    /// Android API levels, such as 26 or 21..34 [default: from the manifest's minimum to the newest]
    #[arg(long, value_name = "N|A..B")]
    api: Option<Levels>,

    /// The app's target SDK [default: from its manifest]
    #[arg(long, value_name = "N")]
    target_sdk: Option<u32>,

    /// An android.jar to use in place of the built-in table of Android's API
    #[arg(long, value_name = "JAR")]
    platform: Option<PathBuf>,

    /// Use only the built-in table, even where a level's platform is installed
    #[arg(long)]
    no_platform: bool,

    /// R8's or ProGuard's mapping, by which to restore names
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,

    /// Has no effect, since this command keeps no cache
    #[arg(long, hide = true)]
    no_cache: bool,

    #[command(flatten)]
    pub modules: ModuleOptions,
}

impl PlatformOptions {
    pub fn options(&self) -> Options {
        Options {
            jdk: self.jdk.jdk.clone(),
            levels: self.api,
            target_sdk: self.target_sdk,
            platform: self.platform.clone(),
            uses_installed_platforms: !self.no_platform,
            modules: self.modules.to_options(),
            ..Options::default()
        }
    }

    pub fn mapping(&self) -> clinit_check::Result<Option<Mapping>> {
        self.mapping.as_deref().map(Mapping::read).transpose()
    }
}

/// The entries of a class path. As `java` does, it passes over those that are absent, but it says so.
///
/// An entry `dir/*` stays as it is, so that the check knows which jars have no fixed order.
pub fn present_entries(path: &OsStr) -> Vec<PathBuf> {
    let is_present = |entry: &PathBuf| expand_wildcard(entry.clone()).iter().any(|file| file.exists());
    let (present, absent): (Vec<_>, Vec<_>) = class_path_entries(path).partition(is_present);
    for entry in absent {
        terminal::warning(format_args!("{}: no such entry of the class path", entry.display()));
    }
    present
}
