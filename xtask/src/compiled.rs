//! `cargo xtask compiled`: the tests of behaviour again, with each method compiled at its first call.

use std::process::Command;

use anyhow::{Context, ensure};

const OPTIONS: [&str; 3] = ["-Xcomp", "-Xcomp --deopt-stress", "-Xcomp --gc-stress"];

pub fn run() -> anyhow::Result<()> {
    test("scenarios", "::compiled", ("CLINIT_TEST_ALL_COMPILED", "1"))?;
    OPTIONS.into_iter().try_for_each(|options| test("differential", "", ("CLINIT_TEST_RUN_OPTIONS", options)))
}

fn test(suite: &str, filter: &str, (variable, value): (&str, &str)) -> anyhow::Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(crate::workspace_root()).env(variable, value);
    cargo.args(["test", "--release", "--package", "clinit", "--test", suite, "--", filter]);
    ensure!(cargo.status().context("cannot start cargo")?.success(), "{suite} failed with {variable}={value}");
    Ok(())
}
