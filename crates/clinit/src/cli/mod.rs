//! The command line. Each command has a file with its `Args` and a `run` function.
//!
//! An `Err` from a command means that clinit could not do what was asked: it is printed, and the exit status is 2.

#[cfg(target_os = "linux")]
mod app;
mod argument_file;
#[cfg(target_os = "linux")]
mod boot_options;
mod cache;
#[cfg(target_os = "linux")]
mod call;
mod check;
mod dexopt;
mod hotspot_flags;
#[cfg(target_os = "linux")]
pub mod java_options;
#[cfg(target_os = "linux")]
mod launch;
mod loaders;
mod manual;
mod module_options;
mod multidex;
mod option_variables;
mod options;
mod outputs;
mod patch;
mod platform;
mod progress;
pub(crate) mod report;
#[cfg(unix)]
mod resource_limits;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod run_reports;
#[cfg(target_os = "linux")]
mod sandbox;
pub(crate) mod sarif;
mod spelling;
pub mod terminal;
#[cfg(target_os = "linux")]
mod vm_options;
pub(crate) mod walk;
mod which;
#[cfg(target_os = "linux")]
mod zygote;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::option_variables::Variable;

const EXAMPLES: &str = "\
Examples:
  clinit run -cp app.jar com.example.Main
  clinit check app.apk";

/// A class-loading runtime and link checker for Java and Android
#[derive(Parser)]
#[command(name = "clinit", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(target_os = "linux")]
    Run(Box<run::Args>),
    #[cfg(target_os = "linux")]
    App(Box<app::Args>),
    #[cfg(target_os = "linux")]
    Call(Box<call::Args>),
    Check(check::Args),
    Which(which::Args),
    Patch(patch::Args),
    Multidex(multidex::Args),
    Dexopt(dexopt::Args),
    #[cfg(target_os = "linux")]
    Zygote(Box<zygote::Args>),
    Platform(platform::Args),
    Cache(cache::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            #[cfg(target_os = "linux")]
            Command::Run(args) => run::run(*args),
            #[cfg(target_os = "linux")]
            Command::App(args) => app::run(*args),
            #[cfg(target_os = "linux")]
            Command::Call(args) => call::run(*args),
            Command::Check(args) => check::run(args),
            Command::Which(args) => which::run(args),
            Command::Patch(args) => patch::run(args),
            Command::Multidex(args) => multidex::run(args),
            Command::Dexopt(args) => dexopt::run(args),
            #[cfg(target_os = "linux")]
            Command::Zygote(args) => zygote::run(*args),
            Command::Platform(args) => platform::run(args),
            Command::Cache(args) => cache::run(args),
            Command::Completions(args) => manual::completions(args),
            Command::Man(args) => manual::man(args),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    #[cfg(unix)]
    resource_limits::prepare_process();
    let arguments = Vec::from_iter(arguments());
    let variables = variables_for(&arguments);
    variables.iter().for_each(Variable::announce);
    parse(&arguments, &variables).and_then(Command::run).unwrap_or_else(|error| fail(error).into())
}

/// Those of the process. Under the name `java`, the binary is `clinit run`.
fn arguments() -> impl Iterator<Item = OsString> {
    let mut arguments = std::env::args_os();
    let name = arguments.next().unwrap_or_default();
    let is_java = std::path::Path::new(&name).file_stem().is_some_and(|stem| stem == "java");
    [name].into_iter().chain(is_java.then(|| "run".into())).chain(arguments)
}

/// Only `run` takes options from the environment.
fn variables_for(arguments: &[OsString]) -> Vec<Variable> {
    let is_jdk_8 = || match parse(arguments, &[]) {
        #[cfg(target_os = "linux")]
        Ok(Command::Run(args)) => args.vm.find_jdk().is_ok_and(|jdk| jdk.release() == 8),
        _ => false,
    };
    if arguments.get(1).is_some_and(|command| command == "run") { Variable::all(is_jdk_8) } else { Vec::new() }
}

fn parse(arguments: &[OsString], variables: &[Variable]) -> anyhow::Result<Command> {
    let mut cli = match arguments.get(1) {
        // Describing the other commands too would be a tenth of a run in a zygote.
        #[cfg(target_os = "linux")]
        Some(name) if name == "run" => {
            clap::Command::new("clinit").subcommand(<run::Args as clap::Args>::augment_args(clap::Command::new("run")))
        }
        _ => Cli::command(),
    };
    let arguments = spelling::normalise(&cli, arguments, variables)?;
    let matches = cli.try_get_matches_from_mut(arguments).unwrap_or_else(|usage| usage.exit());
    if let Some((name, options)) = matches.subcommand() {
        outputs::require_replaceable(cli.find_subcommand(name).expect("it has just been matched"), options)?;
    }
    Ok(Cli::from_arg_matches(&matches)?.command)
}

/// Prints why clinit could not do what was asked, and gives the exit status for that.
fn fail(error: anyhow::Error) -> u8 {
    terminal::error(format_args!("{error:#}"));
    2
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;

    #[test]
    fn every_command_shows_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&format!("clinit {}", command.get_name())), "{}", command.get_name());
        }
    }
}
