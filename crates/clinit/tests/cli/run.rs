//! `clinit run` as a launcher: class paths, jars, modules, and what it says when it cannot start.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use clinit_testkit::{Javac, Outcome, copy_folder, jar, javac, write};
use tempfile::TempDir;

use crate::{clinit, command};

const PROGRAM: &str = r#"
public class Show {
    public static void main(String[] names) {
        for (String name : names) System.out.println(name.startsWith("$") ? System.getenv(name.substring(1))
            : name.startsWith("./") ? new java.io.File(name).getAbsolutePath() + java.nio.file.Paths.get(name).toAbsolutePath()
            : System.getProperty(name));
        System.out.println(Library.name());
    }
}"#;
const LIBRARY: &str = r#"public class Library { static String name() { return "library"; } }"#;

/// A folder with `classes/`, and the same program as `app.jar`, which names `the lib/library.jar` in its manifest.
fn program() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    copy_folder(&javac(&[("Show.java", PROGRAM), ("Library.java", LIBRARY)]), &at("classes"));
    write(at("app/Show.class"), fs::read(at("classes/Show.class")).unwrap());
    write(at("app/META-INF/MANIFEST.MF"), "Main-Class: Show\r\nClass-Path: the%20lib/library.jar\r\n");
    write(at("library/Library.class"), fs::read(at("classes/Library.class")).unwrap());
    write(at("app.jar"), fs::read(jar(at("app"))).unwrap());
    write(at("the lib/library.jar"), fs::read(jar(at("library"))).unwrap());
    folder
}

fn run(folder: &Path, args: &[&str]) -> Outcome {
    clinit(folder, &[&["run"], args].concat())
}

#[test]
fn the_class_path_is_read_as_java_reads_it() {
    let folder = program();
    let folder = folder.path();
    write(folder.join("options"), "# a comment\r\n-cp \"absent:app:the lib/*\"\r\n");
    let cases: [(&[&str], &str); 3] = [
        (&["-cp", "ignored", "-jar", "app.jar"], "app.jar"),
        (&["-classpath", "absent:classes", "Show"], "absent:classes"),
        (&["@options", "Show"], "absent:app:the lib/library.jar"),
    ];
    for (args, path) in cases {
        let outcome = run(folder, &[args, &["java.class.path"]].concat());
        assert_eq!(outcome, Outcome { status: Some(0), stdout: format!("{path}\nlibrary\n"), stderr: String::new() });
    }
    assert_eq!(
        clinit_testkit::run(command(folder).env("CLASSPATH", "classes").args(["run", "Show"])).stdout,
        "library\n"
    );
}

#[test]
fn no_run_sees_anything_of_the_one_that_made_the_snapshot() {
    let (folder, cache) = (program(), tempfile::tempdir().unwrap());
    for (place, options) in [("app", &["-Dkey=value"][..]), ("library", &[])] {
        let place = folder.path().join(place).canonicalize().unwrap();
        let mut command = command(&place);
        command.env("XDG_CACHE_HOME", cache.path()).env("PLACE", &place).arg("run").args(options);
        let outcome =
            clinit_testkit::run(command.args(["-cp", "../classes", "Show", "key", "user.dir", "$PLACE", "./x"]));
        let (place, value) = (place.display(), if options.is_empty() { "null" } else { "value" });
        assert_eq!(outcome.stdout, format!("{value}\n{place}\n{place}\n{place}/./x{place}/./x\nlibrary\n"));
    }
}

#[test]
fn verbose_class_names_each_class_and_its_source() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let folder = program();
    let log = run(folder.path(), &["-verbose:class", "-jar", "app.jar"]).stdout;
    let source_of = |name: &str| log.split_once(&format!("s][info][class,load] {name} source: "))?.1.lines().next();
    let root = folder.path().canonicalize().unwrap();
    assert_eq!(source_of("java.lang.Object"), Some("jrt:/java.base"));
    assert_eq!(source_of("Show"), Some(&*format!("file:{}/app.jar", root.display())));
    assert!(log.find("] Show source") < log.find("] Library source"));
}

#[test]
fn a_module_runs_from_the_module_path() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let main = "package p; public class M { public static void main(String[] a) throws Exception {
        String.class.getDeclaredField(\"value\").setAccessible(true); System.out.println(M.class.getModule()); } }";
    let module = Javac::new(17).source("module-info.java", "module m {}").source("p/M.java", main).compile();
    let run = |options: &[&str]| run(&module, &[options, &["-p", ".", "-m", "m/p.M"]].concat());
    assert_eq!(run(&["--add-opens", "java.base/java.lang=m"]).stdout, "module m\n");
    assert!(run(&[]).stderr.contains("does not \"opens java.lang\" to module m"));
}

#[test]
fn a_patch_replaces_a_class_of_a_module() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let stack = r#"package java.util; public class Stack { public String toString() { return "patched"; } }"#;
    let patch = Javac::new(8).source("java/util/Stack.java", stack).compile();
    let main = "class M { public static void main(String[] a) throws Exception {
        System.out.println(Class.forName(\"java.util.Stack\").getConstructor().newInstance()); } }";
    let option = format!("--patch-module=java.base={}", patch.display());
    assert_eq!(run(&javac(&[("M.java", main)]), &[&option, "M"]).stdout, "patched\n");
}

#[test]
fn a_source_file_is_compiled_and_run() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let folder = program();
    let source = "class Script { public static void main(String[] a) { Show.main(a); } }";
    write(folder.path().join("Script.java"), source);
    let outcome = run(folder.path(), &["-cp", "classes", "Script.java", "file.separator"]);
    assert_eq!(outcome.stdout, "/\nlibrary\n", "{outcome:?}");
}

#[test]
fn version_names_the_jdk_and_the_vm() {
    let outcome = run(Path::new("/"), &["-version"]);
    assert!(outcome.stderr.starts_with("openjdk version \"") && outcome.stderr.contains("(clinit "), "{outcome:?}");
}

#[test]
fn sigquit_prints_the_threads_and_the_program_goes_on() {
    let main = r#"class M { public static void main(String[] a) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -QUIT $PPID").start(); System.in.read(); System.out.println("done"); } }"#;
    let mut command = command(&javac(&[("M.java", main)]));
    let mut child = command.args(["run", "M"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "\tat M.main(M.java:2)"));
    assert!(child.wait().unwrap().success());
    assert_eq!(lines.last().unwrap(), "done");
}

#[test]
fn what_cannot_start_says_why() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let folder = program();
    let folder = folder.path();
    write(folder.join("cut.jar"), &fs::read(folder.join("app.jar")).unwrap()[..200]);
    write(folder.join("twelve/lib/modules"), "");
    write(folder.join("twelve/release"), "JAVA_VERSION=\"12.0.2\"\n");
    let cases: [(&[&str], i32, &str); 14] = [
        (&["Absent"], 1, "Error: Could not find or load main class Absent"),
        (&["-cp", "classes", "Library"], 1, "Error: Main method not found in class Library"),
        (&["-cp", "app", "Show"], 1, "Exception in thread \"main\" java.lang.NoClassDefFoundError: Library"),
        (&["-cp", "cut.jar", "Show"], 2, "error: cut.jar: damaged zip"),
        (&["-jar", "cut.jar"], 2, "error: cut.jar: damaged zip"),
        (&["-jar", "absent.jar"], 2, "error: absent.jar: No such file"),
        (&["--jdk", "classes", "Show"], 2, "classes: not a JDK"),
        (&["--jdk", "twelve", "Show"], 2, "JDK 12 is not supported"),
        (&["-Xbootclasspath/p:app.jar", "Show"], 2, "need JDK 8"),
        (&["-javaagent:app.jar", "Show"], 2, "app.jar: not an agent"),
        (&["-agentlib:jdwp", "Show"], 2, "-agentlib:jdwp: clinit has no such option"),
        (&["-Djava.ext.dirs=lib", "Show"], 2, "-Djava.ext.dirs needs JDK 8"),
        (&["app.jar"], 2, "run it with -jar app.jar"),
        (&["-Xmx1k", "Show"], 2, "at least 2m"),
    ];
    for (args, status, text) in cases {
        let outcome = run(folder, args);
        assert!(outcome.status == Some(status) && outcome.stderr.contains(text), "{args:?}: {outcome:?}");
    }
    let outcome = clinit_testkit::run(command(folder).env_remove("JAVA_HOME").env("PATH", "").args(["run", "Show"]));
    assert!(outcome.status == Some(2) && outcome.stderr.contains("no JDK found"), "{outcome:?}");
}
