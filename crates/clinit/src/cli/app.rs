//! `clinit app`: install an app and start it in a sandbox.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clinit_launch::{AppEnd, AppLaunch};

use super::run_reports::{ReportOptions, ReportRelay};
use super::sandbox::{WorkerOptions, describe_ending, seconds, show_notice, status_of};
use super::terminal;

const EXAMPLES: &str = "\
It calls the Application's attachBaseContext, each provider's onCreate, the Application's onCreate, and then the
activity's, and ends when the app is idle. Log goes to standard error. The app can change only its own data and the
device's sdcard folder.

Examples:
  clinit app shop.apk
  clinit app --api 19 --device kitkat shop.apk --activity .MainActivity
  clinit app shop.xapk";

/// Install an Android app and start it in a sandbox
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An APK, or split APKs as an .apks or .xapk file or a folder
    apk: PathBuf,

    /// Start this activity too
    #[arg(long, value_name = "CLASS")]
    activity: Option<String>,

    /// Start no content provider, for an app whose libraries need more of Android than clinit has
    #[arg(long)]
    no_providers: bool,

    /// Exit with status 124 if the app is not idle by then
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    reports: ReportOptions,

    #[command(flatten)]
    worker: WorkerOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let status = args.worker.run(vec![args.apk], args.timeout, |mut settings, mut containment| {
        let relay = ReportRelay::new(&args.reports, &mut settings, &mut containment)?;
        let launch =
            AppLaunch { settings, activity: args.activity, starts_providers: !args.no_providers, question: None };
        let end = launch.run(&containment, &mut show_notice)?;
        relay.map_or(Ok(()), ReportRelay::deliver)?;
        match end {
            AppEnd::Idle(_) => Ok(0),
            AppEnd::Failed(reason) => anyhow::bail!(reason),
            // After a crash, the app has printed its exception.
            AppEnd::Exited(1) => Ok(1),
            AppEnd::Exited(status) => {
                terminal::error(format_args!("the app exited with status {status} before it was idle"));
                Ok(1)
            }
            AppEnd::Stopped(ending) => {
                terminal::error(describe_ending("the app", &ending));
                Ok(status_of(&ending))
            }
        }
    });
    status.map(ExitCode::from)
}
