//! `clinit cache`: show or clear the user's cache.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Context;
use clinit_cache::{Shelf, cache_folder, limits};

use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
The cache is in XDG_CACHE_HOME if that is set. Clearing it leaves the default device, which holds apps' data.

Examples:
  clinit cache
  clinit cache clear";

/// Show or clear the cache of boot snapshots, optimised dex and compiled code
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(value_enum, default_value = "show")]
    action: Action,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Action {
    /// Print the cache's folder and size
    Show,
    /// Remove every cached file
    Clear,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = cache_folder().context("there is no cache folder: set HOME or XDG_CACHE_HOME")?;
    if let Action::Clear = args.action {
        clear()?;
    }
    let mut text = format!("{} (at most {})\n", Safe(folder.display()), megabytes(limits::CACHE));
    for shelf in Shelf::ALL {
        let files = shelf.files();
        let label = match shelf {
            Shelf::Snapshots => "boot snapshots",
            Shelf::OptimisedDex => "optimised dex",
            Shelf::CompiledCode => "compiled code",
        };
        writeln!(text, "  {label:14} {:5} {:>10}", files.len(), megabytes(files.iter().map(|file| file.bytes).sum()))?;
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn clear() -> anyhow::Result<()> {
    for file in Shelf::ALL.into_iter().flat_map(Shelf::files) {
        match fs::remove_file(&file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            outcome => outcome.with_context(|| format!("{}: cannot remove it", file.path.display()))?,
        }
    }
    Ok(())
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / f64::from(1 << 20))
}
