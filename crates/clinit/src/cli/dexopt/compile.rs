//! The part of `dexopt` that needs a VM: verifying class files, and compiling.

use std::env;
use std::fmt::Write;
use std::path::PathBuf;

use clinit_container::Jdk;
use clinit_device::Machine;
use clinit_jdk::RunOptions;
use clinit_launch::{Compilation, Startup, Workshop};
use clinit_vm::Selection;

use super::{Filter, Input, verdicts};
use crate::cli::report::count;
use crate::cli::terminal::{self, Safe};

/// Says what it has done.
pub fn run(
    jdk: Jdk,
    machine: Option<Machine>,
    paths: &[PathBuf],
    inputs: &[Input],
    filter: Filter,
) -> anyhow::Result<String> {
    let class_path = Some(env::join_paths(paths)?.to_string_lossy().into_owned());
    let startup = Startup::new(jdk, machine, RunOptions { class_path, ..RunOptions::default() }, true);
    let selection = match filter {
        Filter::Verify => None,
        Filter::SpeedProfile => Compilation::is_stored(&startup).then_some(Selection::ByProfile),
        Filter::Speed => Some(Selection::All),
    };
    if selection.is_none() && startup.machine.is_some() {
        return Ok(String::new());
    }
    clinit_jdk::on_vm_stack(|| link_and_compile(startup, inputs, selection))?
}

fn link_and_compile(startup: Startup, inputs: &[Input], selection: Option<Selection>) -> anyhow::Result<String> {
    let (is_android, mut workshop, mut summary) = (startup.machine.is_some(), Workshop::open(startup)?, String::new());
    let linked = Vec::from_iter(inputs.iter().map(|(_, names)| workshop.link(names)));
    for ((file, _), linked) in inputs.iter().zip(&linked).filter(|_| !is_android) {
        linked.rejected.iter().for_each(terminal::warning);
        summary += &verdicts(file, linked.classes.len(), linked.deferred, linked.rejected.len());
    }
    let compiled = match selection.map(|selection| workshop.compile(&linked, selection)).transpose() {
        // Verifying is the default's main job, and that has been done.
        Err(error) if matches!(selection, Some(Selection::ByProfile)) => {
            terminal::warning(format_args!("nothing was compiled: {error:#}"));
            None
        }
        compiled => compiled?,
    };
    for ((file, _), methods) in inputs.iter().zip(compiled.into_iter().flatten()) {
        writeln!(summary, "{}: {} compiled", Safe(file.display()), count(methods, "method"))?;
    }
    Ok(summary)
}
