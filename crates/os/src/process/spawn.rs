//! Starting a process.

use std::ffi::{OsStr, OsString};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::io::Errno;

use crate::descriptor::Fd;
use crate::error::{IO_EXCEPTION, describe, errno_of};

/// Where a program is looked for when there is no `PATH`.
const DEFAULT_PATH: &str = ":/bin:/usr/bin";

pub fn process(class: &mut ClassNatives) {
    class.nothing_to_do("init").add("forkAndExec", fork_and_exec);
}

struct Launch {
    program: OsString,
    arguments: Vec<OsString>,
    /// Each as `NAME=VALUE`. `None` passes on this process's.
    environment: Option<Vec<OsString>>,
    folder: Option<PathBuf>,
    /// What the child gets as its streams. [`Fd::CLOSED`] asks for a pipe.
    streams: [Fd; 3],
    merges_errors: bool,
}

#[allow(clippy::too_many_arguments, reason = "the JDK's signature")]
fn fork_and_exec(
    t: &mut Thread,
    _: Obj,
    _mechanism: i32,
    _helper: Option<Obj>,
    program: Obj,
    arguments: Obj,
    _argument_count: i32,
    environment: Option<Obj>,
    _variable_count: i32,
    folder: Option<Obj>,
    streams: Obj,
    merges_errors: bool,
) -> Result<i32> {
    let launch = Launch {
        program: strings_in(t, program).swap_remove(0),
        arguments: strings_in(t, arguments),
        environment: environment.map(|block| strings_in(t, block)),
        folder: folder.map(|folder| strings_in(t, folder).swap_remove(0).into()),
        streams: [0, 1, 2].map(|index| Fd(t.heap.element(streams, index))),
        merges_errors,
    };
    let (id, own_ends) = t.blocking(|| launch.start()).map_err(|error| {
        let (errno, text) = (errno_of(&error).raw_os_error(), describe(errno_of(&error)));
        match t.jdk_release() {
            ..25 => t.throw(IO_EXCEPTION, format_args!("error={errno}, {text}")),
            _ => t.throw(IO_EXCEPTION, format_args!("Exec failed, error: {errno} ({text}) ")),
        }
    })?;
    t.heap.set_elements(streams, 0, &own_ends.map(|end| end.map_or(Fd::CLOSED, Fd::from).0));
    Ok(id as i32)
}

/// The strings in a `byte[]`, each of which ends with a zero.
fn strings_in(t: &Thread, block: Obj) -> Vec<OsString> {
    let block = t.heap.elements::<u8>(block);
    let strings = block.split_inclusive(|&byte| byte == 0);
    strings.map(|string| OsString::from_vec(string[..string.len() - 1].to_vec())).collect()
}

impl Launch {
    /// Gives the child's id, and our ends of its pipes.
    fn start(&self) -> io::Result<(u32, [Option<OwnedFd>; 3])> {
        let [(input, to_input), (output, from_output), (errors, from_errors)] =
            [self.stream(0)?, self.stream(1)?, self.stream(2)?];
        let errors = if self.merges_errors { output.try_clone()? } else { errors };
        let spawn = |command: &mut Command| {
            command.stdin(input.try_clone()?).stdout(output.try_clone()?).stderr(errors.try_clone()?);
            self.configure(command).spawn().map(|child| child.id())
        };
        let mut failure = Errno::NOENT;
        for path in self.candidates() {
            let started = match spawn(Command::new(&path).arg0(&self.program)) {
                // A script with no `#!` line is the shell's to run.
                Err(error) if errno_of(&error) == Errno::NOEXEC => spawn(Command::new("/bin/sh").arg(&path)),
                other => other,
            };
            match started {
                Ok(id) => return Ok((id, [to_input, from_output, from_errors])),
                Err(error) if errno_of(&error) == Errno::ACCESS => failure = Errno::ACCESS,
                Err(error) => return Err(error),
            }
        }
        Err(failure.into())
    }

    /// The child's end of a stream, and ours if it is a pipe.
    fn stream(&self, index: usize) -> io::Result<(OwnedFd, Option<OwnedFd>)> {
        if self.streams[index] != Fd::CLOSED {
            return Ok((self.streams[index].as_fd().try_clone_to_owned()?, None));
        }
        let (source, sink) = io::pipe()?;
        Ok(if index == 0 { (source.into(), Some(sink.into())) } else { (sink.into(), Some(source.into())) })
    }

    /// Java searches its own `PATH`, where `Command` would search the child's.
    fn candidates(&self) -> Vec<PathBuf> {
        if self.program.as_bytes().contains(&b'/') {
            return vec![self.program.clone().into()];
        }
        let folders = env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into());
        let paths = env::split_paths(&folders).map(|folder| Path::new(".").join(folder).join(&self.program));
        paths.filter(|path| self.folder.clone().unwrap_or_default().join(path).is_file()).collect()
    }

    fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        if let Some(variables) = &self.environment {
            command.env_clear().envs(variables.iter().filter_map(|variable| split_variable(variable)));
        }
        command.args(&self.arguments)
    }
}

pub fn split_variable(variable: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let (name, value) = variable.as_bytes().split_at(variable.as_bytes().iter().position(|&byte| byte == b'=')?);
    Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..])))
}
