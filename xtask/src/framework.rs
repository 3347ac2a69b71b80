//! `cargo xtask framework`: compiles `java/` into the jars that the executable embeds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, ensure};
use clinit_container::Folder;
use clinit_testkit::android_all;

/// The level whose real framework the system's classes are compiled against.
const COMPILED_AGAINST: u32 = 34;

#[derive(clap::Args)]
pub struct Args {
    /// Fail if a committed jar is not what the sources build, and leave it as it is
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (root, scratch) = (crate::workspace_root(), tempfile::tempdir()?);
    let [built_in, system, installer] = ["built-in", "system", "installer"].map(|part| scratch.path().join(part));
    compile(&root.join("java/built-in"), &[], &built_in)?;
    compile(&root.join("java/system"), &[android_all(COMPILED_AGAINST), built_in.clone()], &system)?;
    compile(&root.join("java/installer"), &[android_all(COMPILED_AGAINST)], &installer)?;
    clinit_testkit::copy_folder(&root.join("java/installer/META-INF"), &installer.join("META-INF"));
    for (classes, committed) in [
        (built_in, "crates/framework/framework.jar"),
        (system, "crates/framework/system.jar"),
        (installer, "crates/patch/installer.jar"),
    ] {
        let built = archive(&classes)?;
        if fs::read(root.join(committed)).ok().as_ref() != Some(&built) {
            ensure!(!args.check, "{committed} is stale; run `cargo xtask framework` with JDK 17");
            fs::write(root.join(committed), built)?;
        }
    }
    Ok(())
}

fn compile(sources: &Path, class_path: &[PathBuf], classes: &Path) -> anyhow::Result<()> {
    // Release 8 lets the classes load on every JDK that clinit boots, and makes string concatenation plain calls. The
    // real framework's classes have annotations that its jar lacks.
    let mut javac = Command::new("javac");
    javac.args(["--release", "8", "-encoding", "UTF-8", "-Xlint:all,-options,-classfile", "-Werror", "-proc:none"]);
    run_over(javac.arg("-cp").arg(env::join_paths(class_path)?).arg("-d").arg(classes), sources, ".java")
}

/// The jar is not compressed, so that classes are read in place, and its order and dates are fixed.
fn archive(classes: &Path) -> anyhow::Result<Vec<u8>> {
    let (jar, mut archiver) = (classes.with_extension("jar"), Command::new("jar"));
    archiver.args(["--create", "--no-compress", "--no-manifest", "--date=2020-01-01T00:00:00Z", "--file"]).arg(&jar);
    run_over(&mut archiver, classes, "")?;
    Ok(fs::read(jar)?)
}

/// Runs `tool` in `folder`, on every file there whose name ends with `suffix`.
fn run_over(tool: &mut Command, folder: &Path, suffix: &str) -> anyhow::Result<()> {
    let files = Folder::new(folder).files()?.into_iter().filter(|name| name.ends_with(suffix));
    let name = tool.get_program().display().to_string();
    let status = tool.args(files).current_dir(folder).status().with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed");
    Ok(())
}
