//! `clinit zygote` and `run --zygote`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use clinit_testkit::{D8, Outcome, Server, copy_folder, jar, javac, wait_until, write};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::kept_files::large_jar;
use crate::{clinit, command};

const SHARED: &str = r#"
public class Shared {
    public static int runs;
    static { System.err.println("Shared is initialised"); }
}"#;

const MAIN: &str = r#"
import java.io.*;
public class Main {
    public static void main(String[] args) throws Exception {
        String self = new File("/proc/self").getCanonicalFile().getName();
        switch (args[0]) {
            case "count":
                System.out.println(++Shared.runs + " " + System.getProperty("who"));
                System.exit(7);
            case "surroundings":
                String line = new BufferedReader(new InputStreamReader(System.in)).readLine();
                System.out.println(line + " " + System.getenv("WHO") + " " + new File("").getAbsolutePath());
                System.out.println(java.nio.file.Paths.get("").toAbsolutePath());
                break;
            case "random":
                System.out.println(Math.random() + " " + java.util.UUID.randomUUID() + " " + new java.util.Random().nextLong()
                    + " " + java.util.concurrent.ThreadLocalRandom.current().nextLong());
                break;
            case "wait":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
                System.out.println(self);
                Thread.sleep(600_000);
        }
    }
}"#;

const GUEST: &str = r#"
public class Guest {
    public static void main(String[] args) throws Exception {
        ClassLoader own = Guest.class.getClassLoader();
        System.out.println((own == ClassLoader.getSystemClassLoader()) + " " + (Class.forName("Shared").getClassLoader() == own.getParent()));
    }
}"#;

fn program() -> PathBuf {
    jar(javac(&[("Main.java", MAIN), ("Shared.java", SHARED)]))
}

struct Zygote {
    server: Server,
    folder: TempDir,
}

impl Zygote {
    fn start(class_path: &Path, preload: &str) -> Zygote {
        let folder = TempDir::new().unwrap();
        write(folder.path().join("list"), preload);
        let mut serve = command(folder.path());
        serve.args(["zygote", "--socket", "sock", "--preload", "list", "-Dwho=zygote", "-cp"]).arg(class_path);
        serve.stderr(File::create(folder.path().join("log")).unwrap());
        Zygote { server: Server::start(&mut serve, &folder.path().join("sock")), folder }
    }

    fn client(&self, args: &[&str]) -> Command {
        let mut client = command(self.folder.path());
        client.args(["run", "--zygote"]).arg(self.folder.path().join("sock")).args(args);
        client
    }

    fn run(&self, args: &[&str]) -> Outcome {
        clinit_testkit::run(&mut self.client(args))
    }

    /// A client whose program waits, and the process that runs the program.
    fn start_waiting(&self) -> (Child, Pid) {
        let mut client = self.client(&["Main", "wait"]).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(client.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        (client, Pid::from_raw(line.parse().unwrap()).unwrap())
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.server.0.id())).unwrap().count()
    }
}

fn is_gone(process: Pid) -> bool {
    !Path::new(&format!("/proc/{}", process.as_raw_pid())).exists()
}

#[test]
fn children_share_what_was_preloaded_and_nothing_else() {
    let dex = D8::new(26).input(program()).convert().join("classes.dex");
    for class_path in [program(), dex] {
        let zygote = Zygote::start(&class_path, "\u{feff}# comment\r\n\r\n  Shared \r\nno.Such\r\n");
        assert!(zygote.log().contains("Shared is initialised"));
        assert!(zygote.log().contains("Class not found for preloading: no.Such\n"));
        for (args, stdout) in [(&["-Dwho=own", "Main", "count"][..], "1 own\n"), (&["Main", "count"], "1 zygote\n")] {
            assert_eq!(zygote.run(args), Outcome { status: Some(7), stdout: stdout.into(), stderr: String::new() });
        }
    }
}

#[test]
fn a_child_has_the_callers_input_environment_and_folder() {
    let (zygote, elsewhere) = (Zygote::start(&program(), "java.lang.ProcessEnvironment"), TempDir::new().unwrap());
    let mut client = zygote.client(&["Main", "surroundings"]);
    client.current_dir(&elsewhere).env("WHO", "caller").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut client = client.spawn().unwrap();
    client.stdin.take().unwrap().write_all(b"typed\n").unwrap();
    let folder = elsewhere.path().canonicalize().unwrap().display().to_string();
    assert_eq!(client.wait_with_output().unwrap().stdout, format!("typed caller {folder}\n{folder}\n").as_bytes());
}

#[test]
fn a_written_preload_list_leaves_each_child_its_own_seeds() {
    let (folder, program) = (TempDir::new().unwrap(), program());
    clinit(folder.path(), &["run", "--write-preload", "list", "-cp", program.to_str().unwrap(), "Main", "random"]);
    let list = fs::read_to_string(folder.path().join("list")).unwrap();
    assert!(list.lines().any(|line| line == "java.util.UUID$Holder") && !list.lines().any(|line| line == "Main"));

    let zygote = Zygote::start(&program, &list);
    assert!(!zygote.log().contains("not found"), "{}", zygote.log());
    let [first, second] = [(); 2].map(|()| zygote.run(&["Main", "random"]).stdout);
    assert_eq!(first.split(' ').zip(second.split(' ')).filter(|(a, b)| a != b).count(), 4, "{first}{second}");
}

#[test]
fn a_child_that_brings_a_class_path_gets_a_loader_below_the_zygotes() {
    let guest = javac(&[("Guest.java", GUEST)]);
    let outcome = Zygote::start(&program(), "Shared").run(&["-cp", guest.to_str().unwrap(), "Guest"]);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("true true\n", ""));
}

#[test]
fn signals_and_deaths_pass_between_a_client_and_its_child() {
    let zygote = Zygote::start(&program(), "");

    let (client, _) = zygote.start_waiting();
    kill_process(Pid::from_child(&client), Signal::TERM).unwrap();
    let ended = client.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stdout), (Some(143), &b"hook\n"[..]));

    let (mut client, child) = zygote.start_waiting();
    client.kill().and_then(|()| client.wait()).unwrap();
    wait_until("the child follows its client", || is_gone(child));

    let (mut client, child) = zygote.start_waiting();
    kill_process(child, Signal::KILL).unwrap();
    assert_eq!(client.wait().unwrap().signal(), Some(Signal::KILL.as_raw()));
    assert_eq!(zygote.run(&["Main", "count"]).status, Some(7));
}

#[test]
fn many_requests_at_once_leave_no_descriptor_open() {
    let zygote = Zygote::start(&program(), "Shared");
    let idle = zygote.descriptors();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(zygote.run(&["Main", "count"]).stdout, "1 zygote\n")));
        }
    });
    wait_until("the zygote has closed what it opened", || zygote.descriptors() <= idle);
}

#[test]
fn the_socket_is_private_and_lasts_as_long_as_the_zygote() {
    let mut zygote = Zygote::start(&program(), "");
    let socket = zygote.folder.path().join("sock");
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let rival = clinit(zygote.folder.path(), &["zygote", "--socket", "sock"]);
    assert!(rival.status == Some(2) && rival.stderr.contains("sock: a zygote is listening here already"));

    kill_process(Pid::from_child(&zygote.server.0), Signal::TERM).unwrap();
    assert!(zygote.server.0.wait().unwrap().success() && !socket.exists());
    let late = zygote.run(&["Main", "count"]);
    assert!(late.status == Some(2) && late.stderr.contains("sock: no zygote is listening here"));
}

#[test]
fn after_a_build_a_child_runs_the_new_code() {
    let build = |runs: u32| {
        let shared = format!("public class Shared {{ public static int runs = {runs}; }}");
        javac(&[("Main.java", MAIN), ("Shared.java", &shared)])
    };
    let as_folder = |classes: &Path, folder: &Path| copy_folder(classes, &folder.join("classes"));
    let as_jar = |classes: &Path, folder: &Path| write(folder.join("app.jar"), large_jar(classes));
    let as_dex = |classes: &Path, folder: &Path| copy_folder(&D8::new(26).input(classes).convert(), folder);
    let as_other_jar = |classes: &Path, folder: &Path| {
        let replaces_first = std::fs::remove_file(folder.join("lib/first.jar")).is_ok();
        write(folder.join(if replaces_first { "lib/second.jar" } else { "lib/first.jar" }), large_jar(classes));
    };
    let ways = [as_folder, as_jar, as_dex, as_other_jar];
    for (entry, install) in ["classes", "app.jar", "classes.dex", "lib/*"].into_iter().zip(ways) {
        let folder = TempDir::new().unwrap();
        install(&build(10), folder.path());
        let zygote = Zygote::start(&folder.path().join(entry), "Shared");
        let before = zygote.run(&["Main", "count"]);
        assert_eq!((&*before.stdout, &*before.stderr), ("11 zygote\n", ""), "{entry}");

        install(&build(20), folder.path());
        let after = zygote.run(&["Main", "count"]);
        assert!(
            after.stdout == "21 zygote\n" && after.stderr.contains("the zygote has an older"),
            "{entry}: {after:?}"
        );
    }
}
