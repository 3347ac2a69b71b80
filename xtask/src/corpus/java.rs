//! Compiling a program of the corpus, and seeing what it does under `java`. Both are done once and kept.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clinit_testkit::{copy_folder, files_under, jdk};

use super::cases::Healthy;
use super::maven::Module;

const MAIN_CLASS: &str = "app.Main";
/// These lints judge the libraries, not the program.
const LINTS: &str = "-Xlint:all,-path,-classfile,-processing";
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
const TIME_LIMIT: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(500);

/// An executable jar and the jars behind it.
pub struct ClassPath {
    pub main: PathBuf,
    pub jars: Vec<PathBuf>,
}

/// Compiles the program on its healthy class path, and packs it.
pub fn build(case: &Healthy, sources: &Path, module: &Module, processors: &[PathBuf]) -> anyhow::Result<ClassPath> {
    let (main, jars) = (module.folder.join("main.jar"), module.jars(&[])?);
    let (classes, files) = (module.folder.join("target/classes"), files_under(sources));
    if files.iter().any(|file| is_newer(&sources.join(file), &main)) {
        copy_folder(sources, &classes);
        let mut javac = Command::new(jdk().tool("javac"));
        javac.args(QUICK_START.map(|option| format!("-J{option}")));
        javac.args(["--release", "17", LINTS, "-Werror", "-parameters", "-d"]).arg(&classes);
        javac.arg("-cp").arg(env::join_paths(&jars)?).arg("-processorpath").arg(env::join_paths(processors)?);
        let java_files = files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "java"));
        run_tool(javac.args(java_files).current_dir(sources))?;
        if let Some(goal) = &case.packager {
            module.run_goal(goal)?;
        }
        let mut jar = Command::new(jdk().tool("jar"));
        run_tool(jar.arg("cfe").arg(&main).args([MAIN_CLASS, "-C"]).arg(&classes).arg("."))?;
    }
    if case.packager.is_none() {
        return Ok(ClassPath { main, jars });
    }
    let (target, libraries) = (module.folder.join("target"), module.folder.join("target/lib"));
    let jars = files_under(&libraries).iter().map(|jar| libraries.join(jar)).collect();
    Ok(ClassPath { main: target.join(format!("{}-1-runner.jar", case.name)), jars })
}

/// Fails unless the program ends well.
pub fn confirm_works(case: &Healthy, path: &ClassPath, log: &Path) -> anyhow::Result<()> {
    let output = output_of(case, path, log, None)?;
    ensure!(output.ends_with("[exit 0]\n"), "it does not work under java; see {}", log.display());
    Ok(())
}

/// Fails unless the program prints `thrown`.
pub fn confirm_throws(case: &Healthy, path: &ClassPath, log: &Path, thrown: &str) -> anyhow::Result<()> {
    let output = output_of(case, path, log, Some(thrown))?;
    ensure!(output.contains(thrown), "it does not throw that under java; see {}", log.display());
    Ok(())
}

/// Whether `output` has to be made again from `input`.
pub fn is_newer(input: &Path, output: &Path) -> bool {
    let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    changed(input) > changed(output)
}

/// All that the program prints, and then its exit status. One whose threads outlive its crash is stopped.
fn output_of(case: &Healthy, path: &ClassPath, log: &Path, thrown: Option<&str>) -> anyhow::Result<String> {
    let read = |file: &Path| fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if !is_newer(&path.main, log) {
        return Ok(read(log)?);
    }
    let scratch = tempfile::tempdir()?;
    let draft = scratch.path().join("output");
    let mut java = Command::new(jdk().tool("java"));
    java.args(QUICK_START).args(&case.java_options);
    if path.jars.is_empty() || case.packager.is_some() {
        java.arg("-jar").arg(&path.main);
    } else {
        java.arg("-cp").arg(env::join_paths([&path.main].into_iter().chain(&path.jars))?).arg(MAIN_CLASS);
    }
    let file = File::create(&draft)?;
    let mut child = java.current_dir(&scratch).stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        let output = read(&draft)?;
        let has_thrown = thrown.is_some_and(|thrown| output.contains(thrown));
        std::thread::sleep(POLL);
        if has_thrown || start.elapsed() > TIME_LIMIT {
            child.kill()?;
        }
    }
    let status = child.wait()?.code().map_or("stopped".into(), |code| format!("exit {code}"));
    let output = format!("{}\n[{status}]\n", read(&draft)?);
    fs::write(log, &output)?;
    Ok(output)
}

pub fn run_tool(command: &mut Command) -> anyhow::Result<()> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
