//! What takes the place of `compile.rs` on a system where clinit runs no code.

use std::path::PathBuf;

use anyhow::ensure;
use clinit_container::Jdk;
use clinit_device::Machine;

use super::{Filter, Input};

/// No run has left a profile here, so `speed-profile` has nothing to compile.
pub fn run(_: Jdk, machine: Option<Machine>, _: &[PathBuf], _: &[Input], filter: Filter) -> anyhow::Result<String> {
    ensure!(machine.is_some() && filter != Filter::Speed, "jars and `--compiler-filter speed` need Linux");
    Ok(String::new())
}
