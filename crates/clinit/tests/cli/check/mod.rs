//! `check` and `which`.

#[cfg(target_os = "linux")]
mod agreement;
mod android;
mod apps;
mod containers;
mod dependencies;
mod frameworks;
mod initializers;
mod jars;
mod known;
mod library;
mod loaders;
mod mapping;
mod marked;
mod modules;
#[cfg(target_os = "linux")]
mod native;
#[cfg(target_os = "linux")]
mod reflection;
mod report;
mod sarif;
mod services;
mod which;

use std::fs;
use std::path::{Path, PathBuf};

use clinit_testkit::{D8, Javac, Jdk, Outcome, files_under, workspace_root};
use serde_json::Value;
use tempfile::TempDir;

/// A caller, and two versions of its library. The second has changed `size` and lost `Gone`.
const MAIN: &str = "package app;
public class Main {
    public static void main(String[] args) { start(); }
    static void start() { lib.Lib.size(1); }
    static void unused() { new lib.Gone(); }
}";
const OLD_LIB: &str = "package lib; public class Lib { public static int size(int of) { return of; } }";
const NEW_LIB: &str = "package lib; public class Lib { public static int size(long of) { return 0; } }";
const GONE: &str = "package lib; public class Gone {}";
const SIZE: &str = "Llib/Lib;->size(I)I";
const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// Names and contents.
type Files = Vec<(String, Vec<u8>)>;

fn file(name: &str, content: impl AsRef<[u8]>) -> Files {
    vec![(name.into(), content.as_ref().into())]
}

fn fixture(name: &str) -> String {
    fs::read_to_string(workspace_root().join("crates/clinit/tests/cli/check/fixtures").join(name)).unwrap()
}

/// Compiles sources together for Java 8, with Android's classes in sight.
fn compile(sources: &[&str]) -> Files {
    let mut javac = Javac::new(8).option("-g").class_path(workspace_root().join("crates/framework/framework.jar"));
    for (folder, text) in sources.iter().enumerate() {
        let mut words = text.split_whitespace().skip_while(|word| !["class", "interface"].contains(word));
        javac = javac.source(format!("{folder}/{}.java", words.nth(1).unwrap()), text);
    }
    read_all(&javac.compile())
}

fn read_all(folder: &Path) -> Files {
    let read = |name: PathBuf| (name.to_str().unwrap().replace('\\', "/"), fs::read(folder.join(name)).unwrap());
    files_under(folder).into_iter().map(read).collect()
}

/// The files whose names start with `prefix`.
fn only(files: &Files, prefix: &str) -> Files {
    files.iter().filter(|(name, _)| name.starts_with(prefix)).cloned().collect()
}

fn under(folder: &str, files: &Files) -> Files {
    files.iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes.clone())).collect()
}

fn zip(parts: &[Files]) -> Vec<u8> {
    fs::read(clinit_testkit::jar(Project::with(parts).path(""))).unwrap()
}

fn dex(min_api: u32, classes: &Files) -> Vec<u8> {
    let folder = Project::with(std::slice::from_ref(classes));
    fs::read(D8::new(min_api).input(folder.path("")).convert().join("classes.dex")).unwrap()
}

/// `body` goes inside a manifest for the package `app`.
fn apk(min_sdk: u32, body: &str, parts: &[Files]) -> Vec<u8> {
    let uses_sdk = format!(r#"<uses-sdk minSdkVersion="{min_sdk}" targetSdkVersion="34"/>"#);
    let manifest = format!(r#"<manifest package="app">{uses_sdk}{body}</manifest>"#);
    zip(&[file("AndroidManifest.xml", clinit_testkit::binary_manifest(&manifest)), parts.concat()])
}

fn main_class(name: &str) -> Files {
    file(MANIFEST, format!("Main-Class: {name}\n"))
}

fn app() -> Files {
    only(&compile(&[MAIN, OLD_LIB, GONE]), "app/")
}

fn old_lib() -> Files {
    only(&compile(&[MAIN, OLD_LIB, GONE]), "lib/")
}

fn new_lib() -> Files {
    compile(&[NEW_LIB])
}

/// A folder to run commands in.
struct Project(TempDir);

impl Project {
    fn with(parts: &[Files]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        parts.iter().flatten().for_each(|(name, bytes)| clinit_testkit::write(project.path(name), bytes));
        project
    }

    /// `main.jar`, which is executable, with `old.jar`, `new.jar` and these.
    fn drifted(more: &[Files]) -> Project {
        let main = file("main.jar", zip(&[app(), main_class("app.Main")]));
        Project::with(&[main, file("old.jar", zip(&[old_lib()])), file("new.jar", zip(&[new_lib()])), more.concat()])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Outcome {
        crate::clinit(self.0.path(), &arguments.split(' ').collect::<Vec<_>>())
    }

    /// The report, whose errors must agree with the exit status.
    #[track_caller]
    fn check(&self, arguments: &str) -> Value {
        let (report, status) = self.json(&format!("check {arguments}"));
        assert_eq!(status, i32::from(findings(&report).any(|finding| finding["severity"] == "error")), "{report:#}");
        report
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> (Value, i32) {
        let outcome = self.run(&format!("{arguments} --format json"));
        let value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{arguments}: {outcome:?}"));
        (value, outcome.status.unwrap())
    }

    /// Expects these findings and no others, each as `SEVERITY EXCEPTION SYMBOL`, and on Android `FROM..TO` after.
    #[track_caller]
    fn finds(&self, arguments: &str, expected: &[&str]) -> Value {
        let report = self.check(arguments);
        assert_eq!(findings(&report).map(summary).collect::<Vec<_>>(), expected, "check {arguments}");
        report
    }

    /// Runs one of a JDK's programs here.
    fn tool(&self, jdk: &Jdk, name: &str, arguments: &str) -> Outcome {
        let mut command = std::process::Command::new(jdk.tool(name));
        clinit_testkit::run(command.args(arguments.split(' ')).current_dir(self.path("")))
    }

    /// Expects the first error of the check to be in the output of `java`, or neither to fail. Gives that error.
    #[track_caller]
    fn agrees_with_java(&self, jdk: &Jdk, java: &str, check: &str) -> Option<String> {
        let ran = self.tool(jdk, "java", java);
        let report = self.check(&format!("--jdk {} {check}", jdk.home.display()));
        let error = findings(&report).find(|finding| finding["severity"] == "error");
        let thrown = error.map(|error| ["error", "message"].map(|key| error[key].as_str().unwrap()).join(": "));
        let printed = ran.stdout + &ran.stderr;
        match &thrown {
            Some(thrown) => {
                assert!(printed.contains(thrown), "JDK {}: {thrown}\n{printed}", jdk.release);
                let crash = clinit_check::Crash::find(&printed).map(|crash| crash.error);
                assert!(crash.is_some(), "`which --crash` finds no fault in\n{printed}");
            }
            None => assert_eq!(ran.status, Some(0), "JDK {}: {printed}\n{report:#}", jdk.release),
        }
        thrown
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        let Outcome { status, stdout, stderr } = self.run(arguments);
        assert!(status == Some(2) && stdout.is_empty() && stderr.contains(cause), "{arguments}: {status:?} {stderr}");
    }
}

fn findings(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"].as_array().unwrap().iter()
}

fn summary(finding: &Value) -> String {
    let [severity, error, symbol] = ["severity", "error", "symbol"].map(|key| finding[key].as_str().unwrap());
    let levels = finding.get("api").map(|api| format!(" {}..{}", api[0], api[1])).unwrap_or_default();
    format!("{severity} {} {symbol}{levels}", error.rsplit('.').next().unwrap())
}

/// Expects the first finding's notes or help to say this.
#[track_caller]
fn advises(report: &Value, text: &str) {
    let advice = format!("{} {}", report["findings"][0]["notes"], report["findings"][0]["help"]);
    assert!(advice.contains(text), "{advice}");
}
