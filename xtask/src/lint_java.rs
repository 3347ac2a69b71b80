//! `cargo xtask lint-java`: javac's lints over `java/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, ensure};

pub fn run() -> anyhow::Result<()> {
    let root = crate::workspace_root();
    let mut sources = Vec::new();
    collect_sources(&root.join("java"), &mut sources).context("cannot list java/")?;
    let status = Command::new("javac")
        .args(["-Xlint:all", "-Werror", "-d"])
        .arg(root.join("target/lint-java"))
        .args(sources)
        .status()
        .context("cannot start javac")?;
    ensure!(status.success(), "javac found fault");
    Ok(())
}

fn collect_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect_sources(&path, sources)?;
        } else if path.extension().is_some_and(|extension| extension == "java") {
            sources.push(path);
        }
    }
    Ok(())
}
