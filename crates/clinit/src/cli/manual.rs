//! `clinit completions` and `clinit man`: what a package installs beside the binary.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, terminal};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clinit completions bash > ~/.local/share/bash-completion/completions/clinit")]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: Shell,
}

pub fn completions(args: CompletionsArgs) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "clinit", &mut script);
    terminal::print(str::from_utf8(&script)?)?;
    Ok(ExitCode::SUCCESS)
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clinit man | man -l -\n  clinit man -o ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write clinit.1, clinit-run.1 and the others into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn man(args: ManArgs) -> anyhow::Result<ExitCode> {
    if let Some(folder) = args.output {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        terminal::print(str::from_utf8(&page)?)?;
    }
    Ok(ExitCode::SUCCESS)
}
