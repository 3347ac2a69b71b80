//! Build chores, run as `cargo xtask CHORE`. Each chore has a file of its own.

mod agree;
mod api_table;
mod compiled;
mod corpus;
mod example;
mod framework;
mod fuzz;
mod jdks;
mod oracle;
mod plugins;
mod sanitize;
mod tidy;

use std::path::{Path, PathBuf};

use clap::Parser;

/// Build chores for clinit
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Hold run, check, which and java against each other on generated programs, in a release build
    Agree(agree::Args),
    /// Generate the table of the Android API that clinit embeds (needs Maven, and downloads 2 GB)
    ApiTable {
        /// The homes of JDK 8, 17, 21 and 25, parted by `:`
        #[arg(value_delimiter = ':', required = true)]
        jdks: Vec<PathBuf>,
    },
    /// Run the scenarios and the generated programs with everything compiled, also under stress, in a release build
    Compiled,
    /// Score `check` on the real class paths and apps of corpus/ (needs Maven and npm)
    Corpus(corpus::Args),
    /// Rebuild the dex files of examples/hotfix
    Example,
    /// Rebuild the jars of Android classes from java/, with every javac warning as an error
    Framework(framework::Args),
    /// Fuzz targets for some CPU time each, and print the table for docs/limits.md (needs a C++ compiler)
    Fuzz(fuzz::Args),
    /// Print the homes of JDK 8, 11, 17, 21 and 25 for CLINIT_TEST_JDKS, installing those that are missing with micromamba
    Jdks,
    /// Hold the built-in Android classes against the real ones of every level (needs Maven, and downloads 2 GB)
    Oracle,
    /// Build the Maven and Gradle plugins, and test them on plugins/samples (needs Maven and Gradle)
    Plugins(plugins::Args),
    /// Look for undefined behaviour and data races (needs nightly Rust, with the components miri and rust-src)
    #[command(subcommand)]
    Sanitize(sanitize::Tool),
    /// Check that dependencies point one way, between crates and between the folders of each
    Tidy,
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Agree(args) => agree::run(&args),
        Chore::ApiTable { jdks } => api_table::run(&jdks),
        Chore::Compiled => compiled::run(),
        Chore::Corpus(args) => corpus::run(&args),
        Chore::Example => example::run(),
        Chore::Framework(args) => framework::run(&args),
        Chore::Fuzz(args) => fuzz::run(&args),
        Chore::Jdks => jdks::run(),
        Chore::Oracle => oracle::run(),
        Chore::Plugins(args) => plugins::run(&args),
        Chore::Sanitize(tool) => sanitize::run(&tool),
        Chore::Tidy => tidy::run(),
    }
}

/// The root of the checkout.
fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask sits in the workspace")
}
