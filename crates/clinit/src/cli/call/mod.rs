//! `clinit call`: call one method in a sandbox, and print its result.

mod replies;

use std::io;
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clinit_call::{CallError, Calls, Target};
use clinit_container::split_class_path;

use self::replies::{Replies, print_text};
use super::options::{Format, FormatOption};
use super::sandbox::{WorkerOptions, seconds, show_notice};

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

    /// Start the app's own Application and providers first. It may then change its data folder, as under `clinit app`
    #[arg(long)]
    start_app: bool,

    /// Read requests from standard input and reply to each, as JSON lines
    #[arg(long)]
    batch: bool,

    /// Exit with status 124 if a call takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    format: FormatOption,

    #[command(flatten)]
    worker: WorkerOptions,
}

const CANNOT_PRINT: &str = "cannot write to standard output";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let target = Target {
        method: args.method.unwrap_or_default(),
        constructor_arguments: args.new.into_iter().map(Into::into).collect(),
    };
    let class_path = split_class_path(args.class_path.as_ref());
    let status = args.worker.run(class_path, args.timeout, |settings, containment| {
        let calls = Calls { settings, containment, target, starts_app: args.start_app };
        match args.format.format {
            _ if args.batch => run_batch(calls),
            Format::Json => call_for_json(calls, &args.arguments),
            Format::Text => print_text(calls.once_for_text(&args.arguments, &mut show_notice)?).context(CANNOT_PRINT),
        }
    });
    status.map(ExitCode::from)
}

fn call_for_json(calls: Calls, arguments: &[String]) -> anyhow::Result<u8> {
    let outcome = calls.once_for_json(arguments, &mut show_notice)?;
    if let Err(CallError::Refused(reason)) = outcome {
        anyhow::bail!(reason);
    }
    let mut replies = Replies::default();
    replies.add(None, outcome.as_deref().map_err(Clone::clone));
    replies.print().context(CANNOT_PRINT)?;
    Ok(replies.status)
}

fn run_batch(calls: Calls) -> anyhow::Result<u8> {
    let requests = io::stdin().as_fd().try_clone_to_owned().context("cannot use standard input")?;
    let mut batch = calls.batch(requests.into(), &mut show_notice)?;
    let mut replies = Replies::default();
    while batch.step(&mut |id, outcome| replies.add(id, outcome))? {
        let is_read = replies.print().context(CANNOT_PRINT)?;
        if !is_read {
            break;
        }
    }
    Ok(replies.status)
}
