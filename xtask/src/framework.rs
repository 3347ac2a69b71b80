//! `cargo xtask framework`: compiles `java/` into the jar that `clinit-framework` embeds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use clinit_container::Folder;

const JAR: &str = "crates/framework/framework.jar";

#[derive(clap::Args)]
pub struct Args {
    /// Fail if the committed jar is not what the sources build, and leave it as it is
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let root = crate::workspace_root();
    let scratch = tempfile::tempdir()?;
    let built = fs::read(build(&root.join("java"), scratch.path())?)?;
    if args.check {
        ensure!(fs::read(root.join(JAR))? == built, "{JAR} is stale; run `cargo xtask framework` with JDK 17");
    } else {
        fs::write(root.join(JAR), built)?;
    }
    Ok(())
}

/// The jar is not compressed, so that classes are read in place, and its order and dates are fixed.
fn build(sources: &Path, scratch: &Path) -> anyhow::Result<PathBuf> {
    let (classes, jar) = (scratch.join("classes"), scratch.join("framework.jar"));
    // Release 8 lets the classes load on every JDK that clinit boots, and makes string concatenation plain calls.
    let mut javac = Command::new("javac");
    javac.args(["--release", "8", "-encoding", "UTF-8", "-Xlint:all,-options", "-Werror", "-d"]).arg(&classes);
    run_over(&mut javac, sources, ".java")?;
    let mut archiver = Command::new("jar");
    archiver.args(["--create", "--no-compress", "--no-manifest", "--date=2020-01-01T00:00:00Z", "--file"]).arg(&jar);
    run_over(&mut archiver, &classes, ".class")?;
    Ok(jar)
}

/// Runs `tool` in `folder`, on every file there whose name ends with `suffix`.
fn run_over(tool: &mut Command, folder: &Path, suffix: &str) -> anyhow::Result<()> {
    let files = Folder::new(folder).files()?.into_iter().filter(|name| name.ends_with(suffix));
    let name = tool.get_program().display().to_string();
    let status = tool.args(files).current_dir(folder).status().with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed");
    Ok(())
}
