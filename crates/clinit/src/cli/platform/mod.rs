//! `clinit platform`: install, list and remove Android's real frameworks.

mod download;
mod maven_settings;

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clinit_device::{Release, platforms_folder};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
A platform is one API level's real framework: Robolectric's android-all, from Maven Central or the mirror in Maven's
settings. With it, run, app, call and check use Android's own classes at that level. No other command downloads.

Examples:
  clinit platform install 34
  clinit platform install 34 --from android-all-14-robolectric-10818077.jar
  clinit platform list";

/// Install, list or remove Android's real framework for an API level
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download a level's framework, check it and install it
    Install {
        /// The API level
        #[arg(value_name = "LEVEL", value_parser = release)]
        release: Release,

        /// Take the jar from this file, and download nothing
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
    },
    /// Show each level, and whether it is installed
    List,
    /// Remove a level's framework
    Remove {
        /// The API level
        #[arg(value_name = "LEVEL", value_parser = release)]
        release: Release,
    },
}

fn release(level: &str) -> Result<Release, String> {
    level.parse().ok().and_then(Release::installable).ok_or_else(|| {
        let levels = Vec::from_iter(Release::all_installable().map(|release| release.level.to_string()));
        format!("there are platforms for the API levels {}", levels.join(", "))
    })
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = match args.action {
        Action::Install { release, from } => install(release, from.as_deref())?,
        Action::List => list()?,
        Action::Remove { release } => {
            ensure!(release.remove()?, "the platform of API {} is not installed", release.level);
            format!("Removed the platform of API {}\n", release.level)
        }
    };
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn install(release: Release, from: Option<&Path>) -> anyhow::Result<String> {
    let jar = match from {
        Some(file) => install_file(release, file)?,
        // Installing a jar over itself checks it.
        None => match release.installed().map(|jar| install_file(release, &jar)) {
            Some(Ok(jar)) => jar,
            _ => {
                let (content, address) = download::open(release)?;
                install_with_bar(release, content, &address)?
            }
        },
    };
    Ok(format!("Installed the platform of API {} as {}\n", release.level, Safe(jar.display())))
}

fn install_file(release: Release, file: &Path) -> anyhow::Result<PathBuf> {
    let name = file.display().to_string();
    install_with_bar(release, File::open(file).with_context(|| name.clone())?, &name)
}

/// The bar shows only on a terminal.
fn install_with_bar(release: Release, content: impl Read, source: &str) -> anyhow::Result<PathBuf> {
    let style = ProgressStyle::with_template("Installing [{bar:30}] {bytes}/{total_bytes}, {eta} left")?;
    let bar =
        ProgressBar::new(release.size).with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear);
    Ok(release.install(bar.wrap_read(content), source)?)
}

fn list() -> anyhow::Result<String> {
    let folder = platforms_folder().context("there is no folder to keep platforms in; set HOME or XDG_DATA_HOME")?;
    let mut text = format!("{}\n", Safe(folder.display()));
    for release in Release::all_installable() {
        let state = if release.installed().is_some() { "installed" } else { "-" };
        writeln!(text, "  API {}  {state:9} {:4} MB  {}", release.level, release.size >> 20, release.file_name())?;
    }
    Ok(text)
}
