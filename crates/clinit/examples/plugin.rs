//! Checks a plugin against its host, and says which copy of each class at fault the plugin gets.
//!
//! `cargo run --example plugin -- HOST PLUGIN`

use std::error::Error;
use std::process::ExitCode;

use clinit::{Graph, Loader, Severity};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let [host, plugin] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: plugin HOST PLUGIN".into());
    };
    let program = Graph::of([host]).loader(Loader::new("plugin", [plugin]).parent("app")).open()?;
    let report = program.check();
    for finding in report.findings().filter(|finding| finding.severity() == Severity::Error) {
        let class = finding.symbol().split("->").next().unwrap_or_default();
        println!("{finding}\n{}", program.which(class, "plugin")?);
    }
    Ok(if report.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
