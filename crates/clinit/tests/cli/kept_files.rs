//! No command loses a file of the user's, or is misled by one that changes.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clinit_testkit::{D8, Javac, Outcome, copy_folder, files_under, jar, jdks, write};
use tempfile::TempDir;

use crate::{clinit, command};

const MAIN: &str = r#"public class Main {
    public static void main(String[] args) throws Exception {
        System.out.println("started");
        System.in.read();
        System.out.println(Late.version());
    }
}"#;

/// Each command that writes one file, which `OUT` stands for.
const WRITERS: [&str; 4] = [
    "check main.jar --write-baseline OUT",
    "run --trace OUT -cp main.jar Main",
    "run --write-preload OUT -cp main.jar Main",
    "patch 1.dex 2.dex -o OUT",
];

fn classes(version: u32) -> PathBuf {
    let late = format!("class Late {{ static int version() {{ return {version}; }} }}");
    Javac::new(8).source("Main.java", MAIN).source("Late.java", late).compile()
}

/// A jar that is too large to be read at once.
pub fn large_jar(classes: &Path) -> Vec<u8> {
    let (folder, mut noise) = (TempDir::new().unwrap(), vec![0; 200_000]);
    fastrand::Rng::with_seed(1).fill(&mut noise);
    copy_folder(classes, folder.path());
    write(folder.path().join("A-noise"), noise);
    fs::read(jar(folder.path())).unwrap()
}

struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(TempDir::new().unwrap());
        write(project.path("main.jar"), fs::read(jar(classes(1))).unwrap());
        for version in [1, 2] {
            let dex = D8::new(26).input(classes(version)).convert().join("classes.dex");
            write(project.path(&format!("{version}.dex")), fs::read(dex).unwrap());
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Outcome {
        clinit(self.0.path(), &Vec::from_iter(line.split(' ')))
    }

    fn contents(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let with_bytes = |file: PathBuf| (file.clone(), fs::read(self.0.path().join(file)).unwrap());
        files_under(self.0.path()).into_iter().map(with_bytes).collect()
    }

    #[track_caller]
    fn is_refused(&self, line: &str, cause: &str) {
        let before = self.contents();
        let outcome = self.run(line);
        let is_explained = outcome.status == Some(2) && outcome.stderr.contains(cause);
        assert!(is_explained && outcome.stdout.is_empty(), "{line}: {outcome:?}");
        assert!(self.contents() == before, "{line} changed a file");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let project = Project::new();
    symlink("2.dex", project.path("link.dex")).unwrap();
    write(project.path("rules.txt"), "");
    for line in [
        "check main.jar --write-baseline main.jar",
        "check main.jar --ignore-file rules.txt --write-baseline ./rules.txt",
        "run --trace main.jar -cp 1.dex:main.jar Main",
        "run --write-preload rules.txt -cp main.jar Main rules.txt",
        "patch 1.dex 2.dex -o link.dex",
    ] {
        project.is_refused(line, "it is an input");
    }
    project.is_refused("run --trace new --write-preload ./new -cp main.jar Main", "it is named for two outputs");
}

#[test]
fn no_output_replaces_a_file_of_another_kind() {
    let project = Project::new();
    write(project.path("notes.txt"), "to.do\n");
    write(project.path("package.json"), r#"{"baseline": "none", "schema": 1}"#);
    write(project.path("other.jar"), fs::read(jar(classes(2))).unwrap());
    let others =
        ["call --trace OUT -cp main.jar Main.main []", "app --trace OUT a.apk", "zygote --socket s --trace OUT"];
    for line in WRITERS.into_iter().chain(others) {
        for name in ["notes.txt", "package.json", "other.jar"] {
            project.is_refused(&line.replace("OUT", name), &format!("{name}: it exists and is not a"));
        }
    }
    write(project.path("out/classes7.dex"), "notes");
    project.is_refused("multidex 1.dex -o out", "classes7.dex: it exists and is not a dex file");
    write(project.path("out/clinit-run.1"), "notes");
    project.is_refused("man -o out", "clinit-run.1: it exists and is not a man page");
}

#[test]
fn an_empty_file_or_an_earlier_output_is_replaced_and_keeps_its_mode() {
    let project = Project::new();
    let in_folders = [("multidex 1.dex -o out", "out/classes.dex"), ("man -o man", "man/clinit.1")];
    let in_files = WRITERS.into_iter().zip(["baseline", "trace", "list", "patch.jar"]);
    for (line, output) in in_files.chain(in_folders) {
        write(project.path(output), "");
        fs::set_permissions(project.path(output), Permissions::from_mode(0o440)).unwrap();
        for _ in 0..2 {
            let outcome = project.run(&line.replace("OUT", output));
            assert_eq!(outcome.status, Some(0), "{line}: {outcome:?}");
        }
        let written = fs::metadata(project.path(output)).unwrap();
        assert!(written.len() > 0 && written.permissions().mode() & 0o777 == 0o440, "{line}: {written:?}");
    }
}

#[test]
fn a_limit_on_the_size_of_files_costs_only_the_cache() {
    let project = Project::new();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -f 100 && exec "$0" run -cp main.jar Main"#, env!("CARGO_BIN_EXE_clinit")]);
    let outcome = clinit_testkit::run(shell.current_dir(&project.0).env("XDG_CACHE_HOME", project.path("cache")));
    assert_eq!(outcome, Outcome { status: Some(0), stdout: "started\n1\n".into(), stderr: String::new() });
    assert_eq!(files_under(&project.path("cache")), [""; 0].map(PathBuf::from));
}

/// Runs `Main` from a large jar, which `change` gets before the class `Late` is loaded.
fn run_while_changing(jdk: &Path, change: impl FnOnce(&Path)) -> Outcome {
    let folder = TempDir::new().unwrap();
    write(folder.path().join("app.jar"), large_jar(&classes(1)));
    let mut run = command(folder.path());
    run.args(["run", "--jdk"]).arg(jdk).args(["-cp", "app.jar", "Main"]);
    let mut child = run.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first_line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(first_line, "started");
    change(&folder.path().join("app.jar"));
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    let ended = child.wait_with_output().unwrap();
    let [stdout, stderr] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: ended.status.code(), stdout, stderr }
}

#[test]
fn a_jar_that_is_rewritten_under_a_run_gives_an_error_and_never_its_new_code() {
    for jdk in jdks() {
        for content in [Vec::new(), large_jar(&classes(2))] {
            let outcome = run_while_changing(&jdk.home, |jar| write(jar, content));
            let is_explained = outcome.stderr.contains("app.jar!Late.class: the file was rewritten");
            assert!(outcome.status == Some(1) && is_explained && outcome.stdout.is_empty(), "{jdk:?}: {outcome:?}");
        }
    }
}

#[test]
fn a_jar_that_is_only_touched_or_replaced_by_a_rename_goes_on_serving() {
    let touch = |jar: &Path| File::open(jar).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let replace = |jar: &Path| clinit_container::write_whole(jar, &large_jar(&classes(2))).unwrap();
    for jdk in jdks() {
        for change in [touch, replace] {
            let outcome = run_while_changing(&jdk.home, change);
            assert_eq!(outcome, Outcome { status: Some(0), stdout: "1\n".into(), stderr: String::new() }, "{jdk:?}");
        }
    }
}
