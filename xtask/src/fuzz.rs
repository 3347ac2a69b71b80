//! Fuzzes targets one after another, and prints the table of docs/limits.md.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::workspace_root;

#[derive(clap::Args)]
pub struct Args {
    /// The targets, in the order in which to fuzz them [default: all]
    targets: Vec<String>,

    /// The CPU time for each target
    #[arg(long, default_value_t = 20.0)]
    minutes: f64,

    /// The wall time after which one input counts as a hang. Raise it on a busy machine
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    timeout: u32,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let known = build_and_list_targets()?;
    for target in &args.targets {
        ensure!(known.contains(target), "{target}: no such target; there are {}", known.join(", "));
    }
    println!("| Target | CPU minutes | Executions | Accepted |\n|---|--:|--:|--:|");
    let mut failed = Vec::new();
    for target in if args.targets.is_empty() { &known } else { &args.targets } {
        match fuzz(target, args)? {
            Some(Tally { executions, accepted }) => {
                let share = 100.0 * accepted as f64 / executions as f64;
                println!("| `{target}` | {} | {} | {share:.0}% |", args.minutes, with_commas(executions));
            }
            None => failed.push(format!("fuzz/artifacts/{target}.log")),
        }
    }
    ensure!(failed.is_empty(), "some targets stopped early; see {}", failed.join(", "));
    Ok(())
}

fn fuzz_run() -> Command {
    Command::new(workspace_root().join("fuzz/run"))
}

fn build_and_list_targets() -> anyhow::Result<Vec<String>> {
    eprintln!("Building the fuzzer");
    let listing = fuzz_run().output().context("cannot start fuzz/run")?;
    let targets = Vec::from_iter(str::from_utf8(&listing.stdout)?.split_whitespace().map(str::to_owned));
    ensure!(!targets.is_empty(), "cannot build the fuzzer:\n{}", String::from_utf8_lossy(&listing.stderr));
    Ok(targets)
}

struct Tally {
    executions: u64,
    accepted: u64,
}

/// `None` if the target stopped before its time was up, as it does when it finds a fault.
fn fuzz(target: &str, args: &Args) -> anyhow::Result<Option<Tally>> {
    let artifacts = workspace_root().join("fuzz/artifacts");
    fs::create_dir_all(&artifacts)?;
    let mut command = fuzz_run();
    command.arg(target).arg(format!("-timeout={}", args.timeout));
    command.env("CLINIT_FUZZ_CPU_SECONDS", (args.minutes * 60.0).ceil().to_string());
    let output =
        command.stdin(Stdio::null()).stderr(File::create(artifacts.join(format!("{target}.log")))?).output()?;
    if !output.status.success() {
        return Ok(None);
    }
    let (executions, accepted) = str::from_utf8(&output.stdout)?.trim().split_once(' ').context("it gave no tally")?;
    Ok(Some(Tally { executions: executions.parse()?, accepted: accepted.parse()? }))
}

fn with_commas(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}
