//! `--leaks` and `--report`, for `run` and `app`.

use std::path::PathBuf;

use clinit_jdk::{ReportOutput, RunReport};
use clinit_launch::{Containment, VmSettings};

use super::sandbox::WorkerFile;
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
    file: WorkerFile,
}

impl ReportRelay {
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
        let file = WorkerFile::new("report", containment)?;
        settings.java.reports = vec![ReportOutput::Data(file.path())];
        Ok(Some(ReportRelay { outputs, file }))
    }

    pub fn deliver(self) -> anyhow::Result<()> {
        let report: Option<RunReport> = self.file.read().and_then(|text| serde_json::from_str(&text).ok());
        for output in &self.outputs {
            match &report {
                Some(report) => report.write(output)?,
                None => terminal::warning(format_args!("{}: the worker left no report", output.path().display())),
            }
        }
        Ok(())
    }
}
