//! Running `clinit check`, and holding its report against the corpus's goals.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;

use super::java::ClassPath;

/// A healthy class path has fewer warnings than this.
const WARNING_LIMIT: usize = 30;
/// What a broken class path throws is among this many errors at the top of the report.
const TOP_RANKS: usize = 2;

#[derive(Deserialize)]
pub struct Report {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    severity: String,
    symbol: String,
}

impl Report {
    pub fn of_class_path(clinit: &Path, path: &ClassPath) -> anyhow::Result<Report> {
        let mut arguments = vec![OsString::from(&path.main)];
        if !path.jars.is_empty() {
            arguments.extend(["-cp".into(), env::join_paths(&path.jars)?]);
        }
        Report::of(clinit, &arguments)
    }

    pub fn of(clinit: &Path, arguments: &[OsString]) -> anyhow::Result<Report> {
        let output = Command::new(clinit).args(["check", "--format", "json"]).args(arguments).output();
        let output = output.with_context(|| format!("cannot run {}", clinit.display()))?;
        let report: Report = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("check gave no report: {}", String::from_utf8_lossy(&output.stderr)))?;
        let expected_status = i32::from(!report.symbols("error").is_empty());
        ensure!(output.status.code() == Some(expected_status), "check ended with {}", output.status);
        Ok(report)
    }

    /// Passes if the errors are exactly the real ones, and the warnings are few.
    pub fn judge_healthy(&self, real_errors: &[String]) -> anyhow::Result<String> {
        let (errors, warnings) = (self.symbols("error"), self.symbols("warning").len());
        let is_real = |symbol: &&str| real_errors.iter().any(|real| real == symbol);
        let false_errors: Vec<_> = errors.iter().filter(|symbol| !is_real(symbol)).collect();
        if let Some(first) = false_errors.first() {
            bail!("{} false errors, first {first}; {warnings} warnings", false_errors.len());
        }
        if let Some(missed) = real_errors.iter().find(|real| !errors.contains(&real.as_str())) {
            bail!("{missed} is no error");
        }
        ensure!(warnings < WARNING_LIMIT, "{warnings} warnings");
        Ok(format!("{warnings} warnings"))
    }

    /// Passes if an error near the top has `thrown` in its symbol.
    pub fn judge_broken(&self, thrown: &str) -> anyhow::Result<String> {
        let errors = self.symbols("error");
        let Some(index) = errors.iter().position(|symbol| symbol.contains(thrown)) else {
            bail!("not among {} errors", errors.len());
        };
        let rank = format!("error {} of {}", index + 1, errors.len());
        ensure!(index < TOP_RANKS, "{rank}");
        Ok(rank)
    }

    fn symbols(&self, severity: &str) -> Vec<&str> {
        let findings = self.findings.iter().filter(|finding| finding.severity == severity);
        findings.map(|finding| finding.symbol.as_str()).collect()
    }
}
