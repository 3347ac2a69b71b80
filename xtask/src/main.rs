//! Build chores, run as `cargo xtask CHORE`. Each chore has a file of its own.

mod lint_java;

use std::path::Path;

use clap::Parser;

/// Build chores for clinit
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Compile the Java that clinit ships, with every javac warning as an error
    LintJava,
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::LintJava => lint_java::run(),
    }
}

/// The root of the checkout.
fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask sits in the workspace")
}
