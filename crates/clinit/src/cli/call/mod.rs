//! `clinit call`: call one method in a sandbox, and print its result.

mod session;
mod streams;
mod supervisor;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clinit_call::{Caller, Package, Request};
use clinit_container::{Jdk, split_class_path};
use clinit_device::ClassPath;
use clinit_launch::Startup;
use clinit_sandbox::Policy;

use self::session::{Mode, Session};
use super::java_options::JavaOptions;
use super::launch::DeviceOptions;
use super::options::{Format, FormatOption, JdkOption};
use super::terminal;
use crate::call::{install, with_class_path};

const EXAMPLES: &str = "\
Arguments are read by their parameter's type: byte arrays as hex, other arrays as JSON. A Context is supplied.

Examples:
  clinit call -cp app.apk com.example.Vault.decrypt 8fa3c1 7
  clinit call -cp app.apk 'kotlin.text.StringsKt.padStart(String,int,char)' 7 3 0
  echo '[\"8fa3c1\", 7]' | clinit call -cp app.apk --batch 'La/b;->c([BI)Ljava/lang/String;'";

/// Call one method in a sandbox and print its result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// (-cp, -classpath) APKs, dex files, jars and folders, parted by `:`
    #[arg(long, value_name = "PATH", overrides_with = "class_path")]
    class_path: String,

    /// Class.method, with parameter types if it is overloaded, or a smali signature
    #[arg(required_unless_present = "batch")]
    method: Option<String>,

    /// The method's arguments
    #[arg(value_name = "ARG", allow_negative_numbers = true, conflicts_with = "batch")]
    arguments: Vec<String>,

    /// For an instance method, an argument of the constructor; repeat it for each
    #[arg(long, value_name = "ARG", allow_negative_numbers = true)]
    new: Vec<String>,

    /// Read requests from standard input and reply to each, as JSON lines
    #[arg(long)]
    batch: bool,

    /// Exit with status 124 if a call takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    format: FormatOption,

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
    /// Let the code change the files in this folder
    #[arg(long, value_name = "DIR")]
    allow_write: Vec<PathBuf>,

    /// Let the code open sockets
    #[arg(long)]
    allow_network: bool,

    /// Let the code start processes, which stay in the sandbox
    #[arg(long)]
    allow_processes: bool,

    /// Let the code load native libraries
    #[arg(long)]
    allow_native: bool,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a number of seconds, such as 5 or 0.2".into())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (startup, package) = prepare(&args)?;
    let policy = args.sandbox.policy()?;
    let texts = |words: Vec<String>| words.into_iter().map(Into::into).collect();
    let request = Request {
        method: args.method.unwrap_or_default(),
        arguments: texts(args.arguments),
        constructor_arguments: texts(args.new),
    };
    let mode = match args.format.format {
        _ if args.batch => Mode::Batch,
        Format::Json => Mode::Json,
        Format::Text => Mode::Text,
    };
    supervisor::run(&startup, &policy, args.timeout, Session { caller: Caller::new(package), request, mode })
}

/// Does all the writing that the sandbox will forbid.
fn prepare(args: &Args) -> anyhow::Result<(Startup, Option<Package>)> {
    let (jdk, path) = (Jdk::find(args.jdk.jdk.as_deref())?, split_class_path(args.class_path.as_ref()));
    let options = with_class_path(args.java.run_options(), &path)?;
    let mut installed = install(&jdk, &args.device.machine(), &path)?;
    installed.iter().flat_map(|path| &path.notices).for_each(terminal::warning);
    if args.sandbox.allow_native {
        installed.iter_mut().try_for_each(ClassPath::extract_libraries)?;
    }
    let package = installed.as_ref().map(Package::of);
    Ok((Startup::new(jdk, installed.map(|path| path.machine), options, args.device.uses_cache()), package))
}

impl SandboxOptions {
    fn policy(&self) -> anyhow::Result<Policy> {
        let resolve =
            |folder: &PathBuf| folder.canonicalize().with_context(|| format!("--allow-write {}", folder.display()));
        Ok(Policy {
            write: self.allow_write.iter().map(resolve).collect::<Result<_, _>>()?,
            network: self.allow_network,
            processes: self.allow_processes,
            native_code: self.allow_native,
        })
    }
}
