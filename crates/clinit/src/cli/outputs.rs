//! Before any command runs, makes sure that the files which it will write can be written without a loss.

use std::env::split_paths;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{Arg, ArgMatches, Command};
use clinit_container::{OutputKind, final_path};

/// What an option's file is to hold, if it names a file to write. `multidex` and `man` take a folder, and ask
/// [`OutputKind::require_replaceable`] about each file once they know the names.
fn output_kind(command: &Command, option: &Arg) -> Option<OutputKind> {
    match (command.get_name(), option.get_long()?) {
        ("patch", "output") => Some(OutputKind::Patch),
        ("patch", "installer") => Some(OutputKind::Installer),
        (_, "leaks") => Some(OutputKind::LeakReport),
        (_, "report") => Some(OutputKind::Page),
        (_, "trace") => Some(OutputKind::Trace),
        (_, "write-baseline") => Some(OutputKind::Baseline),
        (_, "write-preload") => Some(OutputKind::PreloadList),
        _ => None,
    }
}

/// Every other file that the command line names counts as an input, be it in a class path or a program's arguments.
pub fn require_replaceable(command: &Command, matches: &ArgMatches) -> anyhow::Result<()> {
    let mut targets = Vec::new();
    for option in command.get_arguments() {
        let Some(kind) = output_kind(command, option) else { continue };
        let Some(output) = values(matches, option).pop() else { continue };
        kind.require_replaceable(output, &inputs(command, matches))?;

        let target = final_path(output);
        let is_stream = target.exists() && !target.is_file();
        ensure!(is_stream || !targets.contains(&target), "{}: it is named for two outputs", output.display());
        targets.push(target);
    }
    Ok(())
}

fn inputs(command: &Command, matches: &ArgMatches) -> Vec<PathBuf> {
    let may_name_input = |option: &&Arg| {
        let takes_any_text = option.get_action().takes_values() && option.get_possible_values().is_empty();
        takes_any_text && output_kind(command, option).is_none()
    };
    let mut paths = Vec::new();
    for option in command.get_arguments().filter(may_name_input) {
        for value in values(matches, option) {
            paths.push(value.to_owned());
            paths.extend(split_paths(value));
        }
    }
    paths
}

fn values<'a>(matches: &'a ArgMatches, option: &Arg) -> Vec<&'a Path> {
    matches.get_raw(option.get_id().as_str()).into_iter().flatten().map(Path::new).collect()
}
