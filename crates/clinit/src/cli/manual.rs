//! `clinit completions` and `clinit man`: what a package installs beside the binary.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clinit_container::{OutputKind, write_whole};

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
    match args.output {
        Some(folder) => write_pages(&folder)?,
        None => terminal::print(str::from_utf8(&render(&Man::new(Cli::command()))?)?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn write_pages(folder: &Path) -> anyhow::Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let commands = cli.get_subcommands().filter(|command| !command.is_hide_set()).chain([&cli]);
    let pages: Vec<_> = commands.cloned().map(Man::new).collect();
    for page in &pages {
        OutputKind::ManPage.require_replaceable(&folder.join(page.get_filename()), &[])?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    for page in &pages {
        write_whole(&folder.join(page.get_filename()), &render(page)?)?;
    }
    Ok(())
}

fn render(page: &Man) -> io::Result<Vec<u8>> {
    let mut roff = Vec::new();
    page.render(&mut roff).map(|()| roff)
}
