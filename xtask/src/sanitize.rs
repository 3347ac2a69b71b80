//! `cargo xtask sanitize`: the unsafe code under Miri, and the scenarios under ThreadSanitizer.

use std::env::consts::ARCH;
use std::process::Command;

use anyhow::{Context, ensure};

#[derive(clap::Subcommand)]
pub enum Tool {
    /// Interpret the tests of the heap and of native buffers, which is the unsafe code that needs no JDK and no file
    Miri,
    /// Run scenarios on a build that reports data races
    Threads {
        /// Only the scenarios that have this in their name
        filter: Option<String>,
    },
}

pub fn run(tool: &Tool) -> anyhow::Result<()> {
    match tool {
        Tool::Miri => finish(nightly("miri test --lib --package clinit-heap --package clinit-os -- --skip locale")),
        Tool::Threads { filter } => find_races(filter.as_deref()),
    }
}

fn find_races(filter: Option<&str>) -> anyhow::Result<()> {
    let target = format!("{ARCH}-unknown-linux-gnu");
    // The standard library is built too, or the sanitizer would not see its locks.
    let mut build = nightly(&format!("build -Zbuild-std --package clinit --target {target}"));
    build.env("RUSTFLAGS", "-Zsanitizer=thread");
    finish(build)?;

    let executable = crate::workspace_root().join(format!("{TARGET_FOLDER}/{target}/debug/clinit"));
    let mut test = Command::new(env!("CARGO"));
    test.current_dir(crate::workspace_root()).args(["test", "--test", "scenarios", "--"]).args(filter);
    // The sanitizer cannot follow a fork, nor see how compiled code synchronises.
    test.args(["--skip", "zygote", "--skip", "compiled"]);
    test.env("CLINIT_TEST_EXECUTABLE", executable).env("TSAN_OPTIONS", "halt_on_error=1");
    finish(test)
}

const TARGET_FOLDER: &str = "target/sanitize";

fn nightly(arguments: &str) -> Command {
    let mut cargo = Command::new("rustup");
    cargo.args(["run", "nightly", "cargo"]).args(arguments.split(' '));
    cargo.current_dir(crate::workspace_root()).env("CARGO_TARGET_DIR", TARGET_FOLDER);
    cargo
}

fn finish(mut command: Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
