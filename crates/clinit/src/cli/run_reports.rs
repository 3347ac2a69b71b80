//! `--leaks` and `--report`, for `run` and `app`.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Context;
use clinit_jdk::{ReportOutput, RunReport};
use clinit_launch::{Containment, VmSettings};
use tempfile::TempDir;

use super::terminal;

#[derive(clap::Args)]
pub struct ReportOptions {
    /// At exit, write the class loaders that are still reachable, and why; as JSON if FILE ends in .json
    #[arg(long, value_name = "FILE")]
    leaks: Option<PathBuf>,

    /// At exit, write a web page of the loaders, the slowest initialisers, and why each class was loaded
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl ReportOptions {
    pub fn outputs(&self) -> Vec<ReportOutput> {
        self.leaks
            .clone()
            .map(ReportOutput::Leaks)
            .into_iter()
            .chain(self.report.clone().map(ReportOutput::Page))
            .collect()
    }
}

/// A worker is not trusted to write a page. It leaves its data in a folder of its own, and we write the user's files.
pub struct ReportRelay {
    outputs: Vec<ReportOutput>,
    folder: TempDir,
}

impl ReportRelay {
    const FILE: &'static str = "report.json";

    /// `None` if no report is wanted.
    pub fn new(
        options: &ReportOptions,
        settings: &mut VmSettings,
        containment: &mut Containment,
    ) -> anyhow::Result<Option<Self>> {
        let outputs = options.outputs();
        if outputs.is_empty() {
            return Ok(None);
        }
        let folder = tempfile::tempdir().context("cannot make a folder for the report")?;
        settings.java.reports = vec![ReportOutput::Data(folder.path().join(Self::FILE))];
        if let Some(policy) = &mut containment.policy {
            policy.files.write.push(folder.path().to_owned());
        }
        Ok(Some(ReportRelay { outputs, folder }))
    }

    pub fn deliver(self) -> anyhow::Result<()> {
        let path = self.folder.path().join(Self::FILE);
        // To open a pipe that the worker has left there would wait for ever.
        let file = path.is_file().then(|| File::open(path).ok()).flatten();
        let report: Option<RunReport> = file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
        for output in &self.outputs {
            match &report {
                Some(report) => report.write(output)?,
                None => terminal::warning(format_args!("{}: the worker left no report", output.path().display())),
            }
        }
        Ok(())
    }
}
