//! What `call` and `app` share: the options of the sandbox, and the words and statuses for how a worker ends.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow};
use clinit_container::{Jdk, write_whole};
use clinit_launch::{Containment, VmSettings};
use clinit_sandbox::{Caps, Ending, Files, Notice, Policy, StartError};
use serde::de::IgnoredAny;
use tempfile::TempDir;

use super::java_options::{JavaOptions, size};
use super::launch::DeviceOptions;
use super::options::JdkOption;
use super::terminal;

/// As `timeout` has it.
const TIMED_OUT: u8 = 124;

/// The options of a command that runs its code in a worker.
#[derive(clap::Args)]
pub struct WorkerOptions {
    #[command(flatten)]
    jdk: JdkOption,

    #[command(flatten)]
    device: DeviceOptions,

    #[command(flatten)]
    sandbox: SandboxOptions,

    #[command(flatten)]
    java: JavaOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sandbox options")]
struct SandboxOptions {
    /// Let the code read this file or folder
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,

    /// Let the code read and change the files in this folder
    #[arg(long, value_name = "DIR")]
    allow_write: Vec<PathBuf>,

    /// Let the code see this environment variable
    #[arg(long, value_name = "NAME", value_parser = variable_name)]
    allow_env: Vec<String>,

    /// Let the code open Internet sockets
    #[arg(long)]
    allow_network: bool,

    /// Let the code start processes, which stay in the sandbox
    #[arg(long)]
    allow_processes: bool,

    /// Let the code load native libraries
    #[arg(long)]
    allow_native: bool,

    /// The most memory that the code may take outside the heap [default: 1g]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,

    /// The most threads and processes that may run at once [default: 512]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(8..))]
    max_threads: Option<u64>,

    /// The most that an app or one call may print, and the largest result [default: 64m]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_output: Option<usize>,

    /// The most that the code may write to files [default: 1g]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_disk: Option<usize>,

    /// Run the code with all your own rights and no caps
    #[arg(long)]
    no_sandbox: bool,
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a number of seconds, such as 5 or 0.2".into())
}

fn variable_name(text: &str) -> Result<String, String> {
    if text.is_empty() || text.contains('=') {
        return Err("expected a variable's name; its value comes from the environment".into());
    }
    Ok(text.to_owned())
}

impl SandboxOptions {
    fn policy(&self) -> anyhow::Result<Option<Policy>> {
        let existing = |option: &str, paths: &[PathBuf]| -> anyhow::Result<Vec<PathBuf>> {
            let resolve = |path: &PathBuf| path.canonicalize().with_context(|| format!("{option} {}", path.display()));
            paths.iter().map(resolve).collect()
        };
        let defaults = Caps::default();
        let bytes = |given: Option<usize>, default| given.map_or(default, |bytes| bytes as u64);
        let policy = Policy {
            files: Files {
                read: existing("--allow-read", &self.allow_read)?,
                write: existing("--allow-write", &self.allow_write)?,
            },
            variables: self.allow_env.clone(),
            network: self.allow_network,
            processes: self.allow_processes,
            native_code: self.allow_native,
            caps: Caps {
                memory: bytes(self.max_memory, defaults.memory),
                threads: self.max_threads.unwrap_or(defaults.threads),
                output: bytes(self.max_output, defaults.output),
                disk: bytes(self.max_disk, defaults.disk),
            },
        };
        Ok((!self.no_sandbox).then_some(policy))
    }
}

impl WorkerOptions {
    /// Has `supervise` run a worker on `inputs`, and gives the exit status.
    pub fn run(
        &self,
        inputs: Vec<PathBuf>,
        timeout: Option<Duration>,
        supervise: impl FnOnce(VmSettings, Containment) -> anyhow::Result<u8>,
    ) -> anyhow::Result<u8> {
        let jdk = Jdk::find(self.jdk.jdk.as_deref())?.home().to_owned();
        self.java.warn_of_unheeded();
        let mut settings = VmSettings::new(jdk, inputs, self.device.machine(), self.java.run_options());
        let mut containment = Containment { policy: self.sandbox.policy()?, timeout };
        let trace = self.java.trace.as_deref().map(|path| TraceRelay::new(path, &mut settings, &mut containment));
        let trace = trace.transpose()?;

        let status = supervise(settings, containment).or_else(|error| match error.downcast()? {
            StartError::Ended(ending) => {
                terminal::error(describe_ending("the worker", &ending));
                Ok(status_of(&ending))
            }
            error @ StartError::Unenforceable(_) => Err(anyhow!("{error}; --no-sandbox runs code that you trust")),
            error => Err(error.into()),
        })?;
        trace.map_or(Ok(()), TraceRelay::deliver)?;
        Ok(status)
    }
}

/// A file for a worker to write. It may not write beside the user's files, so this one has a folder of its own.
pub struct WorkerFile(TempDir);

impl WorkerFile {
    /// `purpose` is for the error.
    pub fn new(purpose: &str, containment: &mut Containment) -> anyhow::Result<WorkerFile> {
        let folder = tempfile::tempdir().with_context(|| format!("cannot make a folder for the {purpose}"))?;
        if let Some(policy) = &mut containment.policy {
            policy.files.write.push(folder.path().to_owned());
        }
        Ok(WorkerFile(folder))
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("output.json")
    }

    /// `None` if the worker has left no text there. To open a pipe that it has left would wait for ever.
    pub fn read(&self) -> Option<String> {
        Some(self.path()).filter(|path| path.is_file()).and_then(|path| fs::read_to_string(path).ok())
    }
}

/// `--trace` for a worker.
struct TraceRelay<'a> {
    destination: &'a Path,
    file: WorkerFile,
}

impl<'a> TraceRelay<'a> {
    fn new(destination: &'a Path, settings: &mut VmSettings, containment: &mut Containment) -> anyhow::Result<Self> {
        let file = WorkerFile::new("trace", containment)?;
        settings.java.trace = Some(file.path());
        Ok(TraceRelay { destination, file })
    }

    fn deliver(self) -> anyhow::Result<()> {
        let is_json = |trace: &String| serde_json::from_str::<IgnoredAny>(trace).is_ok();
        match self.file.read().filter(is_json) {
            Some(trace) => write_whole(self.destination, terminal::escape_json(&trace).as_bytes())?,
            None => terminal::warning(format_args!("{}: the worker left no trace", self.destination.display())),
        }
        Ok(())
    }
}

pub fn show_notice(notice: Notice) {
    match notice {
        Notice::Warning(text) => terminal::warning(text),
        Notice::Note(text) => terminal::note(text),
    }
}

/// Whether a stack trace has the words with which the kernel refuses something.
pub fn may_have_refused(trace: &str) -> bool {
    ["Operation not permitted", "Permission denied", "AccessDeniedException"].iter().any(|words| trace.contains(words))
}

pub fn describe_ending(subject: &str, ending: &Ending) -> String {
    let option = match ending {
        Ending::Memory(_) => "--max-memory",
        Ending::Threads(_) => "--max-threads",
        Ending::Output(_) => "--max-output",
        Ending::Disk(_) => "--max-disk",
        Ending::TimedOut(_) | Ending::Garbled | Ending::Died(_) => return format!("{subject} {ending}"),
    };
    format!("{subject} {ending}; {option} raises the cap")
}

pub fn status_of(ending: &Ending) -> u8 {
    if matches!(ending, Ending::TimedOut(_)) { TIMED_OUT } else { 1 }
}
