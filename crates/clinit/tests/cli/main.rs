//! Tests of the `clinit` binary, one module for each command.

#[cfg(target_os = "linux")]
mod android;
#[cfg(target_os = "linux")]
mod app;
#[cfg(target_os = "linux")]
mod call;
mod check;
#[cfg(target_os = "linux")]
mod class_path;
#[cfg(target_os = "linux")]
mod compiler;
#[cfg(target_os = "linux")]
mod dexopt;
#[cfg(target_os = "linux")]
mod drop_in;
#[cfg(target_os = "linux")]
mod fragments;
#[cfg(target_os = "linux")]
mod hostile;
#[cfg(target_os = "linux")]
mod hotfix;
#[cfg(target_os = "linux")]
mod kept_files;
mod manual;
#[cfg(target_os = "linux")]
mod odd_classes;
#[cfg(target_os = "linux")]
mod odd_code;
mod odd_dex;
#[cfg(target_os = "linux")]
mod platform;
#[cfg(target_os = "linux")]
mod real_programs;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod run_reports;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod snapshot;
#[cfg(target_os = "linux")]
mod trace;
#[cfg(target_os = "linux")]
mod unloading;
#[cfg(target_os = "linux")]
mod zygote;

use std::path::Path;
use std::process::Command;

use clinit_testkit::Outcome;

/// The binary, set to work in `folder` and to keep away from the user's cache and platforms.
fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clinit"));
    command.current_dir(folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.env("XDG_DATA_HOME", env!("CARGO_TARGET_TMPDIR"));
    // Cargo sets it, and Android's loaders would list its folders in their errors.
    command.env_remove("LD_LIBRARY_PATH");
    command
}

fn clinit(folder: &Path, args: &[&str]) -> Outcome {
    clinit_testkit::run(command(folder).args(args))
}
