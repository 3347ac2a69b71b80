//! `cargo xtask agree`: the property test of `crates/clinit/tests/differential`, on as many programs as are asked for.

use std::process::Command;

use anyhow::{Context, ensure};

#[derive(clap::Args)]
pub struct Args {
    /// How many programs to try
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,

    /// The seed of the first
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    from: u64,
}

pub fn run(&Args { count, from }: &Args) -> anyhow::Result<()> {
    let end = from.checked_add(count).context("the last seed does not fit 64 bits")?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(crate::workspace_root()).env("CLINIT_TEST_SEEDS", format!("{from}..{end}"));
    cargo.args(["test", "--release", "--package", "clinit", "--test", "differential"]);
    let status = cargo.args(["--", "the_commands_agree", "--nocapture"]).status().context("cannot start cargo")?;
    ensure!(status.success(), "the property test failed");
    Ok(())
}
